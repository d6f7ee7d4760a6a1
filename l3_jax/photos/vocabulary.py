"""The terms that a search chooses from, and descriptions as lists of terms."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

# People put commas and "or" inside phrases, so neither can part the terms.
SEPARATOR = " / "
_NEGATOR = re.compile(
    r"(?<![\w-])(no|not|non(?=[ -])|never|without|except|excluding|other than|(any|every)thing but"
    r"|\w+n['’]t)\b",
    re.IGNORECASE,
)
_LEVELS = 16  # of a stored number, so that two fit in a byte
_STEP = 0.335  # between levels, in deviations: the best for a normal distribution
_WHITENING = 0.3  # 0 leaves the space as it is, and 0.5 would make all directions alike


class Space(NamedTuple):
    """Holds what the vocabulary's vectors say of all descriptions.

    Attributes:
      vectors: [terms, width], each of length 1.
      mean: [width], of the vectors.
      metric: [width, width]. It shrinks the few directions in which terms differ most, such as
        animal against tool, which would drown the fine ones.
    """

    vectors: Float[np.ndarray, "terms width"]
    mean: Float[np.ndarray, " width"]
    metric: Float[np.ndarray, "width width"]


def space_of(vectors: Float[np.ndarray, "terms width"]) -> Space:
    """Measures how a vocabulary's vectors are spread."""
    mean = vectors.mean(0)
    variances, axes = np.linalg.eigh((vectors - mean).T @ (vectors - mean) / len(vectors))
    scales = (1 + variances / (variances.mean() + 1e-12)) ** -_WHITENING
    return Space(vectors, mean, (axes * scales) @ axes.T)


def pack(vectors: Float[np.ndarray, "terms width"]) -> dict[str, np.ndarray]:
    """Stores vectors of an even width in four bits a number."""
    mean, step = vectors.mean(0), _STEP * vectors.std(0) + 1e-12
    levels = np.clip(np.floor((vectors - mean) / step) + _LEVELS // 2, 0, _LEVELS - 1)
    high, low = np.split(levels.astype(np.uint8), 2, axis=1)
    return {"codes": high * np.uint8(_LEVELS) + low, "mean": mean, "step": step}


def unpack(packed: Mapping[str, np.ndarray]) -> Float[np.ndarray, "terms width"]:
    """Gives what `pack` stored, each of length 1."""
    levels = np.concatenate(np.divmod(packed["codes"], _LEVELS), axis=1).astype(np.float32)
    vectors = packed["mean"] + packed["step"] * (levels - (_LEVELS - 1) / 2)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def terms_of(description: str) -> list[str]:
    """Splits a description, such as "parka / jacket". A phrase of any length is one term.

    An underscore, as in a folder's name, stands for a space. The tokenizer would drop it.
    """
    parts = f" {' '.join(description.replace('_', ' ').split())} ".split(SEPARATOR)
    terms = [part.strip() for part in parts if any(map(str.isalnum, part))]
    if not terms:
        raise ValueError(f"the description {description!r} has no words")
    if negator := _NEGATOR.search(" ".join(terms)):
        raise ValueError(
            f"SigLIP ignores {negator[0]!r}, and would find the very things that {description!r} "
            "rules out. Describe what you want, and show what you do not with --against"
        )
    return terms


def blend(vectors: Sequence[np.ndarray]) -> Float[np.ndarray, " width"]:
    """A description's vector: the mean of its terms', in which the k-th weighs 1 / √k."""
    weights = np.arange(1, len(vectors) + 1, dtype=np.float32) ** -0.5
    return weights @ np.stack(vectors) / weights.sum()
