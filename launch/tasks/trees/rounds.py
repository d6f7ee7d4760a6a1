"""The rounds in which a run tries several starts, as a part of each validation's review."""

import logging
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from ml_collections import ConfigDict

from launch.runtime import devices
from tree_jax import restarts
from tree_jax.descent import State

_log = logging.getLogger(__name__)


def are_asked_for(config: ConfigDict) -> bool:
    """A rival has no parser of its own to go astray, and keeps all its steps for one start."""
    return config.restarts.rounds > 1 and config.method == "cooperative"


def settle(state: Any) -> Any:
    """Makes the present start one that no round puts aside, whatever it scores."""
    if "restarts" not in state:
        return state
    return {**state, "restarts": state["restarts"]._replace(settled=jnp.bool_(True))}


def make_review(
    config: ConfigDict, draw: Callable[[jax.Array], State]
) -> Callable[[Any, float], Any]:
    """Gives a function from a state and its validation accuracy to the state to go on with."""
    rounds, enough = _count(config), config.restarts.enough

    def end_round(state: Any, accuracy: jax.Array) -> Any:
        def draw_but_keep_vectors(key: jax.Array) -> State:
            fresh = draw(key)
            if "vectors" in fresh["params"]:
                fresh["params"]["vectors"] = state["params"]["vectors"]
            return fresh

        own = State(
            params=state["params"], optimizers=state["optimizers"], averages=state["averages"]
        )
        following, record = restarts.end_round(
            own, state["restarts"], accuracy, draw_but_keep_vectors, rounds, enough
        )
        if config.restarts.skip_spare_rounds:
            record = record._replace(rounds=jnp.where(record.settled, rounds, record.rounds))
            state = {**state, "step": jnp.maximum(state["step"], record.rounds * config.eval_every)}
        return {**state, **following, "restarts": record}

    def review(state: Any, accuracy: float) -> Any:
        if not are_asked_for(config) or int(state["restarts"].rounds) >= rounds:
            return state
        number, best = int(state["restarts"].rounds) + 1, float(state["restarts"].best_accuracy)
        falls_short = accuracy < enough and not state["restarts"].settled
        if falls_short and number < rounds:
            _log.info(
                "round %d of %d: that is under %g, so training starts anew", number, rounds, enough
            )
        elif falls_short and accuracy < best:
            _log.info("last round: going back to the start that scored %.4f", best)
        return devices.jit_for_one_call(end_round)(state, accuracy)

    return review


def _count(config: ConfigDict) -> int:
    """In a run that was cut short, the rounds still end with the first stage."""
    first_stage = round(config.rehearsal.start * config.steps)
    return int(min(config.restarts.rounds, first_stage // config.eval_every))
