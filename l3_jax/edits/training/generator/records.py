"""Rows of one or more columns, each of which runs several values together."""

from collections.abc import Callable
from typing import NamedTuple

from l3_jax.edits.language.pieces import Row
from l3_jax.edits.training.generator import quantity_fields, text_fields
from l3_jax.edits.training.generator.text_fields import Value
from l3_jax.edits.training.generator.words import Writer

_KINDS = {
    text_fields.person: 12,
    text_fields.phrase: 10,
    text_fields.place: 8,
    text_fields.category: 7,
    text_fields.code: 8,
    text_fields.phone: 4,
    text_fields.email: 4,
    text_fields.path: 4,
    text_fields.address: 4,
    text_fields.jumble: 5,
    text_fields.identifier: 1,
    text_fields.version: 2,
    text_fields.sentence: 3,
    text_fields.listing: 2,
    quantity_fields.integer: 9,
    quantity_fields.amount: 12,
    quantity_fields.measurement: 4,
    quantity_fields.date: 9,
    quantity_fields.time: 3,
    quantity_fields.timestamp: 1,
}
# A cell of one value is more often there to be computed with.
_KINDS_ALONE = _KINDS | {
    quantity_fields.amount: 30,
    quantity_fields.date: 25,
    quantity_fields.time: 18,
    text_fields.jumble: 12,
    text_fields.person: 18,
    text_fields.phone: 9,
    text_fields.category: 1,
    text_fields.place: 3,
}
_DELIMITERS = (
    (" ",) * 6 + (", ",) * 4 + (",", ",", "; ", ";", " - ", " | ", "|", ": ", "_", "/", "\t")
)
_WRAPPINGS = ("({})", "({})", "[{}]", '"{}"', "<{}>", "#{}", "{}.", "{}:")


class Record(NamedTuple):
    """A row, and what it is made of. A value that the row lacks is empty."""

    row: Row
    values: list[Value]


def record_maker(writer: Writer) -> Callable[[], Record]:
    """Settles the columns of one task, and gives a function that draws its records."""
    rng = writer.rng
    count = rng.choice((1,) * 12 + (2,) * 5 + (3,) * 4 + (4, 4, 5))
    kinds = _KINDS if count > 1 else _KINDS_ALONE
    fields = [kind(writer) for kind in rng.choices(list(kinds), list(kinds.values()), k=count)]
    is_spread = count < 5 and writer.chance(0.2)
    usual = rng.choice((*_DELIMITERS, *(" ",) * 8, f" {writer.word()} "))
    delimiters = [usual if writer.chance(0.7) else rng.choice(_DELIMITERS) for _ in fields]
    wrappings = [_wrapping(writer, count) for _ in fields]
    optional = (
        rng.choice((count - 1, rng.randrange(count))) if count > 1 and writer.chance(0.2) else None
    )
    if count > 1 and writer.chance(0.04):
        wrappings = ['"{}"'] * count
    is_badly_spaced, is_badly_cased = writer.chance(0.1), writer.chance(0.08)

    def draw() -> Record:
        values = [field() for field in fields]
        if is_badly_cased:
            case = rng.choice((str, str, str.lower, str.upper))
            values = [{key: case(text) for key, text in value.items()} for value in values]
        if optional is not None and writer.chance(0.3):
            values[optional] = {}
        texts = [
            wrapping.format(value["text"]) if value else ""
            for wrapping, value in zip(wrappings, values, strict=True)
        ]
        if is_spread:
            return Record(tuple(texts), values)
        line, starts = "", []
        for text, delimiter in zip(texts, delimiters, strict=True):
            if is_badly_spaced and writer.chance(0.3):
                delimiter = rng.choice(
                    (delimiter + " ", " " + delimiter, delimiter.strip() or "  ")
                )
            line += delimiter if line and text else ""
            starts.append(len(line))
            line += text
        for index, value in enumerate(values):
            if value and count > 1:
                value["all else"] = _without(line, starts, texts, index)
            if value and index > 0:
                value["and what follows"] = line[starts[index] :]
            if value and 0 < index < count - 1:
                value["and what precedes"] = line[: starts[index] + len(texts[index])]
        return Record((line,), values)

    return draw


def _without(line: str, starts: list[int], texts: list[str], index: int) -> str:
    """The line, less one value and a delimiter beside it."""
    if any(texts[index + 1 :]):
        following = next(later for later in range(index + 1, len(texts)) if texts[later])
        return line[: starts[index]] + line[starts[following] :]
    ends = [start + len(text) for start, text in zip(starts[:index], texts, strict=False) if text]
    return line[: max(ends, default=0)]


def _wrapping(writer: Writer, count: int) -> str:
    """Brackets, a label or a tag around a value, or nothing."""
    if writer.chance(0.85 if count == 1 else 0.7):
        return "{}"
    label = writer.word()
    labelled = (
        f"{label.capitalize()}: {{}}",
        f"{label}={{}}",
        f'{label}="{{}}"',
        f"{label} {{}}",
        f"{{}} {label}",
        f"{writer.phrase(2, 3).lower()} {{}}",
        f"<{label}>{{}}</{label}>",
        f"{label}({{}})",
        f'<{label} {writer.word()}="{{}}">',
        f"{{}}({label})",
        f"({{}} {label})",
    )
    return writer.rng.choice((*_WRAPPINGS, *labelled))
