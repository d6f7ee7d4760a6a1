"""The cooperative update of Havrylov et al. (2019), for any model that gives a tree a cost."""

import dataclasses
from typing import Any, Protocol, TypeAlias

import jax
import jax.numpy as jnp
from jax.typing import ArrayLike
from jaxtyping import Array, Float

from tree_jax import estimators
from tree_jax.descent import Metrics, Optimizer, S, State, descend, initial_state, replaced
from tree_jax.frame import Params
from tree_jax.replaying import Replay

Inputs: TypeAlias = Any  # a pytree of arrays, each with a row for each example
Trees: TypeAlias = Any  # the same, and usually the orders that `Parser` gives
PerExample = Float[Array, " batch"]


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class Outcome:
    """What a cost function gives, if it has more to tell than the costs.

    Attributes:
      costs: `[batch]`, each example's loss over its tree.
      metrics: scalars for the update to report.
      statistics: new values for entries of `params` that no gradient trains, such as batch norm's.
    """

    costs: PerExample
    metrics: Metrics = dataclasses.field(default_factory=dict)
    statistics: Params = dataclasses.field(default_factory=dict)

    def of_greedy_trees(self) -> Metrics:
        """The mean cost and the metrics, under names that set them apart from sampled trees'."""
        metrics = {"loss": self.costs.mean(), **self.metrics}
        return {f"greedy_{name}": value for name, value in metrics.items()}


class Parse(Protocol):
    """Chooses trees with `params["parser"]`."""

    def __call__(self, params: Params, batch: Inputs, key: jax.Array | None, /) -> Trees:
        """Samples a tree for each example or, with no key, gives the greedy one."""


class Rescore(Protocol):
    """Scores trees with `params["parser"]`, differentiably."""

    def __call__(self, params: Params, batch: Inputs, trees: Trees, /) -> Replay:
        """Gives each example's log-probability and entropy, both `[batch]`."""


class Cost(Protocol):
    """Composes over trees with `params["composer"]`, and measures the result, differentiably."""

    def __call__(self, params: Params, batch: Inputs, trees: Trees, /) -> PerExample | Outcome:
        """Gives each example's loss, `[batch]`. Lower is better."""


