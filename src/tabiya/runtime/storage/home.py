"""The folder for what Tabiya keeps between runs. `TABIYA_HOME` moves it."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def home_folder() -> Path:
    """Return the folder, which may not exist yet."""
    chosen = os.environ.get("TABIYA_HOME")
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("tabiya")
