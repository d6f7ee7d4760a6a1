"""Spreadsheet edits: learn a column's rule from a few rows, say it in English and apply it."""

from l3_jax.edits.inference import Inference, infer

__all__ = ["Inference", "infer"]
