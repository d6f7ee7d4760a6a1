"""`time_budget`, with a stand-in for the clock."""

import json
import signal

import pytest

from launch.training import budget
from tests.conftest import run_here
from tests.launch.faults import toy


@pytest.fixture
def train(capsys, tmp_path, monkeypatch):
    def run(seconds_per_step, *flags):
        monkeypatch.setattr(budget, "second_run_seconds", lambda work: seconds_per_step)
        return run_here(toy.main, capsys, *toy.FLAGS, f"--workdir={tmp_path}", *flags)

    return run


def test_a_budget_sets_the_steps_once_and_a_resumed_run_keeps_them(train, tmp_path):
    assert train(0.25, "--config.time_budget=3", f"--fault=7:{signal.SIGTERM}").status == 143
    resumed = train(1.0, "--config.time_budget=3")
    assert (resumed.json["steps"], "resuming from step 7" in resumed.err) == (12, True)
    assert json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[-1])["step"] == 12


def test_a_budget_never_adds_steps(train):
    assert train(0.25, "--config.time_budget=1000").json["steps"] == 30
