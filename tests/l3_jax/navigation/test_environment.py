"""The environment and the expert, on maps small enough to solve on paper."""

import collections

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax.navigation import World, best_actions, generate_tasks, reset, rollout, step
from l3_jax.navigation.environment import ACTIONS, look_up, start_at

jitted_step = jax.jit(step)


def world_of(*rows):
    """. is grass, ~ a puddle, * a star, and X grass with the treasure."""
    cells = np.array([list(row) for row in rows])
    return World((cells == "~") + 2 * (cells == "*"), np.argwhere(cells == "X")[0])


def walk(world, start, actions):
    state, rewards = start_at(jnp.array(start)), []
    for action in actions.split():
        state, reward = jitted_step(world, state, ACTIONS.index(action))
        rewards.append(float(reward))
    return tuple(state.position.tolist()), rewards, bool(state.done)


@jax.jit
def expert_episode(world, start):
    return rollout(world, look_up(best_actions(world)), start_at(start), jax.random.key(0))


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ("up left", ((0, 0), [0, 0], False)),
        ("down right right dig", ((1, 2), [0, 0, 0, 3], True)),
        ("down right dig right dig", ((1, 1), [0, 0, 0, 0, 0], True)),
        ("right right down dig", ((1, 2), [-1, -1, 0, 3], True)),
        ("right right right down", ((0, 3), [-1, -1, -1, 0], True)),
        ("right up up", ((0, 1), [-1, -1, -1], True)),
        ("right right down up right", ((0, 3), [-1, -1, 0, -1, -1], False)),
        ("right dig", ((0, 1), [-1, -1], True)),
        ("up " * 49, ((0, 0), [0] * 49, False)),
        ("up " * 50 + "right", ((0, 0), [0] * 51, True)),
    ],
    ids=range(10),
)
def test_steps(actions, expected):
    assert walk(world_of(".~~~", ".*X."), (0, 0), actions) == expected


def test_starts_are_spread_evenly_over_bare_grass():
    keys = jax.random.split(jax.random.key(0), 900)
    starts = jax.vmap(reset, (None, 0))(world_of("~.*", "X~."), keys).position
    counts = collections.Counter(map(tuple, starts.tolist()))
    assert counts.keys() == {(0, 1), (1, 0), (1, 2)}
    assert min(counts.values()) > 250


def test_a_rollout_draws_actions_in_proportion():
    world, weights = world_of("X."), jnp.array([0.0, 1, 0, 3, 0])
    episode = rollout(world, lambda _: weights, start_at(jnp.array([0, 0])), jax.random.key(1))
    counts = np.bincount(episode.actions, minlength=5)
    assert counts[1] + counts[3] == 50
    assert 5 <= counts[1] <= 20


@pytest.mark.parametrize(
    ("rows", "actions", "reward"),
    [
        ((".~X..", "....."), "down right right up dig", 3),
        ((".~X..", ".~..."), "right right dig", 2),
        ((".~~X.", "~~~~."), "right right right dig", 1),
        ((".~~X.", "..~*."), None, 2),
        ((".~~~X", "~~~~."), "dig", 0),
    ],
)
def test_the_expert(rows, actions, reward):
    states, taken, rewards = expert_episode(world_of(*rows), jnp.array([0, 0]))
    assert rewards.sum() == reward
    assert actions in (None, " ".join(ACTIONS[action] for action in taken[~states.done]))


def test_equally_good_actions_are_all_advised():
    advised = best_actions(world_of("..", ".X"))[0, 0, 0]
    assert [name for name, good in zip(ACTIONS, advised, strict=True) if good] == ["down", "right"]


def fewest_puddles(grid, start, goal):
    """A search over (cell, wet), written apart from `step`."""
    costs, queue = {(*start, 0): 0}, collections.deque([(*start, 0)])
    while queue:
        row, column, wet = here = queue.popleft()
        for r, c in (row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1):
            if 0 <= r < 10 and 0 <= c < 10:
                puddle = int(grid[r, c] == 1)
                there, cost = (r, c, (wet + 1) * puddle), costs[here] + puddle
                if there[2] < 3 and cost < costs.get(there, 99):
                    costs[there] = cost
                    queue.append(there)
    return costs.get((*goal, 0), 99)


def test_the_expert_earns_what_a_shortest_path_search_does():
    task, rng = generate_tasks("val", 1, seed=2, maps_per_task=60)[0], np.random.default_rng(0)
    found, expected = [], []
    for grid, goal in zip(task.grids, task.goals, strict=True):
        for start in rng.choice(np.argwhere(grid == 0), 5):
            found.append(float(expert_episode(World(grid, goal), start).rewards.sum()))
            expected.append(max(0, 3 - fewest_puddles(grid, start, goal)))
    assert found == expected
    assert len(set(expected)) > 2
