"""Concept learning: its losses, its budget, and what it may see."""

import dataclasses

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from l3_jax.navigation import World, generate_tasks, learn_concept
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import Arena, open_arena
from l3_jax.navigation.environment import DIG
from l3_jax.navigation.exploration import Exploration
from l3_jax.navigation.fine_tuning import Experience, FineTuning, discounted_returns
from l3_jax.navigation.imitation import Lesson, lesson_totals
from l3_jax.navigation.instructions import redraw_landmarks
from l3_jax.navigation.maps import GRASS, PUDDLE, flood
from l3_jax.navigation.policies import BilinearPolicy, Plan
from launch import load_model

KEY = jax.random.key(0)
TASK = generate_tasks("val", 1, seed=7, maps_per_task=3)[0]
WORLDS = World(jnp.asarray(TASK.grids), jnp.asarray(TASK.goals))
AGENT = Agent(BilinearPolicy(4), 4, tokens=6, uses_language=True, max_length=3)


@pytest.fixture(scope="module")
def params():
    return jax.jit(AGENT.init)(KEY)


def test_discounted_returns():
    assert discounted_returns(jnp.array([-1.0, 0, 3]), 0.5).tolist() == [-0.25, 1.5, 3]


def test_the_loss_on_tallies_is_ppos_on_single_steps():
    rng, tuning = np.random.default_rng(0), FineTuning(epsilon=0.2, entropy_weight=0.1)
    new, old = rng.normal(size=(2, 1, 2, 2, 5))
    baseline, returns, advantages = rng.normal(size=(1, 2, 2)), *rng.normal(size=(2, 200))
    steps = tuple(rng.integers(size, size=200) for size in new.shape)
    tallies = np.zeros((4, *new.shape))
    terms = 1, returns, advantages.clip(0), advantages.clip(max=0)
    for tally, term in zip(tallies, terms, strict=True):
        np.add.at(tally, steps, term)

    p, q = (np.exp(logits) / np.exp(logits).sum(-1, keepdims=True) for logits in (new, old))
    ratios = (p / q)[steps]
    expected = -np.minimum(ratios * advantages, ratios.clip(0.8, 1.2) * advantages)
    expected += (baseline[steps[:3]] - returns) ** 2 - returns**2
    expected += 0.1 * (p * np.log(p)).sum(-1)[steps[:3]]
    found = tuning.loss(Plan(new, baseline), Plan(old, baseline), Experience(*tallies))
    assert found == pytest.approx(expected.mean(), rel=1e-4)


def test_an_update_plays_just_enough_episodes():
    on_the_only_grass = open_arena(World(jnp.array([[[0, 2]]]), jnp.array([[0, 0]])))
    plan = Plan(100 * jnp.eye(5)[DIG] * jnp.ones((1, 1, 2, 1)), jnp.ones((1, 1, 2)))
    experience, episodes = FineTuning(steps=130).gather(plan, on_the_only_grass, KEY)
    assert episodes == experience.visits.sum() == 130
    assert [sums[0, 0, 0, DIG] for sums in experience] == [130, 390, 260, 0]


def test_imitation_counts_the_states_that_the_driver_visits(params):
    blank = {**params, "vectors": 0 * params["vectors"]}  # all five actions are then as likely
    advice = jnp.zeros((3, 10, 10, 5), bool).at[..., DIG].set(True)
    world = World(WORLDS.grid[0], WORLDS.goal[0])
    totals = jax.jit(
        lambda driven: lesson_totals(
            AGENT, blank, Lesson(world, jnp.array([2]), jnp.array([2]), advice, driven), KEY
        )
    )
    led, alone = totals(jnp.ones(20, bool)), totals(jnp.zeros(20, bool))
    assert (led["steps"], alone["steps"] > 40) == (20, True)
    for sums in led, alone:
        assert sums["action_loss"] / sums["steps"] == pytest.approx(np.log(5), rel=1e-5)


