"""Spreadsheet edits: learn a column's rule from a few rows, say it in English and apply it."""

from l3_jax.edits.frames import Filled, fill
from l3_jax.edits.inference import Inference, infer

__all__ = ["Filled", "Inference", "fill", "infer"]
