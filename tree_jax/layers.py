"""The parser and the composer as Flax layers, over any embeddings and any batch axes."""

from collections.abc import Callable
from typing import Any

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from tree_jax import beam, composition, direct, parsing, replaying
from tree_jax.beam import Beam
from tree_jax.cells import CELLS, Cell, Score
from tree_jax.leaves import Leaves
from tree_jax.planning import Order, Plan, plan_tree
from tree_jax.replaying import Replay
from tree_jax.structure import Lengths, check_lengths, check_orders, over_batch, root_of
from tree_jax.tables import rows

Embeddings = Float[Array, "*batch n features"]


class TreeLayer(nn.Module):
    """A layer with leaves and a cell, which maps a function of one input over any batch axes."""

    width: int
    cell: str | nn.Module = "lstm"
    leaves: str = "affine"
    quadratic: bool = False

    def setup(self) -> None:
        """Makes the cell, `join`, and the leaves, `leaf`."""
        if isinstance(self.cell, nn.Module):
            self.join: Any = self.cell
        elif self.cell in CELLS:
            self.join = CELLS[self.cell](self.width)
        else:
            raise ValueError(
                f"cell must be a Flax module, or one of {', '.join(CELLS)}, not {self.cell!r}"
            )
        self.leaf = self._make_leaves()

    @nn.nowrap
    def _make_leaves(self) -> Leaves:
        return Leaves(self.leaves, self.width, getattr(self.join, "parts", 1) * self.width)

    def _make_parameters(self, leaf: jax.Array) -> None:
        if (shape := jnp.shape(self.join(leaf, leaf))) != leaf.shape:
            raise ValueError(
                f"the cell makes {shape} of two nodes of {leaf.shape}, and must keep that"
            )

    @nn.nowrap
    def _planned(self, orders: Order | Plan, embeddings: Embeddings, lengths: Lengths) -> Plan:
        if isinstance(orders, Plan):
            return orders
        chex.assert_shape(embeddings, (*jnp.shape(lengths), None, None))
        return plan_trees(self._checked_orders(orders, embeddings, lengths), lengths)

    @nn.nowrap
    def _checked_orders(self, orders: Order, embeddings: Embeddings, lengths: Lengths) -> Order:
        """As integers. Those that `init` is given only stand for their shape."""
        chex.assert_shape(orders, (*embeddings.shape[:-2], embeddings.shape[-2] - 1))
        if not self.is_initializing():
            check_orders(orders, lengths)
        return jnp.asarray(orders, int)

    def _map_inputs(
        self, function: Callable[..., Any], embeddings: Embeddings, lengths: Lengths, *others: Any
    ) -> Any:
        """Calls function(cell, leaves, length, *others) for each input of the batch."""
        given_lengths, lengths = lengths, jnp.asarray(lengths)
        chex.assert_type([embeddings, lengths], [float, int])
        chex.assert_shape(embeddings, (*lengths.shape, None, None))
        if self.is_initializing():
            self._make_parameters(self.leaf(jnp.zeros(embeddings.shape[-2:]), jnp.array(1))[0])
        else:
            check_lengths(given_lengths, embeddings.shape[-2])
        cell, leaves = as_function(self.join), as_function(self.leaf)

        def one(embeddings: jax.Array, length: jax.Array, *others: Any) -> Any:
            return function(cell, leaves(embeddings, length), length, *others)

        return over_batch(one, lengths)(embeddings, lengths, *others)


