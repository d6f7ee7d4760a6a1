"""The GPU script's bookkeeping, against a stand-in Python that ends as it is told to."""

import os
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "launch/gpu.sh"
STAND_IN = """#!/usr/bin/env bash
[[ $1 == -c ]] && exit
echo "$*" >> "$0.calls"
[[ $* != *"$WORDS"* ]] || exit "$STATUS"
"""
OUT_OF_TIME = 124


@pytest.fixture
def call(tmp_path):
    (python := tmp_path / "my python").write_text(STAND_IN)
    python.chmod(0o755)

    def run(*stages, words="nothing", status=0, **variables):
        (calls := tmp_path / "my python.calls").write_text("")
        env = {"PATH": os.environ["PATH"], "PYTHON": python, "WORDS": words, "STATUS": str(status)}
        done = subprocess.run(
            [SCRIPT, "my logs", *stages],
            env=env | variables,
            cwd=tmp_path,
            text=True,
            capture_output=True,
        )
        return done.returncode, done.stdout, calls.read_text().splitlines()

    return run


def test_a_later_call_goes_on_where_the_time_ran_out(call):
    status, _, first = call(words="launch.l3 bench", status=OUT_OF_TIME)
    assert (status, [call.split()[1] for call in first]) == (0, ["pytest", "pytest", "launch.l3"])
    status, _, second = call(words="launch.l3 train", status=OUT_OF_TIME)
    assert (status, second[0], "launch.tree train" in second[-1]) == (0, first[-1], True)
    for _ in range(2):  # training resumes, so it may outlast any number of calls
        assert call(words="train", status=OUT_OF_TIME)[::2] == (0, [second[-2]])
    assert call()[2] == [second[-2]]
    assert call()[::2] == (0, [])


@pytest.mark.parametrize("ending", [3, OUT_OF_TIME])
def test_a_job_that_fails_or_fills_a_call_is_reported_and_passed_over(call, ending):
    for calls in 3, 0:
        status, text, made = call("bench", words="launch.l3", status=ending)
        assert (status, len(made), f"bench-l3: FAILED with {ending}" in text) == (1, calls, True)


def test_each_way_of_filling_the_card_is_timed_beside_one_step_of_one_seed(call):
    listops = [words for words in call("fill")[2] if "launch.tree profile" in words]
    assert all("--timed_steps" in words for words in listops)
    assert "--seeds_at_once=1 --steps_per_call=1" in listops[0]
    assert "--seeds_at_once=8 --steps_per_call=0" in listops[2]


def test_a_call_with_no_time_left_says_so(call):
    assert call("bench", LIMIT="0") == (0, "bench-l3: not started; call again\n", [])


def test_the_corpus_is_found_from_the_callers_folder(call, tmp_path):
    assert f"--data={tmp_path}/my.json" in call("bench", L3_CORPUS="my.json")[2][0]


def test_an_unknown_stage_runs_nothing(call):
    assert call("bench", "tset") == (2, "", [])
