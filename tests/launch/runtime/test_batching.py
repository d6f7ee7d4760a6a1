import numpy as np
import pytest

from launch.runtime.batching import Batching, round_up


def test_round_up():
    assert [round_up(size, 5) for size in (0, 5, 6, 10, 11, 20)] == [5, 5, 10, 10, 20, 20]


@pytest.mark.parametrize("size", [1, 4, 64])
def test_each_item_gives_one_result_in_order(size):
    items = [np.full(1 + n % 3, n) for n in range(11)]
    results = Batching(size).map(lambda batch: {"sum": batch.sum(1)}, items)
    assert [result["sum"] for result in results] == [n * (1 + n % 3) for n in range(11)]


@pytest.mark.parametrize("size", [1, 4, 64])
def test_a_stream_keeps_the_order_of_items_of_several_shapes(size):
    items = [np.full(1 + n % 3, n) for n in range(11)]
    results = Batching(size).stream(lambda batch: batch.sum(1), items)
    assert list(results) == [n * (1 + n % 3) for n in range(11)]


@pytest.mark.parametrize("method", [Batching.map, Batching.stream])
def test_the_next_batch_starts_before_a_result_is_waited_for(method):
    events = []

    class Pending:
        def __init__(self, batch):
            self.batch = np.asarray(batch)
            events.append(f"start {self.batch[0]}")

        def __array__(self, dtype=None, copy=None):
            events.append(f"wait {self.batch[0]}")
            return self.batch

    assert list(method(Batching(1), Pending, list(np.arange(3)))) == [0, 1, 2]
    assert events == ["start 0", "start 1", "wait 0", "start 2", "wait 1", "wait 2"]


def test_a_large_batch_shrinks_for_few_items_and_a_small_one_never_grows():
    assert [Batching(64).at_most(count).size for count in (1, 9, 33, 500)] == [8, 16, 64, 64]
    assert Batching(3).at_most(1).size == 3
