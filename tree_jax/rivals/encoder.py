"""What all the rivals take and give."""

from collections.abc import Callable
from typing import NamedTuple

import jax
from jaxtyping import Array, Float

from tree_jax.layers import Embeddings, TreeLayer, keys_for
from tree_jax.planning import Order
from tree_jax.replaying import Replay
from tree_jax.structure import Lengths


class Encoding(NamedTuple):
    """What an encoder makes of its inputs.

    Attributes:
      vector: `[*batch, width]`, one for each input.
      order: `[*batch, n - 1]`, the trees; None for an encoder with no tree.
      choices: the log-probability and entropy of sampled actions that need a policy gradient;
        None for an encoder with no such actions.
    """

    vector: Float[Array, "*batch width"]
    order: Order | None
    choices: Replay | None = None


class Hints(NamedTuple):
    """What comes with one input. An encoder reads those that its method has a use for."""

    key: jax.Array | None
    tree: Order | None
    temperature: jax.typing.ArrayLike


Encode = Callable[[Callable[..., jax.Array], jax.Array, jax.Array, Hints], Encoding]


class Encoder(TreeLayer):
    """One network from embeddings to a vector. A subclass gives `for_one_input`.

    Attributes:
      width: the size of the vector.
      cell: "lstm", "gated", "bilinear" or "deep_bilinear", as for `Parser`.
      leaves: "affine", "lstm", "bilstm" or "conv", as for `Parser`.
    """

    def __call__(
        self,
        embeddings: Embeddings,
        lengths: Lengths,
        key: jax.Array | None = None,
        trees: Order | None = None,
        temperature: jax.typing.ArrayLike = 1.0,
    ) -> Encoding:
        """Encodes each input.

        Args:
          embeddings: `[*batch, n, features]`, padded at the end.
          lengths: `[*batch]`, how many tokens are real.
          key: makes the encoder sample, as in training. With none, it is deterministic.
          trees: `[*batch, n - 1]`, gold orders, which only `FixedTree(kind="gold")` reads.
          temperature: of the softmax in `SoftCYK` and `GumbelTree`.

        Returns:
          Each input's vector and, where the encoder has them, its tree and its choices.
        """
        encode = self.for_one_input()

        def one(cell: Callable[..., jax.Array], *inputs: jax.Array) -> Encoding:
            leaves, length, key, tree = inputs
            return encode(cell, leaves, length, Hints(key, tree, temperature))

        given = None if trees is None else self._checked_orders(trees, embeddings, lengths)
        found: Encoding = self._map_inputs(one, embeddings, lengths, keys_for(lengths, key), given)
        return found._replace(vector=found.vector[..., : self.width])

    def for_one_input(self) -> Encode:
        """Makes the pure function that `__call__` maps over the batch.

        Returns:
          `(cell, leaves, length, hints) -> Encoding`, for `leaves` of `[n, node]`. Its vector is
          the whole root node.
        """
        raise NotImplementedError
