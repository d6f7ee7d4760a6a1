"""Concept learning, first half: trying out descriptions, and keeping the one that earns most."""

import dataclasses

import jax
import jax.numpy as jnp
from jaxtyping import Array, PyTree

from l3_jax.hypotheses import Hypotheses, search
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import Arena

_CHUNK_SIZE = 20


@dataclasses.dataclass(frozen=True)
class Exploration:
    """With later rounds, this is successive halving (Karnin, Koren and Somekh 2013)."""

    hypotheses: int = 100
    episodes: int = 10  # for each of them
    later_rounds: tuple[tuple[int, int], ...] = ()  # how many stay, and the episodes that each gets

    @property
    def rounds(self) -> list[tuple[int, int]]:
        rounds = [(self.hypotheses, self.episodes)]
        for kept, episodes in self.later_rounds:
            rounds.append((min(kept, rounds[-1][0]), episodes))
        return rounds

    @property
    def total_episodes(self) -> int:
        return sum(kept * episodes for kept, episodes in self.rounds)

    def run(
        self, agent: Agent, params: PyTree, arena: Arena, key: Array
    ) -> tuple[Hypotheses, Array]:
        """The last round's descriptions, by mean reward, and the mean reward of all episodes."""

        def earn(description: Array, key: Array, episodes: int) -> Array:
            plan = agent.plan(params, agent.concept(params, description), arena.grids)
            return arena.play(jax.nn.softmax(plan.logits), key, episodes)[1].rewards.sum()

        found = search(
            lambda params, _, key, greedy: agent.propose(params, key, greedy),
            lambda params, description, _, key: earn(description, key, self.episodes),
            *(params, None, jax.random.fold_in(key, 0), self.hypotheses),
            chunk_size=_CHUNK_SIZE,
        )
        earned, played = found.scores.sum(), self.episodes
        for number, (kept, episodes) in enumerate(self.rounds[1:], 1):
            descriptions, scores, log_probs = (field[:kept] for field in found)
            # The rivals get the same maps and starts, so that less of their difference is luck.
            more = jax.vmap(earn, (0, None, None))(
                descriptions, jax.random.fold_in(key, number), episodes
            )
            order = jnp.lexsort((-log_probs, -(scores + more)))
            found = Hypotheses(descriptions[order], (scores + more)[order], log_probs[order])
            earned, played = earned + more.sum(), played + episodes
        return found._replace(scores=found.scores / played), earned / self.total_episodes