def test_the_search_plays_the_episodes_that_it_reports(params):
    exploration, arena = Exploration(8, 1, ((4, 2), (9, 3))), open_arena(WORLDS)

    def pay_one(policy, key, count):
        maps, episodes = arena.play(policy, key, count)
        return maps, episodes._replace(rewards=jnp.ones((count, 1)))

    run = jax.jit(lambda: exploration.run(AGENT, params, Arena(arena.grids, pay_one), KEY))
    found, mean = run()
    assert exploration.total_episodes == 8 + 4 * 2 + 4 * 3
    assert (found.scores.tolist(), mean) == ([1] * 4, 1)


def test_the_goal_reaches_learning_through_rewards_alone(params):
    """With its reward hidden, moving the treasure changes nothing. Otherwise it does."""

    @jax.jit
    def learn(goals, most_reward):
        arena = open_arena(WORLDS._replace(goal=goals))

        def play(*request):
            maps, episodes = arena.play(*request)
            return maps, episodes._replace(rewards=episodes.rewards.clip(max=most_reward))

        seen = Arena(arena.grids, play)
        found = Exploration(6, 20, ((2, 20),)).run(AGENT, params, seen, KEY)[0]
        concept = AGENT.concept(params, found.descriptions[0])
        return FineTuning("ppo", updates=2, steps=2000).run(AGENT, params, concept, seen, KEY)[0]

    elsewhere = np.array([np.argwhere(grid == 0)[20] for grid in TASK.grids])
    np.testing.assert_array_equal(learn(TASK.goals, 0.0), learn(elsewhere, 0.0))
    assert not np.array_equal(learn(TASK.goals, 3.0), learn(elsewhere, 3.0))


@pytest.mark.long
def test_the_shipped_agent_ignores_a_tasks_words_and_follows_those_it_is_given():
    model, task = load_model("navigation"), generate_tasks("val", 1, seed=3, maps_per_task=5)[0]
    procedure = model.method._replace(fine_tuning=FineTuning(updates=0))
    model = dataclasses.replace(model, method=procedure)
    found = learn_concept(model, task)
    lied_to = learn_concept(model, task._replace(description="reach the rock", rule="none"))
    assert found[:-1] == lied_to[:-1]
    assert found.search_reward > 0.9 * found.expert_reward
    assert task.rule.split()[-1] in found.description
    told = learn_concept(model, task, description=found.description)
    assert (told.reward, told.episodes) == (pytest.approx(found.reward), 0)


def test_the_word_that_names_the_landmark_says_nothing_of_the_shift():
    agent = dataclasses.replace(AGENT, in_halves=True)
    vectors = jnp.arange(24.0).reshape(6, 4)
    params = {"vectors": vectors, "naming": jnp.zeros(6).at[3].set(20)}
    assert agent.concept(params, jnp.array([2, 3, 5, 0])).tolist() == [12, 13, 16, 17]
    wordless = dataclasses.replace(agent, uses_language=False, recombines=True)
    assert wordless.concept(params, jnp.array([2, 5])).tolist() == [8, 9, 22, 23]
    assert wordless.propose(params, KEY, False)[0].shape == (2,)


def test_redrawing_changes_only_the_landmark():
    told = np.tile([2, 4, 3, 0], (50, 1))
    redrawn = redraw_landmarks(np.random.default_rng(0), told, np.array([4, 5]))
    assert set(map(tuple, redrawn.tolist())) == {(2, 4, 3, 0), (2, 5, 3, 0)}


def test_flooding_takes_only_grass_and_spares_the_goal():
    rng, grid, goal = np.random.default_rng(0), TASK.grids[0], TASK.goals[0]
    flooded = np.array([flood(rng, grid, goal, 1.0) for _ in range(50)])
    changes = {
        (a, b) for new in flooded for a, b in zip(grid.flat, new.flat, strict=True) if a != b
    }
    assert changes == {(GRASS, PUDDLE)} and np.all(flooded[:, *goal] == grid[*goal])
    assert np.array_equal(flood(rng, grid, goal, 0.0), grid)
