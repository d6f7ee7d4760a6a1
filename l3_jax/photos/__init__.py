"""Photographs: name what a few examples show, and find it among other pictures."""

from l3_jax.photos.inference import Inference, infer

__all__ = ["Inference", "infer"]
