import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

ROOT = Path(__file__).parent.parent

# Set before JAX is imported. The tests spend their time compiling, not running.
os.environ.setdefault("JAX_DISABLE_MOST_OPTIMIZATIONS", "1")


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
    from launch.devices import use_compilation_cache

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        use_compilation_cache()
        yield


@pytest.fixture
def l3(capsys):
    """Runs the command in this process."""
    from launch.l3 import main

    def run(*words):
        capsys.readouterr()
        status = main([str(word) for word in words])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def python():
    """Runs a new Python process, perhaps with several simulated devices."""

    def run(*words, devices=None):
        simulated = {"JAX_PLATFORMS": "cpu", "JAX_NUM_CPU_DEVICES": str(devices)} if devices else {}
        done = subprocess.run(
            [sys.executable, *map(str, words)],
            cwd=ROOT,
            env=os.environ | simulated,
            capture_output=True,
            text=True,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def shipped():
    from launch import load_model

    return load_model("strings")


@pytest.fixture
def corpus():
    """The paper's corpus, which is not part of the project."""
    path = Path(os.environ.get("L3_CORPUS", ROOT / "corpus.json"))
    if not path.exists():
        pytest.skip("set L3_CORPUS to the path of the paper's corpus.json")
    return path
