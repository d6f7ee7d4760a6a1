"""What real tables have and tidy ones lack: placeholders, remarks, stray rows and typos."""

import string
from random import Random

from l3_jax.edits.language.rules import Example
from l3_jax.edits.training.generator.lookups import Job
from l3_jax.edits.training.generator.words import Writer

_PLACEHOLDERS = "n/a N/A NA #N/A - -- ? ??? 0 none None NULL null NaN TBD unknown Unknown".split()
_REMARKS = ("{} ({word})", "{}*", "{}?", "{} - {word}", "~{}", "{word}: {}", '"{}"', "{};", "{} 2")


def blemished(writer: Writer, job: Job, other_job: Job) -> Job:
    """The job, with a few rows that hold no value, bear a remark, or belong to the other job."""
    rng = writer.rng
    kind, rate = rng.choice(("placeholder", "remark", "stray")), rng.choice((0.06, 0.12, 0.2))

    def draw() -> Example:
        row, output = job()
        if not writer.chance(rate):
            return Example(row, output)
        if kind == "placeholder":
            words = (*_PLACEHOLDERS, writer.word(), f"{writer.word()} {writer.word()}")
            # No rule should be credited with making something of it.
            return Example((rng.choice(words),) * len(row), "(no value)")
        cells, column = list(row), rng.randrange(len(row))
        if kind == "remark":
            cells[column] = rng.choice(_REMARKS).format(row[column], word=writer.word())
            return Example(tuple(cells), output)
        other_row, other_output = other_job()
        return Example((other_row * len(row))[: len(row)], other_output)

    return draw


def mistyped(text: str, rng: Random) -> str:
    """The text with one slip: keys swapped, or one left out, doubled, wrong or miscased."""
    at = rng.randrange(len(text))
    before, key, after = text[:at], text[at], text[at + 1 :]
    keys = string.digits if key.isdigit() else string.ascii_lowercase if key.isalpha() else " .,-"
    wrong = rng.choice(keys).upper() if key.isupper() else rng.choice(keys)
    return rng.choice(
        (
            *[before + after[:1] + key + after[1:]] * 2,
            *[before + after] * 2,
            *[before + wrong + after] * 2,
            before + key + key + after,
            before + key + wrong + after,
            before + key.swapcase() + after,
        )
    )
