"""The recipe behind our results, around any trainer: a schedule, rehearsal, plateaus and restarts.

The cooperative update alone finds a grammar in some runs and not in others. A schedule lowers the
rates and the entropy bonus together, so that the parser settles late. Restarts put aside a parser
that settled on a wrong grammar. Rehearsal then trains the composer alone, which is far cheaper.
"""

import dataclasses
from collections.abc import Callable, Collection
from typing import Any, NotRequired, Protocol

import jax
import jax.numpy as jnp
import optax
from jax.typing import ArrayLike

from tree_jax import plateau, restarts
from tree_jax.cooperative import Inputs
from tree_jax.descent import Metrics, S, State, replaced


class Updates(Protocol):
    """What a `Cooperative`, a `Trainer` and a `RivalTrainer` all have."""

    def update(
        self, state: S, batch: Any, key: jax.Array, entropy_weight: ArrayLike, rate_scale: ArrayLike
    ) -> tuple[S, Metrics]:
        """Trains both halves on sampled trees."""

    def rehearse(
        self, state: S, batch: Any, key: jax.Array, rate_scale: ArrayLike
    ) -> tuple[S, Metrics]:
        """Trains the composer alone."""


class RecipeState(State):
    """A trainer's state, with how far the recipe has come. Only `rounds` adds `restarts`."""

    step: jax.Array
    plateau: plateau.Plateau
    restarts: NotRequired[restarts.Restarts]


@dataclasses.dataclass(frozen=True)
class Recipe:
    """Schedules a trainer, and steers it by validation. The methods are pure: `jit` them.

    Call `update` or `rehearse` at each step, and `review` after each validation.

    Attributes:
      trainer: a `Cooperative`, a `Trainer` or a `RivalTrainer`.
      fresh_state: from a key to the trainer's first state, with newly drawn parameters.
      schedule: from the step, counted from 0, to a factor on the rates and the entropy weight.
      entropy_weight: of the bonus for an undecided parser, where that factor is 1.
      halve_patience: the rates halve when over so many validations bring no gain; 0 for never.
      stop_patience: `has_converged` when over so many bring none; 0 for never.
      least_gain: the relative rise in accuracy that counts as a gain.
      rounds: how many starts are tried at most. Each of the first validations ends a round. After
        the last, the best start goes on. With None there is one start.
      enough: a start with this validation accuracy goes on, and no other is tried.
      last_round_step: if this is not 0, such a start also skips to this step, where the last round
        would have ended. Read `state["step"]` after a `review`.
      kept: the entries of "params" that a new start takes over, such as pretrained vectors.
    """

    trainer: Updates
    fresh_state: Callable[[jax.Array], State]
    schedule: optax.Schedule = lambda step: 1.0
    _: dataclasses.KW_ONLY
    entropy_weight: float = 0.0
    halve_patience: int = 0
    stop_patience: int = 0
    least_gain: float = 0.005
    rounds: int | None = None
    enough: float = 1.0
    last_round_step: int = 0
    kept: Collection[str] = ()

    def init(self, key: jax.Array) -> RecipeState:
        """Draws the first state. The parameters are under "params"."""
        first = self.fresh_state(key)
        state = RecipeState(**first, step=jnp.int32(0), plateau=plateau.initial_plateau())
        if self.rounds is not None:
            state["restarts"] = restarts.initial_restarts(first, key)
        return state

    def update(
        self, state: RecipeState, batch: Inputs, key: jax.Array
    ) -> tuple[RecipeState, Metrics]:
        """Takes a step that samples trees and trains both halves. Gives the trainer's metrics."""
        state, factor, rate_scale = self._begin_step(state)
        return self.trainer.update(state, batch, key, factor * self.entropy_weight, rate_scale)

    def rehearse(
        self, state: RecipeState, batches: Inputs, key: jax.Array
    ) -> tuple[RecipeState, Metrics]:
        """Takes a step of several updates of the composer alone, on greedy trees.

        Args:
          state: as `init` gives it.
          batches: a pytree of arrays of shape `[examples, updates, ...]`.
          key: a random key, new for each step.

        Returns:
          The next state, and the means of the trainer's metrics.
        """
        state, _, rate_scale = self._begin_step(state)

        def one_update(state: RecipeState, turn: Any) -> tuple[RecipeState, Metrics]:
            batch, key = turn
            return self.trainer.rehearse(state, batch, key, rate_scale)

        batches = jax.tree.map(lambda array: array.swapaxes(0, 1), batches)
        keys = jax.random.split(key, len(jax.tree.leaves(batches)[0]))
        state, metrics = jax.lax.scan(one_update, state, (batches, keys))
        return state, jax.tree.map(jnp.mean, metrics)

    def review(self, state: RecipeState, accuracy: ArrayLike) -> RecipeState:
        """Takes in a validation's accuracy. It may halve the rates, or change to another start."""
        observed = plateau.observe(state["plateau"], accuracy, self.halve_patience, self.least_gain)
        state = replaced(state, plateau=observed)
        return self._end_round(state, accuracy, self.rounds) if self.rounds else state

    def has_converged(self, state: RecipeState) -> jax.Array:
        """Whether validation has stalled for longer than `stop_patience`."""
        return (self.stop_patience > 0) & (state["plateau"].stalled > self.stop_patience)

    def settle(self, state: RecipeState) -> RecipeState:
        """Keeps the present start whatever it scores, as suits one with trained weights."""
        if "restarts" not in state:
            return state
        return replaced(state, restarts=state["restarts"]._replace(settled=jnp.bool_(True)))

    def _begin_step(self, state: RecipeState) -> tuple[RecipeState, Any, jax.Array]:
        """Counts the step. Gives the schedule's factor, and that on the learning rates."""
        factor = self.schedule(state["step"])
        return replaced(state, step=state["step"] + 1), factor, factor * state["plateau"].rate_scale

    def _end_round(self, state: RecipeState, accuracy: ArrayLike, rounds: int) -> RecipeState:
        def new_start(key: jax.Array) -> State:
            fresh = self.fresh_state(key)
            kept = {name: value for name, value in state["params"].items() if name in self.kept}
            return replaced(fresh, params={**fresh["params"], **kept})

        present = State(
            params=state["params"], optimizers=state["optimizers"], averages=state["averages"]
        )
        following, record = restarts.end_round(
            present, state["restarts"], accuracy, new_start, rounds, self.enough
        )
        state = replaced(state, **following, restarts=record)
        if not self.last_round_step:
            return state
        skips = record.settled & (record.rounds < rounds)
        return replaced(
            state,
            step=jnp.where(skips, self.last_round_step, state["step"]),
            restarts=record._replace(rounds=jnp.where(skips, rounds, record.rounds)),
        )
