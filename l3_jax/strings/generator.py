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
    """Draws a rule as the paper's corpus does, but allows z, which no rule of the corpus has."""
    letters = string.ascii_lowercase
    anchor = rng.choice(("start", "start", "end", None))
    kinds = letters, ANY + VOWEL + CONSONANT
    match = [rng.choice(rng.choice(kinds)) for _ in range(rng.randint(1, 2))]
    size = rng.randrange(3)
    replacement = [MATCH if rng.randrange(3) == 0 else rng.choice(letters) for _ in range(size)]
    return Rule(tuple(match), tuple(replacement), anchor == "start", anchor == "end")


def generate_tasks(
    split: str,
    count: int,
    seed: int = 0,
    *,
    words: Sequence[str] = WORDS,
    without_rules: Collection[str | None] = (),
) -> list[Task]:
    """Generates tasks with distinct rules. No two splits of one seed share a rule.

    Half of a rule's 30 words are chosen to be changed by it; the rest are any words.

    Args:
      split: "train", whose tasks have all 30 pairs, or "val" or "test", whose tasks have 6.
      count: how many tasks.
      seed: fixes the tasks, and the split that each rule belongs to.
      words: the inputs to draw from; by default, a model-written list of English words.
      without_rules: rules to leave out, in the notation of `Task.rule`.

    Returns:
      The tasks, each with its rule and up to 8 descriptions from model-written templates.

    Raises:
      ValueError: if the split has fewer usable rules than `count`.
    """
    rng = random.Random(f"{seed}/{split}")

    @functools.cache
    def words_matching(pattern: str) -> list[str]:
        return list(filter(re.compile(pattern).search, words))

    seen, tasks, misses = set(without_rules), list[Task](), 0
    while len(tasks) < count:
        rule, misses = draw_rule(rng), misses + 1
        if misses > _PATIENCE:
            found = len(tasks)
            raise ValueError(f"the generator found only {found} rules for {count} {split} tasks")
        home = _SPLITS[zlib.crc32(f"{seed}/{rule}".encode()) % len(_SPLITS)]
        if str(rule) in seen or home != split:
            continue
        seen.add(str(rule))
        matching = words_matching(rule.pattern)
        changes_nothing = rule.replacement in ((MATCH,), rule.match)
        if changes_nothing or len(matching) < max(15, _LEAST_SHARE_CHANGED * len(words)):
            continue
        chosen = list(dict.fromkeys(rng.sample(matching, 15) + rng.sample(words, 30)))[:30]
        chosen = rng.sample(chosen, 30 if split == "train" else 6)
        descriptions = dict.fromkeys(describe(rule, rng) for _ in range(_DESCRIPTIONS))
        pairs = tuple((word, rule.apply(word)) for word in chosen)
        tasks.append(Task(pairs, tuple(descriptions), str(rule)))
        misses = 0
    return tasks
