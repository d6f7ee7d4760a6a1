"""The graph whose paths are the rules that fit the examples.

A node is a place in the output of every example at once. An edge is a piece that writes all the
outputs from one such place to another. Node 0 is their start, and the last node their end.
"""

import functools
import heapq
import itertools
import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

from l3_jax.edits.language.lookup_tables import LookupTable
from l3_jax.edits.language.pieces import Extract, Piece, Row, piece_cost
from l3_jax.edits.language.rules import Example
from l3_jax.edits.search.candidates.all_kinds import find_pieces
from l3_jax.edits.search.candidates.pool import Family, Pool, Values

Place = tuple[int, ...]  # an offset into each output
MAX_NODES, MAX_EDGES, MAX_PIECES = 48, 128, 47
_MOST_PLACES = 3000
_MOST_LINKS = 64
_MOST_CONSTANTS = 40  # that leave one place, beside the longest
_MOST_TRIED = 32  # pieces of one link that are run on the other rows
_WIDEST_DETOUR = 6.0  # in cost, from the cheapest path


class Edge(NamedTuple):
    """Pieces that act alike on every row that was looked at. The first is the plainest."""

    source: int
    target: int
    pieces: list[Piece]
    costs: list[float]
    values: Values  # on the examples
    elsewhere: tuple[str | None, ...]  # on the other rows


class Graph(NamedTuple):
    """Edges are sorted by source, and always lead to a later node."""

    examples: Sequence[Example]
    others: Sequence[Row]  # rows that are not filled in
    places: list[Place]
    edges: list[Edge]
    least_cost: float  # of any path


class _Link(NamedTuple):
    """All the edges between two places, before the other rows tell them apart."""

    source: Place
    target: Place
    values: Values
    cost: float  # of its cheapest piece
    families: list[Family]  # none for a constant


def build_graph(
    examples: Sequence[Example], others: Sequence[Row], tables: Sequence[LookupTable] = ()
) -> Graph | None:
    """The graph of the plainer rules that fit, or None if there is none."""
    outputs = [example.output for example in examples]
    pool = find_pieces(examples, others, tables)
    start, end = (0,) * len(outputs), tuple(map(len, outputs))
    links = _links(pool, start, end)
    detours, least_cost = _detours(links, start, end)
    if least_cost == math.inf:
        return None

    places = {start, end}
    kept = []
    for index in sorted(range(len(links)), key=detours.__getitem__)[:_MOST_LINKS]:
        link = links[index]
        wider = places | {link.source, link.target}
        if detours[index] <= _WIDEST_DETOUR and len(wider) <= MAX_NODES:
            places = wider
            kept.append((detours[index], link))
    ordered = sorted(places, key=lambda place: (sum(place), place))
    numbers = {place: number for number, place in enumerate(ordered)}
    ranked = [
        (detour + edge.costs[0] - link.cost, edge)
        for detour, link in kept
        for edge in _edges(link, numbers, others, _WIDEST_DETOUR - detour)
    ]
    ranked.sort(key=lambda pair: pair[0])
    edges = _connected([edge for _, edge in ranked[:MAX_EDGES]], len(ordered) - 1)
    return Graph(examples, others, ordered, edges, least_cost) if edges else None


