"""The pointer architecture's proposer: it compares aligned pairs, and describes what changed."""

from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jaxtyping import Array, Float

from l3_jax.recurrent import PAD, Decoder, gru_params
from l3_jax.strings.alignment import align, shift
from l3_jax.strings.pointer_interpreter import embed_letters, embed_tokens, window
from l3_jax.strings.tasks import Pairs
from l3_jax.strings.vocabulary import FIRST_LETTER


class Encoding(NamedTuple):
    """Holds a summary of a task's examples, and a vector for each letter."""

    summary: Float[Array, " summary"]
    letters: Float[Array, "letters width"]  # the part that each letter plays in the examples


def _mean_by_letter(weights: Float[Array, "columns letters"], values: Array) -> Array:
    return weights.T @ values / jnp.maximum(weights.sum(0), 1)[:, None]


def letter_statistics(read: Array, wrote: Array, changed: Array) -> Float[Array, "letters 8"]:
    """Measures how each letter goes with change, over all pairs.

    `read` and `wrote` are [pairs, length, letters] indicators, and `changed` is [pairs, length].
    """
    near = jnp.stack([changed, shift(changed, 1), shift(changed, -1)], -1)
    changed_pairs = jnp.maximum(changed.max(-1).sum(), 1)
    columns = read.reshape(-1, read.shape[-1])
    # Of this letter's occurrences, the share at, after and before a change.
    of_letter = _mean_by_letter(columns, near.reshape(-1, 3))
    # Of the changed pairs, the share in which it is so placed, and in which it is written.
    placed = jnp.minimum(jnp.einsum("pcl,pck->plk", read, near), 1).sum(0) / changed_pairs
    written = wrote.max(1).sum(0)[:, None] / changed_pairs
    rarity = 1 / (1 + columns.sum(0)[:, None])
    return jnp.concatenate([of_letter, placed, written, rarity], axis=-1)


class ExampleEncoder(nn.Module):
    """Reads each input character beside the piece of output that it became, and pools over all."""

    num_letters: int
    width: int
    letter_size: int
    slots: int

    @nn.compact
    @jax.numpy_rank_promotion("allow")
    def __call__(self, examples: Pairs) -> Encoding:
        words = jnp.asarray(examples.inputs)
        pieces = jax.vmap(align, (0, 0, None))(words, examples.outputs, self.slots)
        present, filled = words != PAD, pieces != PAD
        changed = present & ((pieces[..., 0] != words) | (filled.sum(-1) != 1))
        read = jax.nn.one_hot(words, self.num_letters) * present[..., None]
        wrote = jax.nn.one_hot(pieces, self.num_letters) * (filled & changed[..., None])[..., None]
        statistics = letter_statistics(read, wrote.max(2), changed.astype(float))

        features = [
            read @ embed_letters(self, self.num_letters, self.letter_size),
            read @ statistics,
            wrote @ statistics[:, -2],
            present[..., None],
            changed[..., None],
            filled,
            filled & (pieces == shift(pieces, 1)),
            *(filled & (pieces == shift(words, by)[..., None]) for by in (-1, 0, 1, 2)),
        ]
        columns = nn.gelu(nn.Dense(self.width // 2)(jnp.concatenate(features, -1, dtype=float)))
        columns = nn.Dense(2 * self.width)(window(columns * present[..., None], 2))
        change_mark = self.param("changed", nn.initializers.normal(0.1), (2 * self.width,))
        columns += changed.any(-1)[:, None, None] * change_mark
        columns = nn.Dense(2 * self.width)(nn.gelu(columns)).reshape(words.size, -1)

        # A maximum says "somewhere": one vowel left alone rules out "every vowel".
        mask = present.reshape(-1, 1)
        anywhere = jnp.max(jnp.where(mask, columns, -1e9), axis=0)
        (at_changes,) = _mean_by_letter(changed.reshape(-1, 1).astype(float), columns)
        pooled = nn.LayerNorm()(jnp.concatenate([anywhere, at_changes]))
        summary = nn.gelu(nn.Dense(4 * self.width)(pooled))
        summary = nn.LayerNorm()(nn.Dense(2 * self.width)(summary))

        # A letter's roles in a column are to be read, and to be written in each slot.
        roles = jnp.concatenate([read[:, :, None], wrote], 2)
        roles = roles.reshape(words.size, 1 + self.slots, self.num_letters)
        narrow = nn.Dense(self.width // 2)(nn.gelu(columns))
        by_role = jax.vmap(_mean_by_letter, (1, None), 1)(roles, narrow)
        by_role = by_role.reshape(self.num_letters, -1)
        shares = (roles.sum(0) / jnp.maximum(changed.sum(), 1)).T.clip(max=1)
        letters = nn.Dense(self.width)(jnp.concatenate([by_role, shares, statistics], -1))
        letters = nn.gelu(letters + nn.Dense(self.width)(summary))
        return Encoding(summary, nn.Dense(self.width)(letters))


class Describer(nn.Module):
    """Decodes with a GRU that writes a word it knows, or points at a letter of the examples."""

    num_tokens: int
    width: int

    @nn.compact
    def __call__(self, encoding: Encoding) -> Decoder:
        num_letters, width = len(encoding.letters), self.width
        lecun = nn.initializers.lecun_normal()
        table = embed_tokens(self, num_letters, self.num_tokens, width)
        letter_inputs = nn.Dense(width)(encoding.letters)
        gru = gru_params(self, "gru", width, 2 * width)
        context = nn.Dense(gru.bias.size, use_bias=False)(encoding.summary)
        gru = gru._replace(bias=gru.bias + context)
        query_kernel = self.param("query_kernel", lecun, (2 * width, 2 * width))
        word_kernel = self.param("word_kernel", lecun, (width, self.num_tokens))
        word_bias = self.param("word_bias", nn.initializers.zeros, (self.num_tokens,))

        def embed(tokens: Array) -> Array:
            return table[tokens] + jax.nn.one_hot(tokens, num_letters) @ letter_inputs

        @jax.numpy_rank_promotion("allow")
        def predict(state: Array) -> Array:
            word_query, letter_query = jnp.split(state @ query_kernel, 2, axis=-1)
            words = word_query @ word_kernel + word_bias
            pointed = letter_query @ encoding.letters[FIRST_LETTER:].T / 2
            # A letter can come either way: "a" is also an article.
            special, letters, rest = jnp.split(words, [FIRST_LETTER, num_letters], axis=-1)
            logits = jnp.concatenate([special, jnp.logaddexp(letters, pointed), rest], -1)
            return jax.nn.log_softmax(logits)

        return Decoder(gru, jnp.tanh(nn.Dense(2 * width)(encoding.summary)), embed, predict)
