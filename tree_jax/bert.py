"""The pretrained encoder of text, whose states a parser or a composer can take as embeddings."""

from pretrained_jax.bert import Architecture, encode

__all__ = ["Architecture", "encode"]
