"""Trees that are read off the inputs' own vectors (Kim, Choi, Edmiston and Lee 2020)."""

import jax
import jax.numpy as jnp

from tree_jax.layers import Embeddings
from tree_jax.planning import Order
from tree_jax.rivals.encoder import Encoding
from tree_jax.rivals.fixed import FixedTree
from tree_jax.structure import Lengths

_TINY = 1e-9


def order_by_distance(vectors: Embeddings, lengths: Lengths, lean: float = 1.0) -> Order:
    """Merges the most alike neighbours first, with a lean towards the right.

    A gap's distance is the cosine distance of its two words, in standard deviations of the input's
    gaps, less `lean` for each gap before it.

    Args:
      vectors: `[*batch, n, features]`, padded at the end.
      lengths: `[*batch]`, how many are real.
      lean: 0 for none. A large one gives right-branching trees, as English mostly has.

    Returns:
      `[*batch, n - 1]`, each tree's order of merges.
    """
    units = vectors / (jnp.linalg.norm(vectors, axis=-1, keepdims=True) + _TINY)
    distances = 1 - (units[..., :-1, :] * units[..., 1:, :]).sum(-1)
    gaps = jnp.arange(distances.shape[-1])
    real = gaps < jnp.asarray(lengths)[..., None] - 1
    spread = distances.std(-1, where=real, keepdims=True)
    return jnp.argsort(jnp.where(real, distances / (spread + _TINY) - lean * gaps, jnp.inf))


class DistanceTree(FixedTree):
    """Composes over the trees of `order_by_distance`, which suits a pretrained encoder's features.

    Attributes:
      lean: as for `order_by_distance`. The others are those of `Encoder`.
    """

    kind: str = "gold"  # which composes over the trees that it is handed
    lean: float = 1.0

    def __call__(
        self,
        embeddings: Embeddings,
        lengths: Lengths,
        key: jax.Array | None = None,
        trees: Order | None = None,
        temperature: jax.typing.ArrayLike = 1.0,
    ) -> Encoding:
        """Encodes each input as `Encoder` does. It never reads `trees`."""
        found = order_by_distance(jax.lax.stop_gradient(embeddings), lengths, self.lean)
        return super().__call__(embeddings, lengths, key, found, temperature)
