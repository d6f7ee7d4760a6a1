"""Exact match on each task's last pair, given the pairs before it."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from l3_jax.strings.learner import Candidate, Learner
from l3_jax.strings.rules import Rule
from l3_jax.strings.tasks import MAX_EXAMPLES, Pair, Task

_BATCHES_AT_ONCE = 32  # bounds the hypotheses held in memory


class Answer(NamedTuple):
    """Holds what became of a query, and the description, if any, that was followed."""

    output: str
    description: str | None = None


def answer_queries(
    learner: Learner, tasks: Sequence[Task], seed: int = 0, oracle: str | None = None
) -> Iterator[Answer]:
    """Yields the answer to each task's query.

    The oracles are those of the paper's Table 3. With `description`, one of the task's own is
    followed and nothing is searched. With `engine`, a regex engine stands in for the interpreter.
    """
    stride = _BATCHES_AT_ONCE * learner.batching.size
    for start in range(0, len(tasks), stride):
        yield from _answer(learner, tasks[start : start + stride], seed, start, oracle)


def _answer(
    learner: Learner, tasks: Sequence[Task], seed: int, first_number: int, oracle: str | None
) -> list[Answer]:
    examples = [task.pairs[:-1][:MAX_EXAMPLES] for task in tasks]
    queries = [word for word, _ in (task.pairs[-1] for task in tasks)]
    singly = [[query] for query in queries]
    if learner.method.name != "l3":
        return [Answer(output) for (output,) in learner.imitate(examples, singly)]
    if oracle == "description":
        wordings = [task.annotations(learner.vocabulary.language) for task in tasks]
        numbered = enumerate(wordings, first_number)
        texts = [random.Random(f"{seed}/{number}").choice(given) for number, given in numbered]
    else:
        found = learner.describe(examples, seed, first_number)
        if oracle == "engine":
            return list(map(run_engine, found, examples, queries))
        texts = [candidates[0].description for candidates in found]
    edited = learner.follow(texts, singly)
    return [Answer(output, text) for (output,), text in zip(edited, texts, strict=True)]


def run_engine(candidates: Sequence[Candidate], examples: Sequence[Pair], query: str) -> Answer:
    """Applies the expression that reproduces most examples; of several, the likeliest."""
    by_prior = sorted(candidates, key=lambda candidate: -candidate.log_prob)
    parsed = [Rule.parse(candidate.description) for candidate in by_prior]
    rules = [rule for rule in parsed if rule is not None]
    if not rules:
        return Answer(query)
    best = max(rules, key=lambda rule: sum(rule.apply(word) == output for word, output in examples))
    return Answer(best.apply(query), str(best))
