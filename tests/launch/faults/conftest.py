import concurrent.futures
import functools
import json
import socket
from pathlib import Path

import pytest

from tests.conftest import run_here
from tests.launch.faults import toy


@pytest.fixture
def train(capsys):
    """Runs the toy command in this process."""
    return functools.partial(run_here, toy.main, capsys, *toy.FLAGS)


@pytest.fixture
def losses():
    def read(folder):
        rows = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
        return [row["train/loss"] for row in rows if "train/loss" in row]

    return read


@pytest.fixture(scope="session")
def two_hosts(python):
    """Runs a command as two hosts on loopback. `host_flags` are for each; None never starts."""

    def run(module, *words, host_flags=((), ()), devices=1):
        with socket.create_server(("127.0.0.1", 0)) as free:
            shared = f"--coordinator=127.0.0.1:{free.getsockname()[1]}", "--host_count=2"

        def host(index):
            if host_flags[index] is None:
                return None
            flags = *words, *shared, f"--host_index={index}", *host_flags[index]
            return python("-m", module, *flags, devices=devices)

        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            return list(pool.map(host, range(2)))

    return run


@pytest.fixture(scope="session")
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
