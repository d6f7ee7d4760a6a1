import gzip
import json
import logging

import numpy as np
import pytest
import safetensors.numpy
from ml_collections import ConfigDict

from launch import UserError
from launch.tasks.text.vectors import load_vectors, principal_components
from tree_jax.tasks.text.vocabulary import Vocabulary

GLOVE = "the 1 2\n. . . 3 4\nrare 5 6\ngood 7 8\nlate 9 10\n"


def load(source, trained, held_out=(), extra=2, missing_scale=0.1):
    settings = ConfigDict(
        {"source": str(source), "size": 0, "extra_words": extra, "missing_scale": missing_scale}
    )
    found = load_vectors(settings, trained, held_out, lower_case=False)
    return dict(zip([None, *found.words], found.table.tolist(), strict=True)), found.note


@pytest.mark.parametrize(
    "text", [GLOVE, "5 2\n" + GLOVE, "\ufeff" + GLOVE.replace("\n", " \r\n\r\n").strip()]
)
def test_glove_gives_the_datas_words_and_its_own_first_ones(tmp_path, text):
    (tmp_path / "glove.txt").write_bytes(text.encode())
    table, note = load(tmp_path / "glove.txt", ["Good", "novel"], ["late", "absent"])
    assert 0 < np.abs(table.pop("novel")).max() < 1
    assert table == {
        **{None: [0, 0], "Good": [7, 8], "good": [7, 8], "late": [9, 10]},
        **{"the": [1, 2], ". . .": [3, 4]},
    }
    assert "covers 1 of 2 training words" in note
    assert load(tmp_path / "glove.txt", ["the", "novel"], missing_scale=0)[0]["novel"] == [0, 0]


def test_words_are_composed_as_the_text_is_and_a_space_is_no_word(tmp_path):
    text = "3 2\n  0 0\ncafe\u0301 1 2\nthe\u0301 3 4\n"
    (tmp_path / "words.vec.gz").write_bytes(gzip.compress(text.encode()))
    table, note = load(tmp_path / "words.vec.gz", ["thé"], extra=1)
    assert (table["thé"], "covers 1 of 1" in note) == ([3, 4], True)
    words = list(table)[1:]
    ((number,),) = Vocabulary(words, lower_case=False).encode([("café",)])
    assert table[words[number - 1]] == [1, 2]


@pytest.mark.parametrize(
    ("text", "warns"), [("5 2\n" + GLOVE, False), ("9 2\n" + GLOVE, True), (GLOVE + "cut 1", True)]
)
def test_a_file_that_was_cut_short_gets_a_warning(tmp_path, caplog, monkeypatch, text, warns):
    monkeypatch.setattr(logging.getLogger("launch"), "handlers", [caplog.handler])
    (tmp_path / "glove.txt").write_text(text)
    load(tmp_path / "glove.txt", ["good"])
    assert ("cut short" in caplog.text) == warns


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("the 1 2\ngood 7\n", "line 2: expected a word and its numbers"),
        ("the 1 2\ngood 7 nan\n", "line 2"),
        ("the 1 2\n", "none of the training words"),
        (None, "no such file. GloVe's vectors are in"),
    ],
)
def test_refusals(tmp_path, text, message):
    if text:
        (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(UserError, match=message):
        load(tmp_path / "glove.txt", ["good"])


def test_a_models_table_gives_each_word_the_mean_of_its_pieces(tmp_path):
    pieces = {"[UNK]": 0, "play": 1, "##ing": 2, "cat": 3}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "vocab": pieces}
    model |= {"continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    tokenizer = {"version": "1.0", "added_tokens": [], "model": model}
    tokenizer["pre_tokenizer"] = {"type": "Whitespace"}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    weights = {"bert.embeddings.word_embeddings.weight": np.float16([[9], [1], [4], [7]])}
    safetensors.numpy.save_file(weights, tmp_path / "model.safetensors")
    table, note = load(tmp_path, ["playing", "dog"])
    assert (table["playing"], table["cat"], "covers 1 of 2" in note) == ([2.5], [7], True)
    (tmp_path / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match="damaged, or not a safetensors file"):
        load(tmp_path, ["playing"])


def test_the_first_principal_component_of_points_on_a_line():
    found = principal_components(np.float32([[1, 5], [4, 9], [7, 13]]), 1)
    np.testing.assert_allclose(np.abs(found.ravel()), np.sqrt([1.5, 0, 1.5]), atol=1e-5)