class Parser(TreeLayer):
    """Builds a tree by merging adjacent nodes, until one is left (Havrylov et al. 2019).

    A merge's probability is the softmax, over all adjacent pairs, of query · cell(left, right).

    Attributes:
      width: the size of a node's output.
      cell: "lstm" for a Tree-LSTM, "gated" for the cell of Ordered Memory, or for formal
        languages "bilinear" or "deep_bilinear". Or a Flax module of your own, which maps a left
        and a right node, each `[..., width]`, to their parent. If it has an attribute `parts`, a
        node is that many times as wide, and starts with its output.
      leaves: what makes leaves of embeddings: "affine", "lstm", "bilstm" or "conv".
      quadratic: runs the direct algorithm, which gives the same results slowly, for comparison.
    """

    def setup(self) -> None:
        """Adds the query vector."""
        super().setup()
        self.query = self.param("query", nn.initializers.normal(0.01), (self.width,), jnp.float32)

    def __call__(
        self, embeddings: Embeddings, lengths: Lengths, key: jax.Array | None = None
    ) -> Order:
        """Chooses a tree for each input.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          key: samples the trees. With none, each merge is the most likely one.

        Returns:
          `[*batch, n - 1]`, the gaps between tokens in the order that merges close them. Gap g
          follows token g, and the gaps in the padding come last.
        """
        score, algorithm = score_by(self.query), direct if self.quadratic else parsing

        def choose(cell: Cell, *inputs: Any) -> Order:
            return algorithm.choose_merges(cell, score, *inputs)

        return self._map_inputs(choose, embeddings, lengths, keys_for(lengths, key))

    def search(self, embeddings: Embeddings, lengths: Lengths, size: int) -> Beam:
        """Finds the likeliest trees by a beam. Call it by `apply(..., method="search")`.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          size: how many trees to keep. With 1, the tree is the greedy one.

        Returns:
          Each input's trees, best first, with their log-probabilities.

        Raises:
          ValueError: if the size is less than 1.
        """
        if size < 1:
            raise ValueError(f"a beam's size must be at least 1, not {size}")
        score = score_by(self.query)

        def find(cell: Cell, leaves: jax.Array, length: jax.Array) -> Beam:
            return beam.search(cell, score, leaves, length, size)

        return self._map_inputs(find, embeddings, lengths)

    def explore(self, embeddings: Embeddings, lengths: Lengths, keys: jax.Array) -> Order:
        """Parses greedily and samples, in one loop. Call it by `apply(..., method="explore")`.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          keys: `[*batch, trees]`, a random key for each tree to sample.

        Returns:
          `[*batch, 1 + trees, n - 1]`: each input's greedy order, and then the sampled ones.
        """
        score, algorithm = score_by(self.query), direct if self.quadratic else parsing

        def choose(cell: Cell, *inputs: Any) -> Order:
            return algorithm.explore(cell, score, *inputs)

        return self._map_inputs(choose, embeddings, lengths, keys)

    def replay(self, embeddings: Embeddings, lengths: Lengths, orders: Order | Plan) -> Replay:
        """Scores given trees, differentiably. Call it by `apply(..., method="replay")`.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.

        Returns:
          Each order's log-probability, and the parser's entropy along it.
        """
        score, linear = score_by(self.query), isinstance(self.cell, str)

        def rescore(cell: Cell, *inputs: Any) -> Replay:
            if self.quadratic:
                return direct.replay(cell, score, *inputs)
            return replaying.replay(cell, score, *inputs, mixes_linearly=linear)

        return self._map_inputs(
            rescore, embeddings, lengths, self._planned(orders, embeddings, lengths)
        )

    def log_prob_of_keeping(
        self, embeddings: Embeddings, lengths: Lengths, orders: Order | Plan
    ) -> Float[Array, "*batch"]:
        """Scores trees to imitate. Call it by `apply(..., method="log_prob_of_keeping")`.

        Many orders make one tree. Where `replay` counts only the merge that comes next in the
        order, this counts every option that is a node of the tree. It is always linear in time.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.

        Returns:
          The sum, along each order, of the log-probability that a merge keeps its tree in reach.
        """
        score, linear = score_by(self.query), isinstance(self.cell, str)

        def rescore(cell: Cell, *inputs: Any) -> jax.Array:
            return replaying.log_prob_of_keeping(cell, score, *inputs, mixes_linearly=linear)

        return self._map_inputs(
            rescore, embeddings, lengths, self._planned(orders, embeddings, lengths)
        )


class Composer(TreeLayer):
    """Runs a cell over given trees, from the leaves to the root.

    Attributes:
      width: the size of a node's output.
      cell: "lstm" for a Tree-LSTM, "gated" for the cell of Ordered Memory, or for formal
        languages "bilinear" or "deep_bilinear". Or a Flax module of your own, which maps a left
        and a right node, each `[..., width]`, to their parent. If it has an attribute `parts`, a
        node is that many times as wide, and starts with its output.
      leaves: what makes leaves of embeddings: "affine", "lstm", "bilstm" or "conv".
      quadratic: runs the direct algorithm, which gives the same results slowly, for comparison.
    """

    def __call__(
        self, embeddings: Embeddings, lengths: Lengths, orders: Order | Plan
    ) -> Float[Array, "*batch width"]:
        """Composes each input over its tree.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees, as `Parser` or `from_nested` gives them.

        Returns:
          `[*batch, width]`, the vector at each root.
        """
        compose = direct.compose if self.quadratic else composition.compose
        roots = self._map_inputs(
            compose, embeddings, lengths, self._planned(orders, embeddings, lengths)
        )
        return roots[..., : self.width]

    def nodes(
        self, embeddings: Embeddings, lengths: Lengths, orders: Order | Plan
    ) -> Float[Array, "*batch 2*n-1 width"]:
        """Composes each input, and keeps every node. Call it by `apply(..., method="nodes")`.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          orders: `[*batch, n - 1]`, the trees.

        Returns:
          `[*batch, 2n - 1, width]`: the n leaves, and then the parent that each merge makes. The
          padding's merges repeat the root, so the last node is always the root. `structure_of`
          gives each node's children and span.
        """

        def grow(cell: Cell, leaves: jax.Array, length: jax.Array, plan: Plan) -> jax.Array:
            n = len(leaves)
            parents = jnp.minimum(jnp.arange(n, 2 * n - 1), root_of(n, length))
            return jnp.concatenate([leaves, rows(composition.grow(cell, leaves, plan), parents)])

        nodes = self._map_inputs(
            grow, embeddings, lengths, self._planned(orders, embeddings, lengths)
        )
        return nodes[..., : self.width]


def score_by(query: jax.Array) -> Score:
    """Makes the function that scores nodes: the query times their output."""
    return lambda nodes: dot_each(nodes[..., : len(query)], query)


def dot_each(vectors: Float[Array, "*batch size"], query: jax.Array) -> Float[Array, "*batch"]:
    """Multiplies each vector by the query. As a sum, it stays exact where products are rounded."""
    return (vectors * jnp.broadcast_to(query, vectors.shape)).sum(-1)


def keys_for(lengths: Lengths, key: jax.Array | None) -> jax.Array | None:
    """Splits a key into one for each input. None stays None."""
    return None if key is None else jax.random.split(key, jnp.shape(lengths))


def plan_trees(orders: Order, lengths: Lengths) -> Plan:
    """Plans a batch of trees. A layer takes the plan for the orders, and then skips that work."""
    return over_batch(plan_tree, lengths)(jnp.asarray(orders, int), jnp.asarray(lengths))


def as_function(layer: nn.Module) -> Callable[..., Any]:
    """Turns a layer into a plain function, which `lax.scan` and `vmap` may call."""
    unbound, variables = layer.unbind()
    return jax.tree_util.Partial(unbound.apply, variables)
