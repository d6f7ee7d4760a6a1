"""examples/seq2seq.py, the baseline for terms."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.long
def test_it_learns_its_pairs_and_fails_on_a_new_word(tmp_path):
    seen = "".join(f"{noun} ran\trun ( {noun} )\n" for noun in ("cat", "dog", "elk"))
    for name, text in {"train": seen, "dev": seen, "gen": "yak ran\trun ( yak )\n"}.items():
        (tmp_path / f"{name}.tsv.gz").write_bytes(gzip.compress(text.encode()))

    def run(*words):
        command = sys.executable, Path(__file__).parent.parent / "examples/seq2seq.py", *words
        return json.loads(subprocess.check_output([*command, "--json"]))

    flags = "--config=seq2seq/quick", "--config.steps=100", f"--workdir={tmp_path}/run"
    assert run("train", *flags, f"--data={tmp_path}")["scores"]["val"]["accuracy"] == 1
    assert run("eval", f"--model={tmp_path}/run", "--split=gen")["accuracy"] == 0
