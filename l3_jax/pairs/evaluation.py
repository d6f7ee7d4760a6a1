"""Answering each task's last pair, given the pairs before it."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from l3_jax.pairs.learner import AnyLearner, Candidate
from l3_jax.pairs.tasks import Pair, Task

_BATCHES_AT_ONCE = 32  # bounds the hypotheses held in memory


class Answer(NamedTuple):
    """Holds what became of a query, and the description, if any, that was followed."""

    output: str
    description: str | None = None


# Stands in for the interpreter: from the descriptions drawn, the examples and the query.
Engine = Callable[[Sequence[Candidate], Sequence[Pair], str], Answer]


def answer_queries(
    learner: AnyLearner,
    tasks: Sequence[Task],
    seed: int = 0,
    *,
    told: bool = False,
    engine: Engine | None = None,
) -> Iterator[Answer]:
    """Yields the answer to each task's query.

    The oracles are those of the paper's Table 3. If the learner is `told`, it follows one of the
    task's own descriptions and searches for none. An `engine` runs the descriptions in its place.
    """
    stride = _BATCHES_AT_ONCE * learner.batching.size
    for start in range(0, len(tasks), stride):
        part = tasks[start : start + stride]
        examples = [task.pairs[:-1][: learner.most_examples] for task in part]
        queries = [task.pairs[-1][0] for task in part]
        singly = [[query] for query in queries]
        if learner.method.name != "l3":
            yield from (Answer(output) for (output,) in learner.imitate(examples, singly))
        elif engine:
            yield from map(engine, learner.describe(examples, seed, start), examples, queries)
        else:
            if told:
                numbered = enumerate(map(learner.wordings_of, part), start)
                texts = [random.Random(f"{seed}/{n}").choice(given) for n, given in numbered]
            else:
                texts = [best.description for best, *_ in learner.describe(examples, seed, start)]
            outputs = [output for (output,) in learner.follow(texts, singly)]
            yield from map(Answer, outputs, texts)
