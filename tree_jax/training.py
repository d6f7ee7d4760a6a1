"""The trainers of our classifiers, as pure functions of a `State`."""

import dataclasses
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from tree_jax import estimators
from tree_jax.classifier import Classifier, RivalClassifier
from tree_jax.cooperative import Cooperative, Outcome
from tree_jax.descent import Metrics, Optimizer, S, State, descend, initial_state, replaced
from tree_jax.frame import Frame, Params
from tree_jax.layers import plan_trees
from tree_jax.planning import Order, Plan
from tree_jax.replaying import Replay

_NOISE_STREAM = 2**31 - 1  # apart from the inputs' keys, which splitting numbers from 0
_COLDEST = 0.005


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


class _Noisy(NamedTuple):
    """A batch with a key for each example's dropout."""

    tokens: jax.Array
    lengths: jax.Array
    labels: jax.Array
    noise: jax.Array


@dataclasses.dataclass(frozen=True)
class Trainer:
    """Trains a `Classifier` by `Cooperative`'s update. The methods are pure: `jit` them.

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
        return self._cooperative.init(self.model.init(key), _cost_of_guessing(self.model.frame))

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
        return self._cooperative.update(
            state, _with_noise(key, batch), key, entropy_weight, rate_scale
        )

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
        noisy = _with_noise(key, batch)
        state, outcome = self._cooperative.train_composer(state, noisy, orders, rate_scale)
        return state, outcome.of_greedy_trees()

    @property
    def _cooperative(self) -> Cooperative:
        model = self.model

        def parse(params: Params, batch: _Noisy, key: jax.Array | None) -> Order:
            return model.parse(params, batch.tokens, batch.lengths, key, batch.noise)

        def replay(params: Params, batch: _Noisy, plan: Plan) -> Replay:
            return model.replay(params, batch.tokens, batch.lengths, plan, batch.noise)

        def cost(params: Params, batch: _Noisy, trees: Order | Plan) -> Outcome:
            found = model.logits(params, batch.tokens, batch.lengths, trees, batch.noise)
            return _outcome(*found, batch.labels)

        return _OfClassifier(
            parse,
            replay,
            cost,
            self.parser_optimizer,
            self.composer_optimizer,
            baseline=self.baseline,
            ppo=self.ppo,
            updates=self.updates,
            epsilon=self.epsilon,
            trees=self.trees,
            trainer=self,
        )


@dataclasses.dataclass(frozen=True, kw_only=True)
class _OfClassifier(Cooperative):
    """Shares work among a step's trees, and has the authors' ways with dropout and batch norm."""

    trainer: Trainer

    def explore(self, params: Params, batch: _Noisy, key: jax.Array) -> tuple[Order, Plan]:
        repeated = self.repeat(batch)
        if self.baseline == "self_critical" and not self.trainer.fresh_dropout:
            greedy, sampled = self.trainer.model.explore(
                params, batch.tokens, batch.lengths, key, self.trees, batch.noise
            )
        else:
            greedy = self.parse(params, self._for_greedy(batch), None)
            sampled = self.parse(params, repeated, key)
        return greedy, plan_trees(sampled, repeated.lengths)  # once, for all the updates

    def greedy_costs(self, params: Params, batch: _Noisy, trees: Order) -> jax.Array:
        batch, model = self._for_greedy(batch), self.trainer.model
        if not self.trainer.running_statistics:
            return super().greedy_costs(params, batch, trees)
        roots = model.compose(params, batch.tokens, batch.lengths, trees, batch.noise)
        logits, _ = model.frame.classify(params, roots, batch.noise, running_statistics=True)
        return _outcome(logits, {}, batch.labels).costs

    def batch_for_update(self, batch: _Noisy, number: jax.Array) -> _Noisy:
        if not self.trainer.fresh_dropout:
            return batch
        noise = batch.noise
        return batch._replace(
            noise=jax.lax.cond(number == 0, lambda: noise, lambda: _redrawn(noise, number))
        )

    def _for_greedy(self, batch: _Noisy) -> _Noisy:
        if not self.trainer.fresh_dropout:
            return batch
        return batch._replace(noise=_redrawn(batch.noise, 0))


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
        optimizers = {"composer": self.optimizer}
        return initial_state(self.model.init(key), optimizers, _cost_of_guessing(self.model.frame))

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
            metrics = {"loss": total, **outcome.metrics}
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
        after = descend(state, "composer", self.optimizer, grads, rate_scale)
        temperature = jnp.maximum(self.cooling * state["params"]["temperature"], _COLDEST)
        params = {**after["params"], **statistics, "temperature": temperature}
        return replaced(after, params=params, averages=averages), metrics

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


def _cost_of_guessing(frame: Frame) -> jax.Array:
    return jnp.log(jnp.float32(frame.classes))


def _noise(key: jax.Array, batch: Batch) -> jax.Array:
    return jax.random.split(jax.random.fold_in(key, _NOISE_STREAM), len(batch.labels))


def _with_noise(key: jax.Array, batch: Batch) -> _Noisy:
    return _Noisy(batch.tokens, batch.lengths, batch.labels, _noise(key, batch))


def _redrawn(noise: jax.Array, number: ArrayLike) -> jax.Array:
    """Other keys for the same examples. The frame's own streams count up from 0, and these down."""
    return jax.vmap(jax.random.fold_in, (0, None))(noise, _NOISE_STREAM - jnp.asarray(number))


def _outcome(logits: jax.Array, statistics: Params, labels: jax.Array) -> Outcome:
    costs = optax.softmax_cross_entropy_with_integer_labels(logits, labels)
    return Outcome(costs, {"accuracy": jnp.mean(logits.argmax(-1) == labels)}, statistics)
