"""An encoder's files, its features of words, and their cache."""

import json

import numpy as np
import pytest
import safetensors.numpy
from ml_collections import ConfigDict

from launch import UserError
from launch.pretrained.bert_files import FAMILIES
from launch.pretrained.encoder import Encoder
from launch.runtime import devices, precision
from launch.storage.migration import upgrade_record
from launch.tasks.text import features
from launch.tasks.text.config import paper
from launch.tasks.text.model import recorded_encoder
from tests.launch.tasks.text import encoders
from tree_jax.tasks.text import tokenise
from tree_jax.tasks.text.examples import Example, from_trees, labelled_phrases

HALF = 3e-3  # features are kept in float16


def opened(folder, record=None, **fields):
    settings = paper("text").encoder
    settings.update({"source": str(folder), "precision": "float32", **fields})
    config = ConfigDict({"encoder": settings})
    stored = upgrade_record({"vocabulary": {"encoder": record} if record else {}})
    return recorded_encoder(config, stored["vocabulary"])


def example(*texts):
    return Example(tuple(tuple(text.split()) for text in texts), "")


def vectors(encoder, *examples, cached=False):
    table, rows = features.features_of(encoder, examples, cached=cached)
    assert not table[[0]].any()
    return [table[[row for text in texts for row in text]] for texts in rows]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_word_is_the_mean_of_its_pieces_states(tmp_path, family):
    weights = encoders.save(tmp_path, family)
    pieces = ["[CLS]", "play", "##ing", "doesn", "'", "t", "[UNK]", "[SEP]"]
    states = encoders.states(weights, family, pieces)
    expected = [states[1:3].mean(0), states[3], states[3:6].mean(0), states[6]]
    (found,) = vectors(opened(tmp_path), example("Playing does n't qq"))
    np.testing.assert_allclose(found, expected, atol=HALF)


@pytest.mark.parametrize("has_units", [True, False])
def test_products_are_rounded_only_where_that_is_faster(tmp_path, monkeypatch, has_units):
    monkeypatch.setattr(precision, "cpu_has_bfloat16", lambda: has_units)
    encoders.save(tmp_path)
    (exact,) = vectors(opened(tmp_path), example("Playing does n't qq"))
    (rounded,) = vectors(opened(tmp_path, precision="bfloat16"), example("Playing does n't qq"))
    assert np.abs(rounded - exact).max() < 0.05
    assert (rounded != exact).any() == has_units


def test_texts_that_share_a_row_get_what_each_gets_alone(tmp_path):
    encoders.save(tmp_path)
    encoder, rng = opened(tmp_path), np.random.default_rng(0)
    texts = [rng.choice(["a", "film", "playing"], rng.integers(1, 5)) for _ in range(300)]
    examples = [example(" ".join(words)) for words in texts]
    for together, alone in list(zip(vectors(encoder, *examples), examples, strict=True))[::20]:
        np.testing.assert_allclose(together, vectors(encoder, alone)[0], atol=HALF)


@pytest.mark.parametrize(("family", "between"), [("bert", 1), ("roberta", 2)])
def test_a_pair_is_read_apart_or_together(tmp_path, family, between):
    weights, pair = encoders.save(tmp_path, family), example("a film", "good")
    pieces = ["[CLS]", "a", "film", *["[SEP]"] * between, "good", "[SEP]"]
    states = encoders.states(weights, family, pieces, second_from=3 + between, layers=1)
    (together,) = vectors(opened(tmp_path, pairs_together=True, layers=1), pair)
    np.testing.assert_allclose(together, states[[1, 2, -2]], atol=HALF)
    apart, first, second = vectors(opened(tmp_path), pair, example("a film"), example("good"))
    np.testing.assert_array_equal(apart, np.concatenate([first, second]))


def test_attention_between_words_is_pooled_from_their_pieces(tmp_path):
    weights, by_head, encoder = encoders.save(tmp_path), [], opened(tmp_path)
    pieces = ["[CLS]", "play", "##ing", "it", "[SEP]"]
    encoders.states(weights, "bert", pieces, attention=by_head)
    given = np.stack([np.mean(by_head, 0), *by_head])
    rows = np.stack([given[:, 1:3].mean(1), given[:, 3]], 1)
    mean, *expected = np.stack([rows[..., 1:3].sum(-1), rows[..., 3]], -1)
    passage, other = ((("playing",), ("it",)),), ((("a",), ("good",), ("film",)),)
    np.testing.assert_allclose(encoder.attention([passage])[0], expected, atol=1e-6)
    for heads, wanted in ([0, 1, 2, 3], mean), ([2], expected[2]):
        _, kept = features.attention_of(encoder, [other, passage], heads)
        np.testing.assert_allclose(kept, wanted, atol=HALF)


