"""Updates, as pure functions of a `State`."""

import dataclasses
from typing import Any, NamedTuple, TypeAlias, TypedDict, TypeVar, cast

import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from tree_jax import estimators
from tree_jax.classifier import Classifier, RivalClassifier
from tree_jax.frame import Params
from tree_jax.layers import plan_trees
from tree_jax.planning import Order, Plan

Optimizer: TypeAlias = optax.GradientTransformation
Metrics = dict[str, jax.Array]
_NOISE_STREAM = 2**31 - 1  # apart from the inputs' keys, which splitting numbers from 0
_COLDEST = 0.005


class State(TypedDict):
    """All that an update changes. It is a plain dict, whose keys are a checkpoint's paths.

    Attributes:
      params: the model's, with its batch statistics and frozen vectors.
      optimizers: the state of each trained half's optimizer.
      averages: of the costs and the advantages.
    """

    params: Params
    optimizers: dict[str, optax.OptState]
    averages: estimators.Averages


S = TypeVar("S", bound=State | dict[str, Any])  # a caller's state may have further keys


class Batch(NamedTuple):
    """Labelled inputs, as integer arrays, NumPy's or JAX's.

    Attributes:
      tokens: `[batch, n]`, padded at the end, or `[batch, 2, n]` for pairs of texts.
      lengths: `[batch]` or `[batch, 2]`, how many tokens are real.
      labels: `[batch]`, each example's class.
      trees: `[batch, n - 1]` or `[batch, 2, n - 1]`, gold orders, only for the oracle that composes
        over them.
    """

    tokens: Any
    lengths: Any
    labels: Any
    trees: Any = None


class _Outcome(NamedTuple):
    costs: jax.Array
    accuracy: jax.Array
    statistics: Params


