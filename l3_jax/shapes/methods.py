"""What pictures add to the four methods: seeing, and a loss that needs negative images."""

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PyTree

from l3_jax import methods
from l3_jax.shapes.architecture import Architecture, Concept, Sight
from l3_jax.shapes.episodes import Episode


@dataclasses.dataclass(frozen=True)
class Method(methods.Method):
    """Trains a model of pictures by one of the four methods."""

    model: Architecture
    _: dataclasses.KW_ONLY
    chunk_size: int = 256
    # All examples are positive, so descent from anywhere else only learns to say yes.
    fit_from_best: bool = True
    by_odds: bool = False  # score examples by log-odds, not by log-probability
    by_count: bool = False  # unless by odds, rank descriptions by how many examples they accept

    def init(self, key: Array, features: Array, concepts: int) -> PyTree:
        """Makes the parameters from one image's features and the number of training concepts."""
        sight, variables = self.model.init_with_output(key, features, method="see")
        sized = dataclasses.replace(self, num_tasks=concepts, vector_size=self.model.width)
        examples = jax.tree.map(lambda leaf: leaf[None], sight)
        return {**variables["params"], **sized.init_params(key, examples)}

    def see(self, params: PyTree, features: Array, keys: Array | None = None) -> Sight:
        """Encodes several images. In training, a key for each allows augmentation."""
        see_one = jax.vmap(lambda image, key: self.bind(params).see(image, key))
        return see_one(features.astype(jnp.float32), keys)

    def group_loss(self, params: PyTree, group: Episode, key: Array) -> methods.Losses:
        """Computes the mean loss of a group of episodes, and its parts in nats.

        Alone in its group, an episode is scored on its query and label. With others, each image in
        turn is the query, and the others' images are the negatives.
        """
        size, images = group.features.shape[:2]
        keys = jax.random.split(key, (size, images))
        sights = jax.vmap(self.see, (None, 0, 0))(params, group.features, keys)
        queries = range(images) if size > 1 else range(images - 1, images)

        def read_episode(sights: Sight, description: Array, task: Array) -> tuple[Array, Any]:
            """Gives a concept for each query, and the proposer's loss if it is trained."""
            encodings: Any = None
            if self.name != "multitask":
                others = jnp.array([[i for i in range(images) if i != query] for query in queries])
                summaries = self.bind(params).summarise(sights)[others]
                encodings = jax.vmap(lambda some: self.bind(params).pool(some))(summaries)

            def concept_of(encoding: Array | None) -> Concept:
                vector = params["task_vectors"][task] if self.name == "multitask" else None
                return self.training_concept(self.bind(params), encoding, description, vector)

            concepts = jax.vmap(concept_of, axis_size=len(queries))(encodings)
            if not self.trains_proposer:
                return concepts, None
            return concepts, -self.bind(params).proposal(encodings[-1]).log_prob(description)

        concepts, surprises = jax.vmap(read_episode)(sights, group.description, group.concept)
        asked = jax.tree.map(lambda leaf: leaf[:, queries.start :], sights)
        all_pairs = jax.vmap(lambda *given: self.bind(params).logits(*given), (0, None))
        logits = jax.vmap(all_pairs, 1)(concepts, asked)
        if size > 1:
            label_loss = contrastive_loss(logits, group.concept)
        else:
            label_loss = optax.sigmoid_binary_cross_entropy(logits.ravel(), group.label).mean()
        if not self.trains_proposer:
            return label_loss, {"label_loss": label_loss}
        parts = {"label_loss": label_loss, "description_loss": surprises.mean()}
        return self.total_loss(label_loss, parts["description_loss"]), parts

    def score(self, model: Any, concept: Concept, examples: Sight) -> Array:
        """Sums log-odds, if `by_odds`, in place of log-probabilities."""
        if self.by_odds:
            return model.logits(concept, examples).sum()
        return super().score(model, concept, examples)

    def search_score(self, model: Any, concept: Concept, examples: Sight) -> Array:
        """Counts the examples that are accepted, if `by_count` and not `by_odds`."""
        if self.by_count and not self.by_odds:
            return jnp.sum(model.logits(concept, examples) > 0, dtype=jnp.float32)
        return self.score(model, concept, examples)


@jax.numpy_rank_promotion("allow")
def contrastive_loss(logits: Float[Array, "queries tasks tasks"], concepts: Array) -> Array:
    """Computes the noise-contrastive loss (Gutmann and Hyvärinen 2010) of concepts by images.

    The diagonal is positive, and images of other concepts are negative. The shift by the log of
    their number leaves each logit as the odds for a query that is positive half of the time.
    """
    negative = concepts[:, None] != concepts
    shifted = logits - jnp.log(jnp.maximum(negative.sum(1, keepdims=True), 1))
    missed = jax.nn.softplus(-jnp.diagonal(shifted, axis1=1, axis2=2))
    return jnp.mean(missed + jnp.sum(jax.nn.softplus(shifted), -1, where=negative))
