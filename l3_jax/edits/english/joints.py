"""What stands between two pieces where a description joins them by "and", "+" or a comma.

"Then" puts nothing there. The others are loose: people mean a space by "and" as often as nothing,
so they stand only where the description settles it, and are otherwise refused.
"""

from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.language.pieces import Extract, Piece
from l3_jax.edits.language.rules import joined
from l3_jax.edits.language.steps.numbers import Number
from l3_jax.edits.language.steps.rewrites import Restyle
from l3_jax.edits.language.steps.selections import Each, Pick
from l3_jax.edits.language.units import CHARACTER, GATHERED, NUMBER

NO_ARITHMETIC = (
    "arithmetic takes whole columns, or their first or second numbers, and comes before any "
    'rounding: column 1 plus column 2, rounded to 1 decimal. To join two texts, say "then"'
)


class Joint(NamedTuple):
    """A loose connective: "and", "plus", "," or ";"."""

    word: str


Part = Piece | Joint


def joined_by(parts: Sequence[Part], joiner: str) -> list[Part]:
    """The parts with the joiner at each joint or, if there is none, between all the pieces."""
    if any(isinstance(part, Joint) for part in parts):
        return [joiner if isinstance(part, Joint) else part for part in parts]
    return [each for part in parts for each in (joiner, part)][1:]


def without_joints(parts: Sequence[Part], commas_are_plain: bool) -> tuple[Piece, ...]:
    """The pieces that the parts stand for. Raises ValueError if a joint's text is not clear.

    `commas_are_plain` is whether each "," was typed as a comma and a space.
    """
    if commas_are_plain and _is_template(parts):
        parts = joined_by(parts, ", ")
    for before, joint, after in zip(parts, parts[1:], parts[2:], strict=False):
        if isinstance(joint, Joint) and isinstance(before, Extract) and isinstance(after, Extract):
            if joint.word != "plus":
                raise ValueError(
                    "say what stands between two pieces, as in: "
                    'the first word, then " ", then the last word. With "then" alone, nothing does'
                )
            if _may_be_number(before) and _may_be_number(after):
                raise ValueError(NO_ARITHMETIC)
    return joined(part for part in parts if not isinstance(part, Joint))


def _is_template(parts: Sequence[Part]) -> bool:
    """Whether the parts show the output as it is to look, as "last name, first name" does.

    "First initial, last name" does not, and nor does it if its last piece alone changes case.
    """
    extracts = [part for part in parts[::2] if isinstance(part, Extract)]
    if parts[1::2] != [Joint(",")] * (len(extracts) - 1) or 2 * len(extracts) != len(parts) + 1:
        return False
    restyled = [any(isinstance(step, Restyle) for step in piece.steps) for piece in extracts]
    has_unclear_case = restyled[-1] and not all(restyled)
    return not has_unclear_case and not any(map(_is_fragment, extracts[:-1]))


def _is_fragment(piece: Extract) -> bool:
    return any(
        step.unit == CHARACTER or step.unit.kind in GATHERED
        for step in piece.steps
        if isinstance(step, Pick | Each)
    )


def _may_be_number(piece: Extract) -> bool:
    if not piece.steps:
        return True
    last = piece.steps[-1]
    return isinstance(last, Number) or (isinstance(last, Pick) and last.unit == NUMBER)
