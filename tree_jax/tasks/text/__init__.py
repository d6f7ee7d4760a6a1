"""Labelled sentences and pairs of sentences: sentiment, inference, or a user's own."""

from tree_jax.tasks.text.tokens import tokenise

__all__ = ["tokenise"]
