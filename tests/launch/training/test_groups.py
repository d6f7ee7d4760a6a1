"""Several seeds and several steps in one call, beside lone runs of one step a call."""

import dataclasses
import functools
import json
import shutil
import threading

import jax
import jax.numpy as jnp
import numpy as np
import psutil
import pytest

from launch.runtime import devices
from launch.storage.metrics import read_metrics
from launch.training import calls as device_calls
from launch.training import together
from tests.conftest import run_here
from tests.launch.faults import uneven

TOY = "--config=uneven/toy", "--config.stopping_seed=1", "--json"
SWEEP = "sweep", *TOY, "--over=seed=0,1,2"
SHORT = "sweep", *TOY, "--over=seed=0,2", "--config.steps=2", "--config.lengths=(3,)"


@pytest.fixture
def run(capsys, tmp_path):
    def call(*words, folder="", change=lambda experiment, config: experiment):
        main = functools.partial(
            uneven.main,
            make=lambda config, data: change(uneven.make_experiment(config, ""), config),
        )
        return run_here(main, capsys, *words, f"--workdir={tmp_path / folder}")

    return call


@pytest.fixture
def calls(monkeypatch):
    """The number of seeds, and of steps, in each call of the device."""
    made, served = [], []
    take, note_call = device_calls.BatchQueue.take, device_calls.CallSize.note_call

    def noting_the_seed(self, done, count):
        served.append(self)
        return take(self, done, count)

    def noting_the_call(self, count):
        made.append((len(served), count))
        served.clear()
        note_call(self, count)

    monkeypatch.setattr(device_calls.BatchQueue, "take", noting_the_seed)
    monkeypatch.setattr(device_calls.CallSize, "note_call", noting_the_call)
    return made


@pytest.fixture(scope="module")
def lone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lone")
    assert uneven.main([*SWEEP, f"--workdir={folder}", "--seeds_at_once=1"]) == 0
    return folder


def curves(folder, group=""):
    rows = read_metrics(folder / "metrics.jsonl")
    return {(row["step"], name): row[name] for row in rows for name in row if group in name}


def agree(folder, lone, seeds=(0, 1, 2), group=""):
    for name in (f"seed={seed}" for seed in seeds):
        expected = curves(lone / name, group)
        assert curves(folder / name, group) == pytest.approx(expected, rel=1e-4, abs=1e-5)
        ours, theirs = (json.loads((f / name / "results.json").read_text()) for f in (folder, lone))
        assert (ours["seed"], ours["step"]) == (theirs["seed"], theirs["step"])
        assert ours["scores"]["test"] == pytest.approx(theirs["scores"]["test"], abs=1e-5)
    return True


def test_seeds_together_agree_with_lone_runs(run, calls, lone, tmp_path, capsys):
    done = run(*SWEEP, "--seeds_at_once=3")
    assert "training seeds 0, 1, 2 together" in done.err
    assert "seed 1: stopped after step 8" in done.err
    assert agree(tmp_path, lone)
    assert sum(seeds * steps for seeds, steps in calls) == 24 + 8 + 24 > 1.3 * len(calls)
    export = "export", f"--model={tmp_path}/seed=2", f"--out={tmp_path}/model"
    assert run_here(uneven.main, capsys, *export).status == 0
    assert run(*SWEEP, "--seeds_at_once=3").err.count("finished already") == 3


def test_a_stopped_group_saves_every_seed_and_each_resumes_alone_or_together(
    run, lone, tmp_path, monkeypatch
):
    flags = "--seeds_at_once=3", "--steps_per_call=3"
    with monkeypatch.context() as patch:
        patch.setenv("SIGNAL_AT", "0:20")  # that batch is drawn up to six steps early
        stopped = run(*SWEEP, *flags)
    assert (stopped.status, stopped.err.count("saved step")) == (143, 2)
    assert (tmp_path / "seed=1/results.json").exists()  # it had converged
    together = shutil.copytree(tmp_path, tmp_path / "together")
    assert "training seeds 0, 2 together" in run(*SWEEP, *flags, folder="together").err
    assert agree(together, lone, group="val/")
    assert "resuming" in run("train", *TOY, "--config.seed=2", folder="seed=2").err
    assert agree(tmp_path, lone, seeds=[2], group="val/")


def test_one_seeds_divergence_lets_the_others_finish(run, lone, tmp_path):
    done = run(*SWEEP, "--seeds_at_once=3", "--config.diverging_seed=0")
    assert (done.status, "seed 0: the loss is not finite at step 11" in done.err) == (2, True)
    assert agree(tmp_path, lone, seeds=(1, 2))
    assert [path.name for path in tmp_path.glob("seed=0/checkpoints/latest/*")] == ["8"]


def with_a_table_of_the_seeds(experiment, config):
    table = np.zeros(5000, np.float32)
    table[2500] = config.seed

    def update(state, batch, key):
        state, metrics = experiment.update(state, batch, key)
        return state, metrics | {"seed": jax.numpy.asarray(table).sum()}

    return dataclasses.replace(experiment, update=update)


def with_a_callback(experiment, config):
    def update(state, batch, key):
        shape = jax.ShapeDtypeStruct((), np.int32)
        step = jax.pure_callback(np.asarray, shape, state["step"])  # it has no rule for vmap
        return experiment.update(state | {"step": step}, batch, key)

    return dataclasses.replace(experiment, update=update)


