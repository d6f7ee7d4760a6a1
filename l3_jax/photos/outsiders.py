"""Telling that a picture belongs to none of the classes that it is sorted into.

A picture's *profile* says which terms of the vocabulary fit it best. A member's profile overlaps
with that of its class's examples. How much is enough depends on how alike the classes are, which
the examples show: each one is an outsider to all the classes but its own.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from jaxtyping import Bool, Float, Int

_SHARPNESS = 200.0  # twice the search's, so that the best few terms tell near kinds apart
_BROAD_TERMS = 100  # this many keep two pictures of a loose kind, such as birds, together
_LEAST_OVERLAP, _MOST_OVERLAP = 0.06, 0.6  # that is asked of a member
# A member needs this share of an outsider's usual overlap with its nearest class.
_SHARE_FROM_ONE_EXAMPLE, _SHARE_FROM_MANY = 0.8, 1.0
_PICTURES_AT_ONCE = 256

Terms = Float[np.ndarray, "terms width"]
Pictures = Float[np.ndarray, "pictures width"]


def find_outsiders(
    terms: Terms,
    examples: Sequence[Pictures],
    queries: Pictures,
    nearest: Int[np.ndarray, " pictures"],
) -> Bool[np.ndarray, " pictures"]:
    """Tells, of each query, whether it is too unlike the class that it was sorted to.

    Args:
      terms: the vocabulary's vectors.
      examples: each class's.
      queries: their vectors. One that is NaN is no outsider.
      nearest: each query's likeliest class.
    """
    sums = [sum(part.sum(0) for part in _profiles(terms, shown)) for shown in examples]
    classes = _unit(np.stack(sums)).reshape(len(examples), -1)

    def overlaps(pictures: Pictures) -> Iterator[Float[np.ndarray, " classes"]]:
        for part in _profiles(terms, pictures):
            yield from part.reshape(len(part), -1) @ classes.T / 2

    of_outsiders = [
        np.delete(row, own).max() for own, shown in enumerate(examples) for row in overlaps(shown)
    ]
    fewness = np.mean([1 / len(shown) for shown in examples])
    share = fewness * _SHARE_FROM_ONE_EXAMPLE + (1 - fewness) * _SHARE_FROM_MANY
    enough = np.clip(share * np.mean(of_outsiders), _LEAST_OVERLAP, _MOST_OVERLAP)
    found = [row[label] for row, label in zip(overlaps(queries), nearest, strict=True)]
    return np.array(found) < enough


def _profiles(terms: Terms, pictures: Pictures) -> Iterator[Float[np.ndarray, "some 2 terms"]]:
    """Each picture has a sharp profile and a broad one, both of length 1."""
    last_broad = min(_BROAD_TERMS, len(terms))
    for start in range(0, len(pictures), _PICTURES_AT_ONCE):
        fits = pictures[start : start + _PICTURES_AT_ONCE] @ terms.T
        # These are the roots of p(term | picture), so an overlap is Bhattacharyya's coefficient.
        sharp = np.exp(_SHARPNESS / 2 * (fits - fits.max(1, keepdims=True)))
        broad = np.maximum(fits - np.partition(fits, -last_broad, 1)[:, [-last_broad]], 0)
        yield _unit(np.stack([sharp, broad], 1))


def _unit(profiles: np.ndarray) -> np.ndarray:
    """In NumPy, since `siglip.unit` would compile for each class's number of examples."""
    return profiles / (np.linalg.norm(profiles, axis=-1, keepdims=True) + 1e-12)
