"""Seeded string editing tasks of the paper's family."""

import functools
import random
import re
import string
import zlib
from collections.abc import Collection, Sequence

from l3_jax.strings.rules import ANY, CONSONANT, MATCH, VOWEL, Rule
from l3_jax.strings.tasks import Task
from l3_jax.strings.wording import describe
from l3_jax.strings.words import WORDS

# A rule's hash picks its split, so no two splits share a rule, whatever their sizes.
_SPLITS = ("val", "test", *["train"] * 6)
_LEAST_SHARE_CHANGED = 0.17  # of all words; the corpus leaves out rarer rules too
_DESCRIPTIONS = 8
_PATIENCE = 100_000


def draw_rule(rng: random.Random) -> Rule:
    """Follows the distribution of the paper's corpus, which has no z in its rules; we allow it."""
    letters = string.ascii_lowercase
    anchor = rng.choice(("start", "start", "end", None))
    match = [
        rng.choice(rng.choice((letters, ANY + VOWEL + CONSONANT))) for _ in range(rng.randint(1, 2))
    ]
    replacement = [
        rng.choice(letters) if rng.randrange(3) else MATCH for _ in range(rng.randrange(3))
    ]
    return Rule(tuple(match), tuple(replacement), anchor == "start", anchor == "end")


def generate_tasks(
    split: str,
    count: int,
    seed: int = 0,
    *,
    words: Sequence[str] = WORDS,
    without_rules: Collection[str | None] = (),
) -> list[Task]:
    """Tasks with distinct rules: 30 pairs each for `train`, and 6 for `val` and `test`.

    Half of a rule's 30 words are chosen to be changed by it; the rest are any words.
    """
    rng = random.Random(f"{seed}/{split}")

    @functools.cache
    def words_matching(pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).search, words))

    seen, tasks, misses = set(without_rules), list[Task](), 0
    while len(tasks) < count:
        rule, misses = draw_rule(rng), misses + 1
        if misses > _PATIENCE:
            raise ValueError(
                f"the generator found only {len(tasks)} rules for {count} {split} tasks"
            )
        if (
            str(rule) in seen
            or _SPLITS[zlib.crc32(f"{seed}/{rule}".encode()) % len(_SPLITS)] != split
        ):
            continue
        seen.add(str(rule))
        matching = words_matching(rule.pattern)
        changes_nothing = rule.replacement in ((MATCH,), rule.match)
        if changes_nothing or len(matching) < max(15, _LEAST_SHARE_CHANGED * len(words)):
            continue
        chosen = list(dict.fromkeys(rng.sample(matching, 15) + rng.sample(words, 30)))[:30]
        chosen = rng.sample(chosen, 30 if split == "train" else 6)
        descriptions = dict.fromkeys(describe(rule, rng) for _ in range(_DESCRIPTIONS))
        tasks.append(
            Task(tuple((word, rule.apply(word)) for word in chosen), tuple(descriptions), str(rule))
        )
        misses = 0
    return tasks
