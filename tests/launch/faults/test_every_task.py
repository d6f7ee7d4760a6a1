"""Each task on 1 device, 4 devices and 2 hosts, and under SIGKILL. See `make rehearse`."""

import shutil

import pytest

from launch.training.scores import headline_of
from tests.launch.faults.tasks import TASKS, training

# Training amplifies rounding. After 14 steps of SST-5, a change in the last bit of the first
# weights moves the loss by 1 in 500 on one device too. So only the first ten can be compared.
TEN_STEPS = tuple(
    f"--config.{setting}"
    for setting in ("steps=10", "log_every=1", "checkpoint_every=5", "eval_every=10")
)
# So that seeds draw different shapes and, in ListOps, reach a second stage.
BUCKETS = {
    "strings": ["--config.episodes.buckets=((9,12,12),)"],
    "listops": ["--config.batches.windows=((1,8),(9,16))", "--config.rehearsal.start=0.6"],
    "sst2": ["--config.batches.ends=(16,32)"],
}


def rewound(folder):
    """A copy, as it was after step 5."""
    later = shutil.ignore_patterns("10", "results.json")
    return shutil.copytree(folder, f"{folder}-moved", ignore=later)


def headline(scores):
    return [scores.get("count"), scores[headline_of(scores)]]


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_devices_and_hosts_change_nothing(task, python, two_hosts, losses, tmp_path, monkeypatch):
    module, words = training(task, tmp_path)
    words += TEN_STEPS
    split = "val" if task in ("photos", "grammar") else "test"  # their training tests nothing
    one = python("-m", module, *words, f"--workdir={tmp_path}/1", devices=1).json["scores"][split]
    first, second = two_hosts(module, *words, f"--workdir={tmp_path}/2")
    assert second == (0, "", "")
    moved = (
        two_hosts(module, *words, f"--workdir={rewound(tmp_path / '1')}")[0],
        python("-m", module, *words, f"--workdir={rewound(tmp_path / '2')}", devices=1),
    )
    assert all("resuming from step 5" in done.err for done in moved)
    data = [word for word in words if word.startswith("--data=")]
    if task == "grammar":
        data = [f"--data={tmp_path}/trees.mrg"]
    evaluation = "eval", f"--model={tmp_path}/1", *data, "--json"
    alone = python("-m", module, *evaluation, devices=1).json if split == "val" else one
    assert headline(two_hosts(module, *evaluation)[0].json) == pytest.approx(headline(alone))
    monkeypatch.setenv(
        "XLA_FLAGS", f"--xla_dump_to={tmp_path}/xla --xla_dump_hlo_module_re=jit_update"
    )
    monkeypatch.setenv("JAX_ENABLE_COMPILATION_CACHE", "false")
    four = python("-m", module, *words, f"--workdir={tmp_path}/4", devices=4)

    expected = losses(tmp_path / "1")
    # On pairs of texts, a last bit's difference grows a hundredfold from step 7 to step 10.
    close = 7 if task.endswith("nli") else 10
    for name in "2", "4", "1-moved", "2-moved":
        assert losses(tmp_path / name)[:close] == pytest.approx(expected[:close], rel=1e-5)
        assert losses(tmp_path / name) == pytest.approx(expected, rel=1e-4)
    for scores in (done.json["scores"][split] for done in (first, four, *moved)):
        assert headline(scores) == pytest.approx(headline(one))
    steps = [path.read_text() for path in tmp_path.glob("xla/*after_optimizations.txt")]
    assert {("all-reduce" in program, "all-gather" in program) for program in steps} == {
        (True, False)
    }


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_seeds_together_agree_with_lone_runs(task, python, losses, tmp_path):
    module, (_, *words) = training(task, tmp_path)
    words += [*TEN_STEPS, "--config.log_every=2", "--over=seed=0,1,2", *BUCKETS.get(task, ())]
    together = "--seeds_at_once=3", "--steps_per_call=2", f"--workdir={tmp_path}/together"
    done = python("-m", module, "sweep", *words, *together, devices=1)
    assert (done.status, "training seeds 0, 1, 2 together" in done.err) == (0, True), done.err
    assert python("-m", module, "sweep", *words, f"--workdir={tmp_path}/lone", devices=1).json
    for seed in "seed=0", "seed=1", "seed=2":
        expected = losses(tmp_path / "lone" / seed)
        assert losses(tmp_path / "together" / seed) == pytest.approx(expected, rel=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_twenty_kills_change_no_bit(task, python, tmp_path):
    module, words = training(task, tmp_path)
    often = "--config.steps=200", "--config.checkpoint_every=3", "--config.eval_every=100"
    found = python("-m", "tests.launch.faults.kills", tmp_path, 20, module, *words, *often).json
    print(task, found)
    assert (found["kills"], found["in_saves"] > 0, set(found["same"])) == (20, True, {True})
