"""The scripts for pods and Slurm, against stand-ins. The pod's one worker is a folder."""

import os
import shlex
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the worker's script is for Linux")

LAUNCH = Path(__file__).parents[2] / "launch"
POD = "my-pod", "zone-a"
AWKWARD = ["train", "--workdir=gs://b/my run", '--data=it\'s "$HOME" `x` \\ & *\n;', ""]
MAKE_ENVIRONMENT = """
    mkdir -p venv/bin
    cp "$WORKER/record" venv/bin/pip && cp "$WORKER/program" venv/bin/l3"""
STAND_INS = {
    # Each command has a session, which is hung up and killed when the command returns.
    "gcloud": """
        echo "$4 ${@: -2}" >> "$WORKER/calls"
        cd "$WORKER"
        [[ $4 != scp ]] || exec cp "$5" .
        for _ in $(seq "${ATTEMPTS:-1}"); do
            setsid sh -c "${6#--command=}" & wait $!
            status=$?
            kill -HUP -- -$! 2>/dev/null && kill -KILL -- -$! 2>/dev/null
        done
        exit $status""",
    "python3.11": MAKE_ENVIRONMENT,
    "python3": """mkdir -p uv/bin && cp "$WORKER/uv-itself" uv/bin/uv""",
    "uv-itself": f"""echo "$*" > "$WORKER/uv.words" {MAKE_ENVIRONMENT}""",
    "record": """printf '%s\\0' "$@" > "$WORKER/$(basename "$0").words" """,
    "program": """
        printf '%s\\0' "$@" > "$WORKER/l3.words"
        trap 'echo TERM >> "$WORKER/signals"; [[ -e $WORKER/deaf ]] || exit 143' TERM
        echo training >&2
        echo started >> "$WORKER/starts"
        while [[ -e $WORKER/hold && $SECONDS -lt 60 ]]; do sleep 0.05; done
        echo the results
        exit "${STATUS:-0}" """,
}


@pytest.fixture
def pod(tmp_path):
    for name, body in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "WORKER": str(tmp_path)}

    def run(*words, script="pod.sh", **variables):
        command = ["bash", LAUNCH / script, *words]
        return subprocess.run(command, env=env | variables, capture_output=True, text=True)

    yield run
    (tmp_path / "hold").unlink(missing_ok=True)


@pytest.fixture
def running(pod, tmp_path):
    """A run that goes on while the file `hold` exists. gcloud has sent each command twice."""
    (tmp_path / "hold").touch()
    done = pod("--detach", *POD, "l3", "train", ATTEMPTS="2")
    assert done.returncode == 0, done.stderr
    deadline = time.monotonic() + 30
    while not (tmp_path / "starts").exists() and time.monotonic() < deadline:
        time.sleep(0.01)


def words_given(folder, program):
    return (folder / f"{program}.words").read_text().split("\0")[:-1]


def test_every_worker_is_set_up_and_gets_the_arguments_as_typed(pod, tmp_path):
    done = pod(*POD, "l3", *AWKWARD, STATUS="3")
    assert (done.returncode, done.stdout, "training" in done.stderr) == (3, "the results\n", True)
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls == [f"{verb} --zone=zone-a --worker=all" for verb in ("scp", *["ssh"] * 3)]
    assert (tmp_path / ".latent-jax/source/launch/training/loop.py").exists()
    assert "./source[tpu]" in words_given(tmp_path, "pip")
    assert words_given(tmp_path, "l3") == [*AWKWARD, "--distributed"]
    assert not (tmp_path / "uv.words").exists()


def test_a_worker_with_an_old_python_gets_a_new_one(pod, tmp_path):
    (tmp_path / "python3.11").write_text("#!/bin/sh\nexit 127\n")
    assert pod(*POD, "l3", "train").stdout == "the results\n"
    assert "--python=3.11" in (tmp_path / "uv.words").read_text()


def test_a_run_outlives_its_session_and_can_be_followed(pod, running, tmp_path):
    (tmp_path / "hold").unlink()
    done = pod(*POD, "follow")
    assert (done.returncode, done.stdout, done.stderr) == (0, "the results\n", "training\n")
    assert (tmp_path / "starts").read_text() == "started\n"


def test_a_repeated_command_does_not_restart_a_run_that_has_ended(pod, tmp_path):
    assert pod(*POD, "l3", "train", ATTEMPTS="3").returncode == 0
    assert (tmp_path / "starts").read_text() == "started\n"


def test_nothing_is_installed_or_started_until_the_run_is_stopped(pod, running, tmp_path):
    (tmp_path / "pip.words").unlink()
    for flags in [], ["--no-setup"]:
        done = pod(*flags, *POD, "l3", "train")
        assert (done.returncode, "a run is still going" in done.stderr) == (2, True)
    assert not (tmp_path / "pip.words").exists()
    assert pod(*POD, "stop", ATTEMPTS="2").returncode == 0
    assert (pod(*POD, "follow").returncode, (tmp_path / "signals").read_text()) == (143, "TERM\n")
    assert "no run is going" in pod(*POD, "stop").stderr
    (tmp_path / "hold").unlink()
    assert pod("--no-setup", *POD, "l3", "train").stdout == "the results\n"


def test_a_run_that_hangs_is_killed(pod, running, tmp_path):
    (tmp_path / "deaf").touch()
    assert "killing the run" in pod(*POD, "stop", POD_SECONDS_TO_SAVE="0.2").stderr
    assert pod(*POD, "follow").returncode == 137


def test_a_dry_run_prints_what_it_would_run(pod, tmp_path):
    words = shlex.split(pod("--dry-run", "--no-setup", "--detach", *POD, "l3", *AWKWARD).stdout)
    assert words[:6] == ["gcloud", "compute", "tpus", "tpu-vm", "ssh", "my-pod"]
    assert shlex.split(words[6])[4:] == ["l3", *AWKWARD, "--distributed"]
    assert not (tmp_path / "calls").exists()
    for mistake in ["python", "train"], ["l3"], ["stop", "now"]:
        assert pod(*POD, *mistake).returncode == 2


def test_slurms_tasks_get_the_cpus_that_the_job_asked_for(pod, tmp_path):
    shutil.copy(tmp_path / "record", tmp_path / "srun")
    assert pod("l3", *AWKWARD, script="slurm.sbatch", SLURM_CPUS_PER_TASK="6").returncode == 0
    assert words_given(tmp_path, "srun") == ["--cpus-per-task=6", "l3", *AWKWARD, "--distributed"]
