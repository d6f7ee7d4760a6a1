"""A composer that turns a binary tree into a labelled graph over the words."""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, Int

from tree_jax.layers import as_function
from tree_jax.planning import Order
from tree_jax.structure import structure_of
from tree_jax.tasks.terms.notation import ROOT

CONTENT = -1  # in place of a function word's number
_WRONG_MERGE = 3.0  # in nats, for joining two words of which neither is the other's head


class Sentence(NamedTuple):
    """One sentence, padded at the end.

    Attributes:
      symbols: `[n]`, each content word's symbol, from 1. It is 0 for other words, and unknown ones.
      marks: `[n]`, each function word's number, from 0, or -1 for a content word.
      length: how many words are real.
    """

    symbols: Int[Array, " n"]
    marks: Int[Array, " n"]
    length: Int[Array, ""]


class Roles(NamedTuple):
    """What each content word is in the term. The other words' entries mean nothing.

    Attributes:
      heads: `[n]`, the word whose argument it is, or -1 for the root.
      labels: `[n]`, that argument's label.
      prefixes: `[n]`, its node's prefix.
      copies: `[n]`, the kind of copy that it takes as an argument, or 0 for none.
    """

    heads: Int[Array, " n"]
    labels: Int[Array, " n"]
    prefixes: Int[Array, " n"]
    copies: Int[Array, " n"]


class _Phrase(NamedTuple):
    """All that a node of the tree passes up. It has nothing from inside its head's dependents."""

    word: Array  # its head word, or ROOT if it has only function words
    marks: Array  # how often each function word has joined that word
    summary: Array  # for each side: how many dependents it has there, and their marks


class _Merges(NamedTuple):
    """With a row for each merge."""

    left: _Phrase
    right: _Phrase
    is_left_head: Array