@pytest.mark.parametrize(
    ("change", "reason"),
    [(with_a_table_of_the_seeds, "depends on config.seed"), (with_a_callback, "cannot be traced")],
)
def test_updates_that_are_not_one_program_train_apart(run, calls, change, reason):
    done = run(*SHORT, "--seeds_at_once=2", change=change)
    assert (done.status, reason in done.err, calls) == (0, True, [(1, 1)] * 4)


def allocate_too_much():
    jnp.zeros((2**24, 2**24)).block_until_ready()


def allocate_too_much_in_a_program_that_has_run():
    """JAX then takes a faster way, which raises another class of error."""
    if not hasattr(psutil, "RLIMIT_AS") or devices.is_accelerator():
        pytest.skip("only a CPU's memory under Linux can be limited")
    fill, process = jax.jit(lambda value: jnp.full(2**26, value)), psutil.Process()
    fill(1.0).block_until_ready()
    limits = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 2**27, limits[1]))
    try:
        jax.block_until_ready([fill(1.0) for _ in range(16)])
    finally:
        process.rlimit(psutil.RLIMIT_AS, limits)


@pytest.mark.parametrize("fail", [allocate_too_much, allocate_too_much_in_a_program_that_has_run])
def test_a_group_that_does_not_fit_into_memory_is_halved(run, calls, monkeypatch, fail):
    train_together = together.train_together

    def with_room_for_one(jobs, steps_per_call):
        if len(jobs) > 1:
            fail()
        return train_together(jobs, steps_per_call)

    monkeypatch.setattr(together, "train_together", with_room_for_one)
    done = run(*SHORT, "--seeds_at_once=2")
    assert (done.status, "do not fit" in done.err, calls) == (0, True, [(1, 1)] * 4)


@pytest.mark.parametrize(("accelerator", "expected"), [(False, [(1, 1)] * 8), (True, [(2, 1)] * 4)])
def test_by_default_only_an_accelerator_takes_seeds_together_and_only_of_one_setting(
    run, calls, monkeypatch, accelerator, expected
):
    monkeypatch.setattr(devices, "is_accelerator", lambda: accelerator)
    assert run(*SHORT, "--over=log_every=1,2").status == 0
    assert calls == expected


def test_several_steps_a_call_resume_with_the_same_bits(run, calls, lone, tmp_path, monkeypatch):
    words = "train", *TOY, "--steps_per_call=3"
    whole = run(*words, folder="seed=0").json
    assert {steps for _, steps in calls} == {1, 2, 3}
    assert agree(tmp_path, lone, seeds=[0])
    with monkeypatch.context() as patch:
        patch.setenv("SIGNAL_AT", "0:14")
        assert run(*words, folder="stopped").status == 143
    # Other pauses cut the remaining steps into other calls.
    assert run(*words, "--config.log_every=5", folder="stopped").json["scores"] == whole["scores"]
    assert curves(tmp_path / "stopped", "val/") == curves(tmp_path / "seed=0", "val/")


def test_the_step_that_diverges_is_named_inside_a_call(run):
    flags = "--steps_per_call=4", "--config.lengths=(3,)", "--config.diverging_seed=0"
    assert "not finite at step 11" in run("train", *TOY, *flags).err


@pytest.mark.parametrize(
    ("limits", "most"),
    [
        ({"_MOST_SECONDS": 1e9}, 32),
        ({"_MOST_SECONDS": 0}, 1),
        ({"_MOST_SECONDS": 1e9, "_MOST_BYTES": 5 * 6 * 3 * 4}, 5),
    ],
)
def test_an_accelerators_calls_grow_while_they_are_short_and_small(
    run, calls, monkeypatch, limits, most
):
    threads = set()

    def watching(experiment, config):
        def batch(rng):
            threads.add(threading.current_thread())
            return experiment.batch.draw(rng, 1, slice(None))

        return dataclasses.replace(experiment, batch=batch)

    monkeypatch.setattr(devices, "is_accelerator", lambda: True)
    for name, value in limits.items():
        monkeypatch.setattr(device_calls, name, value)
    rare = (f"--config.{name}=60" for name in ("steps", "log_every", "eval_every"))
    flags = *rare, "--config.checkpoint_every=60", "--config.lengths=(3,)"
    assert run("train", *TOY, *flags, change=watching).status == 0
    assert (calls[0], max(calls), sum(steps for _, steps in calls)) == ((1, 1), (1, most), 60)
    assert threading.main_thread() not in threads


def test_a_profile_times_seeds_and_steps_as_training_takes_them(capsys, tmp_path):
    flags = "--config.lengths=(3,)", "--seeds_at_once=2", "--steps_per_call=4", "--timed_steps=10"
    report = run_here(uneven.main, capsys, "profile", *TOY, *flags, f"--out={tmp_path}").json
    assert report["training"] | {"seconds": 0} == {
        "seeds": 2,
        "steps": 10,
        "calls": 3,
        "seconds": 0,
    }


@pytest.mark.parametrize("flag", ["--seeds_at_once=-1", "--steps_per_call=1001"])
def test_refusals(run, flag):
    assert run(*SWEEP, flag).is_refusal(flag.partition("=")[0], "from 0 to 1000")
