import pytest

from l3_jax.pairs.learner import Candidate
from l3_jax.strings import generate_tasks
from l3_jax.strings.engine import run_engine
from l3_jax.strings.rules import MATCH, Rule
from launch.tasks.strings.task_files import read_tasks


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("()(V)()@nn", "idea", "nndnnnn"),
        (r"(^)(C.)()@\2g", "nudges", "nugdges"),
        (r"(^)(C.)()@\2g", "edges", "edges"),
        (r"()(CC)($)@\2\2", "sloppily", "sloppilyly"),
        ("()(..)()@i", "abcde", "iie"),
        ("()(e)()@", "eerie", "ri"),
    ],
)
def test_rules(text, word, expected):
    assert Rule.parse(text).apply(word) == expected
    assert str(Rule.parse(text)) == text


@pytest.mark.parametrize("text", ["", "()()()@a", "(a)@b", "()(a)()@\\1", "()(a)()@b@"])
def test_other_text_is_no_rule(text):
    assert Rule.parse(text) is None


def test_rules_reproduce_the_papers_corpus(corpus):
    for task in read_tasks(corpus)["train"]:
        assert all(Rule.parse(task.rule).apply(word) == output for word, output in task.pairs)


def test_the_engine_prefers_fit_then_probability():
    candidates = [
        Candidate("()(a)()@y", 0.0, -1.0),
        Candidate("((", 0.0, 0.0),
        Candidate("()(V)()@x", -9.0, -3.0),
        Candidate("()(a)()@x", -9.0, -2.0),
    ]
    assert run_engine(candidates, [("cat", "cxt")], "tea") == ("tex", "()(a)()@x")


def test_one_seed_gives_the_same_tasks_in_any_process(python):
    code = "from l3_jax.strings import generate_tasks as g; print(g('val', 5, 3))"
    assert python("-c", code).out.strip() == str(generate_tasks("val", 5, 3))
    assert generate_tasks("val", 5, 4) != generate_tasks("val", 5, 3)


def test_no_rule_occurs_twice_in_any_splits():
    rules = [task.rule for split in ("train", "val", "test") for task in generate_tasks(split, 150)]
    assert len(set(rules)) == 450


def test_tasks_follow_their_rules_and_descriptions_name_their_letters():
    for task in generate_tasks("train", 100):
        rule = Rule.parse(task.rule)
        assert len(set(task.pairs)) == 30
        assert all(rule.apply(word) == output for word, output in task.pairs)
        assert sum(word != output for word, output in task.pairs) >= 10
        assert len(task.descriptions) > 1
        named = {item for item in rule.match + rule.replacement if item != MATCH and item.islower()}
        assert all(named <= set(text.replace(",", "").split()) for text in task.descriptions)
