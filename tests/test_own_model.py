"""examples/own_model.py, and the examples of its page."""

import json
import runpy
from pathlib import Path

import numpy as np
import pytest

from launch import load_encoder
from tests.launch.tasks.text import encoders
from tests.manual import blocks

NNX, PRETRAINED = blocks("guides/own-model.md", "python")


@pytest.mark.long
def test_the_program_learns_and_ends_with_its_accuracy(capsys):
    runpy.run_path(str(Path(__file__).parent.parent / "examples/own_model.py"))["main"](steps=300)
    assert json.loads(capsys.readouterr().out.splitlines()[-1])["accuracy"] > 0.35  # chance: 0.1


@pytest.mark.long
def test_the_example_in_nnx_trains_both_halves():
    pytest.importorskip("flax.nnx", exc_type=ImportError)  # it can lag behind the newest JAX
    names = {}
    exec(NNX, names)
    assert np.abs(names["parser"].query[...]).max() > 0.1  # it starts with a deviation of 0.01


def test_the_example_on_an_encoder_gives_its_states(tmp_path):
    weights, names = encoders.save(tmp_path, "roberta"), {}
    exec(PRETRAINED.replace("FacebookAI/roberta-base", str(tmp_path)), names)
    pieces = ["[CLS]", "it", "is", "a", "good", "film", ".", "[SEP]"]
    expected = encoders.states(weights, "roberta", pieces)
    np.testing.assert_allclose(names["states"], expected, atol=1e-4)


def test_a_text_that_an_encoder_cannot_read_at_once_is_refused(tmp_path):
    encoders.save(tmp_path)
    encoder = load_encoder(tmp_path)
    assert len(encoder.pieces_of("good " * 14)) == encoders.WINDOW
    with pytest.raises(ValueError, match=r"17 pieces.* at most 16"):
        encoder.pieces_of("good " * 15)