@dataclasses.dataclass(frozen=True)
class Trainer:
    """Trains a `Classifier` by the cooperative update of Havrylov et al. (2019).

    A step samples trees, and takes a gradient step for the composer and then K for the parser,
    which minimises `ppo_loss` - entropy_weight · entropy. The methods are pure: `jit` them.

    Attributes:
      model: the classifier.
      parser_optimizer: for `params["parser"]`.
      composer_optimizer: for `params["composer"]`.
      baseline: what is taken from a tree's cost: the greedy tree's for "self_critical", the
        recent batches' for "moving_average", or "none".
      ppo: False for REINFORCE, which makes one parser update whatever `updates` says.
      updates: K.
      epsilon: PPO's clipping range.
      trees: how many are sampled for each input.
      fresh_dropout: the greedy tree, and each parser update after the first, draw dropout anew, as
        in the authors' code. Otherwise an input keeps one mask throughout a step, so that its
        costs differ by the tree alone.
      running_statistics: the greedy tree's cost takes batch norm's running statistics, as in the
        authors' code, and not those of the batch.
    """

    model: Classifier
    parser_optimizer: Optimizer
    composer_optimizer: Optimizer
    baseline: str = "self_critical"
    ppo: bool = True
    updates: int = 15
    epsilon: float = 0.2
    trees: int = 1
    fresh_dropout: bool = dataclasses.field(default=False, kw_only=True)
    running_statistics: bool = dataclasses.field(default=False, kw_only=True)

    def init(self, key: jax.Array) -> State:
        """Draws the first state.

        Args:
          key: a random key.

        Returns:
          Fresh parameters under "params", with the optimizers' states and the running averages.
        """
        optimizers = {"parser": self.parser_optimizer, "composer": self.composer_optimizer}
        return _initial_state(self.model, optimizers, key)

    def update(
        self,
        state: S,
        batch: Batch,
        key: jax.Array,
        entropy_weight: ArrayLike = 0.0,
        rate_scale: ArrayLike = 1.0,
    ) -> tuple[S, Metrics]:
        """Trains both halves on sampled trees.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: labelled inputs.
          key: a random key, new for each step.
          entropy_weight: of the bonus for an undecided parser.
          rate_scale: multiplies both learning rates.

        Returns:
          The next state, and the "loss", "accuracy" and "entropy" from before the update.
        """
        params, noise, greedy_costs = state["params"], _noise(key, batch), None
        repeated, noises = jax.tree.map(
            lambda rows: jnp.repeat(rows, self.trees, 0), (batch, noise)
        )
        greedy, greedy_noise = None, _redrawn(noise, 0) if self.fresh_dropout else noise
        if self.baseline == "self_critical" and not self.fresh_dropout:
            greedy, orders = self.model.explore(
                params, batch.tokens, batch.lengths, key, self.trees, noise
            )
        else:
            orders = self.model.parse(params, repeated.tokens, repeated.lengths, key, noises)
        plan = plan_trees(orders, repeated.lengths)  # once, for all the updates
        state, outcome = self._train_composer(state, repeated, plan, noises, rate_scale)
        if self.baseline == "self_critical":
            # The weights are those of the sampled trees, whose pass has moved the statistics.
            costs = self._greedy_costs(
                {**params, **outcome.statistics}, batch, greedy, greedy_noise
            )
            greedy_costs = jnp.repeat(costs, self.trees)
        advantages, averages = estimators.advantages(
            self.baseline, outcome.costs, greedy_costs, state["averages"]
        )
        state, entropy = self._train_parser(
            state, repeated, plan, noises, advantages, entropy_weight, rate_scale
        )
        metrics = {"loss": outcome.costs.mean(), "accuracy": outcome.accuracy, "entropy": entropy}
        return _replaced(state, averages=averages), metrics

    def rehearse(
        self, state: S, batch: Batch, key: jax.Array, rate_scale: ArrayLike = 1.0
    ) -> tuple[S, Metrics]:
        """Trains the composer alone, on greedy trees.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: labelled inputs.
          key: a random key, new for each step.
          rate_scale: multiplies the learning rate.

        Returns:
          The next state, and the "greedy_loss" and "greedy_accuracy" from before the update.
        """
        orders = self.model.parse(state["params"], batch.tokens, batch.lengths)
        state, outcome = self._train_composer(state, batch, orders, _noise(key, batch), rate_scale)
        return state, {"greedy_loss": outcome.costs.mean(), "greedy_accuracy": outcome.accuracy}

    def _greedy_costs(
        self, params: Params, batch: Batch, orders: Order | None, noise: jax.Array
    ) -> jax.Array:
        """Parses too, unless that was done beside the sampling."""
        model, tokens, lengths = self.model, batch.tokens, batch.lengths
        if orders is None:
            orders = model.parse(params, tokens, lengths, None, noise)
        if not self.running_statistics:
            return self._judge(params, batch, orders, noise).costs
        roots = model.compose(params, tokens, lengths, orders, noise)
        logits, _ = model.frame.classify(params, roots, noise, running_statistics=True)
        return _outcome(logits, {}, batch.labels).costs

    def _judge(
        self, params: Params, batch: Batch, orders: Order | Plan, noise: jax.Array
    ) -> _Outcome:
        logits, statistics = self.model.logits(params, batch.tokens, batch.lengths, orders, noise)
        return _outcome(logits, statistics, batch.labels)

    def _train_composer(
        self, state: S, batch: Batch, orders: Order | Plan, noise: jax.Array, rate_scale: ArrayLike
    ) -> tuple[S, _Outcome]:
        def loss(composer: Params) -> tuple[jax.Array, _Outcome]:
            outcome = self._judge({**state["params"], "composer": composer}, batch, orders, noise)
            return outcome.costs.mean(), outcome

        grads, outcome = jax.grad(loss, has_aux=True)(state["params"]["composer"])
        state = _descend(state, "composer", self.composer_optimizer, grads, rate_scale)
        return _replaced(state, params={**state["params"], **outcome.statistics}), outcome

    def _train_parser(
        self,
        state: S,
        batch: Batch,
        plan: Plan,
        noise: jax.Array,
        advantages: jax.Array,
        entropy_weight: ArrayLike,
        rate_scale: ArrayLike,
    ) -> tuple[S, jax.Array]:
        tokens, lengths = batch.tokens, batch.lengths

        def step(carry: tuple[S, jax.Array], number: jax.Array) -> tuple[Any, jax.Array]:
            (state, known), is_first = carry, number == 0
            masks = noise
            if self.fresh_dropout:
                masks = jax.lax.cond(is_first, lambda: noise, lambda: _redrawn(noise, number))

            def loss(parser: Params) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
                params = {**state["params"], "parser": parser}
                log_probs, entropy = self.model.replay(params, tokens, lengths, plan, masks)
                old = jnp.where(is_first, log_probs, known)  # the first update sees the sampler
                if self.ppo:
                    surrogate = estimators.ppo_loss(log_probs, old, advantages, self.epsilon)
                else:
                    surrogate = estimators.reinforce_loss(log_probs, advantages)
                return surrogate - entropy_weight * entropy.mean(), (old, entropy.mean())

            grads, (old, entropy) = jax.grad(loss, has_aux=True)(state["params"]["parser"])
            state = _descend(state, "parser", self.parser_optimizer, grads, rate_scale)
            return (state, old), entropy

        numbers = jnp.arange(self.updates if self.ppo else 1)
        (state, _), entropies = jax.lax.scan(step, (state, jnp.zeros_like(advantages)), numbers)
        return state, entropies[0]


