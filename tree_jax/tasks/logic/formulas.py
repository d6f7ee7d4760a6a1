"""Propositional formulas: reading them, how two of them relate, and their gold trees.

A formula is the bytes of its tokens' numbers. Its meaning and its gold tree serve to check files
and to score a model, and never reach one.
"""

import re
from typing import NamedTuple

from tree_jax.tasks.brackets import bracketed_order

VARIABLES = 6
TOKENS = (*"abcdef", "and", "or", "not", "(", ")")
AND, OR, NOT, OPEN, CLOSE = range(VARIABLES, len(TOKENS))
# The same; the first implies the second; the reverse; exactly one holds; never both; always one
# or both; none of these.
RELATIONS = ("=", "<", ">", "^", "|", "v", "#")
MAX_TOKENS = 4096

# A meaning is a set of the 64 assignments, as the bits of a number.
ALWAYS = 2**2**VARIABLES - 1
_MEANINGS = [
    sum(1 << assignment for assignment in range(2**VARIABLES) if assignment >> variable & 1)
    for variable in range(VARIABLES)
]
_NUMBERS = {token: number for number, token in enumerate(TOKENS)}
_PIECE = re.compile(r"[()]|[^\s()]+")
_FORMS = "A formula is a letter from a to f, ( not F ), ( F ( and F ) ) or ( F ( or F ) )"
_FORMULA, _INSIDE, _CONNECTIVE = "a formula", "not or a formula", "and or or"


class Example(NamedTuple):
    """Two formulas, with their relation.

    Attributes:
      formulas: each has one byte for each token, which indexes `TOKENS`.
      label: indexes `RELATIONS`.
    """

    formulas: tuple[bytes, bytes]
    label: int


def read_formula(text: str) -> bytes:
    """Reads a formula such as `( ( not a ) ( or b ) )`.

    Args:
      text: in any letter case and spacing. Every bracket of the published form is needed.

    Returns:
      One byte for each token, which indexes `TOKENS`.

    Raises:
      ValueError: naming the mistake and its position, or the limit of 4096 tokens.
    """
    tokens = bytearray()
    due = [_FORMULA]  # what must still come, with the next thing last
    for piece in _PIECE.finditer(text):
        if len(tokens) == MAX_TOKENS:
            raise ValueError(f"the formula is longer than the limit of {MAX_TOKENS} tokens")
        wanted, number = due.pop() if due else "the end", _NUMBERS.get(piece[0].lower(), -1)
        opened = _opened_by(number, wanted)
        if opened is None:
            problem = f"expected {wanted}, not {piece[0][:20]!r}"
            raise ValueError(f"character {piece.start() + 1}: {problem}. {_FORMS}")
        due += reversed(opened)
        tokens.append(number)
    if not tokens:
        raise ValueError("the formula is empty")
    if due:
        raise ValueError(f"the formula ends where {due[-1]} should come. {_FORMS}")
    return bytes(tokens)


def _opened_by(number: int, wanted: str) -> list[str] | None:
    """What must follow a token that stands where this is wanted. None if it may not stand there."""
    if wanted == _INSIDE and number == NOT:
        return [_FORMULA]
    if wanted in (_FORMULA, _INSIDE):
        second_half = ["(", _CONNECTIVE, _FORMULA, ")"] if wanted == _INSIDE else []
        if number == OPEN:
            return [_INSIDE, ")", *second_half]
        return second_half if 0 <= number < VARIABLES else None
    fits = number in (AND, OR) if wanted == _CONNECTIVE else number == _NUMBERS.get(wanted)
    return [] if fits else None


def words(tokens: bytes) -> list[str]:
    """Spells out a formula's tokens."""
    return [TOKENS[number] for number in tokens]


def operators(formulas: tuple[bytes, ...]) -> int:
    """Counts and, or and not, in the formula that has most."""
    return max(sum(map(tokens.count, (AND, OR, NOT))) for tokens in formulas)


def meaning(tokens: bytes) -> int:
    """Works out the set of assignments under which a formula holds."""
    values: list[int] = []
    groups: list[int] = []  # for each open bracket, its operator, or OPEN if it has none
    for number in tokens:
        if number < VARIABLES:
            values.append(_MEANINGS[number])
        elif number == OPEN:
            groups.append(OPEN)
        elif number != CLOSE:
            groups[-1] = number
        elif (operator := groups.pop()) == NOT:
            values[-1] ^= ALWAYS
        elif operator != OPEN:
            right, left = values.pop(), values.pop()
            values.append(left & right if operator == AND else left | right)
    return values[0]


def read_contingent(text: str) -> bytes:
    """Reads a formula for a model to answer. It raises as `read_formula` does.

    The task's data has none that always holds or never does, and a model is sure and wrong about
    those. So they raise ValueError too.
    """
    tokens = read_formula(text)
    if (holds_under := meaning(tokens)) in (0, ALWAYS):
        raise ValueError(
            f"the formula is always {'true' if holds_under else 'false'}. The task leaves such "
            "formulas out, so a model cannot judge them; by definition, their relation to any is #"
        )
    return tokens


def relation(first: int, second: int) -> int:
    """Gives the label of two meanings, by which parts of their Venn diagram are not empty."""
    parts = first & second, first & ~second, second & ~first, ALWAYS ^ (first | second)
    names = {"1001": "=", "1011": "<", "1101": ">", "0110": "^", "0111": "|", "1110": "v"}
    return RELATIONS.index(names.get("".join("1" if part else "0" for part in parts), "#"))


def gold_order(tokens: bytes) -> list[int]:
    """Gives the gold tree, in which each pair of brackets is a node that branches left."""
    return bracketed_order(tokens, opening=(OPEN,), closing=CLOSE)
