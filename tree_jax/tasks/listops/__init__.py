"""ListOps (Nangia and Bowman 2018): nested lists of digits under MIN, MAX, MED and SM."""

from tree_jax.tasks.listops.expressions import TOKENS, Example, read_expression
from tree_jax.tasks.listops.generator import generate

__all__ = ["TOKENS", "Example", "generate", "read_expression"]
