"""The pod script, against a stand-in `gcloud` whose one worker is a folder."""

import os
import shlex
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "launch/pod.sh"
AWKWARD = ["train", "--workdir=gs://b/my run", '--data=it\'s "$HOME" `x` \\ & *\n;', ""]
STAND_INS = {
    "gcloud": """
        echo "$4 ${@: -2}" >> "$WORKER/calls"
        cd "$WORKER"
        if [[ $4 == scp ]]; then cp "$5" .; else sh -c "${6#--command=}"; fi""",
    "python3.11": """
        mkdir -p "$3/bin"
        for name in pip l3; do cp "$WORKER/record" "$3/bin/$name"; done""",
    "record": """printf '%s\\0' "$@" > "$WORKER/$(basename "$0").words" """,
}


@pytest.fixture
def pod(tmp_path):
    for name, body in STAND_INS.items():
        (tmp_path / name).write_text(f"#!/usr/bin/env bash\n{body}\n")
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "WORKER": str(tmp_path)}
    return lambda *words: subprocess.run([SCRIPT, *words], env=env, capture_output=True, text=True)


def test_every_worker_is_set_up_and_gets_the_arguments_as_typed(pod, tmp_path):
    done = pod("my-pod", "zone-a", "l3", *AWKWARD)
    assert done.returncode == 0, done.stderr
    calls = (tmp_path / "calls").read_text().splitlines()
    assert calls == [f"{verb} --zone=zone-a --worker=all" for verb in ("scp", "ssh", "ssh")]
    assert (tmp_path / ".latent-jax/source/launch/training/loop.py").exists()
    assert "./source[tpu]" in (tmp_path / "pip.words").read_text()
    assert (tmp_path / "l3.words").read_text().split("\0")[:-1] == [*AWKWARD, "--distributed"]


def test_a_dry_run_prints_what_it_would_run(pod, tmp_path):
    words = shlex.split(pod("--dry-run", "--no-setup", "my-pod", "zone-a", "l3", *AWKWARD).stdout)
    assert words[:6] == ["gcloud", "compute", "tpus", "tpu-vm", "ssh", "my-pod"]
    assert shlex.split(words[6])[2:] == [*AWKWARD, "--distributed"]
    assert not (tmp_path / "calls").exists()
    assert pod("my-pod", "zone-a", "python", "train").returncode == 2
