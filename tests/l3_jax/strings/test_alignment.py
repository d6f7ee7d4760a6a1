import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax.strings.alignment import align, compact, log_marginal, shift

ALIGN = jax.jit(align, static_argnums=2)


def pieces(word, output):
    encoded = (
        jnp.array([*map(ord, text.ljust(width, "\0"))]) for text, width in [(word, 6), (output, 18)]
    )
    return ["".join(chr(code) for code in row if code) for row in ALIGN(*encoded, 3).tolist()]


def test_shift_and_compact():
    assert shift(jnp.array([1, 2, 3]), 1).tolist() == [0, 1, 2]
    assert shift(jnp.array([1, 2, 3]), -2).tolist() == [3, 0, 0]
    assert compact(jnp.array([0, 5, 0, 0, 7, 5])).tolist() == [5, 7, 5, 0, 0, 0]


@pytest.mark.parametrize(
    ("word", "output", "expected"),
    [
        ("cat", "cat", ["c", "a", "t"]),
        ("cat", "cxyt", ["c", "xy", "t"]),
        ("cat", "ct", ["c", "", "t"]),
        ("cat", "cats", ["c", "a", "ts"]),
        ("cat", "pqpqpq", ["pq", "pq", "pq"]),
        ("cat", "", ["", "", ""]),
    ],
)
def test_alignments_worked_out_on_paper(word, output, expected):
    assert pieces(word, output) == [*expected, "", "", ""]


def test_pieces_always_join_to_the_output():
    rng = np.random.default_rng(0)
    for _ in range(100):
        word = "".join(rng.choice(list("abc"), rng.integers(1, 7)))
        output = "".join(rng.choice(list("abc"), rng.integers(0, 3 * len(word) + 1)))
        assert "".join(pieces(word, output)) == output


@pytest.mark.parametrize(("input_length", "output_length"), [(3, 4), (2, 2), (2, 0), (1, 2)])
def test_marginal_is_the_sum_over_every_choice_of_slots(input_length, output_length):
    rng = np.random.default_rng(1)
    silent, emit = rng.random((3, 2)), rng.random((3, 2, 5))
    slots = list(itertools.product(range(input_length), range(2)))
    total = sum(
        np.prod(
            [emit[slot][active.index(slot)] if slot in active else silent[slot] for slot in slots]
        )
        for active in itertools.combinations(slots, output_length)
    )
    found = log_marginal(jnp.log(silent), jnp.log(emit), input_length, output_length)
    np.testing.assert_allclose(found, np.log(total), atol=1e-4)
