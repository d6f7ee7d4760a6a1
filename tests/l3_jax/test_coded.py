"""A user's texts as arrays, and the episodes that are drawn of them."""

import numpy as np
import pytest

from l3_jax import Task, Vocabulary
from l3_jax.pairs.coded import Codec, Episodes

NUMBERS = Codec(int, int, str)


def test_an_episode_keeps_to_its_task_and_asks_of_no_example():
    sizes = 2, 3, 6, 20
    tasks = [
        Task([(f"{100 * t + n}", f"{-100 * t - n}") for n in range(size)], (f"rule {t}",))
        for t, size in enumerate(sizes)
    ]
    words = Vocabulary.of_descriptions(task.descriptions[0] for task in tasks)
    batch = Episodes(tasks, NUMBERS, words).draw(np.random.default_rng(0), 200, 4, 2, slice(None))
    (shown, outputs), (asked, _) = batch.examples, batch.queries
    assert (outputs == -shown).all() and set(batch.task) == {0, 1, 2, 3}
    for task, examples, queries, tokens in zip(
        batch.task, shown, asked, batch.description, strict=True
    ):
        assert words.decode(tokens) == f"rule {task}"
        assert {number // 100 for number in (*examples, *queries)} == {task}
        assert not set(examples) & set(queries)
        assert len({*examples, *queries}) == min(6, sizes[task])


@pytest.mark.parametrize(
    ("codec", "pairs", "message"),
    [
        (NUMBERS, [("one", "1")], "cannot encode 'one'"),
        (NUMBERS, [("1", "01")], "writes that output as '1'"),
        (
            NUMBERS._replace(encode_input=lambda text: [1] * len(text)),
            [("a", "1"), ("ab", "1")],
            "pad",
        ),
    ],
)
def test_a_text_that_the_domain_cannot_take_is_named(codec, pairs, message):
    with pytest.raises(ValueError, match=message):
        codec.examples(pairs)
