"""Following one instruction on one map, with no search and no reward."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array, PyTree

from l3_jax.navigation.agent import Agent
from l3_jax.navigation.environment import (
    ACTIONS,
    DIG,
    Episode,
    World,
    look_up,
    rollout,
    start_at,
    step,
)
from l3_jax.navigation.learner import Learner
from l3_jax.navigation.maps import GRASS, SIDE, check_cells
from l3_jax.words import split_words

Cell = tuple[int, int]  # a row and a column, from 0


class Walk(NamedTuple):
    """Holds what `follow` did.

    Attributes:
      path: each cell on which the agent stood, from its start to its end.
      actions: what it did, each "up", "left", "down", "right" or "dig".
      dug: the cell in which it dug, or None if it drowned or ran out of steps first.
      unknown_words: those of the description that the model does not know, and left out.
    """

    path: list[Cell]
    actions: list[str]
    dug: Cell | None
    unknown_words: list[str]


def follow(
    model: Learner, grid: np.ndarray, description: str, *, start: Cell | None = None, seed: int = 0
) -> Walk:
    """Walks to where a description points, and digs there. Each action is the likeliest one.

    Args:
      model: a navigation model of the method `l3`, from `launch.load_model`.
      grid: [10, 10] numbers of kinds of cell, as in a `World`.
      description: an instruction, such as "reach the cell above the star".
      start: the row and column to start on. By default it is a random cell of grass.
      seed: picks that cell.

    Returns:
      The path, and where it dug.

    Raises:
      ValueError: before any compilation, for a baseline's model, a bad map or start, or a
        description with no known word.
    """
    agent, vocabulary, grid = model.method.agent, model.vocabulary, np.asarray(grid)
    if not agent.uses_language:
        raise ValueError("only an l3 model can follow a description")
    check_cells(grid)
    unknown = vocabulary.unknown_words(description)
    # Training never showed the unknown token, so its vector would only add noise.
    known = [word for word in split_words(description) if word not in unknown]
    if not known:
        problem = f"the model knows none of these words: {', '.join(unknown)}"
        raise ValueError(problem if unknown else "the description is empty")
    first = _first_cell(grid, start, seed)
    tokens = vocabulary.encode([" ".join(known)])[0]
    episode, end = jax.device_get(_walk(agent, model.params, tokens, grid.astype(int), first))
    going = ~episode.states.done
    actions, cells = episode.actions[going], episode.states.position[going].tolist()
    dug = bool(actions[-1] == DIG)
    path = [(row, column) for row, column in (cells if dug else [*cells, end.tolist()])]
    return Walk(path, [ACTIONS[action] for action in actions], path[-1] if dug else None, unknown)


def _first_cell(grid: np.ndarray, start: Cell | None, seed: int) -> np.ndarray:
    if start is None:
        return np.random.default_rng(seed).choice(np.argwhere(grid == GRASS))
    if np.shape(start) != (2,) or not np.isin(start, range(SIDE)).all():
        raise ValueError(f"the start must be a row and a column, each from 0 to {SIDE - 1}")
    return np.array(start, int)


@functools.partial(jax.jit, static_argnums=0)
def _walk(
    agent: Agent, params: PyTree, tokens: Any, grid: Any, start: Any
) -> tuple[Episode, Array]:
    """Gives the episode, whose states precede the actions, and the cell on which it ends."""
    logits: Array = agent.plan(params, agent.concept(params, tokens), grid[None]).logits[0]
    likeliest = look_up(jax.nn.one_hot(logits.argmax(-1), len(ACTIONS)))
    world = World(grid, goal=jnp.full(2, -1))  # there is no treasure
    # The policy leaves nothing to chance, so any key will do.
    episode = rollout(world, likeliest, start_at(start), jax.random.key(0))
    last = jax.tree.map(lambda leaf: leaf[-1], episode)
    return episode, step(world, last.states, last.actions)[0].position
