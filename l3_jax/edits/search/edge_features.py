"""What the proposer sees of an edge: named numbers, of which any that is missing is 0.

They tell what kind of piece it is, how its text sits in the examples, and how it behaves on the
rows that are not filled in. None holds a letter or a digit of the table.
"""

import collections
import functools
import math
import re
from collections.abc import Callable, Sequence

from l3_jax.edits.language.cell_shapes import classes, outline, row_shape, shape
from l3_jax.edits.language.pieces import Extract, Piece, Row, step_tags
from l3_jax.edits.search.graph import Edge, Graph

Features = dict[str, float]
_MOST_WORDINGS = 6  # of an edge, whose kinds are pooled
_MEASURES: dict[str, Callable[[str], object]] = {
    "length": len,
    "classes": classes,
    "shape": shape,
    "outline": outline,
    "start": lambda text: shape(text)[0],
    "end": lambda text: shape(text)[-1],
}


@functools.lru_cache(maxsize=1 << 14)
def tags(piece: Piece) -> tuple[str, ...]:
    """What kind of piece it is."""
    if isinstance(piece, str):
        return ("constant",)
    tags = [tag for step in piece.steps for tag in step_tags(step)]
    return (f"steps {min(len(piece.steps), 3)}", *tags)


def _share(flags: Sequence[bool], of_none: float = 1.0) -> float:
    return sum(flags) / len(flags) if flags else of_none


def cuts(text: str, at: int) -> bool:
    """Whether an offset lies inside a run of letters, or of digits."""
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and (pair.isalpha() or pair.isdigit())


def _is_unbalanced(text: str) -> bool:
    return any(text.count(left) != text.count(right) for left, right in ("()", "[]", "<>"))


def _setting(value: str, cell: str) -> tuple[str, str] | None:
    """The classes of what is on either side of a text in its cell, where it is most apart."""
    value, cell = value.lower(), cell.lower()
    settings: list[tuple[str, str]] = []
    start = cell.find(value)
    while start >= 0 and len(settings) < 4:
        end = start + len(value)
        left = "cut" if cuts(cell, start) else classes(cell[:start].rstrip()[-1:])
        right = "cut" if cuts(cell, end) else classes(cell[end:].lstrip()[:1])
        if "cut" not in (left, right):
            return left, right
        settings.append((left, right))
        start = cell.find(value, start + 1)
    return settings[0] if settings else None


def _settings(
    piece: Piece, values: Sequence[str | None], rows: Sequence[Row]
) -> list[tuple[str, str] | None]:
    return [
        _setting(value, row[piece.column] if isinstance(piece, Extract) else " ".join(row))
        for value, row in zip(values, rows, strict=True)
        if value is not None
    ]


def _text_features(edge: Edge, graph: Graph) -> Features:
    """How the edge's text sits in the examples."""
    outputs = [example.output for example in graph.examples]
    rows = [example.row for example in graph.examples]
    lengths = [len(value) for value in edge.values]
    kinds = classes("".join(edge.values))
    return {
        "cost": edge.costs[0] / 5,
        "wordings": math.log(sum(math.exp(edge.costs[0] - cost) for cost in edge.costs)),
        "length": math.log(sum(lengths) / len(lengths)) / 2,
        "one character": max(lengths) == 1,
        "share of output": sum(lengths) / sum(map(len, outputs)),
        "same length": len(set(lengths)) == 1,
        "same text": len(set(edge.values)) == 1,
        "same shape": len(set(map(shape, edge.values))) == 1,
        "first": edge.source == 0,
        "last": edge.target == len(graph.places) - 1,
        "cuts output at start": _share(list(map(cuts, outputs, graph.places[edge.source]))),
        "cuts output at end": _share(list(map(cuts, outputs, graph.places[edge.target]))),
        "starts with a mark": not any(value[0].isalnum() for value in edge.values),
        "ends with a mark": not any(value[-1].isalnum() for value in edge.values),
        **{f"has {kind!r}": kind in kinds for kind in "Aa0 "},
        "has a mark": bool(kinds.strip("Aa0 ")),
        "whole cell": all(map(tuple.__contains__, rows, edge.values)),
        "leading zero": any(re.search(r"(?<![\d.,])0\d", value) for value in edge.values),
        "open bracket": any(map(_is_unbalanced, edge.values)),
    }


def failing_share(edge: Edge) -> float:
    """The share of the other rows for which the edge writes nothing."""
    return 1 - _share(list(map(bool, edge.elsewhere)))