def test_a_text_past_the_window_is_read_in_overlapping_ones(tmp_path):
    weights = encoders.save(tmp_path)
    words = np.random.default_rng(0).choice(encoders.PIECES[13:], 24).tolist()
    (found,) = vectors(opened(tmp_path), example(" ".join(words)))
    for start, kept in (0, range(10)), (7, range(10, 15)), (10, range(15, 24)):
        states = encoders.states(weights, "bert", ["[CLS]", *words[start : start + 14], "[SEP]"])
        np.testing.assert_allclose(found[kept], states[1 + np.array(kept) - start], atol=HALF)


def test_marks_in_a_users_text_stay_text_and_an_unseen_character_gets_a_leaf(tmp_path):
    encoders.save(tmp_path)
    spelt = opened(tmp_path).speller.spell([[("[SEP]",), ("\x01",), ("\ud800",)]])
    assert [encoders.PIECES[piece] for piece in spelt.pieces[:3]] == ["[", "sep", "]"]
    assert list(map(len, spelt.words)) == [3, 1, 1]


def with_sentence_pieces(folder):
    """An encoder whose tokenizer works as XLM-R's does."""
    encoders.save(folder, "xlm-roberta")
    pieces = "<s>", "<pad>", "</s>", "<unk>", "▁", "电影", "很", "好", "▁:)", "▁:", ")", "▁ok"
    tokenizer = encoders.tokenizer("xlm-roberta")
    for token, piece in zip(tokenizer["added_tokens"], pieces, strict=False):
        token["content"] = piece
    tokenizer["post_processor"] |= {"cls": ["<s>", 0], "sep": ["</s>", 2]}
    tokenizer["normalizer"] = {"type": "Replace", "pattern": {"String": "\u200d"}, "content": " "}
    spaces = {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}
    steps = [{"type": "WhitespaceSplit"}, spaces]
    tokenizer["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
    tokenizer["model"] = {"type": "Unigram", "unk_id": 3, "vocab": [[p, -1.0] for p in pieces]}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return pieces


@pytest.mark.parametrize(
    ("raw", "now", "first"),
    [
        ("电影很好", "电影 电影 很 好", "▁|电影 电影 电影|很 很|好"),
        ("ok :)", "▁ok ▁:) ▁:)", "▁ok ▁ok|<unk> <unk>|)"),
        ("ok \u200d ok", "▁ok ▁ok ▁ok", "▁ok </s> ▁ok"),
        ("\u200d", "<unk>", "</s>"),
        ("</s>", "<unk> <unk> <unk> <unk>", None),
    ],
)
def test_a_word_has_its_own_pieces_but_an_earlier_model_keeps_its_ways(tmp_path, raw, now, first):
    pieces = with_sentence_pieces(tmp_path)

    def spell(record):
        encoder = opened(tmp_path, record)
        spelt = encoder.speller.spell([encoder.runs_of(tokenise(raw), raw)])
        return " ".join("|".join(pieces[spelt.pieces[n]] for n in word) for word in spelt.words)

    record = opened(tmp_path).record
    assert spell(None) == spell(record) == now
    del record["spelling"]
    assert first is None or spell(record) == first


def test_no_space_stands_before_a_text_unless_the_model_was_trained_so(tmp_path):
    encoders.save(tmp_path, "roberta")
    tokenizer = encoders.tokenizer("roberta")
    tokenizer["normalizer"] = {"type": "Replace", "pattern": {"String": " "}, "content": " a "}
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))

    def spell(record):
        spelt = opened(tmp_path, record).speller.spell([[("good",), ("film",)]])
        return [encoders.PIECES[piece] for piece in spelt.pieces]

    # This tokenizer shows each space as an "a".
    assert spell(None) == ["good", "a", "film"]
    assert spell({**opened(tmp_path).record, "spelling": 2}) == ["a", "good", "a", "film"]
    with pytest.raises(UserError, match="later release"):
        spell({**opened(tmp_path).record, "spelling": 99})


