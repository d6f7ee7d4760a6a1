"""Signals, damage, a full disk, a second run and a bucket."""

import errno
import json
import os
import resource
import signal
from pathlib import Path

import filelock
import fsspec
import pytest
from etils.epath import backend

from launch import checkpoints, models
from launch.checkpoints import Checkpoints
from tests.launch.faults import toy


@pytest.fixture(scope="module")
def alone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("alone")
    assert toy.main([*toy.FLAGS, f"--workdir={folder}"]) == 0
    return folder


@pytest.fixture
def ends_as_if_alone(train, alone):
    def check(folder, step):
        done = train(f"--workdir={folder}")
        assert f"resuming from step {step}" in done.err
        assert done.json["scores"] == json.loads((alone / "results.json").read_text())["scores"]
        if isinstance(folder, Path):
            assert (folder / "metrics.jsonl").read_text() == (alone / "metrics.jsonl").read_text()
        return done

    return check


@pytest.fixture
def stopped(train, tmp_path):
    """A workdir with the checkpoints 15 and 17."""
    assert train(f"--workdir={tmp_path}", f"--fault=17:{signal.SIGTERM}").status == 143
    return tmp_path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(("number", "step"), [(signal.SIGTERM, 13), (signal.SIGINT, 20)])
def test_a_signal_saves_that_very_step(train, tmp_path, ends_as_if_alone, number, step):
    handler = signal.getsignal(number)
    done = train(f"--workdir={tmp_path}", f"--fault={step}:{number}")
    assert (done.status, f"saved step {step}" in done.err) == (128 + number, True)
    assert signal.getsignal(number) == handler
    ends_as_if_alone(tmp_path, step)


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


@pytest.fixture
def bucket(monkeypatch):
    """A stand-in for Cloud Storage, in memory."""

    class Bucket(type(fsspec.filesystem("memory"))):
        store, pseudo_dirs, cachable = {}, [""], False

        @classmethod
        def _strip_protocol(cls, path):
            return super()._strip_protocol(str(path).removeprefix("gs://"))

    files = Bucket()
    monkeypatch.setenv("EPATH_USE_TF", "false")
    monkeypatch.setattr(backend.fsspec_backend, "_get_filesystem", lambda name: files)
    return files


def test_a_workdir_in_a_bucket(train, bucket, ends_as_if_alone, alone, l3):
    assert train("--workdir=gs://runs/a", f"--fault=17:{signal.SIGTERM}").status == 143
    bucket.rm("/runs/a/checkpoints/latest/17/notes/metadata")  # as if the upload was cut off
    ends_as_if_alone("gs://runs/a", 15)
    assert bucket.cat("/runs/a/metrics.jsonl") == (alone / "metrics.jsonl").read_bytes()
    assert len(bucket.ls("/runs/a/checkpoints/latest")) == 2
    assert l3("export", "--model=gs://runs/a", "--out=gs://runs/model").status == 0
    weights = [models.load(own).params["weights"].tolist() for own in ("gs://runs/model", alone)]
    assert weights[0] == weights[1]


def test_in_a_bucket_the_older_run_gives_way(train, bucket, monkeypatch):
    save = Checkpoints.save

    def save_and_lose_the_workdir(self, step, state, notes):
        save(self, step, state, notes)
        bucket.pipe("/runs/a/owner", b"another")

    monkeypatch.setattr(Checkpoints, "save", save_and_lose_the_workdir)
    done = train("--workdir=gs://runs/a")
    assert (done.status, "another run has taken over" in done.err) == (2, True)
    assert bucket.ls("/runs/a/checkpoints/latest", detail=False) == ["/runs/a/checkpoints/latest/5"]
