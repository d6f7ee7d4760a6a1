from random import Random

import jax
import numpy as np
import pytest

from l3_jax.edits.confidence.evidence import Evidence
from l3_jax.edits.confidence.judge import Cases, Chances, JudgeNetwork
from l3_jax.edits.confidence.signs import SIGNS, Sign
from l3_jax.edits.english.reader import read_rule
from l3_jax.edits.language.names import Columns
from l3_jax.edits.language.rules import Example
from l3_jax.edits.tasks import Task
from l3_jax.edits.training.generator.blemishes import mistyped
from l3_jax.edits.training.judge_data import JudgeData, trial

UNIT, LENGTH = Sign("its unit", "new"), Sign("its length", "new")


def evidence(description, *pairs):
    rule = read_rule(description, Columns.in_order([""]))
    return Evidence(rule, [Example((cell,), output) for cell, output in pairs])


def test_the_loss_is_that_of_a_product_of_chances():
    """Untrained, a rule holds with the chance sigmoid(2), and each sign leaves sigmoid(4) of it."""
    network, key = JudgeNetwork(width=4, signs=2), jax.random.key(0)
    facts, signs = np.ones((2, 3), np.float32), np.array([[0, 0], [1, 1]], np.float32)
    cases = Cases(facts, signs, right=np.array([1.0, 0.0]), weights=np.array([1.0, 0.5]))
    loss = jax.jit(lambda: network.loss(network.init(key, facts[0])["params"], cases, key))()
    holds, in_spite = 0.880797, 0.982014
    assert loss == pytest.approx(-(np.log(holds) + np.log(1 - holds * in_spite**2) / 2) / 2, 1e-4)


def test_a_sign_is_the_reason_only_if_signs_weigh_more_than_the_rule():
    chances = Chances(0.8, {UNIT: 0.5, LENGTH: 0.9})
    assert chances.of([]) == (0.8, None)
    assert chances.of([LENGTH]) == (pytest.approx(0.72), None)
    assert chances.of([LENGTH, UNIT]) == (pytest.approx(0.36), UNIT)


def test_a_row_is_compared_with_the_examples_of_its_own_branch():
    heard = evidence(
        'if the text ends with "kg": the number, times 1000; otherwise: the number',
        *(("5 kg", "5000"), ("30 g", "30"), ("45 g", "45")),
    )
    assert heard.question(("35 g",)).signs == (Sign("its figures", "new"),)
    assert UNIT in heard.question(("35 lb",)).signs
    assert (heard.question(("7 kg",)).branch, heard.question(("heavy",))) == (0, None)
    assert "examples over 1" in heard.facts[1] and "examples over 1" not in heard.facts[0]


def test_a_miss_is_described_by_what_was_typed_and_where():
    heard = evidence('"Mr. ", then the text', ("Lee", "Mr. Lee"), ("Holt", "Mr. Hlot"))
    facts, question = heard.about_miss(heard.missed[0])
    assert question.output == "Mr. Holt"
    assert facts["miss swaps keys"] and facts["miss in what is taken"]
    assert (facts["miss in a constant"], facts["miss keeps"] / facts["a miss"]) == (0, 6 / 8)


def test_a_slip_changes_at_most_two_keys():
    slips = [mistyped("abcdefgh", Random(seed)) for seed in range(50)]
    assert all(abs(len(slip) - 8) <= 1 and len(set("abcdefgh") - set(slip)) <= 1 for slip in slips)
    assert slips.count("abcdefgh") < 10


def test_a_trial_says_on_which_rows_the_rule_was_wrong():
    words = ["ant", "bee", "cat", "dog", "eel", "fox", "gnu", "hen", "owl", "pig"]
    rows = [*(Example((word,), word.upper()) for word in words), Example(("5 g",), "?")]
    cases = trial(Task("", tuple(rows)), Random(0))
    assert [case.right for case in cases] == [True] * (len(cases) - 1) + [False]
    assert UNIT in cases[-1].signs

    batch = JudgeData([Task("", tuple(rows))], ["cost", "unheard of"], SIGNS).batch(
        np.random.default_rng(0), 2, len(cases)
    )
    assert batch.signs[1, :, SIGNS.index(UNIT)].tolist() == (1 - batch.right[1]).tolist()
    assert batch.facts[..., 0].all() and not batch.facts[..., 1].any()
