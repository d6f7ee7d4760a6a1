"""The paper's methods: how each is trained, and how each learns a concept from examples."""

import dataclasses
import functools
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float, PyTree

from l3_jax.hypotheses import Hypotheses, search
from l3_jax.shapes.architecture import Architecture, Concept, Sight
from l3_jax.shapes.episodes import Episode

_CHUNK_SIZE = 256


@dataclasses.dataclass(frozen=True)
class Method:
    """Pure functions of a model's parameters."""

    name: str
    model: Architecture
    description_weight: float = 1.0  # of the proposer's loss
    hypotheses: int = 10
    max_length: int = 20
    prior_weight: float = 0.0
    by_odds: bool = False  # score examples by log-odds, not by log-probability
    fit_steps: int = 0  # this and the next are for multitask
    fit_rate: float = 0.01

    def init(self, key: Array, features: Array, concepts: int) -> PyTree:
        """From one image's features, and the number of concepts that training has."""

        def use_needed_layers(model: Architecture) -> None:
            sight, encoding = model.see(features), jnp.zeros(model.width)
            if self.name != "multitask":
                model.pool(model.summarise(sight)[None])
            if self.name == "l3":
                model.concept_of_description(jnp.ones(1, int))
            else:
                model.concept_of_vector(encoding)

        params = dict(self.model.init(key, method=use_needed_layers)["params"])
        if self.name == "multitask":
            # Not zeros, at which a ReLU passes no gradient.
            shape = concepts, self.model.width
            params["task_vectors"] = 0.1 * jax.random.normal(jax.random.fold_in(key, 1), shape)
        return params

    def loss(self, params: PyTree, group: Episode, key: Array) -> tuple[Array, dict[str, Array]]:
        """The mean loss of a group of episodes, and its parts in nats.

        Alone in its group, an episode is scored on its query and label. With others, each image in
        turn is the query, and the others' images are the negatives.
        """
        call = functools.partial(self._bound, params)
        size, images = group.features.shape[:2]
        keys = jax.random.split(key, (size, images))
        sights = _over_two_axes(call("see"))(group.features.astype(jnp.float32), keys)
        queries = list(range(images)) if size > 1 else [images - 1]
        if self.name != "multitask":
            summaries = _over_two_axes(call("summarise"))(sights)
            others = jnp.array([[i for i in range(images) if i != query] for query in queries])
            encodings = _over_two_axes(call("pool"))(summaries[:, others])

        if self.name == "l3":
            concepts = jax.vmap(call("concept_of_description"))(group.description)[:, None]
        elif self.name == "multitask":
            vectors = params["task_vectors"][group.concept]
            concepts = jax.vmap(call("concept_of_vector"))(vectors)[:, None]
        else:
            concepts = _over_two_axes(call("concept_of_vector"))(encodings)
        concepts = jnp.broadcast_to(concepts, (size, len(queries), concepts.shape[-1]))
        asked = jax.tree.map(lambda leaf: leaf[:, queries[0] :], sights)
        all_pairs = jax.vmap(functools.partial(self.logits, params), (0, None))
        logits = jax.vmap(all_pairs, 1)(concepts, asked)

        if size > 1:
            parts = {"label_loss": contrastive_loss(logits, group.concept)}
        else:
            parts = {"label_loss": optax.sigmoid_binary_cross_entropy(logits, group.label).mean()}
        if self.name in ("l3", "meta_joint"):

            def log_prob(encoding: Array, description: Array) -> Array:
                return call("proposal")(encoding).log_prob(description)

            log_probs = jax.vmap(log_prob)(encodings[:, -1], group.description)
            parts["description_loss"] = -log_probs.mean()
        weighted = self.description_weight * parts.get("description_loss", 0)
        return parts["label_loss"] + weighted, parts

    def see(self, params: PyTree, features: Array) -> Sight:
        """Of several images. Each is encoded once, however many concepts are tried on it."""
        return jax.vmap(self._bound(params, "see"))(features.astype(jnp.float32))

    def logits(self, params: PyTree, concept: Concept, sights: Sight) -> Float[Array, " images"]:
        return jax.vmap(self._bound(params, "logit"), (None, 0))(concept, sights)

    def search(self, params: PyTree, examples: Sight, key: Array) -> Hypotheses:
        """L³'s concept learning: descriptions of the examples, best first."""

        def propose(params: PyTree, examples: Sight, key: Array, greedy: Array) -> Any:
            proposal = self._bound(params, "proposal")(self._encode(params, examples))
            return proposal.sample(key, greedy, self.max_length)

        def interpret(params: PyTree, description: Array, examples: Sight, key: Array) -> Array:
            return self._fit(params, self.concept_of_description(params, description), examples)

        options: dict[str, Any] = {"prior_weight": self.prior_weight, "chunk_size": _CHUNK_SIZE}
        return search(propose, interpret, params, examples, key, self.hypotheses, **options)

    def concept_of_description(self, params: PyTree, description: Array) -> Concept:
        return self._bound(params, "concept_of_description")(description)

    def concept_of_examples(self, params: PyTree, examples: Sight) -> Concept:
        """The baselines' concept learning, which uses no language."""
        learn = self._fit_vector if self.name == "multitask" else self._encode
        return self._bound(params, "concept_of_vector")(learn(params, examples))

    def _encode(self, params: PyTree, examples: Sight) -> Array:
        return self._bound(params, "pool")(jax.vmap(self._bound(params, "summarise"))(examples))

    def _fit(self, params: PyTree, concept: Concept, examples: Sight) -> Array:
        logits = self.logits(params, concept, examples)
        return jnp.sum(logits if self.by_odds else jax.nn.log_sigmoid(logits))

    def _fit_vector(self, params: PyTree, examples: Sight) -> Array:
        """Adam, from the trained vector that fits best.

        All examples are positive, so descent from anywhere else only learns to say yes.
        """
        optimizer = optax.adam(self.fit_rate)

        def loss(vector: Array) -> Array:
            return -self._fit(params, self._bound(params, "concept_of_vector")(vector), examples)

        def descend(_: Array, carry: tuple[Any, Any]) -> tuple[Any, Any]:
            updates, state = optimizer.update(jax.grad(loss)(carry[0]), carry[1])
            return optax.apply_updates(carry[0], updates), state

        start = params["task_vectors"][jnp.argmin(jax.vmap(loss)(params["task_vectors"]))]
        return jax.lax.fori_loop(0, self.fit_steps, descend, (start, optimizer.init(start)))[0]

    def _bound(self, params: PyTree, method: str) -> Any:
        return functools.partial(self.model.apply, {"params": params}, method=method)


def contrastive_loss(logits: Float[Array, "queries tasks tasks"], concepts: Array) -> Array:
    """Noise-contrastive estimation (Gutmann and Hyvärinen 2010), for concepts by images.

    The diagonal is positive, and images of other concepts are negative. The shift by the log of
    their number leaves each logit as the odds for a query that is positive half of the time.
    """
    negative = concepts[:, None] != concepts
    shifted = logits - jnp.log(jnp.maximum(negative.sum(1, keepdims=True), 1))
    missed = jax.nn.softplus(-jnp.diagonal(shifted, axis1=1, axis2=2))
    return jnp.mean(missed + jnp.sum(jax.nn.softplus(shifted), -1, where=negative))


def _over_two_axes(function: Any) -> Any:
    return jax.vmap(jax.vmap(function))
