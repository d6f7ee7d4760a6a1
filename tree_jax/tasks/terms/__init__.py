"""From sentences to terms, such as `eat ( agent = Emma )`, over trees that a parser learns."""

from tree_jax.tasks.terms.composer import Roles, Sentence, TermComposer

__all__ = ["Roles", "Sentence", "TermComposer"]
