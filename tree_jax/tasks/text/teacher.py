"""Trees that are read off a pretrained encoder's attention, with no tree or label to learn from.

A phrase's words attend to each other more than to the rest of the sentence. So the teacher's tree
is the one whose spans cut through the least attention. Its time is cubic in the length.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from tree_jax.tasks.text.grammar import without_trivial
from tree_jax.trees import Span

_TINY = 1e-9


class Teacher(NamedTuple):
    """Reads trees off attention, with one leaning that is built in by hand.

    Attributes:
      right_weight: how many times more a span pays for its links to later words than to earlier
        ones. Above 1 it favours right-branching trees, as English has, and below 1 left-branching.
    """

    right_weight: float

    def spans(self, is_word: Sequence[bool], attention: Float[np.ndarray, "n n"]) -> set[Span]:
        """Gives a sentence's constituents, as `Bracketed` counts them.

        Args:
          is_word: for each token, whether it is a word or else punctuation.
          attention: how much each token attends to each.
        """
        firsts, lasts = np.nonzero(self._trees(is_word, attention[None])[0])
        return without_trivial(set(zip(firsts.tolist(), lasts.tolist(), strict=True)), sum(is_word))

    def choose_heads(
        self,
        masks: Sequence[Sequence[bool]],
        attentions: Sequence[Float[np.ndarray, "heads n n"]],
        count: int,
    ) -> list[int]:
        """Finds the heads that follow grammar: those whose own trees agree best with all heads'.

        Args:
          masks: each sentence's `is_word`. A few hundred will do.
          attentions: each sentence's, in every head of every layer.
          count: how many heads to keep.

        Returns:
          Their numbers, rising.
        """
        shared_spans = np.zeros(len(attentions[0]))
        for is_word, attention in zip(masks, attentions, strict=True):
            alone = self._trees(is_word, attention)
            together = self._trees(is_word, attention.mean(0, keepdims=True))
            # Spans at either end of the sentence do not count. The leaning alone gives them, so
            # the heads that attend to nothing in particular would agree best.
            shared_spans += (alone & together)[:, 1:, :-1].sum((1, 2))
        return sorted(np.argsort(-shared_spans, kind="stable")[:count].tolist())

    def _trees(self, is_word: Sequence[bool], attention: np.ndarray) -> np.ndarray:
        places = np.flatnonzero(is_word)
        earlier, later = cuts(links_of(attention[:, places][:, :, places]))
        return best_trees(-np.log(earlier + self.right_weight * later + _TINY))


def links_of(attention: Float[np.ndarray, "trees n n"]) -> Float[np.ndarray, "trees n n"]:
    """Gives how strongly each two words are linked, whichever of them attends to the other.

    Squaring favours a few strong links over many faint ones. Each link is then divided by the
    geometric mean of its two words' totals, so that no word counts for much more than another.
    """
    attention = attention.astype(np.float64)
    links = (attention + attention.swapaxes(1, 2)) ** 2 * (1 - np.eye(attention.shape[1]))
    scales = np.sqrt(links.sum(2) + _TINY)
    return links / (scales[:, :, None] * scales[:, None, :])


def cuts(links: Float[np.ndarray, "trees n n"]) -> tuple[np.ndarray, np.ndarray]:
    """Sums, at `[tree, first, last]`, that span's links to earlier words, and to later ones."""
    to_earlier = np.cumsum(links, 2) - links  # from each word to all before each first word
    to_later = np.cumsum(links[..., ::-1], 2)[..., ::-1] - links
    earlier = np.cumsum(np.tril(to_earlier), 1).swapaxes(1, 2)
    later = np.cumsum(np.triu(to_later)[:, ::-1], 1)[:, ::-1]
    return earlier, later


def best_trees(scores: Float[np.ndarray, "trees n n"]) -> Bool[np.ndarray, "trees n n"]:
    """Marks, at `[tree, first, last]`, the spans of the binary tree whose scores sum highest."""
    n = scores.shape[1]
    best, splits = np.zeros(scores.shape), np.zeros(scores.shape, int)
    for gaps in range(1, n):
        firsts, lasts = np.arange(n - gaps), np.arange(gaps, n)
        middles = firsts[:, None] + np.arange(gaps)  # the last words that a left child may have
        totals = best[:, firsts[:, None], middles] + best[:, middles + 1, lasts[:, None]]
        best[:, firsts, lasts] = totals.max(2) + scores[:, firsts, lasts]
        splits[:, firsts, lasts] = firsts + totals.argmax(2)
    chosen = np.zeros(scores.shape, bool)
    chosen[:, 0, -1] = True
    for gaps in range(n - 1, 0, -1):
        trees, firsts = np.nonzero(chosen.diagonal(gaps, 1, 2))
        middles = splits[trees, firsts, firsts + gaps]
        chosen[trees, firsts, middles] = chosen[trees, middles + 1, firsts + gaps] = True
    return chosen
