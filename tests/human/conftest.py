import pytest

import tabiya


@pytest.fixture
def maia(real_data, home):
    tabiya.import_networks(sorted((real_data / "nets").glob("maia-1*")))
