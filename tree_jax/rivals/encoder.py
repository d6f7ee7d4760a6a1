"""What all the rivals take and give."""

from collections.abc import Callable
from typing import NamedTuple

import jax
from jaxtyping import Array, Float

from tree_jax.composition import Order
from tree_jax.layers import Embeddings, Lengths, TreeLayer, checked_orders, keys_for
from tree_jax.parsing import Replay


class Encoding(NamedTuple):
    vector: Float[Array, "*batch width"]
    order: Order | None  # None for an encoder with no tree
    choices: Replay | None = None  # of an encoder whose choices need a policy gradient


class Hints(NamedTuple):
    """For one input. An encoder reads those that its method has a use for."""

    key: jax.Array | None
    tree: Order | None
    temperature: jax.typing.ArrayLike


# Of the cell, and one input's leaves, length and hints. It gives the whole root node as its vector.
Encode = Callable[[Callable[..., jax.Array], jax.Array, jax.Array, Hints], Encoding]


class Encoder(TreeLayer):
    """One network from embeddings to a vector. `cell` and `leaves` are as for `Parser`."""

    def __call__(
        self,
        embeddings: Embeddings,
        lengths: Lengths,
        key: jax.Array | None = None,
        trees: Order | None = None,
        temperature: jax.typing.ArrayLike = 1.0,
    ) -> Encoding:
        """With a key it samples, as in training. With none, it is deterministic."""
        encode = self.for_one_input()

        def one(cell: Callable[..., jax.Array], *inputs: jax.Array) -> Encoding:
            leaves, length, key, tree = inputs
            return encode(cell, leaves, length, Hints(key, tree, temperature))

        given = None if trees is None else checked_orders(trees, embeddings)
        found: Encoding = self._map_inputs(one, embeddings, lengths, keys_for(lengths, key), given)
        return found._replace(vector=found.vector[..., : self.width])

    def for_one_input(self) -> Encode:
        raise NotImplementedError
