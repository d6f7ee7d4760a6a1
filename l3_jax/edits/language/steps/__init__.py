"""A module for each kind of step. `language.pieces` says what a step declares."""

from l3_jax.edits.language.pieces import Step
from l3_jax.edits.language.steps.arguments import Filled, WithArgument
from l3_jax.edits.language.steps.arithmetic import Arithmetic, Summary
from l3_jax.edits.language.steps.encodings import Encoding
from l3_jax.edits.language.steps.layouts import CutShort, InGroups, Mask, Reordered
from l3_jax.edits.language.steps.links import LinkPart, ValueOf
from l3_jax.edits.language.steps.lookups import Lookup
from l3_jax.edits.language.steps.measures import InUnit
from l3_jax.edits.language.steps.moments import Gap, Later, Rezoned
from l3_jax.edits.language.steps.notations import Notation
from l3_jax.edits.language.steps.sizes import Scientific, Shortened

# Those with WORDINGS, which are matched in this order.
# A clause that is read already can be part of an operand.
CONSTRUCTS: tuple[type[Step], ...] = (
    *(Gap, Later, Rezoned),
    *(
        Encoding,
        Lookup,
        InUnit,
        Notation,
        Scientific,
        Shortened,
        Mask,
        InGroups,
        CutShort,
        Reordered,
    ),
    *(LinkPart, ValueOf),
    *(WithArgument, Filled, Summary, Arithmetic),
)
