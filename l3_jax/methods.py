"""The paper's four methods, for any domain: how each trains, and how each learns a concept."""

import dataclasses
from collections.abc import Sequence
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from etils import epy
from jaxtyping import Array, PyTree

from l3_jax.descent import descend
from l3_jax.domain import Concept, DomainModel, Encoding, Episode, Examples
from l3_jax.hypotheses import Hypotheses, search
from l3_jax.words import Vocabulary, check_wording

with epy.lazy_imports():  # a search whose trace is cached needs none of it
    import optax

Suggestions = Array | Sequence[str] | None
Losses = tuple[Array, dict[str, Array]]  # the total, and its parts by name


@dataclasses.dataclass(frozen=True)
class Method:
    """Trains a domain's model, and learns new concepts with it, by one of the paper's methods.

    Its functions are pure and handle one task: batch them with `vmap`, and compile them with `jit`.

    Attributes:
      name: where a task's concept comes from. For `l3`, from a description, which is searched for
        in a new task. For `meta`, from an encoding of the examples. `meta_joint` is `meta` with
        the proposer's loss added. For `multitask`, from a vector that is learned for each task.
      model: the domain's networks.
      description_weight: the weight of the proposer's loss.
      faithful_weight: from 0 to 1, how far `l3` discounts that loss for a description under which
        the interpreter finds the queries unlikely.
      hypotheses: how many descriptions the search draws.
      max_length: the most tokens in a drawn description.
      temperature: of those draws. Above 1 they vary more. Their log q is that at temperature 1.
      vocabulary: the words of descriptions, so that suggestions may be texts.
      score_once: on a CPU, a description that is drawn several times is scored only once.
      prior_weight: the search ranks by `score + prior_weight * log q`.
      chunk_size: how many descriptions it handles at a time, which bounds memory.
      num_tasks: how many training tasks there are. This and the rest are for `multitask`.
      vector_size: the size of each task's vector.
      vector_scale: their standard deviation before training. At 0, a ReLU passes them no gradient.
      fit_steps: the steps of Adam that fit a new task's vector.
      fit_rate: their learning rate.
      fit_from_best: start from the trained vector that scores best, not from the mean of them all.

    Raises:
      ValueError: for an unknown name, or a temperature that is not above 0.
    """

    name: str
    model: DomainModel
    _: dataclasses.KW_ONLY
    description_weight: float = 1.0
    faithful_weight: float = 0.0
    hypotheses: int = 100
    max_length: int = 20
    temperature: float = 1.0
    vocabulary: Vocabulary | None = None
    score_once: bool = True
    prior_weight: float = 0.0
    chunk_size: int = 128
    num_tasks: int = 0
    vector_size: int = 128
    vector_scale: float = 0.1
    fit_steps: int = 100
    fit_rate: float = 0.1
    fit_from_best: bool = False

    names: ClassVar[tuple[str, ...]] = ("l3", "meta", "meta_joint", "multitask")

    def __post_init__(self) -> None:
        if self.name not in self.names:
            raise ValueError(f"the method must be one of {', '.join(self.names)}: {self.name!r}")
        if not self.temperature > 0:
            raise ValueError(f"the temperature must be above 0, not {self.temperature}")

    def init_params(self, key: Array, examples: Examples) -> PyTree:
        """Makes the parameters of the layers that this method uses.

        Args:
          key: a random key.
          examples: one task's examples, of which only the shapes matter.

        Returns:
          The model's parameters. For `multitask` they also hold "task_vectors", of shape
          [num_tasks, vector_size].

        Raises:
          ValueError: for `multitask` without `num_tasks`.
        """
        episode = Episode(examples, examples, jnp.ones(1, int), 0)
        vector = jnp.zeros(self.vector_size, jnp.float32)
        params = dict(self.model.init(key, episode, vector, method=self._losses)["params"])
        if self.name == "multitask":
            if self.num_tasks < 1:
                raise ValueError("multitask needs num_tasks, the number of training tasks")
            shape = self.num_tasks, self.vector_size
            noise = jax.random.normal(jax.random.fold_in(key, 1), shape, jnp.float32)
            params["task_vectors"] = self.vector_scale * noise
        return params

    def bind(self, params: PyTree) -> Any:
        """Gives the model with its parameters, so that its functions can be called directly.

        Args:
          params: from `init_params`, or from training.

        Returns:
          The bound Flax module, as in `method.bind(params).concept_of_description(tokens)`. Bind
          inside a function that `jit` or `vmap` transforms, not outside it.
        """
        return self.model.bind({"params": params})

    def loss(self, params: PyTree, episode: Episode, key: Array) -> Losses:
        """Computes one episode's training loss.

        It is -mean_j log f(y_j | x_j, concept) over the queries. `l3` and `meta_joint` add
        -description_weight * log q(description | examples).

        Args:
          params: the parameters.
          episode: one task.
          key: a random key, which the model gets as its "dropout" stream.

        Returns:
          The scalar loss, and a dict of its unweighted parts in nats: "output_loss" and, where the
          proposer is trained, "description_loss".
        """
        model = self.model.bind({"params": params}, rngs={"dropout": key})
        vector = params["task_vectors"][episode.task] if self.name == "multitask" else None
        return self._losses(model, episode, vector)

    def learn_concept(
        self, params: PyTree, examples: Examples, key: Array, suggestions: Suggestions = None
    ) -> tuple[Concept, Hypotheses | None]:
        """Learns a new task's concept from its examples.

        `l3` searches, and reads the best description: nothing but its words reaches the concept.
        `meta` and `meta_joint` encode the examples. `multitask` fits a vector to them by Adam,
        which is equation 3 of Andreas et al. (2018).

        Args:
          params: the trained parameters.
          examples: one task's examples.
          key: a random key, for the search.
          suggestions: as for `search`, and only for `l3`.

        Returns:
          The concept, and what `search` found, which is None unless the method is `l3`.
        """
        if self.name != "l3" and suggestions is None:
            return self._concept_without_language(params, examples), None
        found = self.search(params, examples, key, suggestions)
        return self.bind(params).concept_of_description(found.descriptions[0]), found

    def search(
        self, params: PyTree, examples: Examples, key: Array, suggestions: Suggestions = None
    ) -> Hypotheses:
        """Draws descriptions of the examples, and ranks them by sum_j log f(y_j | x_j, w).

        Args:
          params: the trained parameters.
          examples: one task's examples.
          key: a random key.
          suggestions: descriptions from outside, as a list of texts or as [suggestions, words]
            tokens padded with 0. They compete with the drawn ones on equal terms: each gets its
            score and its log q. Texts need a `vocabulary`, and are constants under `jit`.

        Returns:
          `Hypotheses`, best first, whose descriptions are [hypotheses + suggestions, length]. The
          length is `max_length`, or that of the suggestions if they are longer.

        Raises:
          ValueError: unless the method is `l3`, or for texts with no vocabulary.
        """
        if self.name != "l3":
            raise ValueError(f"a {self.name} model cannot rank descriptions; only l3 can")
        length, log_probs, suggested = self.max_length, None, self._tokens_of(suggestions)
        if suggested is not None:
            length = max(length, suggested.shape[1])
            suggested = jnp.pad(suggested, ((0, 0), (0, length - suggested.shape[1])))
            log_probs = jax.vmap(self._proposal(params, examples).log_prob)(suggested)
        # A proposal of the user's own need not take a temperature.
        warmth = {} if self.temperature == 1 else {"temperature": self.temperature}

        def propose(params: PyTree, examples: Examples, key: Array, greedy: Array) -> Any:
            proposal = self._proposal(params, examples)
            tokens, log_prob = proposal.sample(key, greedy, self.max_length, **warmth)
            return jnp.pad(tokens, (0, length - self.max_length)), log_prob

        def interpret(params: PyTree, description: Array, examples: Examples, key: Array) -> Array:
            model = self.bind(params)
            return self.search_score(model, model.concept_of_description(description), examples)

        return search(
            propose,
            interpret,
            params,
            examples,
            key,
            self.hypotheses,
            prior_weight=self.prior_weight,
            chunk_size=self.chunk_size,
            suggestions=suggested,
            suggestion_log_probs=log_probs,
            # An accelerator scores them all in one round as quickly as a few.
            score_once=self.score_once and jax.default_backend() == "cpu",
        )

    def score(self, model: Any, concept: Concept, examples: Examples) -> Array:
        """Measures how well a concept explains the examples. A domain may override it.

        Args:
          model: as `bind` gives it.
          concept: a description's, or a fitted vector's.
          examples: one task's examples.

        Returns:
          sum_j log f(y_j | x_j, concept). `multitask` climbs its gradient.
        """
        return jnp.sum(model.log_likelihood(concept, examples), where=model.present(examples))

    def search_score(self, model: Any, concept: Concept, examples: Examples) -> Array:
        """Ranks descriptions by `score`. An override, such as a count, needs no gradient."""
        return self.score(model, concept, examples)

    @property
    def trains_proposer(self) -> bool:
        """Tells whether the loss has a part for the description."""
        return self.name in ("l3", "meta_joint")

    def training_concept(
        self, model: Any, encoding: Encoding, description: Array, vector: Array | None
    ) -> Concept:
        """Gives a training task's concept, for a domain that builds a loss of its own.

        Args:
          model: as `bind` gives it.
          encoding: of the examples, which `meta` and `meta_joint` read.
          description: its tokens, which `l3` reads.
          vector: the task's row of `params["task_vectors"]`, which `multitask` reads.

        Returns:
          The concept, from the one of those three that this method uses.
        """
        if self.name == "l3":
            return model.concept_of_description(description)
        if self.name == "multitask":
            return model.concept_of_vector(vector)
        return model.concept_of_examples(encoding)

    def total_loss(self, output_loss: Array, description_loss: Array) -> Array:
        """Adds the two parts of a loss, by `description_weight` and `faithful_weight`."""
        weight: Any = self.description_weight
        if self.name == "l3" and self.faithful_weight:
            doubt = 1 - jax.lax.stop_gradient(jnp.exp(-output_loss))
            weight *= 1 - self.faithful_weight * doubt
        return output_loss + weight * description_loss

    def _losses(self, model: Any, episode: Episode, vector: Array | None) -> Losses:
        encoding = None if self.name == "multitask" else model.encode_examples(episode.examples)
        concept = self.training_concept(model, encoding, episode.description, vector)
        log_likelihoods = model.log_likelihood(concept, episode.queries)
        output_loss = -jnp.mean(log_likelihoods, where=model.present(episode.queries))
        if not self.trains_proposer:
            return output_loss, {"output_loss": output_loss}
        description_loss = -model.proposal(encoding).log_prob(episode.description)
        parts = {"output_loss": output_loss, "description_loss": description_loss}
        return self.total_loss(output_loss, description_loss), parts

    def _tokens_of(self, suggestions: Suggestions) -> Any:
        if not isinstance(suggestions, Sequence):
            return suggestions
        check_wording(self.name, None, suggestions)
        if self.vocabulary is None:
            raise ValueError("to suggest texts, give the Method a vocabulary")
        return self.vocabulary.encode(suggestions) if suggestions else None

    def _proposal(self, params: PyTree, examples: Examples) -> Any:
        model = self.bind(params)
        return model.proposal(model.encode_examples(examples))

    def _concept_without_language(self, params: PyTree, examples: Examples) -> Concept:
        model = self.bind(params)
        if self.name == "multitask":
            return model.concept_of_vector(self._fit_vector(params, examples))
        return model.concept_of_examples(model.encode_examples(examples))

    def _fit_vector(self, params: PyTree, examples: Examples) -> Array:
        def loss(vector: Array) -> Array:
            model = self.bind(params)
            return -self.score(model, model.concept_of_vector(vector), examples)

        trained, adam = params["task_vectors"], optax.adam(self.fit_rate)
        start = trained[jax.vmap(loss)(trained).argmin()] if self.fit_from_best else trained.mean(0)
        vector, _ = descend(loss, adam, start, adam.init(start), self.fit_steps)
        return vector
