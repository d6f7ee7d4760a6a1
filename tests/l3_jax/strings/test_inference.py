"""The shipped model, through the Python API."""

import dataclasses

import pytest

from l3_jax.pairs.evaluation import answer_queries
from l3_jax.pairs.learner import Candidate
from l3_jax.strings import generate_tasks, infer
from l3_jax.strings.learner import Learner
from l3_jax.strings.words import WORDS


def e_to_x(words):
    return [(word, word.replace("e", "x")) for word in words]


EXAMPLES = e_to_x(["lemon", "tree", "banana", "kettle", "enter"])


def test_the_prediction_depends_on_the_examples_only_through_the_description(shipped, monkeypatch):
    words = list(WORDS[::100])
    others = [(word, word + "s") for word in ["lemon", "tree", "banana", "kettle", "enter"]]
    found = infer(shipped, EXAMPLES, words)
    assert infer(shipped, others, words).outputs != found.outputs

    # The description alone gives the same outputs, with no examples or with misleading ones.
    assert infer(shipped, [], words, description=found.description).outputs == found.outputs
    assert infer(shipped, others, words, description=found.description).outputs == found.outputs

    # With the search's result held fixed, other examples change nothing, in evaluation too.
    fixed = [Candidate(found.description, 0.0, 0.0)]
    monkeypatch.setattr(Learner, "describe", lambda self, examples, *_: [fixed] * len(examples))
    assert infer(shipped, others, words).outputs == found.outputs
    tasks = generate_tasks("val", 20)
    outputs = shipped.follow([found.description] * 20, [[task.pairs[-1][0]] for task in tasks])
    expected = [(output, found.description) for (output,) in outputs]
    assert list(answer_queries(shipped, tasks)) == expected


@pytest.mark.long
def test_no_true_description_or_rule_reaches_the_search(shipped):
    tasks = generate_tasks("val", 30)
    answers = list(answer_queries(shipped, tasks))
    assert answers == list(answer_queries(shipped, [type(task)(task.pairs) for task in tasks]))
    wanted = [task.pairs[-1][1] for task in tasks]
    assert sum(answer.output == word for answer, word in zip(answers, wanted, strict=True)) >= 25


@pytest.mark.parametrize("count", [1, 5, 20])
def test_takes_1_to_20_examples(shipped, count):
    found = infer(shipped, e_to_x(["kettle", *WORDS[5::50]][:count]), ["pebble"])
    assert (found.fitted, found.outputs) == (count, ["pxbblx"])
    assert len({found.description, *(other.description for other in found.alternatives)}) == 4


def test_foreign_characters_are_carried_through(shipped):
    words = ["Zoë's pen", "née-2", "日本e", "...", "cafe\u0301"]
    found = infer(shipped, [*EXAMPLES[:4], ("Well-fed", "Wxll-fxd")], words)
    assert (found.fitted, found.outputs) == (5, ["Zoë's pxn", "néx-2", "日本x", "...", "café"])


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("replace every letter with k", "Ékk-kk9"),
        ("replace the first letter with x y", "Éab-cd9"),
        ("add s to the end of the word", "Éab-cd9s"),
    ],
)
def test_no_rule_replaces_a_foreign_character(shipped, description, expected):
    assert infer(shipped, [], ["Éab-cd9"], description=description).outputs == [expected]


def test_the_longest_word_is_edited_whole(shipped):
    word = "kettledrum" * 6 + "here"
    assert infer(shipped, EXAMPLES, [word]).outputs == [word.replace("e", "x")]


@pytest.mark.parametrize(
    ("examples", "words", "description", "message"),
    [
        ([], ["a"], None, "no example"),
        (EXAMPLES * 5, [], None, "limit is 20"),
        (EXAMPLES, ["a" * 65], None, "limit is 64"),
        ([("a", "b" * 129)], [], None, "limit is 128"),
        (EXAMPLES, [""], None, "empty"),
        (EXAMPLES, [], " ", "0 words"),
        (EXAMPLES, [], "a " * 65, "65 words"),
    ],
)
def test_refusals(shipped, examples, words, description, message):
    with pytest.raises(ValueError, match=message):
        infer(shipped, examples, words, description=description)


def test_a_suggestion_wins_if_it_fits_better_and_keeps_its_wording(shipped):
    # Cut off after one word, the model's descriptions fit nothing.
    method = dataclasses.replace(shipped.method, hypotheses=2, max_length=1)
    suggestions = ["double every zyzzyva", "Replace every e with x"]
    learner = dataclasses.replace(shipped, method=method)
    found = infer(learner, EXAMPLES, ["pebble"], suggestions=suggestions)
    assert (found.description, found.outputs) == (suggestions[1], ["pxbblx"])
    assert suggestions[0] in [other.description for other in found.alternatives]
    assert found.unknown_words == ["zyzzyva"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"suggestions": "add s"}, "not one string"),
        ({"suggestions": ["add s", ""]}, "0 words"),
        ({"suggestions": ["add s"], "description": "add s"}, "not both"),
    ],
)
def test_refused_suggestions(shipped, options, message):
    with pytest.raises(ValueError, match=message):
        infer(shipped, EXAMPLES, **options)
