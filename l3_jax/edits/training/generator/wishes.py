"""What a person might want from a record: some of its parts, edited and joined."""

import re
from collections.abc import Callable

from l3_jax.edits.language.cells import without_accents
from l3_jax.edits.language.steps.rewrites import CASES
from l3_jax.edits.training.generator.records import Record
from l3_jax.edits.training.generator.words import Writer

Wish = Callable[[Record], str]  # gives "" if the record lacks a part
_JOINERS = (" ",) * 5 + (", ", ", ", "-", "-", "", "", ".", ". ", "_", "/", ": ", " - ", ",")
_CASE_WEIGHTS = (8, 7, 6, 1, 0.3)


def _edit(writer: Writer, sample: str) -> Callable[[str], str]:
    """An edit by position, class or delimiter that suits texts like the sample."""
    rng = writer.rng
    size = rng.choice((1, 1, 2, 2, 3, 3, 4, 5))
    start = rng.randint(1, 4)
    joiner = rng.choice(("", "", ".", " ", "-", "_"))
    edits: list[Callable[[str], str]] = [
        lambda text: text[:size],
        lambda text: text[:size],
        lambda text: text[-size:],
        rng.choice(
            (
                lambda text: text[size:],
                lambda text: text[:-size],
                lambda text: text[1:-1],
                lambda text: text[start : start + size],
                lambda text: "*" * len(text[:-4]) + text[-4:],
            )
        ),
    ]
    if " " in sample:
        edits += [
            lambda text: text.split()[0],
            lambda text: text.split()[-1],
            lambda text: "".join(text.split()[1:2]),
            lambda text: " ".join(text.split()[1:]),
            lambda text: " ".join(text.split()[:-1]),
            lambda text: " ".join(text.split()[:2]),
            lambda text: joiner.join(word[0] for word in text.split()),
            lambda text: joiner.join(text.split()),
            lambda text: joiner.join(re.sub(r"[^\w\s]", "", text).split()),
        ]
    if marks := re.findall(r"[^\w\s]", sample):
        mark = rng.choice(marks)
        edits += [
            lambda text: text.replace(mark, joiner),
            lambda text: text.replace(mark, ""),
            lambda text: text.rstrip(mark) if sample.endswith(mark) else text.rpartition(mark)[0],
            lambda text: text.partition(mark)[0].strip(),
            lambda text: text.partition(mark)[-1].strip(),
            lambda text: text.rpartition(mark)[-1].strip(),
        ]
    runs = [run for run in (r"\d+", r"[^\W\d_]+", "[A-Z]+", "[a-z]+") if re.search(run, sample)]
    if len(runs) > 1 and not sample.istitle():
        run = rng.choice(runs)
        edits += [
            lambda text: "".join(re.findall(run, text)),
            lambda text: "".join(re.findall(run, text)[:1]),
            lambda text: "".join(re.findall(run, text)[-1:]),
            lambda text: re.split(run, text)[0].strip(),
            lambda text: re.split(run, text, maxsplit=1)[-1].strip(),
            lambda text: re.sub(run, "", text).strip(),
        ]
    if not sample.isascii():
        edits += [without_accents] * 3
    return rng.choice(edits)


def _part(writer: Writer, sample: Record) -> Wish:
    rng = writer.rng
    index = rng.choice([index for index, value in enumerate(sample.values) if value])
    keys = list(sample.values[index])
    is_alone = len(sample.values) == 1
    key = "text" if writer.chance(0.05 if is_alone else 0.55) else rng.choice(keys)
    is_whole_row = writer.chance(0.06)

    def select(record: Record) -> str:
        return record.row[0] if is_whole_row else record.values[index].get(key, "")

    steps: list[Callable[[str], str]] = []
    is_whole = is_whole_row or (is_alone and key == "text")
    if writer.chance(0.7 if is_whole else 0.12 if key in ("text", "first", "last") else 0.02):
        steps.append(_edit(writer, select(sample)))
    if writer.chance(0.4 if is_whole else 0.17):
        steps += rng.choices(list(CASES.values()), _CASE_WEIGHTS)

    def wish(record: Record) -> str:
        text = select(record)
        for step in steps:
            text = step(text) if text.strip() else ""
        return text

    return wish


def _in_place(writer: Writer, sample: Record) -> Wish:
    """The whole cell, with the case of one part of it changed."""
    index = writer.rng.choice([index for index, value in enumerate(sample.values) if value])
    key = writer.rng.choice(list(sample.values[index]))
    (case,) = writer.rng.choices(list(CASES.values()), _CASE_WEIGHTS)

    def wish(record: Record) -> str:
        part = record.values[index].get(key, "")
        return record.row[0].replace(part, case(part)) if record.row[0].count(part) == 1 else ""

    return wish


def draw_wish(writer: Writer, sample: Record) -> Wish:
    """Settles what one task's output is."""
    rng = writer.rng
    if len(sample.row) == 1 and writer.chance(0.05):
        return _in_place(writer, sample)
    parts: list[Wish] = []
    count = rng.choice((1,) * (12 if len(sample.values) > 1 else 25) + (2,) * 5 + (3, 3, 4))
    for _ in range(2 * count):
        part = _part(writer, sample)
        text = part(sample).lower()
        texts = [earlier(sample).lower() for earlier in parts]
        if len(parts) < count and not any(text in other or other in text for other in texts):
            parts.append(part)
    usual = rng.choice(_JOINERS)
    constants = [
        usual if writer.chance(0.75) else rng.choice((*_JOINERS, f" {writer.word()} "))
        for _ in parts
    ]
    constants[0], ending = "", ""
    if writer.chance(0.2):
        word = writer.word()
        constants[0], ending = rng.choice(
            (
                (f"{word.capitalize()} ", ""),
                (f"{word.capitalize()}: ", ""),
                (f"{writer.letters(2, 3)}-", ""),
                (f"{writer.digits(1, 3)}{rng.choice(('-', ' ', ''))}", ""),
                (f"{writer.phrase(1, 3)} ", rng.choice("!.;")),
                ("", f"@{word}.com"),
                ("", f" {word}"),
                ("", rng.choice((".", "%", ".00", "0", "s"))),
                (rng.choice("$#@+"), ""),
                ("(", ")"),
                ('"', '"'),
            )
        )

    missing = rng.choice(("N/A", "none", "-")) if writer.chance(0.15) else ""

    def wish(record: Record) -> str:
        texts = [part(record) for part in parts]
        pairs = zip(constants, texts, strict=True)
        return (
            "".join(constant + text for constant, text in pairs) + ending if all(texts) else missing
        )

    return wish
