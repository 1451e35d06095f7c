import os
from itertools import count

import pytest

from tabiya import TabiyaError
from tabiya.runtime.executor import as_finished, local_executor


def test_every_batch_is_done_once():
    with local_executor(2) as executor:
        groups = list(as_finished(executor, abs, range(-50, 0), in_flight=4))
    assert sorted(value for group in groups for value in group) == list(range(1, 51))


def test_batches_are_drawn_only_as_needed():
    endless = count()
    with local_executor(1) as executor:
        next(as_finished(executor, abs, endless, in_flight=3))
    assert next(endless) == 3


def test_a_dead_worker_is_a_message():
    with pytest.raises(TabiyaError, match="worker process died"), local_executor(1) as executor:
        list(as_finished(executor, os._exit, [1], in_flight=1))
