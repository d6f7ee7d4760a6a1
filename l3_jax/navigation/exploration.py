"""Concept learning, first half: trying out descriptions, and keeping the one that earns most."""

import dataclasses

import jax
from jaxtyping import Array, PyTree

from l3_jax.hypotheses import Hypotheses, rank, search
from l3_jax.navigation.agent import Agent
from l3_jax.navigation.arena import Arena

_CHUNK_SIZE = 20


@dataclasses.dataclass(frozen=True)
class Exploration:
    """Searches by reward. Later rounds are successive halving (Karnin et al. 2013)."""

    hypotheses: int = 100
    episodes: int = 10  # for each of them
    later_rounds: tuple[tuple[int, int], ...] = ()  # how many stay, and the episodes that each gets

    @property
    def rounds(self) -> list[tuple[int, int]]:
        """Lists how many descriptions each round tries, and the episodes that each gets."""
        rounds, left = [(self.hypotheses, self.episodes)], self.hypotheses
        for kept, episodes in self.later_rounds:
            left = min(kept, left)
            rounds.append((left, episodes))
        return rounds

    @property
    def total_episodes(self) -> int:
        """Counts the episodes of all rounds."""
        return sum(kept * episodes for kept, episodes in self.rounds)

    def run(
        self, agent: Agent, params: PyTree, arena: Arena, key: Array
    ) -> tuple[Hypotheses, Array]:
        """Gives the last round's descriptions by mean reward, and all episodes' mean reward."""

        def earn(description: Array, key: Array, episodes: int) -> Array:
            plan = agent.plan(params, agent.concept(params, description), arena.grids)
            _, played = arena.play(jax.nn.softmax(plan.logits), key, episodes)
            return played.rewards.sum()

        found = search(
            lambda params, _, key, greedy: agent.propose(params, key, greedy),
            lambda params, description, _, key: earn(description, key, self.episodes),
            params,
            examples=None,
            key=jax.random.fold_in(key, 0),
            num_hypotheses=self.hypotheses,
            chunk_size=_CHUNK_SIZE,
        )
        earned, played = found.scores.sum(), self.episodes
        for number, (kept, episodes) in enumerate(self.rounds[1:], 1):
            descriptions, scores, log_probs = (field[:kept] for field in found)
            # The rivals get the same maps and starts, so that less of their difference is luck.
            round_key = jax.random.fold_in(key, number)
            more = jax.vmap(earn, (0, None, None))(descriptions, round_key, episodes)
            found = rank(Hypotheses(descriptions, scores + more, log_probs))
            earned, played = earned + more.sum(), played + episodes
        return found._replace(scores=found.scores / played), earned / self.total_episodes