def _links(pool: Pool, start: Place, end: Place) -> list[_Link]:
    """Every link that can be reached from the start, in the order of their sources."""
    outputs = pool.outputs
    by_initials: dict[tuple[str, ...], list[Values]] = {}
    for values in pool.families:
        by_initials.setdefault(tuple(value[0] for value in values), []).append(values)
    costs: dict[Values, float] = {}

    @functools.cache
    def extracts(place: Place) -> list[Values]:
        initials = tuple(output[at : at + 1] for output, at in zip(outputs, place, strict=True))
        return [
            values
            for values in by_initials.get(initials, ())
            if all(map(str.startswith, outputs, values, place))
        ]

    def constants(place: Place) -> list[str]:
        """Shared text that ends where another piece can start, or where the outputs do."""
        shared = shared_start([output[at:] for output, at in zip(outputs, place, strict=True)])

        def is_stop(length: int) -> bool:
            target = tuple([at + length for at in place])
            return target == end or bool(extracts(target))

        lengths = range(1, len(shared) + 1)
        shortest = itertools.islice(filter(is_stop, lengths), _MOST_CONSTANTS)
        longest = itertools.islice(filter(is_stop, reversed(lengths)), 1)
        return [shared[:length] for length in sorted({*shortest, *longest})]

    links = []
    queue, seen = [(0, start)], {start}
    while queue and len(seen) < _MOST_PLACES:
        _, place = heapq.heappop(queue)
        leaving = []
        for values in extracts(place):
            if values not in costs:
                costs[values] = min(family.least_cost() for family in pool.families[values])
            leaving.append((values, costs[values], pool.families[values]))
        leaving += [((text,) * len(outputs), piece_cost(text), []) for text in constants(place)]
        for values, cost, families in leaving:
            target = tuple(map(operator.add, place, map(len, values)))
            links.append(_Link(place, target, values, cost, families))
            if target not in seen:
                seen.add(target)
                heapq.heappush(queue, (sum(target), target))
    return links


def shared_start(texts: Sequence[str]) -> str:
    """The longest text that they all start with."""
    first, last = min(texts), max(texts)  # in the alphabet's order, these two differ soonest
    return first[: len(list(itertools.takewhile(bool, map(operator.eq, first, last))))]


def _detours(links: list[_Link], start: Place, end: Place) -> tuple[list[float], float]:
    """How much more than the cheapest path the cheapest through each link costs; and that cost."""
    before, after = {start: 0.0}, {end: 0.0}
    for link in links:
        cost = before[link.source] + link.cost
        before[link.target] = min(cost, before.get(link.target, math.inf))
    for link in reversed(links):
        cost = after.get(link.target, math.inf) + link.cost
        after[link.source] = min(cost, after.get(link.source, math.inf))
    least = before.get(end, math.inf)
    through = [before[link.source] + link.cost + after.get(link.target, math.inf) for link in links]
    return [cost - least for cost in through], least


def _edges(
    link: _Link, numbers: dict[Place, int], others: Sequence[Row], slack: float
) -> list[Edge]:
    edges: dict[tuple[str | None, ...], Edge] = {}
    priced: list[tuple[float, Piece]] = [] if link.families else [(link.cost, link.values[0])]
    for family in link.families:
        priced += family.priced(link.cost + slack + 1e-6)
    for cost, piece in sorted(priced, key=lambda pair: pair[0])[:_MOST_TRIED]:
        if isinstance(piece, Extract):
            elsewhere = tuple(map(piece.apply, others))
        else:
            elsewhere = (piece,) * len(others)
        if elsewhere not in edges:
            source, target = numbers[link.source], numbers[link.target]
            edges[elsewhere] = Edge(source, target, [], [], link.values, elsewhere)
        edges[elsewhere].pieces.append(piece)
        edges[elsewhere].costs.append(cost)
    return list(edges.values())


def _connected(edges: list[Edge], last: int) -> list[Edge]:
    """The edges that lie on a path of at most MAX_PIECES from the first node to the last."""
    edges = sorted(edges, key=lambda edge: edge.source)
    before, after = {0: 0}, {last: 0}
    for edge in edges:
        steps = before.get(edge.source, MAX_PIECES) + 1
        before[edge.target] = min(steps, before.get(edge.target, steps))
    for edge in reversed(edges):
        steps = after.get(edge.target, MAX_PIECES) + 1
        after[edge.source] = min(steps, after.get(edge.source, steps))
    return [
        edge
        for edge in edges
        if before.get(edge.source, MAX_PIECES) + after.get(edge.target, MAX_PIECES) < MAX_PIECES
    ]
