"""Graphs as the proposer's arrays."""

from typing import Any, NamedTuple

import numpy as np

from l3_jax.edits.search.edge_features import edge_features, failing_share
from l3_jax.edits.search.graph import MAX_EDGES, Graph
from l3_jax.edits.search.proposer import Lattice


class Packed(NamedTuple):
    """A lattice without its padding and its zeros, so that thousands fit in memory."""

    counts: np.ndarray  # of features, for each edge
    columns: np.ndarray
    values: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    costs: np.ndarray
    failures: np.ndarray
    end: int

    def unpack(self, feature_count: int) -> Lattice:
        """The lattice, in the one shape that is ever compiled."""
        features = np.zeros((MAX_EDGES, feature_count), np.float32)
        features[np.repeat(np.arange(self.counts.size), self.counts), self.columns] = self.values
        present = np.ones(self.counts.size, bool)
        by_edge = (self.sources, self.targets, present, self.costs, self.failures)
        arrays: list[Any] = [features, *map(padded, by_edge), np.int32(self.end)]
        return Lattice(*arrays)


def padded(by_edge: np.ndarray) -> np.ndarray:
    """An entry for each edge, and zeros up to MAX_EDGES."""
    whole = np.zeros(MAX_EDGES, by_edge.dtype)
    whole[: by_edge.size] = by_edge
    return whole


def pack(graph: Graph, feature_ids: dict[str, int], *, grow: bool = False) -> Packed:
    """A graph's arrays. A feature with no id is left out or, with `grow`, gets the next id."""
    described = edge_features(graph) if feature_ids or grow else [{} for _ in graph.edges]
    counts, columns, values = [], [], []
    for features in described:
        names = [
            name for name, value in features.items() if value and (grow or name in feature_ids)
        ]
        counts.append(len(names))
        columns += [feature_ids.setdefault(name, len(feature_ids)) for name in names]
        values += [features[name] for name in names]
    return Packed(
        np.array(counts, np.int32),
        np.array(columns, np.int16),
        np.array(values, np.float16),
        np.array([edge.source for edge in graph.edges], np.int32),
        np.array([edge.target for edge in graph.edges], np.int32),
        np.array([edge.costs[0] for edge in graph.edges], np.float32),
        np.array([failing_share(edge) for edge in graph.edges], np.float32),
        len(graph.places) - 1,
    )
