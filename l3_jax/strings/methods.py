"""The paper's methods: how each is trained, and how each learns a concept from examples."""

import dataclasses
from typing import Any

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, PyTree

from l3_jax.hypotheses import Hypotheses, search
from l3_jax.recurrent import PAD
from l3_jax.strings.architecture import Architecture, Concept
from l3_jax.strings.episodes import Episode
from l3_jax.strings.tasks import Pairs

_FIT_BONUS = 1e4  # in nats for each example reproduced; more than likelihoods differ by
_CHUNK_SIZE = 128


@dataclasses.dataclass(frozen=True)
class SearchSettings:
    hypotheses: int = 100
    max_length: int = 20
    prior_weight: float = 0.0
    fit_first: bool = False  # rank by examples reproduced, and only then by likelihood


@dataclasses.dataclass(frozen=True)
class Method:
    """Pure functions of a model's parameters, for one task at a time."""

    name: str
    model: Architecture
    description_weight: float = 1.0  # of the proposer's loss
    faithful_weight: float = 0.0  # how far that loss favours descriptions that explain the task
    num_tasks: int = 0  # this and the rest are for multitask
    vector_size: int = 128
    fit_steps: int = 100
    fit_rate: float = 0.1

    def init(self, key: Array) -> PyTree:
        if self.name == "identity":
            return {}
        pairs = Pairs(jnp.ones((1, 1), int), jnp.ones((1, 1), int))
        episode = Episode(pairs, pairs, jnp.ones(1, int), 0)
        vector = jnp.zeros(self.vector_size)
        params = dict(self.model.init(key, episode, vector, method=self._losses)["params"])
        if self.name == "multitask":
            params["task_vectors"] = jnp.zeros((self.num_tasks, self.vector_size))
        return params

    def loss(self, params: PyTree, episode: Episode, key: Array) -> tuple[Array, dict[str, Array]]:
        """The training loss of one episode, and its parts in nats."""
        vector = params["task_vectors"][episode.task] if self.name == "multitask" else None
        return self._apply(params, self._losses, episode, vector, rngs={"dropout": key})

    def _losses(
        self, model: Architecture, episode: Episode, vector: Any
    ) -> tuple[Array, dict[str, Array]]:
        encoding = None if self.name == "multitask" else model.encode_examples(episode.examples)
        if self.name == "multitask":
            concept = model.concept_of_vector(vector)
        elif self.name == "l3":
            concept = model.concept_of_description(episode.description)
        else:
            concept = model.concept_of_examples(encoding)
        log_likelihoods = model.log_likelihood(concept, episode.queries)
        output_loss = -jnp.mean(log_likelihoods, where=_present(episode.queries))
        if self.name in ("meta", "multitask"):
            return output_loss, {"output_loss": output_loss}

        description_loss = -model.proposal(encoding).log_prob(episode.description)
        doubt = 1 - jax.lax.stop_gradient(jnp.exp(-output_loss)) if self.name == "l3" else 0.0
        weight = self.description_weight * (1 - self.faithful_weight * doubt)
        parts = {"output_loss": output_loss, "description_loss": description_loss}
        return output_loss + weight * description_loss, parts

    def search(
        self, params: PyTree, examples: Pairs, key: Array, settings: SearchSettings
    ) -> Hypotheses:
        """L³'s concept learning: descriptions of the examples, best first."""

        def propose(
            params: PyTree, examples: Pairs, key: Array, greedy: Array
        ) -> tuple[Array, Array]:
            def sample(model: Architecture) -> tuple[Array, Array]:
                proposal = model.proposal(model.encode_examples(examples))
                return proposal.sample(key, greedy, settings.max_length)

            return self._apply(params, sample)

        def interpret(params: PyTree, description: Array, examples: Pairs, key: Array) -> Array:
            concept = self.concept_of_description(params, description)
            log_likelihoods, exact = self._apply(params, "judge", concept, examples)
            bonus = _FIT_BONUS * settings.fit_first * (exact - 1.0)
            return jnp.sum(log_likelihoods + bonus, where=_present(examples))

        return search(
            propose,
            interpret,
            params,
            examples,
            key,
            settings.hypotheses,
            prior_weight=settings.prior_weight,
            chunk_size=_CHUNK_SIZE,
        )

    def concept_of_description(self, params: PyTree, description: Array) -> Concept:
        return self._apply(params, "concept_of_description", description)

    def concept_of_examples(self, params: PyTree, examples: Pairs) -> Concept:
        """The baselines' concept learning, which uses no language."""
        if self.name == "multitask":
            return self._apply(params, "concept_of_vector", self._fit_vector(params, examples))
        encoding = self._apply(params, "encode_examples", examples)
        return self._apply(params, "concept_of_examples", encoding)

    def edit(self, params: PyTree, concept: Concept, words: Array) -> Array:
        return self._apply(params, "edit", concept, words)

    def _fit_vector(self, params: PyTree, examples: Pairs) -> Array:
        """Equation 3 of the paper, by Adam from the mean of the training tasks' vectors."""
        optimizer = optax.adam(self.fit_rate)

        def loss(vector: Array) -> Array:
            concept = self._apply(params, "concept_of_vector", vector)
            log_likelihoods = self._apply(params, "log_likelihood", concept, examples)
            return -jnp.sum(log_likelihoods, where=_present(examples))

        def descend(_: Array, carry: tuple[Any, Any]) -> tuple[Any, Any]:
            vector, state = carry
            updates, state = optimizer.update(jax.grad(loss)(vector), state)
            return optax.apply_updates(vector, updates), state

        start = params["task_vectors"].mean(0)
        return jax.lax.fori_loop(0, self.fit_steps, descend, (start, optimizer.init(start)))[0]

    def _apply(self, params: PyTree, method: Any, *args: Any, **kwargs: Any) -> Any:
        return self.model.apply({"params": params}, *args, method=method, **kwargs)


def _present(pairs: Pairs) -> Array:
    return pairs.inputs[:, 0] != PAD
