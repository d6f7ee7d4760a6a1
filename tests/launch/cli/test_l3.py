"""The `l3` command's flags and refusals."""

import pytest

from launch.runtime.version import VERSION


def test_help_imports_no_jax(python):
    done = python("-X", "importtime", "-m", "launch.l3", "train", "--help")
    assert (done.status, "--workdir" in done.out) == (0, True)
    assert "ml_collections" in done.err
    assert "jax" not in [line.split("|")[-1].strip() for line in done.err.splitlines()]


def test_the_version_is_printed(python):
    assert python("-m", "launch.tree", "--version")[:2] == (0, f"latent-jax {VERSION}\n")


@pytest.mark.long
def test_the_flags_of_absl_and_jax_take_effect(python):
    program = (
        "import sys, jax, logging; from launch.l3 import main; status = main(); "
        "print(status, jax.config.jax_debug_nans, logging.getLogger('launch').level)"
    )
    flags = "--jax_debug_nans", "--verbosity=-2", "--pdb_post_mortem"
    assert python("-c", program, "configs", *flags).out.endswith("\n0 True 40\n")
    assert python("-c", program, "configs").out.endswith("\n0 False 20\n")


def test_configs(l3):
    presets = {
        "strings": ("paper", "paper_cpu", "quick", "smoke"),
        "shapes": ("paper", "paper_cpu", "quick", "smoke"),
        "navigation": ("paper", "quick", "smoke"),
        "edits": ("quick", "smoke"),
        "photos": ("quick", "smoke"),
    }
    names = [f"{task}/{preset}" for task in presets for preset in presets[task]]
    assert list(l3("configs", "--json").json) == names
    paper = l3("configs", "strings/paper", "--json").json
    assert (paper["model"]["width"], paper["batch_size"], paper["method"]) == (512, 100, "l3")


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("", "COMMAND"),
        ("train --config=strings/smoke", "--workdir"),
        ("train --config=strings/quik --workdir=w", "Did you mean strings/quick?"),
        (
            "train --config=strings/smoke --workdir=w --config.sead=1",
            "Did you mean seed or data.seed?",
        ),
        ("train --config=strings/smoke --workdir=w --config.steps x", "type int"),
        ("train --config=strings/smoke --workdir=w --data=gone.jsonl", "gone.jsonl: no such file"),
        ("train --config=strings/smoke --workdir=w --dat=x", "--dat=x"),
        ("train --flagfile=gone.txt", "gone.txt"),
        ("configs --config.seed=1", "takes no --config.seed"),
        ("eval --model=string", "one of: edits, navigation, photos, shapes, strings"),
        ("eval --model=.", "holds no run.json"),
        ("eval --model=strings --hypotheses=0", "from 1 to"),
        ("eval --model=strings --config.model.width=8", "fixed by training"),
        ("eval --model=strings --oracle=engine", "--config.language=regex"),
        ("infer --model=strings gone.csv", "gone.csv: no such file"),
        ("infer --model=strings .", "cannot be read"),
    ],
)
def test_mistakes_get_one_message_and_leave_nothing_behind(
    l3, tmp_path, monkeypatch, words, phrase
):
    monkeypatch.chdir(tmp_path)
    assert l3(*words.split()).is_refusal(phrase)
    assert not list(tmp_path.iterdir())
