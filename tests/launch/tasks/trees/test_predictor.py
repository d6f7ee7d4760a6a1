import numpy as np
import pytest

from launch.runtime import devices
from launch.tasks.trees import predictor


@pytest.mark.parametrize(
    ("accelerator", "count", "length", "batch_size", "batches"),
    [
        (False, 1000, 10, 512, [512] * 2),
        (False, 1000, 10, 1024, [512] * 2),
        (False, 100, 10, 0, [64] * 2),
        (False, 3, 10, 0, [1] * 3),
        (False, 20, 1000, 0, [8] * 3),
        (True, 1000, 10, 0, [1024]),
        (True, 1000, 10, 600, [600] * 2),
        (True, 20, 1000, 0, [64]),
    ],
)
def test_inputs_take_few_calls(monkeypatch, accelerator, count, length, batch_size, batches):
    called = []

    def first_token_as_label(settings, params, batch):
        tokens, _ = batch
        called.append(len(tokens))
        chances = np.eye(7)[np.asarray(tokens)[:, 0]]
        return {"chances": chances, "orders": None, "vector": np.zeros((len(tokens), 1))}

    monkeypatch.setattr(predictor, "_predict", first_token_as_label)
    monkeypatch.setattr(devices, "is_accelerator", lambda: accelerator)
    monkeypatch.setattr(devices, "memory_bytes", lambda: 60 * 10**9)
    inputs = [([number % 7] * length,) for number in range(count)]
    found = predictor.Predictor(None, {}, batch_size)(inputs)
    assert [prediction.label for prediction in found] == [number % 7 for number in range(count)]
    assert called == batches
