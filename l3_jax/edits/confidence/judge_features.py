"""What the judge is told of a rule and its examples: named numbers, as in `features`.

They are the same for all the rows of a branch. None holds a letter or a digit of the table.
"""

import itertools
import math
from collections.abc import Sequence

from l3_jax.edits.language.cell_shapes import classes, outline, shape
from l3_jax.edits.language.pieces import Extract, Piece, piece_cost
from l3_jax.edits.language.rules import Branch, Example, Rule, texts_of
from l3_jax.edits.search.conditions import condition_cost
from l3_jax.edits.search.edge_features import Features, cuts, tags
from l3_jax.edits.search.graph import shared_start

_MANY_EXAMPLES = 8  # more say no more
_EMPHASIS_OF_A_MISS = 7.0  # misses are so rare that their facts would be learned too slowly


def _count(name: str, count: int, most: int) -> Features:
    return {f"{name} over {bound}": 1.0 for bound in range(1, min(count, most))}


def of_branch(rule: Rule, branch: Branch, examples: Sequence[Example], in_all: int) -> Features:
    """The facts about a branch, which writes these `examples`. The rule writes `in_all`."""
    rows, outputs = zip(*examples, strict=True)
    written = [texts_of(branch.pieces, row) or [] for row in rows]
    facts = {
        **_count("examples", len(examples), _MANY_EXAMPLES),
        **_count("outputs", len(set(outputs)), 4),
        **_count("pieces", len(branch.pieces), 7),
        **_count("shapes", len({tuple(map(shape, row)) for row in rows}), 4),
        **_count("layouts", len({tuple(map(outline, row)) for row in rows}), 4),
        "cost": min(sum(map(piece_cost, branch.pieces)) / 10, 4.0),
        "nothing changes": all(output in row for row, output in examples),
        "only figures": not any(map(str.isalpha, "".join(itertools.chain(*rows)))),
        "output only figures": not any(map(str.isalpha, "".join(outputs))),
    }
    read = {c for piece in branch.pieces if isinstance(piece, Extract) for c in piece.columns}
    facts["reads nothing"] = not read
    for column, cells in enumerate(zip(*rows, strict=True)):
        if column not in read:
            facts["ignores a column"] = 1.0
            if len(set(cells)) < len(cells):
                facts["ignores a column that repeats"] = 1.0
    for place, piece in enumerate(branch.pieces):
        found = _of_piece(piece, [texts[place] for texts in written], examples)
        starts = [len("".join(texts[:place])) for texts in written]
        found["splits a run of the output"] = any(map(cuts, outputs, starts))
        facts |= {name: value for name, value in found.items() if value > facts.get(name, 0)}
    return facts | _of_conditions(rule, branch, in_all - len(examples))


def _of_piece(piece: Piece, texts: Sequence[str], examples: Sequence[Example]) -> Features:
    facts: Features = dict.fromkeys(tags(piece), 1.0)
    if isinstance(piece, str):
        kinds = classes(piece)
        return facts | {
            "constant letters": math.log1p(kinds.count("a") + kinds.count("A")) / 2,
            "constant digits": math.log1p(kinds.count("0")),
        }
    cells = [row[piece.column].lower() for row, _ in examples]
    starts = [cell.find(text.lower()) for cell, text in zip(cells, texts, strict=True)]
    ends = [start + len(text) for start, text in zip(starts, texts, strict=True)]
    is_copied = min(starts) >= 0
    return facts | {
        "dearest piece": piece_cost(piece) / 5,
        "a piece of one character": max(map(len, texts)) == 1,
        "a piece of two characters": max(map(len, texts)) == 2,
        "a piece that is always the same": len(set(texts)) == 1 < len(texts),
        "a piece that is not in its cell": not is_copied,
        "splits a run of the input": is_copied and any(map(cuts, cells * 2, starts + ends)),
    }


def _of_conditions(rule: Rule, branch: Branch, elsewhere: int) -> Features:
    conditions = [condition for condition, _ in rule.branches if condition]
    if not conditions:
        return {"no condition": 1.0}
    takes = [any(isinstance(piece, Extract) for piece in pieces) for _, pieces in rule.branches]
    costs = [sum(map(piece_cost, pieces)) for _, pieces in rule.branches]
    return {
        **_count("branches", len(rule.branches), 4),
        **_count("examples elsewhere", elsewhere, 4),
        **{f"tests {condition.test}": 1.0 for condition in conditions},
        **{f"tests a {condition.unit.kind}": 1.0 for condition in conditions},
        "tests another column": any(condition.other is not None for condition in conditions),
        "every branch tests": len(conditions) == len(rule.branches),
        "tests a count": any(condition.count > 1 for condition in conditions),
        "tests a word": any(condition.unit.text[:1].isalnum() for condition in conditions),
        "dearest condition": max(map(condition_cost, conditions)) / 4,
        "dearest branch": min(max(costs) / 10, 4.0),
        "a constant branch": not all(takes),
        "otherwise": branch.condition is None,
    }


def of_miss(pieces: Sequence[Piece], texts: Sequence[str], given: str) -> Features:
    """How an example's output differs from the `texts` that the pieces write for it."""
    made = "".join(texts)
    start = len(shared_start([made, given]))
    tail = len(shared_start([made[start:][::-1], given[start:][::-1]]))
    lost, gained = made[start : len(made) - tail], given[start : len(given) - tail]
    ends = itertools.accumulate(map(len, texts))
    touched = [
        piece
        for piece, text, end in zip(pieces, texts, ends, strict=True)
        if end - len(text) <= start + max(len(lost) - 1, 0) and start < end + (not lost)
    ]
    facts: Features = {
        "a miss": 1.0,
        f"miss of {min(len(lost), 3)} for {min(len(gained), 3)}": 1.0,
        "miss swaps keys": len(lost) == 2 and lost == gained[::-1],
        "miss doubles a key": not lost and gained == made[start - 1 : start],
        "miss of case": lost.lower() == gained.lower(),
        "miss at the start": start == 0,
        "miss at the end": tail == 0,
        "miss in a constant": any(isinstance(piece, str) for piece in touched),
        "miss in what is taken": any(isinstance(piece, Extract) for piece in touched),
        "miss keeps": (start + tail) / max(len(made), len(given)),
        "miss in a long output": min(len(made) / 10, 2.0),
        "miss of letters": any(map(str.isalpha, lost + gained)),
        "miss of digits": any(map(str.isdigit, lost + gained)),
    }
    return {name: _EMPHASIS_OF_A_MISS * value for name, value in facts.items()}
