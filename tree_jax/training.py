"""Updates, as pure functions of a state that holds "params", "optimizers" and "averages"."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from tree_jax import estimators
from tree_jax.classifier import Classifier, RivalClassifier
from tree_jax.composition import Order
from tree_jax.frame import Params

State = dict[str, Any]
Metrics = dict[str, jax.Array]
_NOISE_STREAM = 2**31 - 1  # apart from the inputs' keys, which splitting numbers from 0
_COLDEST = 0.005


class Batch(NamedTuple):
    """Integer arrays, NumPy's or JAX's. The tokens have one more axis than the lengths."""

    tokens: Any
    lengths: Any
    labels: Any
    trees: Any = None  # gold orders, only for the oracle that composes over them


class _Outcome(NamedTuple):
    costs: jax.Array
    accuracy: jax.Array
    statistics: Params


@dataclasses.dataclass(frozen=True)
class Trainer:
    """The cooperative update: a gradient step for the composer, then K for the parser."""

    model: Classifier
    parser_optimizer: optax.GradientTransformation
    composer_optimizer: optax.GradientTransformation
    baseline: str = "self_critical"  # or "moving_average", or "none"
    ppo: bool = True  # False for REINFORCE, which makes one parser update whatever `updates` says
    updates: int = 15  # K
    epsilon: float = 0.2
    trees: int = 1  # sampled for each input

    def init(self, key: jax.Array) -> State:
        optimizers = {"parser": self.parser_optimizer, "composer": self.composer_optimizer}
        return _initial_state(self.model, optimizers, key)

    def update(
        self,
        state: State,
        batch: Batch,
        key: jax.Array,
        entropy_weight: ArrayLike = 0.0,
        rate_scale: ArrayLike = 1.0,
    ) -> tuple[State, Metrics]:
        """Trains both halves on sampled trees. `rate_scale` multiplies both learning rates.

        An input keeps one dropout mask throughout, so that its costs differ by the tree alone.
        """
        params, noise, greedy_costs = state["params"], _noise(key, batch), None
        if self.baseline == "self_critical":
            greedy = self.model.parse(params, batch.tokens, batch.lengths, None, noise)
            greedy_costs = jnp.repeat(self._judge(params, batch, greedy, noise).costs, self.trees)
        batch, noise = jax.tree.map(lambda array: jnp.repeat(array, self.trees, 0), (batch, noise))
        orders = self.model.parse(params, batch.tokens, batch.lengths, key, noise)
        state, outcome = self._train_composer(state, batch, orders, noise, rate_scale)
        advantages, averages = estimators.advantages(
            self.baseline, outcome.costs, greedy_costs, state["averages"]
        )
        state, entropy = self._train_parser(
            state, batch, orders, noise, advantages, entropy_weight, rate_scale
        )
        metrics = {"loss": outcome.costs.mean(), "accuracy": outcome.accuracy, "entropy": entropy}
        return {**state, "averages": averages}, metrics

    def rehearse(
        self, state: State, batch: Batch, key: jax.Array, rate_scale: ArrayLike = 1.0
    ) -> tuple[State, Metrics]:
        """Trains the composer alone, on greedy trees."""
        orders = self.model.parse(state["params"], batch.tokens, batch.lengths)
        state, outcome = self._train_composer(state, batch, orders, _noise(key, batch), rate_scale)
        return state, {"greedy_loss": outcome.costs.mean(), "greedy_accuracy": outcome.accuracy}

    def _judge(self, params: Params, batch: Batch, orders: Order, noise: jax.Array) -> _Outcome:
        return _outcome(*self.model.logits(params, *batch[:2], orders, noise), batch.labels)

    def _train_composer(
        self, state: State, batch: Batch, orders: Order, noise: jax.Array, rate_scale: ArrayLike
    ) -> tuple[State, _Outcome]:
        def loss(composer: Params) -> tuple[jax.Array, _Outcome]:
            outcome = self._judge({**state["params"], "composer": composer}, batch, orders, noise)
            return outcome.costs.mean(), outcome

        grads, outcome = jax.grad(loss, has_aux=True)(state["params"]["composer"])
        state = _descend(state, "composer", self.composer_optimizer, grads, rate_scale)
        return {**state, "params": {**state["params"], **outcome.statistics}}, outcome

    def _train_parser(
        self,
        state: State,
        batch: Batch,
        orders: Order,
        noise: jax.Array,
        advantages: jax.Array,
        entropy_weight: ArrayLike,
        rate_scale: ArrayLike,
    ) -> tuple[State, jax.Array]:
        def step(carry: tuple[State, jax.Array], is_first: jax.Array) -> tuple[Any, jax.Array]:
            state, known = carry

            def loss(parser: Params) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
                params = {**state["params"], "parser": parser}
                log_probs, entropy = self.model.replay(params, *batch[:2], orders, noise)
                old = jnp.where(is_first, log_probs, known)  # the first update sees the sampler
                surrogate = (
                    estimators.ppo_loss(log_probs, old, advantages, self.epsilon)
                    if self.ppo
                    else estimators.reinforce_loss(log_probs, advantages)
                )
                return surrogate - entropy_weight * entropy.mean(), (old, entropy.mean())

            grads, (old, entropy) = jax.grad(loss, has_aux=True)(state["params"]["parser"])
            state = _descend(state, "parser", self.parser_optimizer, grads, rate_scale)
            return (state, old), entropy

        firsts = jnp.arange(self.updates if self.ppo else 1) == 0
        (state, _), entropies = jax.lax.scan(step, (state, jnp.zeros_like(advantages)), firsts)
        return state, entropies[0]


@dataclasses.dataclass(frozen=True)
class RivalTrainer:
    """Gradient descent, with REINFORCE against a moving average if the encoder samples actions."""

    model: RivalClassifier
    optimizer: optax.GradientTransformation
    cooling: float = 1.0  # multiplies the temperature at each update

    def init(self, key: jax.Array) -> State:
        return _initial_state(self.model, {"composer": self.optimizer}, key)

    def update(
        self,
        state: State,
        batch: Batch,
        key: jax.Array,
        entropy_weight: ArrayLike = 0.0,
        rate_scale: ArrayLike = 1.0,
    ) -> tuple[State, Metrics]:
        noise = _noise(key, batch)

        def loss(composer: Params) -> tuple[jax.Array, tuple[Params, Any, Metrics]]:
            params, averages = {**state["params"], "composer": composer}, state["averages"]
            found = self.model.encode(params, *batch[:2], batch.trees, key, noise)
            outcome = _outcome(
                *self.model.frame.classify(params, found.vector, noise), batch.labels
            )
            total = outcome.costs.mean()
            metrics = {"loss": total, "accuracy": outcome.accuracy}
            if found.choices:
                advantages, averages = estimators.advantages(
                    "moving_average", outcome.costs, None, averages
                )
                metrics["entropy"] = found.choices.entropy.mean()
                total += estimators.reinforce_loss(found.choices.log_prob, advantages)
                total -= entropy_weight * metrics["entropy"]
            return total, (outcome.statistics, averages, metrics)

        grads, (statistics, averages, metrics) = jax.grad(loss, has_aux=True)(
            state["params"]["composer"]
        )
        after = _descend(state, "composer", self.optimizer, grads, rate_scale)
        temperature = jnp.maximum(self.cooling * state["params"]["temperature"], _COLDEST)
        params = {**after["params"], **statistics, "temperature": temperature}
        return {**after, "params": params, "averages": averages}, metrics

    def rehearse(
        self, state: State, batch: Batch, key: jax.Array, rate_scale: ArrayLike = 1.0
    ) -> tuple[State, Metrics]:
        """With no parser to hold still, this is an update without the entropy bonus."""
        return self.update(state, batch, key, 0.0, rate_scale)


def _initial_state(
    model: Classifier | RivalClassifier,
    optimizers: dict[str, optax.GradientTransformation],
    key: jax.Array,
) -> State:
    params = model.init(key)
    return {
        "params": params,
        "optimizers": {half: own.init(params[half]) for half, own in optimizers.items()},
        "averages": estimators.initial_averages(model.frame.classes),
    }


def _noise(key: jax.Array, batch: Batch) -> jax.Array:
    return jax.random.split(jax.random.fold_in(key, _NOISE_STREAM), len(batch.labels))


def _outcome(logits: jax.Array, statistics: Params, labels: jax.Array) -> _Outcome:
    costs = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
    return _Outcome(costs, jnp.mean(logits.argmax(-1) == labels), statistics)


def _descend(
    state: State,
    half: str,
    optimizer: optax.GradientTransformation,
    grads: Params,
    rate_scale: ArrayLike,
) -> State:
    params, optimizers = state["params"], state["optimizers"]
    changes, moments = optimizer.update(grads, optimizers[half], params[half])
    changed = optax.apply_updates(params[half], optax.tree.scale(rate_scale, changes))
    return {
        **state,
        "params": {**params, half: changed},
        "optimizers": {**optimizers, half: moments},
    }
