"""Signals, damage, a full disk and a second run."""

import errno
import json
import os
import resource
import signal
import subprocess
import sys

import filelock
import pytest

from launch.runtime import stopping
from launch.storage import checkpoints
from tests.conftest import ROOT
from tests.launch.faults import toy


@pytest.fixture
def stopped(train, tmp_path):
    """A workdir with the checkpoints 15 and 17."""
    assert train(f"--workdir={tmp_path}", f"--fault=17:{signal.SIGTERM}").status == 143
    return tmp_path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("number", "step"), [(signal.SIGTERM, 13), (signal.SIGINT, 20), (signal.SIGHUP, 6)]
)
def test_a_signal_saves_that_very_step(train, tmp_path, ends_as_if_alone, number, step):
    handler = signal.getsignal(number)
    done = train(f"--workdir={tmp_path}", f"--fault={step}:{number}")
    assert (done.status, f"saved step {step}" in done.err) == (128 + number, True)
    assert signal.getsignal(number) == handler
    ends_as_if_alone(tmp_path, step)


@pytest.mark.parametrize(("echo_seconds", "last_saved"), [(3600, 13), (0, 10)])
def test_a_second_signal_acts_at_once_unless_it_is_an_echo(
    train, tmp_path, ends_as_if_alone, monkeypatch, echo_seconds, last_saved
):
    monkeypatch.setattr(stopping, "_ECHO_SECONDS", echo_seconds)
    twice = f"--fault=13:{signal.SIGTERM}:{signal.SIGTERM}"
    assert train(f"--workdir={tmp_path}", twice).status == 143
    ends_as_if_alone(tmp_path, last_saved)


def test_under_nohup_a_hang_up_changes_nothing(train, tmp_path):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        assert train(f"--workdir={tmp_path}", f"--fault=3:{signal.SIGHUP}").status == 0
    finally:
        signal.signal(signal.SIGHUP, before)


def test_a_run_goes_on_when_nobody_reads_its_output(tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    command = sys.executable, "-m", toy.__name__, *toy.FLAGS, f"--workdir={tmp_path}"
    assert subprocess.run(command, cwd=ROOT, stdout=writer, stderr=writer).returncode == 0
    os.close(writer)
    assert json.loads((tmp_path / "results.json").read_text())["steps"] == 30


@pytest.mark.parametrize("module", ["absl", "jaxlib"])
def test_ctrl_c_during_an_import_exits_quietly(python, module):
    script = f"""
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
def interrupt(event, arguments):
    if event == "import" and arguments[0] == "{module}":
        os.kill(os.getpid(), signal.SIGINT)
sys.addaudithook(interrupt)
from launch.tree import main
sys.argv[1:] = ["parse", "[MAX 1 2 ]"]
main()
"""
    assert python("-c", script) == (130, "", "latent-tree: interrupted\n")


def test_sigkill_at_seeded_moments(python, tmp_path):
    found = python("-m", "tests.launch.faults.kills", tmp_path, 6, toy.__name__, *toy.FLAGS).json
    assert (found["kills"], set(found["same"])) == (6, {True})


@pytest.mark.parametrize("pattern", ["tree/**/d/*", "tree/manifest.ocdbt", "notes/metadata"])
def test_a_truncated_checkpoint_gives_way_to_the_one_before(stopped, ends_as_if_alone, pattern):
    for path in (stopped / "checkpoints/latest/17").glob(pattern):
        os.truncate(path, path.stat().st_size // 2)
    assert "warning: " in ends_as_if_alone(stopped, 15).err
    assert len(list(stopped.glob("checkpoints/latest/damaged-17-*"))) == 1


def test_with_no_sound_checkpoint_nothing_is_touched(train, stopped):
    for path in stopped.glob("checkpoints/latest/*/notes/metadata"):
        path.write_text(json.dumps({**json.loads(path.read_text()), "checksum": 1}))
    before = snapshot(stopped / "checkpoints"), (stopped / "metrics.jsonl").read_text()
    done = train(f"--workdir={stopped}")
    assert (done.status, "checksum is wrong), and no earlier one" in done.err) == (2, True)
    assert (snapshot(stopped / "checkpoints"), (stopped / "metrics.jsonl").read_text()) == before


def test_a_disk_that_fills_during_a_save(train, stopped, ends_as_if_alone, monkeypatch):
    def full(path, value):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = snapshot(stopped / "checkpoints")
    with monkeypatch.context() as patch:
        patch.setattr(checkpoints, "write_json", full)
        done = train(f"--workdir={stopped}")
    assert (done.status, "could not be saved: No space left" in done.err) == (2, True)
    assert snapshot(stopped / "checkpoints") == before
    ends_as_if_alone(stopped, 17)


def test_a_log_that_cannot_grow(train, stopped, ends_as_if_alone):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    room = (stopped / "metrics.jsonl").stat().st_size + 10
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        done = train(f"--workdir={stopped}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (done.status, "metrics.jsonl: cannot be written" in done.err) == (2, True)
    ends_as_if_alone(stopped, 17)


def test_a_second_run_on_one_workdir_is_refused(train, stopped):
    with filelock.FileLock(stopped / "lock"):
        before = snapshot(stopped)
        assert train(f"--workdir={stopped}").is_refusal("another run is using this workdir")
        assert snapshot(stopped) == before
