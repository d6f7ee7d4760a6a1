"""Sentences and terms for the tests."""

import random


def verb_last_pairs(count, depth, seed):
    """A made-up language, whose modifiers come first and whose particles come after."""
    rng = random.Random(seed)

    def noun_phrase(nouns, depth):
        noun = nouns.pop()
        if not depth:
            return noun, noun.upper()
        words, term = noun_phrase(nouns, depth - 1)
        return f"{words} no {noun}", f"{noun.upper()} ( of = {term} )"

    lines = []
    for _ in range(count):
        nouns, verb = rng.sample([f"n{n}" for n in range(20)], 20), f"v{rng.randrange(5)}"
        (who, agent), (what, theme) = (noun_phrase(nouns, rng.choice(depth)) for _ in range(2))
        words = " ".join(rng.sample([f"{who} ga", f"{what} o"], 2))
        lines.append(f"{words} {verb}\t{verb.upper()} ( agent = {agent} , theme = {theme} )\n")
    return "".join(lines)


def training_flags(folder):
    (folder / "pairs").mkdir(exist_ok=True)
    for seed, (name, count) in enumerate({"train": 40, "test": 7}.items()):
        (folder / f"pairs/{name}.tsv").write_text(verb_last_pairs(count, (0, 1), seed))
    return [f"--data={folder}/pairs"]
