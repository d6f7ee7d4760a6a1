"""The constructs that are declared each in one place. See `language.construct`."""

from l3_jax.edits.constructs.arguments import Filled, WithArgument
from l3_jax.edits.constructs.arithmetic import Arithmetic, Summary
from l3_jax.edits.constructs.encodings import Encoding
from l3_jax.edits.constructs.layouts import CutShort, InGroups, Mask, Reordered
from l3_jax.edits.constructs.links import LinkPart, ValueOf
from l3_jax.edits.constructs.lookups import Lookup
from l3_jax.edits.constructs.measures import InUnit
from l3_jax.edits.constructs.moments import Gap, Later, Rezoned
from l3_jax.edits.constructs.notations import Notation
from l3_jax.edits.constructs.sizes import Scientific, Shortened
from l3_jax.edits.language.construct import Construct

# Wordings are matched in this order. A clause that is read already can be part of an operand.
CONSTRUCTS: tuple[type[Construct], ...] = (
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