@dataclasses.dataclass(frozen=True)
class RivalTrainer:
    """Trains a `RivalClassifier` by gradient descent. The methods are pure: `jit` them.

    An encoder that samples actions also gets REINFORCE, against a moving average of the costs.

    Attributes:
      model: the classifier.
      optimizer: for `params["composer"]`.
      cooling: multiplies the temperature at each update, down to 0.005.
    """

    model: RivalClassifier
    optimizer: Optimizer
    cooling: float = 1.0

    def init(self, key: jax.Array) -> State:
        """Draws the first state.

        Args:
          key: a random key.

        Returns:
          Fresh parameters under "params", with the optimizers' states and the running averages.
        """
        return _initial_state(self.model, {"composer": self.optimizer}, key)

    def update(
        self,
        state: S,
        batch: Batch,
        key: jax.Array,
        entropy_weight: ArrayLike = 0.0,
        rate_scale: ArrayLike = 1.0,
    ) -> tuple[S, Metrics]:
        """Takes one gradient step.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: labelled inputs.
          key: a random key, new for each step.
          entropy_weight: of the bonus for an undecided encoder, if it samples actions.
          rate_scale: multiplies the learning rate.

        Returns:
          The next state, and the "loss", "accuracy" and any "entropy" from before the update.
        """
        noise = _noise(key, batch)

        def loss(composer: Params) -> tuple[jax.Array, tuple[Params, Any, Metrics]]:
            params, averages = {**state["params"], "composer": composer}, state["averages"]
            found = self.model.encode(params, batch.tokens, batch.lengths, batch.trees, key, noise)
            logits, statistics = self.model.frame.classify(params, found.vector, noise)
            outcome = _outcome(logits, statistics, batch.labels)
            total = outcome.costs.mean()
            metrics = {"loss": total, "accuracy": outcome.accuracy}
            if found.choices is not None:
                advantages, averages = estimators.advantages(
                    "moving_average", outcome.costs, None, averages
                )
                metrics["entropy"] = found.choices.entropy.mean()
                total += estimators.reinforce_loss(found.choices.log_prob, advantages)
                total -= entropy_weight * metrics["entropy"]
            return total, (outcome.statistics, averages, metrics)

        gradient = jax.grad(loss, has_aux=True)
        grads, (statistics, averages, metrics) = gradient(state["params"]["composer"])
        after = _descend(state, "composer", self.optimizer, grads, rate_scale)
        temperature = jnp.maximum(self.cooling * state["params"]["temperature"], _COLDEST)
        params = {**after["params"], **statistics, "temperature": temperature}
        return _replaced(after, params=params, averages=averages), metrics

    def rehearse(
        self, state: S, batch: Batch, key: jax.Array, rate_scale: ArrayLike = 1.0
    ) -> tuple[S, Metrics]:
        """Takes an `update` without the entropy bonus, since there is no parser to hold still.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: labelled inputs.
          key: a random key, new for each step.
          rate_scale: multiplies the learning rate.

        Returns:
          What `update` returns.
        """
        return self.update(state, batch, key, 0.0, rate_scale)


def _initial_state(
    model: Classifier | RivalClassifier, optimizers: dict[str, Optimizer], key: jax.Array
) -> State:
    params = model.init(key)
    moments = {half: optimizer.init(params[half]) for half, optimizer in optimizers.items()}
    averages = estimators.initial_averages(model.frame.classes)
    return State(params=params, optimizers=moments, averages=averages)


def _replaced(state: S, **changes: Any) -> S:
    return cast(S, {**state, **changes})


def _noise(key: jax.Array, batch: Batch) -> jax.Array:
    return jax.random.split(jax.random.fold_in(key, _NOISE_STREAM), len(batch.labels))


def _redrawn(noise: jax.Array, number: ArrayLike) -> jax.Array:
    """Other keys for the same examples. The frame's own streams count up from 0, and these down."""
    return jax.vmap(jax.random.fold_in, (0, None))(noise, _NOISE_STREAM - jnp.asarray(number))


def _outcome(logits: jax.Array, statistics: Params, labels: jax.Array) -> _Outcome:
    costs = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
    return _Outcome(costs, jnp.mean(logits.argmax(-1) == labels), statistics)


def _descend(state: S, half: str, optimizer: Optimizer, grads: Params, rate_scale: ArrayLike) -> S:
    params, optimizers = state["params"], state["optimizers"]
    changes, moments = optimizer.update(grads, optimizers[half], params[half])
    changed = optax.apply_updates(params[half], optax.tree.scale(rate_scale, changes))
    params, optimizers = {**params, half: changed}, {**optimizers, half: moments}
    return _replaced(state, params=params, optimizers=optimizers)
