import collections

import numpy as np

from l3_jax.strings.episodes import EpisodeSampler, Sampling
from l3_jax.strings.tasks import Task
from l3_jax.strings.vocabulary import Vocabulary

TASKS = [
    Task(tuple(("a" * n, "b" * n) for n in range(1, 10)), ("a becomes b", "turn every a into b")),
    Task((("c", "d"), ("cc", "dd")), ("c becomes d",)),
    Task((("e", ""), ("ee", ""), ("eee", ""), ("e" * 20, "")), ("drop e",)),
]
VOCABULARY = Vocabulary.of_tasks(TASKS)


def episodes(sampling, steps):
    sampler = EpisodeSampler(TASKS, VOCABULARY, sampling)
    for step in range(steps):
        batch = sampler(np.random.default_rng(step))
        for row, task in enumerate(batch.task):
            examples, queries = (
                [
                    (VOCABULARY.decode_word(word), VOCABULARY.decode_word(output))
                    for word, output in zip(pairs.inputs[row], pairs.outputs[row], strict=True)
                    if word.any()
                ]
                for pairs in (batch.examples, batch.queries)
            )
            yield task, examples, queries, VOCABULARY.decode_description(batch.description[row])


def test_episodes_hold_whole_pairs_of_one_task_and_no_query_is_an_example():
    sampling = Sampling(4, 3, 2, fewer_examples_rate=0.5, buckets=[(3, 3, 3), (9, 9, 4)])
    sizes = set()
    for task, examples, queries, description in episodes(sampling, 60):
        assert queries
        assert set(examples + queries) <= set(TASKS[task].pairs)
        assert not set(examples) & set(queries)
        assert description in TASKS[task].descriptions
        sizes.add(len(examples))
    assert sizes == {1, 2, 3}


def test_buckets_favour_no_task():
    drawn = collections.Counter(
        task for task, *_ in episodes(Sampling(2, 3, 1, buckets=[(2, 2, 3)]), 900)
    )
    assert all(abs(drawn[task] / 1800 - 1 / 3) < 0.05 for task in range(3))


def test_long_words_are_drawn_only_when_a_task_runs_out():
    longest = collections.defaultdict(int)
    for task, examples, queries, _ in episodes(Sampling(8, 3, 1, preferred_length=5), 10):
        longest[task] = max(longest[task], *(len(word) for word, _ in examples + queries))
    assert longest == {0: 5, 1: 2, 2: 20}


def test_short_words_are_preferred_only_early_in_training():
    sampling = Sampling(64, 3, 1, preferred_length=5, preferred_until=0.4)
    sampler = EpisodeSampler(TASKS[:1], VOCABULARY, sampling)
    batches = (sampler(np.random.default_rng(0), progress=share) for share in (0.4, 0.41))
    assert [np.count_nonzero(batch.examples.inputs, axis=-1).max() for batch in batches] == [5, 9]