def _behaviour(edge: Edge, graph: Graph) -> Features:
    """How far the edge's text on the other rows is like its text on the examples."""
    piece = edge.pieces[0]
    made = [value for value in edge.elsewhere if value]
    features: Features = {
        "fails": failing_share(edge),
        "ever fails": len(made) < len(edge.elsewhere),
        "variety": len(set(made)) / len(made) if made else 0.0,
    }
    for name, measure in _MEASURES.items():
        known = set(map(measure, edge.values))
        alike = [measure(value) in known for value in made]
        features |= {f"known {name}": _share(alike), f"always known {name}": all(alike)}
    known_marks = set(classes("".join(edge.values)))
    features["no new class"] = _share([set(shape(value)) <= known_marks for value in made])
    features["other leading zero"] = any(re.search(r"(?<![\d.,])0\d", value) for value in made)
    features["other open bracket"] = any(map(_is_unbalanced, made))
    if isinstance(piece, Extract):
        features |= _surroundings(piece.column, edge, graph)
    usual = sum(map(len, edge.values)) / len(edge.values)
    drifts = [math.log(len(value) / usual) for value in made] or [0.0]
    features |= {"longest": min(max(drifts), 2.0), "shortest": max(min(drifts), -2.0)}

    shown = _settings(piece, edge.values, [example.row for example in graph.examples])
    settings = _settings(piece, edge.elsewhere, graph.others)
    features["in its cell"] = _share([setting is not None for setting in shown])
    features["in other cells"] = _share([setting is not None for setting in settings])
    for side, name in enumerate(("left", "right")):
        known_sides = [setting[side] for setting in shown if setting]
        sides = [setting[side] for setting in settings if setting]
        alike = [found in known_sides for found in sides]
        features |= {
            f"cuts cell on the {name}": _share([found == "cut" for found in known_sides], 0.0),
            f"cuts other cells on the {name}": _share([found == "cut" for found in sides], 0.0),
            f"known {name}": _share(alike),
            f"always known {name}": all(alike),
            f"a mark on the {name}": _share([found not in ("cut", "a", "0") for found in sides]),
        }
    return features


def _surroundings(column: int, edge: Edge, graph: Graph) -> Features:
    """How far the rest of the cell, on either side of the text, looks as in the examples."""

    def sides(value: str | None, row: Row) -> tuple[str, str] | None:
        before, found, after = row[column].lower().partition((value or "\0").lower())
        return (outline(before), outline(after)) if found else None

    shown = filter(None, map(sides, edge.values, (example.row for example in graph.examples)))
    others = list(filter(None, map(sides, edge.elsewhere, graph.others)))
    features: Features = {}
    for side, known in enumerate(map(set, zip(*shown, strict=True))):
        name = ("before", "after")[side]
        features[f"known text {name}"] = _share([found[side] in known for found in others])
        features[f"same text {name}"] = len(known) == 1
        features[f"nothing {name}"] = known == {""}
    return features


def edge_features(graph: Graph) -> list[Features]:
    """The features of each edge."""
    known_shapes = {row_shape(example.row) for example in graph.examples}
    shared: Features = {
        f"examples {min(len(graph.examples), 4)}": 1.0,
        "other rows": math.log1p(len(graph.others)) / 3,
        "familiar rows": _share([row_shape(row) in known_shapes for row in graph.others]),
    }
    cells = " ".join(cell for row in (graph.examples[0].row, *graph.others) for cell in row)
    shared |= {f"table has {mark}": mark in shape(cells) for mark in ("0.0.0", "0/0", "0:0", "@")}
    shared["only figures"] = not any(map(str.isalpha, cells))
    rivals = collections.defaultdict(list)
    for edge in graph.edges:
        rivals[edge.source, edge.target].append(edge)
    votes = {
        link: [
            collections.Counter(row)
            for row in zip(*(edge.elsewhere for edge in edges), strict=True)
        ]
        for link, edges in rivals.items()
    }
    described: list[Features] = []
    for edge in graph.edges:
        peers = rivals[edge.source, edge.target]
        tallies = zip(votes[edge.source, edge.target], edge.elsewhere, strict=True)
        support = [tally[value] / len(peers) for tally, value in tallies] or [1.0]
        features = shared | _text_features(edge, graph) | _behaviour(edge, graph)
        features |= {
            "rivals": math.log(len(peers)) / 2,
            "support": sum(support) / len(support),
            "extra cost": (edge.costs[0] - min(peer.costs[0] for peer in peers)) / 2,
        }
        if shared["table has 0.0.0"] and "order day/month/year" in tags(edge.pieces[0]):
            features["day first with dots"] = 1.0
        wordings = edge.pieces[:_MOST_WORDINGS]
        for piece, cost in reversed(list(zip(wordings, edge.costs, strict=False))):
            features |= dict.fromkeys(tags(piece), math.exp(edge.costs[0] - cost))
        described.append(features)
    for indices in _by_link(graph).values():
        _compare([described[index] for index in indices])
    return described


def _by_link(graph: Graph) -> dict[tuple[int, int], list[int]]:
    indices = collections.defaultdict(list)
    for index, edge in enumerate(graph.edges):
        indices[edge.source, edge.target].append(index)
    return indices


def _compare(rivals: Sequence[Features]) -> None:
    """Adds how far each falls short of the most regular edge that writes the same text."""
    for name in ("known shape", "known outline", "known left", "known right", "no new class"):
        best = max(features[name] for features in rivals)
        for features in rivals:
            features[f"behind in {name}"] = math.sqrt(best - features[name])
