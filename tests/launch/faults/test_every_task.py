"""Each task on 1 device, 4 devices and 2 hosts, and under SIGKILL. See `make rehearse`."""

import pytest

from tests.launch.faults.tasks import TASKS, training


def headline(scores):
    return [scores["count"], scores.get("accuracy", scores.get("reward"))]


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_devices_and_hosts_change_nothing(task, python, two_hosts, losses, tmp_path, monkeypatch):
    module, words = training(task, tmp_path)
    one = python("-m", module, *words, f"--workdir={tmp_path}/1", devices=1).json["scores"]["test"]
    first, second = two_hosts(module, *words, f"--workdir={tmp_path}/2")
    assert second == (0, "", "")
    data = [word for word in words if word.startswith("--data=")]
    again = two_hosts(module, "eval", f"--model={tmp_path}/1", *data, "--json")[0].json
    monkeypatch.setenv(
        "XLA_FLAGS", f"--xla_dump_to={tmp_path}/xla --xla_dump_hlo_module_re=jit_update"
    )
    monkeypatch.setenv("JAX_ENABLE_COMPILATION_CACHE", "false")
    four = python("-m", module, *words, f"--workdir={tmp_path}/4", devices=4)

    for name in "2", "4":
        assert losses(tmp_path / name) == pytest.approx(losses(tmp_path / "1"), rel=1e-4)
    for scores in first.json["scores"]["test"], four.json["scores"]["test"], again:
        assert headline(scores) == pytest.approx(headline(one))
    steps = [path.read_text() for path in tmp_path.glob("xla/*after_optimizations.txt")]
    assert {("all-reduce" in own, "all-gather" in own) for own in steps} == {(True, False)}


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_twenty_kills_change_no_bit(task, python, tmp_path):
    module, words = training(task, tmp_path)
    often = "--config.steps=200", "--config.checkpoint_every=3", "--config.eval_every=100"
    found = python("-m", "tests.launch.faults.kills", tmp_path, 20, module, *words, *often).json
    print(task, found)
    assert (found["kills"], found["in_saves"] > 0, set(found["same"])) == (20, True, {True})
