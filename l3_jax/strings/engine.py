"""The oracle of the paper's Table 3, in which a regex engine stands in for the interpreter."""

from collections.abc import Sequence

from l3_jax.pairs.evaluation import Answer
from l3_jax.pairs.learner import Candidate
from l3_jax.pairs.tasks import Pair
from l3_jax.strings.rules import Rule


def run_engine(candidates: Sequence[Candidate], examples: Sequence[Pair], query: str) -> Answer:
    """Applies the expression that reproduces most examples; of several, the likeliest."""
    by_prior = sorted(candidates, key=lambda candidate: -candidate.log_prob)
    parsed = [Rule.parse(candidate.description) for candidate in by_prior]
    rules = [rule for rule in parsed if rule is not None]
    if not rules:
        return Answer(query)
    best = max(rules, key=lambda rule: sum(rule.apply(word) == output for word, output in examples))
    return Answer(best.apply(query), str(best))