class TermComposer(nn.Module):
    """Builds a term's graph over one sentence's tree. Batch it with `vmap`.

    A node stands for its head word. A merge with a function word marks the head, and a merge of
    two content words makes one the other's dependent. Labels are chosen last, from the two words'
    marks and from a summary of the head's other dependents. Nothing deeper is seen, so a phrase
    acts alike however much is nested in it.

    Attributes:
      symbols: how many there are, with 0.
      marks: how many function words there are.
      prefixes: how many there are, with the empty one.
      copies: for each label, whether each kind of copy may go with it.
      width: of the symbols' embeddings. The hidden layers are twice as wide.
    """

    symbols: int
    marks: int
    prefixes: int
    copies: tuple[tuple[bool, ...], ...]
    width: int = 32

    def setup(self) -> None:
        """A symbol's embedding starts at zero, so that a rare word acts like any other."""
        self.embed = nn.Embed(self.symbols, self.width, embedding_init=nn.initializers.zeros)
        self.choose_head = _Classifier(2 * self.width, 2)
        self.choose_label = _Classifier(2 * self.width, len(self.copies))
        self.choose_copy = _Classifier(2 * self.width, len(self.copies[0]))
        self.choose_prefix = nn.Dense(self.prefixes)

    def __call__(self, sentence: Sentence, order: Order) -> tuple[Roles, Float[Array, ""]]:
        """Reads a term's graph off a tree.

        Args:
          sentence: its words.
          order: `[n - 1]`, its tree, as `Parser` gives it.

        Returns:
          The likeliest roles, and their log-probability given the tree.
        """
        sentence = Sentence(*map(jnp.asarray, sentence))
        vectors, choose_head = self.embed(sentence.symbols), as_function(self.choose_head)

        def is_left_head(left: _Phrase, right: _Phrase) -> Array:
            return choose_head(*_head_features(vectors, left, right)).argmax() == 1

        merges = self._merge_all(sentence, order, is_left_head)
        roles, losses = self._read_off(vectors, merges, sentence, None)
        return roles, -losses

    def cost(self, sentence: Sentence, order: Order, truth: Roles) -> Float[Array, ""]:
        """Measures a tree against the true term. Call it by `apply(..., method="cost")`.

        Args:
          sentence: its words.
          order: `[n - 1]`, its tree.
          truth: its words' true roles.

        Returns:
          The cross-entropy of the merges that build true edges, plus 3 for each other merge of two
          content words. `init` on this method makes all the parameters.
        """
        sentence, truth = Sentence(*map(jnp.asarray, sentence)), Roles(*map(jnp.asarray, truth))
        vectors, depths = self.embed(sentence.symbols), _depths(truth.heads)

        def is_left_head(left: _Phrase, right: _Phrase) -> Array:
            return depths[left.word] <= depths[right.word]

        merges = self._merge_all(sentence, order, is_left_head)
        _, losses = self._read_off(vectors, merges, sentence, truth)
        return losses

    @nn.nowrap
    def _merge_all(
        self, sentence: Sentence, order: Order, choose: Callable[[_Phrase, _Phrase], Array]
    ) -> _Merges:
        n = len(sentence.marks)
        leaves = _Phrase(
            jnp.where(sentence.marks == CONTENT, jnp.arange(n), ROOT),
            jax.nn.one_hot(sentence.marks, self.marks),
            jnp.zeros((n, 2, 1 + self.marks)),
        )

        def merge(table: _Phrase, numbers: tuple[Array, Array]) -> tuple[_Phrase, _Merges]:
            parent, children = numbers
            pair = _rows(table, children)
            left, right = _rows(pair, 0), _rows(pair, 1)
            has_two = (pair.word != ROOT).all()
            is_left_head = jnp.where(has_two, choose(left, right), left.word != ROOT)
            head, other = _head_first(_Merges(left, right, is_left_head))
            seen = has_two * _as_dependent(other.marks, is_left_head)
            made = _Phrase(head.word, head.marks + ~has_two * other.marks, head.summary + seen)
            table = jax.tree.map(lambda rows, row: rows.at[parent].set(row), table, made)
            return table, _Merges(left, right, is_left_head)

        table = jax.tree.map(lambda rows: jnp.concatenate([rows, rows[1:]]), leaves)
        children = structure_of(order, sentence.length).children[n:]
        _, merges = jax.lax.scan(merge, table, (n + jnp.arange(n - 1), children))
        return merges

    def _read_off(
        self, vectors: Array, merges: _Merges, sentence: Sentence, truth: Roles | None
    ) -> tuple[Roles, Array]:
        """Gives the true roles or else the likeliest, and the sum of their choices' losses."""
        n = len(vectors)
        head, other = jax.vmap(_head_first)(merges)
        is_real = jnp.arange(n - 1) < sentence.length - 1
        is_edge, is_marking = is_real & (other.word != ROOT), is_real & (other.word == ROOT)
        is_content = (sentence.marks == CONTENT) & (jnp.arange(n) < sentence.length)

        def by_head(values: Array, counts: Array) -> Array:
            """Sums over each word's merges, which gives what it has once the tree is whole."""
            return jax.ops.segment_sum(values, jnp.where(counts, head.word, ROOT), n)

        marks = by_head(other.marks, is_marking)
        summaries = by_head(jax.vmap(_as_dependent)(other.marks, merges.is_left_head), is_edge)

        def decide(logits: Array, given: Array | None) -> tuple[Array, Array]:
            chosen = logits.argmax(-1) if given is None else given
            return chosen, optax.softmax_cross_entropy_with_integer_labels(logits, chosen)

        head_logits = self.choose_head(*_head_features(vectors, merges.left, merges.right))
        _, of_heads = decide(head_logits, merges.is_left_head.astype(int))
        label_logits = self.choose_label(
            vectors[head.word],
            marks[head.word],
            _flat(summaries[head.word]),
            _flat(head.summary),
            other.marks,
            jax.nn.one_hot(merges.is_left_head.astype(int), 2),
        )
        labels, of_labels = decide(label_logits, truth.labels[other.word] if truth else None)
        copy_logits = self.choose_copy(
            vectors[other.word], other.marks, _flat(other.summary), marks[head.word]
        )
        allowed = jnp.array(self.copies)[labels]
        copies, of_copies = decide(
            jnp.where(allowed, copy_logits, -1e9), truth.copies[other.word] if truth else None
        )

        def by_word(values: Array, default: int) -> Array:
            return jnp.full(n + 1, default).at[jnp.where(is_edge, other.word, n)].set(values)[:n]

        heads = by_word(head.word, ROOT)
        is_root = (truth.heads if truth else heads) == ROOT
        prefix_logits = self.choose_prefix(jnp.column_stack([marks, is_root]))
        prefixes, of_prefixes = decide(prefix_logits, truth.prefixes if truth else None)

        of_edges = of_heads + of_labels + of_copies
        if truth:
            of_edges = jnp.where(truth.heads[other.word] == head.word, of_edges, _WRONG_MERGE)
        roles = Roles(heads, by_word(labels, 0), prefixes, by_word(copies, 0))
        return roles, jnp.sum(of_prefixes, where=is_content) + jnp.sum(of_edges, where=is_edge)


class _Classifier(nn.Module):
    hidden: int
    classes: int

    @nn.compact
    def __call__(self, *features: Array) -> Array:
        hidden = nn.relu(nn.Dense(self.hidden, name="hidden")(jnp.concatenate(features, -1)))
        return nn.Dense(self.classes, name="output")(hidden)


def _head_features(vectors: Array, left: _Phrase, right: _Phrase) -> list[Array]:
    return [feature for phrase in (left, right) for feature in (vectors[phrase.word], phrase.marks)]


def _as_dependent(marks: Array, is_on_right: Array) -> Array:
    """What a dependent with these marks adds to its head's summary."""
    return jnp.outer(
        jnp.stack([~is_on_right, is_on_right]), jnp.pad(marks, (1, 0), constant_values=1)
    )


def _head_first(merge: _Merges) -> tuple[_Phrase, _Phrase]:
    def pick(first: _Phrase, second: _Phrase) -> Any:
        return jax.tree.map(lambda a, b: jnp.where(merge.is_left_head, a, b), first, second)

    return pick(merge.left, merge.right), pick(merge.right, merge.left)


def _depths(heads: Int[Array, " n"]) -> Int[Array, " n"]:
    """Each word looks twice as far up at each step."""
    above = jnp.where(heads == ROOT, jnp.arange(len(heads)), heads)
    depths = (heads != ROOT).astype(int)
    for _ in range(len(heads).bit_length()):
        depths, above = depths + depths[above], above[above]
    return depths


def _rows(table: _Phrase, indices: Any) -> Any:
    return jax.tree.map(lambda rows: rows[indices], table)


def _flat(summaries: Array) -> Array:
    return jax.lax.collapse(summaries, -2)
