"""Spreadsheet edits: learn a column's rule from a few rows, say it in English and apply it."""

from l3_jax.edits.inference import Inference, infer
from l3_jax.edits.tables.frames import Filled, fill

__all__ = ["Filled", "Inference", "fill", "infer"]
