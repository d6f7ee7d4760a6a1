import pytest

from launch import configs
from launch.runtime import devices
from launch.tasks.registry import Registry


def size(task, **overrides):
    registry = Registry()
    stored = registry.load_model(task)
    stored.config.update(configs.with_values(stored.config, overrides))
    return registry.tasks[task].model.open_model(stored).batching.size


@pytest.mark.parametrize("task", ["strings", "shapes", "navigation"])
def test_an_accelerator_takes_many_tasks_and_fewer_of_a_larger_search(task, monkeypatch):
    assert configs.load(f"{task}/paper").eval_batch_size == 0
    monkeypatch.setattr(devices, "is_accelerator", lambda: False)
    assert size(task) == 1
    monkeypatch.setattr(devices, "is_accelerator", lambda: True)
    monkeypatch.setattr(devices, "memory_bytes", lambda: 60 * 10**9)
    assert (size(task), size(task, eval_batch_size=3)) == (64, 3)
    assert size(task, **{"search.hypotheses": 100_000}) == 1
