"""What a model of pictures has beyond any domain's, whatever its architecture."""

from typing import Any

import jax
from jaxtyping import Array, Float

from l3_jax.domain import DomainModel

Sight = Any  # an image as the interpreter sees it or, along a leading axis, several
Concept = Float[Array, " concept"]


class Architecture(DomainModel):
    """Judges images. Its examples are the sights of images that all show the concept.

    Seeing is a step of its own, so that it happens once however many concepts are tried.
    """

    vocabulary_size: int
    width: int

    def see(self, features: Array, key: Array | None = None) -> Sight:
        """Encodes one image. The key, in training, allows augmentation."""
        raise NotImplementedError

    def logit(self, concept: Concept, sight: Sight) -> Float[Array, ""]:
        """Gives the log-odds that one image shows the concept.

        It may use no layer, unless `logits` is overridden too.
        """
        raise NotImplementedError

    def summarise(self, sights: Sight) -> Float[Array, "images summary"]:
        """Sums up each of several images by itself."""
        raise NotImplementedError

    def pool(self, summaries: Float[Array, "images summary"]) -> Float[Array, " encoding"]:
        """Joins the examples' summaries into one encoding."""
        raise NotImplementedError

    def logits(self, concept: Concept, sights: Sight) -> Float[Array, " images"]:
        """Gives the log-odds that each of several images shows the concept."""
        return jax.vmap(self.logit, (None, 0))(concept, sights)

    def encode_examples(self, examples: Sight) -> Float[Array, " encoding"]:
        """Pools the examples' summaries."""
        return self.pool(self.summarise(examples))

    def log_likelihood(self, concept: Concept, examples: Sight) -> Float[Array, " images"]:
        """Gives the log-probability that each image shows the concept."""
        return jax.nn.log_sigmoid(self.logits(concept, examples))