def test_a_phrase_has_the_features_of_its_place_in_the_sentence(tmp_path):
    encoders.save(tmp_path)
    sentence = from_trees(["(1 (2 not) (3 (2 so) (3 good)))"], labelled=True)
    _, _, good, so_good, whole = vectors(opened(tmp_path), *labelled_phrases(sentence))
    assert (good == whole[2:]).all() and (so_good == whole[1:]).all()


def test_the_cache_resumes_where_it_was_cut_and_is_only_for_its_encoder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(features, "_WORDS_AT_ONCE", 2)
    encoders.save(tmp_path / "one"), encoders.save(tmp_path / "two", seed=1)
    examples = [example(text) for text in ("a film", "so good", "it is bad")]
    expected = np.concatenate(vectors(opened(tmp_path / "one"), *examples))
    read, compute = [], Encoder.features
    monkeypatch.setattr(
        Encoder, "features", lambda *given: read.append(given[1]) or compute(*given)
    )

    def cached(folder="one", **fields):
        read.clear()
        return np.concatenate(vectors(opened(tmp_path / folder, **fields), *examples, cached=True))

    assert ((cached() == expected).all(), len(read)) == (True, 3)
    assert ((cached() == expected).all(), len(read)) == (True, 0)
    file = max(tmp_path.glob("latent-jax/features/*/*"), key=lambda path: path.stat().st_size)
    file.write_bytes(file.read_bytes()[:-5])
    assert ((cached() == expected).all(), read) == (True, [[((("it",), ("is",), ("bad",)),)]])
    content = file.read_bytes()
    file.write_bytes(content[:-40] + bytes(8) + content[-32:])
    assert ((cached() == expected).all(), len(read)) == (True, 1)
    monkeypatch.setattr(devices, "rounding", lambda: "-tpu-None")
    assert ((cached() == expected).all(), len(read)) == (True, 3)
    assert (cached("two") != expected).any() and (cached(layers=1) != expected).any()


def test_features_stay_in_memory_if_the_cache_cannot_be_written(tmp_path, monkeypatch):
    encoders.save(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "config.json"))
    cached, computed = (vectors(opened(tmp_path), example("a film"), cached=c) for c in (1, 0))
    np.testing.assert_array_equal(cached, computed)


def test_a_model_takes_only_its_own_weights_however_they_are_saved(tmp_path):
    weights = encoders.save(tmp_path)
    record = opened(tmp_path).record
    older = {name.replace("Norm.weight", "Norm.gamma"): array for name, array in weights.items()}
    safetensors.numpy.save_file(older | {"head": np.ones(1)}, tmp_path / "model.safetensors")
    assert opened(tmp_path, record).record == record
    for changed, sign in ({"seed": 1}, "its weights"), ({"family": "roberta"}, "its sizes"):
        encoders.save(tmp_path, **changed)
        with pytest.raises(UserError, match=f"not the encoder that this model trained on: {sign}"):
            opened(tmp_path, record)


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        ("config.json", {"model_type": "gpt2"}, "is a gpt2 model. An encoder must be: bert, "),
        ("config.json", {"hidden_act": "relu"}, "has hidden_act relu"),
        ("config.json", {"hidden_size": None}, "a size is missing"),
        ("config.json", {"num_hidden_layers": 3}, "lacks encoder.layer.2"),
        ("config.json", {"intermediate_size": 5}, r"is \(12,\); the network needs \(5,\)"),
        ("config.json", {"vocab_size": 5}, "not the tokenizer of the model"),
        ("model.safetensors", b"cut", "damaged"),
        ("model.safetensors", None, "model.safetensors: no such file"),
        ("tokenizer.json", b"{", "cannot be read as a tokenizer"),
    ],
)
def test_refusals(tmp_path, file, change, message):
    encoders.save(tmp_path)
    path = tmp_path / file
    if isinstance(change, dict):
        change = json.dumps(json.loads(path.read_text()) | change).encode()
    path.write_bytes(change) if change else path.unlink()
    with pytest.raises(UserError, match=message):
        opened(tmp_path)
