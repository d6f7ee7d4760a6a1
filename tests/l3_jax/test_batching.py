import numpy as np
import pytest

from l3_jax.batching import Batching, round_up


def test_round_up():
    assert [round_up(size, 5) for size in (0, 5, 6, 10, 11, 20)] == [5, 5, 10, 10, 20, 20]


@pytest.mark.parametrize("size", [1, 4, 64])
def test_each_item_gives_one_result_in_order(size):
    items = [np.full(1 + n % 3, n) for n in range(11)]
    results = Batching(size).map(lambda batch: {"sum": batch.sum(1)}, items)
    assert [result["sum"] for result in results] == [n * (1 + n % 3) for n in range(11)]
