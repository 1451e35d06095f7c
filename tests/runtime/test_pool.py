import os
from itertools import count

import pytest

from tabiya import TabiyaError
from tabiya.runtime.parallel.local import process_pool, thread_pool


def test_every_batch_is_done_once():
    with process_pool(2) as pool:
        groups = list(pool.as_finished(abs, range(-50, 0)))
    assert sorted(value for group in groups for value in group) == list(range(1, 51))


def test_batches_are_drawn_only_as_needed():
    endless = count()
    with process_pool(1) as pool:
        next(pool.as_finished(abs, endless, per_worker=3))
    assert next(endless) == 3


def test_a_dead_worker_is_a_message():
    with pytest.raises(TabiyaError, match="worker process died"), process_pool(1) as pool:
        list(pool.as_finished(os._exit, [1]))


def test_nothing_after_a_failed_batch_is_handed_over():
    def work(number):
        if number == 2:
            raise TabiyaError("refused")
        return number

    handed = []
    with pytest.raises(TabiyaError, match="refused"), thread_pool(4) as pool:
        handed.extend(pool.in_order(work, range(9)))
    assert handed == [0, 1]
