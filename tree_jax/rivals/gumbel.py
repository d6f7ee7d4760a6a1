"""The Gumbel Tree-LSTM (Choi, Yoo and Lee 2018): one network both parses and composes."""

import flax.linen as nn
import jax
import jax.numpy as jnp

from tree_jax import composition, parsing
from tree_jax.cells import Cell, Score
from tree_jax.layers import score_by
from tree_jax.planning import plan_tree
from tree_jax.rivals.encoder import Encode, Encoder, Encoding, Hints

_IMPOSSIBLE = -1e30  # finite, so that a softmax over no options is not NaN
_STAGES = 3  # the row of nodes is cut this often, so that little of the work is on dead places
_Row = tuple[jax.Array, jax.Array]  # the live nodes, and the gaps between them


class GumbelTree(Encoder):
    """Parses and composes with one network: the Gumbel Tree-LSTM (Choi, Yoo and Lee 2018).

    Each merge is a hard sample going forward, and softmax((score + noise) / temperature) going
    back. That gradient passes through every adjacent pair at every merge, so training takes O(n²)
    cells. The greedy pass has no such gradient, and takes O(n).

    Its attributes and its call are those of `Encoder`.
    """

    def setup(self) -> None:
        """Adds the query vector."""
        super().setup()
        self.query = self.param("query", nn.initializers.normal(0.01), (self.width,), jnp.float32)

    def for_one_input(self) -> Encode:
        """Makes the function that encodes one input: straight through with a key, else greedily."""
        score = score_by(self.query)

        def encode(cell: Cell, leaves: jax.Array, length: jax.Array, hints: Hints) -> Encoding:
            if hints.key is not None:
                return straight_through(cell, score, leaves, length, hints.key, hints.temperature)
            order = parsing.choose_merges(cell, score, leaves, length)
            root = composition.compose(cell, leaves, length, plan_tree(order, length))
            return Encoding(root, order)

        return encode


def straight_through(
    cell: Cell,
    score: Score,
    leaves: jax.Array,
    length: jax.Array,
    key: jax.Array,
    temperature: jax.typing.ArrayLike,
) -> Encoding:
    """Samples one input's merges, and hands their gradient to the Gumbel-softmax."""
    n = len(leaves)

    @jax.checkpoint
    def merge(state: _Row, step: jax.Array) -> tuple[_Row, jax.Array]:
        nodes, gaps = state
        places, options = jnp.arange(len(gaps)), length - 1 - step
        parents = cell(nodes[:-1], nodes[1:])
        noisy = score(parents) + parsing.merge_noise(key, step, n - 1)[: len(gaps)]
        noisy = jnp.where(places < options, noisy, _IMPOSSIBLE)
        place, soft = jnp.argmax(noisy), jax.nn.softmax(noisy / temperature)
        chosen = ((places == place) + (soft - jax.lax.stop_gradient(soft)))[:, None]
        passed = jnp.cumsum(chosen, 0)
        merged = (1 - passed) * nodes[:-1] + chosen * parents + (passed - chosen) * nodes[1:]
        nodes = jnp.where(options > 0, jnp.concatenate([merged, nodes[-1:]]), nodes)
        remaining = jnp.where(places < place, gaps, jnp.roll(gaps, -1))
        return (nodes, remaining), jnp.where(options > 0, gaps[place], step)

    nodes, gaps = leaves, jnp.arange(n - 1)
    orders, stage = [gaps[:0]], max(8, -(-n // _STAGES))
    for start in range(0, n - 1, stage):
        steps = jnp.arange(start, min(start + stage, n - 1))
        live = nodes[: n - start], gaps[: n - 1 - start]
        (nodes, gaps), order = jax.lax.scan(merge, live, steps)
        orders.append(order)
    return Encoding(nodes[0], jnp.concatenate(orders))
