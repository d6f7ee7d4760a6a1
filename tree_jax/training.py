"""One cooperative update: a gradient step for the composer, then K for the parser."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jaxtyping import Array, Float

from tree_jax import estimators
from tree_jax.classifier import Classifier, Params
from tree_jax.composition import Order

State = dict[str, Any]
Metrics = dict[str, jax.Array]


class Batch(NamedTuple):
    """Integer arrays, NumPy's or JAX's. The tokens have one more axis than the others."""

    tokens: Any
    lengths: Any
    labels: Any


@dataclasses.dataclass(frozen=True)
class Trainer:
    """Pure functions of a state that holds "params", "optimizers" and "averages"."""

    model: Classifier
    parser_optimizer: optax.GradientTransformation
    composer_optimizer: optax.GradientTransformation
    baseline: str = "self_critical"  # or "moving_average", or "none"
    ppo: bool = True  # False for REINFORCE, which makes one parser update whatever `updates` says
    updates: int = 15  # K
    epsilon: float = 0.2
    trees: int = 1  # sampled for each input

    def init(self, key: jax.Array) -> State:
        params = self.model.init(key)
        return {
            "params": params,
            "optimizers": {half: self._optimizer(half).init(params[half]) for half in params},
            "averages": estimators.initial_averages(self.model.classes),
        }

    def update(
        self,
        state: State,
        batch: Batch,
        key: jax.Array,
        entropy_weight: jax.typing.ArrayLike = 0.0,
        rate_scale: jax.typing.ArrayLike = 1.0,
    ) -> tuple[State, Metrics]:
        """Trains both halves on sampled trees. `rate_scale` multiplies both learning rates."""
        params = state["params"]
        repeated = jax.tree.map(lambda array: jnp.repeat(array, self.trees, 0), batch)
        orders = self.model.parse(params["parser"], repeated.tokens, repeated.lengths, key)
        greedy_costs = None
        if self.baseline == "self_critical":
            greedy = self.model.parse(params["parser"], batch.tokens, batch.lengths)
            greedy_costs = jnp.repeat(self._costs(params["composer"], batch, greedy)[0], self.trees)

        state, (costs, correct) = self._train_composer(state, repeated, orders, rate_scale)
        advantages, averages = estimators.advantages(
            self.baseline, costs, greedy_costs, state["averages"]
        )
        state, entropy = self._train_parser(
            state, repeated, orders, advantages, entropy_weight, rate_scale
        )
        metrics = {"loss": costs.mean(), "accuracy": correct.mean(), "entropy": entropy}
        return {**state, "averages": averages}, metrics

    def rehearse(
        self, state: State, batches: Batch, rate_scale: jax.typing.ArrayLike = 1.0
    ) -> tuple[State, Metrics]:
        """Trains the composer alone on greedy trees: one step for each batch on the first axis."""

        def step(state: State, batch: Batch) -> tuple[State, Metrics]:
            orders = self.model.parse(state["params"]["parser"], batch.tokens, batch.lengths)
            state, (costs, correct) = self._train_composer(state, batch, orders, rate_scale)
            return state, {"greedy_loss": costs.mean(), "greedy_accuracy": correct.mean()}

        state, metrics = jax.lax.scan(step, state, batches)
        return state, jax.tree.map(jnp.mean, metrics)

    def _costs(
        self, composer: Params, batch: Batch, orders: Order
    ) -> tuple[Float[Array, " batch"], jax.Array]:
        logits = self.model.logits(composer, batch.tokens, batch.lengths, orders)
        costs = optax.softmax_cross_entropy_with_integer_labels(logits, batch.labels)
        return costs, logits.argmax(-1) == batch.labels

    def _train_composer(
        self, state: State, batch: Batch, orders: Order, rate_scale: jax.typing.ArrayLike
    ) -> tuple[State, tuple[jax.Array, jax.Array]]:
        def loss(composer: Params) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
            costs, correct = self._costs(composer, batch, orders)
            return costs.mean(), (costs, correct)

        grads, outcome = jax.grad(loss, has_aux=True)(state["params"]["composer"])
        return self._descend(state, "composer", grads, rate_scale), outcome

    def _train_parser(
        self,
        state: State,
        batch: Batch,
        orders: Order,
        advantages: jax.Array,
        entropy_weight: jax.typing.ArrayLike,
        rate_scale: jax.typing.ArrayLike,
    ) -> tuple[State, jax.Array]:
        def step(carry: tuple[State, jax.Array], is_first: jax.Array) -> tuple[Any, jax.Array]:
            state, known = carry

            def loss(parser: Params) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
                log_probs, entropy = self.model.replay(parser, batch.tokens, batch.lengths, orders)
                old = jnp.where(is_first, log_probs, known)  # the first update sees the sampler
                surrogate = (
                    estimators.ppo_loss(log_probs, old, advantages, self.epsilon)
                    if self.ppo
                    else estimators.reinforce_loss(log_probs, advantages)
                )
                return surrogate - entropy_weight * entropy.mean(), (old, entropy.mean())

            grads, (old, entropy) = jax.grad(loss, has_aux=True)(state["params"]["parser"])
            return (self._descend(state, "parser", grads, rate_scale), old), entropy

        firsts = jnp.arange(self.updates if self.ppo else 1) == 0
        (state, _), entropies = jax.lax.scan(step, (state, jnp.zeros_like(advantages)), firsts)
        return state, entropies[0]

    def _descend(
        self, state: State, half: str, grads: Params, rate_scale: jax.typing.ArrayLike
    ) -> State:
        params, optimizers = state["params"], state["optimizers"]
        changes, optimizer = self._optimizer(half).update(grads, optimizers[half], params[half])
        changed = optax.apply_updates(params[half], optax.tree.scale(rate_scale, changes))
        return {
            **state,
            "params": {**params, half: changed},
            "optimizers": {**optimizers, half: optimizer},
        }

    def _optimizer(self, half: str) -> optax.GradientTransformation:
        return self.parser_optimizer if half == "parser" else self.composer_optimizer