@dataclasses.dataclass(frozen=True)
class Cooperative:
    """Trains a parser and a composer of your own, from a loss alone.

    A step samples trees, takes a gradient step on their mean cost for the composer, and then K for
    the parser, which minimises `ppo_loss` - entropy_weight · entropy. The methods are pure: `jit`
    them. For dropout, put a random key for each example in the batch: an example then keeps one
    mask throughout a step, and its costs differ by the tree alone.

    A subclass may override `explore`, `greedy_costs` and `batch_for_update`.

    Attributes:
      parse: chooses trees.
      replay: gives their log-probabilities.
      cost: gives their losses, of any kind.
      parser_optimizer: for `params["parser"]`.
      composer_optimizer: for `params["composer"]`.
      baseline: what is taken from a tree's cost: the greedy tree's for "self_critical", the
        recent batches' for "moving_average", or "none".
      ppo: False for REINFORCE, which makes one parser update whatever `updates` says.
      updates: K.
      epsilon: PPO's clipping range.
      trees: how many are sampled for each example.
      parser_cost: judges trees for the parser, in place of `cost`. It is called as `cost` is, but
        needs no gradient, so it may be 1 for a wrong answer and 0 for a right one.
    """

    parse: Parse
    replay: Rescore
    cost: Cost
    parser_optimizer: Optimizer
    composer_optimizer: Optimizer
    _: dataclasses.KW_ONLY
    baseline: str = "self_critical"
    ppo: bool = True
    updates: int = 15
    epsilon: float = 0.2
    trees: int = 1
    parser_cost: Cost | None = None

    def init(self, params: Params, expected_cost: ArrayLike = 0.0) -> State:
        """Makes the first state.

        Args:
          params: a dict with a pytree under "parser" and one under "composer". The three functions
            get all of it, so other keys can hold what both halves read and neither trains.
          expected_cost: where the baseline "moving_average" starts.

        Returns:
          Those "params", with the optimizers' states and the running averages.

        Raises:
          ValueError: if a half is missing.
        """
        optimizers = {"parser": self.parser_optimizer, "composer": self.composer_optimizer}
        if not optimizers.keys() <= params.keys():
            raise ValueError(f'params must have "parser" and "composer", and has {list(params)}')
        return initial_state(params, optimizers, expected_cost)

    def update(
        self,
        state: S,
        batch: Inputs,
        key: jax.Array,
        entropy_weight: ArrayLike = 0.0,
        rate_scale: ArrayLike = 1.0,
    ) -> tuple[S, Metrics]:
        """Trains both halves on sampled trees.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: any pytree of arrays that each have a row for each example.
          key: a random key, new for each step.
          entropy_weight: of the bonus for an undecided parser.
          rate_scale: multiplies both learning rates.

        Returns:
          The next state, and the "loss", the "entropy" and the cost's own metrics from before the
          update. If there is a "parser_cost", its mean is among them.

        Raises:
          ValueError: if the batch's arrays, or the costs, do not have a row for each example.
        """
        params, repeated, greedy_costs = state["params"], self.repeat(batch), None
        greedy, sampled = self.explore(params, batch, key)
        state, outcome = self.train_composer(state, repeated, sampled, rate_scale)
        # The weights are those of the sampled trees, whose pass has moved the statistics.
        params, costs = {**params, **outcome.statistics}, outcome.costs
        metrics = {"loss": costs.mean(), **outcome.metrics}
        if self.parser_cost:
            costs = _outcome(self.parser_cost, params, repeated, sampled).costs
            metrics["parser_cost"] = costs.mean()
        if self.baseline == "self_critical":
            greedy_costs = jnp.repeat(self.greedy_costs(params, batch, greedy), self.trees)
        advantages, averages = estimators.advantages(
            self.baseline, costs, greedy_costs, state["averages"]
        )
        state, metrics["entropy"] = self._train_parser(
            state, repeated, sampled, advantages, entropy_weight, rate_scale
        )
        return replaced(state, averages=averages), metrics

    def rehearse(
        self, state: S, batch: Inputs, key: jax.Array, rate_scale: ArrayLike = 1.0
    ) -> tuple[S, Metrics]:
        """Trains the composer alone, on the parser's greedy trees.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: any pytree of arrays that each have a row for each example.
          key: is not used, since nothing is sampled. It makes this call like `Trainer`'s.
          rate_scale: multiplies the learning rate.

        Returns:
          The next state, and the "greedy_loss" and the cost's own metrics from before the update.
        """
        trees = self.parse(state["params"], batch, None)
        state, outcome = self.train_composer(state, batch, trees, rate_scale)
        return state, outcome.of_greedy_trees()

    def train_composer(
        self, state: S, batch: Inputs, trees: Trees, rate_scale: ArrayLike = 1.0
    ) -> tuple[S, Outcome]:
        """Trains the composer alone, which is enough once the parser has found its grammar.

        Args:
          state: as `init` gives it. Any further keys are handed back unchanged.
          batch: any pytree of arrays that each have a row for each example.
          trees: a tree for each example, such as the greedy one.
          rate_scale: multiplies the learning rate.

        Returns:
          The next state, and the outcome from before the update.
        """

        def loss(composer: Params) -> tuple[jax.Array, Outcome]:
            outcome = _outcome(self.cost, {**state["params"], "composer": composer}, batch, trees)
            return outcome.costs.mean(), outcome

        grads, outcome = jax.grad(loss, has_aux=True)(state["params"]["composer"])
        state = descend(state, "composer", self.composer_optimizer, grads, rate_scale)
        return replaced(state, params={**state["params"], **outcome.statistics}), outcome

    def repeat(self, batch: Inputs) -> Inputs:
        """Gives the batch of the sampled trees, which has each example `trees` times in a row."""
        _count_examples(batch)
        return jax.tree.map(lambda rows: jnp.repeat(rows, self.trees, 0), batch)

    def explore(self, params: Params, batch: Inputs, key: jax.Array) -> tuple[Trees, Trees]:
        """Gives the greedy trees of the batch, and sampled trees of `repeat(batch)`."""
        return self.parse(params, batch, None), self.parse(params, self.repeat(batch), key)

    def greedy_costs(self, params: Params, batch: Inputs, trees: Trees) -> PerExample:
        """Gives the self-critical baseline, from the greedy trees that `explore` gave."""
        return _outcome(self.parser_cost or self.cost, params, batch, trees).costs

    def batch_for_update(self, batch: Inputs, number: jax.Array) -> Inputs:
        """Gives what the parser reads in a step's update of this number, from 0 to K - 1."""
        return batch

    def _train_parser(
        self,
        state: S,
        batch: Inputs,
        trees: Trees,
        advantages: jax.Array,
        entropy_weight: ArrayLike,
        rate_scale: ArrayLike,
    ) -> tuple[S, jax.Array]:
        def step(carry: tuple[S, jax.Array], number: jax.Array) -> tuple[Any, jax.Array]:
            state, known = carry
            inputs = self.batch_for_update(batch, number)

            def loss(parser: Params) -> tuple[jax.Array, tuple[jax.Array, jax.Array]]:
                params = {**state["params"], "parser": parser}
                log_probs, entropy = self.replay(params, inputs, trees)
                old = jnp.where(number == 0, log_probs, known)  # the first update sees the sampler
                if self.ppo:
                    surrogate = estimators.ppo_loss(log_probs, old, advantages, self.epsilon)
                else:
                    surrogate = estimators.reinforce_loss(log_probs, advantages)
                return surrogate - entropy_weight * entropy.mean(), (old, entropy.mean())

            grads, (old, entropy) = jax.grad(loss, has_aux=True)(state["params"]["parser"])
            state = descend(state, "parser", self.parser_optimizer, grads, rate_scale)
            return (state, old), entropy

        numbers = jnp.arange(self.updates if self.ppo else 1)
        (state, _), entropies = jax.lax.scan(step, (state, jnp.zeros_like(advantages)), numbers)
        return state, entropies[0]


def _outcome(cost: Cost, params: Params, batch: Inputs, trees: Trees) -> Outcome:
    found = cost(params, batch, trees)
    outcome = found if isinstance(found, Outcome) else Outcome(found)
    if (shape := jnp.shape(outcome.costs)) != (examples := _count_examples(batch),):
        raise ValueError(
            f"cost must give one number for each of {examples} examples, not shape {shape}"
        )
    # A comparison gives booleans, which cannot be subtracted.
    floats = jnp.asarray(outcome.costs, jnp.result_type(outcome.costs, float))
    return dataclasses.replace(outcome, costs=floats)


def _count_examples(batch: Inputs) -> int:
    shapes = [jnp.shape(array) for array in jax.tree.leaves(batch)]
    if not all(shapes) or len({shape[0] for shape in shapes}) != 1:
        raise ValueError(f"a batch's arrays must each have a row for each example, not {shapes}")
    return int(shapes[0][0])
