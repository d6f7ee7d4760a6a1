import functools
import gc
import http.server
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent

# Set before JAX is imported. The tests spend their time compiling, not running.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")
gc.set_threshold(100_000)  # as in a command, since tracing makes many objects and little garbage


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def is_refusal(self, *phrases):
        """Exit status 2, and one line that holds each phrase."""
        assert (self.status, self.out) == (2, ""), self
        assert len(self.err.strip().splitlines()) == 1, self.err
        assert all(phrase in self.err for phrase in phrases), self.err
        return True


@pytest.fixture(scope="session", autouse=True)
def compilation_cache(tmp_path_factory):
    """One cache for this process and its children, apart from the user's."""
    from launch.runtime.devices import use_compilation_cache

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        use_compilation_cache()
        yield


@pytest.fixture(scope="module", autouse=True)
def few_compiled_programs():
    """Each kernel is mapped into memory, and XLA crashes at Linux's limit of 65,530 maps."""
    yield
    maps = Path("/proc/self/maps")
    if maps.exists() and maps.read_bytes().count(b"\n") > 30_000:
        import jax

        jax.clear_caches()
        gc.collect()


def with_latest_settings(words):
    """A test's own --config.FIELD=VALUE replaces its fixture's. The commands would refuse both."""
    words = list(map(str, words))
    fields = [word.partition("=")[0] if word.startswith("--config.") else "" for word in words]
    return [
        word for n, word in enumerate(words) if not fields[n] or fields[n] not in fields[n + 1 :]
    ]


def run_here(main, capsys, *words):
    capsys.readouterr()
    status = main(with_latest_settings(words))
    return Outcome(status, *capsys.readouterr())


@pytest.fixture
def l3(capsys):
    """Runs the command in this process."""
    from launch.l3 import main

    return functools.partial(run_here, main, capsys)


@pytest.fixture
def tree(capsys):
    """Runs `latent-tree` in this process."""
    from launch.tree import main

    return functools.partial(run_here, main, capsys)


@pytest.fixture
def loopback(tmp_path, monkeypatch):
    """A folder and the address that serves it, with TFDS kept apart from the user's data."""
    pytest.importorskip("array_record")
    from tensorflow_datasets.core import constants

    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "DATA_DIR", str(tmp_path / "tfds"))
        yield tmp_path, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="session")
def python():
    """Runs a new Python process, perhaps with several simulated devices."""

    def run(*words, devices=None, **variables):
        simulated = {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)} if devices else {}
        done = subprocess.run(
            [sys.executable, *with_latest_settings(words)],
            cwd=ROOT,
            env=os.environ | simulated | variables,
            capture_output=True,
            text=True,
            timeout=1800,  # only so that a hang ends
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def shipped():
    from launch import load_model

    return load_model("strings")


def outside_file(variable, name):
    """Public data, which is not part of the project."""
    path = Path(os.environ.get(variable, ROOT / name))
    if not path.exists():
        pytest.skip(f"set {variable} to the path of {name}")
    return path


@pytest.fixture
def corpus():
    return outside_file("L3_CORPUS", "corpus.json")


@pytest.fixture
def listops_test():
    return outside_file("LISTOPS_TEST", "test_d20s.tsv")
