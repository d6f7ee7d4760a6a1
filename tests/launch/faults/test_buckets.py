"""Workdirs in Cloud Storage, on stand-ins."""

import http.server
import json
import signal
import threading

import fsspec
import pytest
from etils.epath import backend

from launch.storage.checkpoints import Checkpoints
from launch.tasks.registry import Registry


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
    weights = [
        Registry().load_model(place).params["weights"].tolist()
        for place in ("gs://runs/model", alone)
    ]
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


def test_a_failed_download_is_not_taken_for_damage(train, bucket, ends_as_if_alone, monkeypatch):
    assert train("--workdir=gs://runs/a", f"--fault=17:{signal.SIGTERM}").status == 143
    before, opener = bucket.find("/runs/a/checkpoints"), bucket.open

    def flaky(path, *args, **kwargs):
        if "latest/17/tree" in path:
            raise ConnectionResetError("connection reset")
        return opener(path, *args, **kwargs)

    with monkeypatch.context() as patch:
        patch.setattr(bucket, "open", flaky)
        done = train("--workdir=gs://runs/a")
    assert (done.status, "connection reset" in done.err, "is damaged" in done.err) == (
        2,
        True,
        False,
    )
    assert bucket.find("/runs/a/checkpoints") == before
    ends_as_if_alone("gs://runs/a", 17)


@pytest.mark.parametrize(
    ("status", "phrase"), [(400, "The reason"), (401, "The reason"), (404, "not found")]
)
def test_the_real_clients_errors_become_messages(python, monkeypatch, status, phrase):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def refuse(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            self.send_response(status)
            self.end_headers()
            error = {"code": status, "message": "The reason\nin two lines."}
            self.wfile.write(json.dumps({"error": error}).encode())

        do_GET = do_POST = refuse

    with http.server.HTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        # These keep the client on loopback: it seeks no credentials, and no kind of bucket.
        monkeypatch.setenv("STORAGE_EMULATOR_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("FSSPEC_GCS_TOKEN", "anon")
        monkeypatch.setenv("GCSFS_EXPERIMENTAL_ZB_HNS_SUPPORT", "false")
        monkeypatch.setenv("EPATH_USE_TF", "false")
        done = python("-m", "launch.l3", "export", "--model=navigation", "--out=gs://runs/model")
        server.shutdown()
    assert done.is_refusal("Cloud Storage", phrase)
