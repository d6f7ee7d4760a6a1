"""The search and the evidence, in a space where each word is an axis."""

import dataclasses

import numpy as np
import pytest

from l3_jax.photos import infer
from l3_jax.photos.episodes import Episode, balanced_accuracy, draw_episode, try_with_outsiders
from l3_jax.photos.evidence import Lesson, initial_weights, lesson_losses
from l3_jax.photos.learner import Learner
from l3_jax.photos.naming import oddness
from l3_jax.photos.vocabulary import blend, pack, space_of, terms_of, unpack

WORDS = "hat", "shoe", "red", "blue", "floor"
AXES = dict(zip([*WORDS, "wool"], np.eye(6, dtype="f"), strict=True))


def encode(things):
    """A thing is words, each a little weaker than the one before. "?" cannot be read."""
    rows = [
        sum(0.97**n * AXES.get(word, np.full(6, np.nan)) for n, word in enumerate(thing.split()))
        for thing in things
    ]
    return np.array([row / np.linalg.norm(row) for row in rows], "f").reshape(-1, 6)


MODEL = Learner("both", 1, WORDS, space_of(encode(WORDS)), initial_weights(), encode, encode)


def test_the_words_are_what_the_examples_share():
    found = infer(MODEL, ["red hat", "?", "blue hat"], ["hat", "?", "red shoe"])
    assert found.description == "hat" and found.example_probabilities[1] is None
    hat, unread, shoe = found.probabilities
    assert hat > 0.4 and unread is None and shoe < 0.01
    assert infer(dataclasses.replace(MODEL, terms=2), ["red hat"]).description == "red / hat"


def test_a_term_that_fits_the_other_class_too_is_passed_over():
    assert infer(MODEL, ["floor hat"]).description == "floor"
    found = infer(MODEL, {"a": ["floor hat"], "b": ["floor shoe"]}, ["red shoe", "?", "blue hat"])
    assert (found.descriptions, found.nearest) == ({"a": "hat", "b": "shoe"}, ["b", None, "a"])
    against = infer(MODEL, ["hat red"], ["hat red", "hat blue"], against=["hat blue"])
    assert (
        against.description == "red" and against.probabilities[1] < against.probabilities[0] / 100
    )


def test_a_picture_of_no_class_gets_no_label():
    found = infer(MODEL, {"a": ["hat"], "b": ["shoe"]}, ["red hat", "floor", "?"])
    assert found.labels == ["a", None, None] and found.probabilities[1:] == [None, None]
    assert found.nearest[0] == "a" and found.nearest[1] in ("a", "b") and found.nearest[2] is None
    assert infer(MODEL, {"a": ["hat"], "b": ["shoe"]}).labels == []


def test_outsiders_and_lost_members_are_counted_apart():
    examples = [encode([word]) for word in ("hat", "shoe", "floor")]
    queries = encode(["hat", "blue", "shoe", "floor", "hat floor"])
    episode = Episode(examples, queries, np.array([0, 0, 1, 2, 2]), [])
    left_out, lost = try_with_outsiders(MODEL, episode, [1, 0])
    assert left_out.tolist() == [True, False] and not lost[[0, 2]].any()


def test_a_broad_word_matches_what_the_terms_for_its_kinds_do():
    def chances(model):
        return infer(model, [], ["hat", "shoe", "floor"], description="wool").probabilities

    knowing = dataclasses.replace(MODEL, kinds_of={"wool": ["hat", "shoe"]}.get)
    assert max(chances(MODEL)) < 0.01
    assert [chance > 0.5 for chance in chances(knowing)] == [True, True, False]


def test_of_two_terms_that_fit_about_as_well_the_commoner_comes_first():
    rarities = dict.fromkeys(WORDS, 0.0) | {"red": 30.0}
    everyday = dataclasses.replace(MODEL, rarity_of=rarities.get)
    assert [infer(model, ["red hat"]).description for model in (MODEL, everyday)] == ["red", "hat"]


def test_a_term_is_odd_by_as_much_as_it_fits_better_than_its_neighbours():
    terms, around = np.eye(3), np.array([[1, 0, 0], [0, 0.9, 0], [0, 0, 0.5]])
    found = oddness(terms, around, np.array([10.0, 0, 0]), np.full(3, 0.1))
    assert found == pytest.approx([0, -0.4, 2])


def test_candidates_join_the_search():
    assert infer(MODEL, ["wool hat"]).description == "hat"
    assert infer(MODEL, ["wool hat"], candidates=["wool", "wool shoe"]).description == "wool"


@pytest.mark.parametrize("examples", [["red hat"], {"a": ["red hat"], "b": ["blue shoe"]}])
def test_an_answer_does_not_depend_on_the_other_queries(examples):
    among = infer(MODEL, examples, ["floor hat", *["shoe"] * 300]).probabilities[0]
    assert infer(MODEL, examples, ["floor hat"]).probabilities == [pytest.approx(among, rel=1e-4)]


def test_under_l3_only_the_words_reach_the_queries():
    def chance(method, example):
        model = dataclasses.replace(MODEL, method=method)
        return infer(model, [example], ["hat red"], description="hat").probabilities[0]

    assert chance("l3", "hat red") == chance("l3", "shoe")
    assert chance("both", "hat red") > 10 * chance("both", "shoe")


def test_only_a_slash_between_spaces_parts_terms_and_earlier_ones_weigh_more():
    assert terms_of(" a red, or 24/7  hat /  cap / ") == ["a red, or 24/7 hat", "cap"]
    assert blend(list(np.eye(2))) == pytest.approx([0.5857864, 0.4142136])


def test_packed_vectors_keep_their_directions():
    vectors = np.random.default_rng(0).normal(size=(500, 64)).astype("f")
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    packed = pack(vectors)
    assert packed["codes"].nbytes == 500 * 32
    assert np.sum(unpack(packed) * vectors, 1).mean() > 0.99


def test_losses_against_values_worked_out_by_hand():
    sorting, present = np.array([[1.0, 0], [0, 2], [9, 9]]), np.array([True, True, False])
    lesson = Lesson(sorting, present, np.array([[1.0, 0], [0, 2]]), np.ones(3), np.ones(3))
    losses = lesson_losses(initial_weights(), lesson)
    assert losses["sorting_l3"] == pytest.approx(np.log(1 + np.exp(-1)))
    assert losses["sorting_both"] == pytest.approx(np.log(1 + np.exp(1)))
    assert losses["matching_meta"] == pytest.approx((np.log(2) + np.log(1 + np.exp(2))) / 2)


def test_examples_are_never_queries_and_half_of_the_queries_count_as_matches():
    episode = draw_episode(np.random.default_rng(0), np.arange(8.0).reshape(2, 4, 1), 3)
    assert sorted(np.concatenate([*episode.examples, episode.queries]).ravel()) == [*range(8)]
    assert episode.labels.tolist() == [0, 1]
    assert balanced_accuracy(np.zeros((3, 3), bool), np.arange(3)) == 0.5
