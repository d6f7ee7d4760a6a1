"""Exact match on each task's last pair, given the pairs before it."""

import random
from collections.abc import Iterator, Sequence

from l3_jax.strings.learner import Candidate, Learner
from l3_jax.strings.rules import Rule
from l3_jax.strings.tasks import MAX_EXAMPLES, Pair, Task

_BATCHES_AT_ONCE = 32  # bounds the hypotheses held in memory


def check_answers(
    learner: Learner, tasks: Sequence[Task], seed: int = 0, oracle: str | None = None
) -> Iterator[bool]:
    """Yields whether each task's query comes out right.

    The oracles are those of the paper's Table 3. With `description`, one of the task's own is
    followed and nothing is searched. With `engine`, a regex engine stands in for the interpreter.
    """
    stride = _BATCHES_AT_ONCE * learner.batching.size
    for start in range(0, len(tasks), stride):
        some = tasks[start : start + stride]
        predictions = _predict(learner, some, seed, start, oracle)
        for task, edited in zip(some, predictions, strict=True):
            _, wanted = task.pairs[-1]
            yield edited == [wanted]


def _predict(
    learner: Learner, tasks: Sequence[Task], seed: int, first_number: int, oracle: str | None
) -> list[list[str]]:
    examples = [task.pairs[:-1][:MAX_EXAMPLES] for task in tasks]
    queries = [[word] for word, _ in (task.pairs[-1] for task in tasks)]
    if learner.method.name != "l3":
        return learner.imitate(examples, queries)
    if oracle == "description":
        wordings = [task.annotations(learner.vocabulary.language) for task in tasks]
        numbered = enumerate(wordings, first_number)
        told = [random.Random(f"{seed}/{number}").choice(texts) for number, texts in numbered]
        return learner.follow(told, queries)
    found = learner.describe(examples, seed, first_number)
    if oracle == "engine":
        return [run_engine(*task) for task in zip(found, examples, queries, strict=True)]
    return learner.follow([candidates[0].description for candidates in found], queries)


def run_engine(
    candidates: Sequence[Candidate], examples: Sequence[Pair], words: Sequence[str]
) -> list[str]:
    """Applies the expression that reproduces most examples; of several, the likeliest."""
    by_prior = sorted(candidates, key=lambda candidate: -candidate.log_prob)
    parsed = [Rule.parse(candidate.description) for candidate in by_prior]
    rules = [rule for rule in parsed if rule is not None]
    if not rules:
        return list(words)
    best = max(rules, key=lambda rule: sum(rule.apply(word) == output for word, output in examples))
    return [best.apply(word) for word in words]
