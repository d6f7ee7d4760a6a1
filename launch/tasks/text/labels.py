"""Users' labels: their spellings, the classes that they make, and those that look like slips."""

import collections
import decimal
import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from tree_jax.tasks.text.examples import NO_LABEL, Example

MAX_LABELS = 1000
HIDDEN = "-1"  # Hugging Face's label for a test row whose true one is secret
# With a leading zero, such as 007, it is a code and not a number.
_NUMBER = re.compile(r"[+-]?(?!0\d)\d{1,18}(\.\d{0,18})?([eE][+-]\d{1,2})?")
_LOOK_MISSING = {"na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "?", "\\n", "missing"}
_MOST_RARE_NAMED = 5
_MOST_FRACTIONS = 20  # half stars are classes, and a finer scale is a score


def meaning(label: str) -> decimal.Decimal | str:
    """Equal for the ways in which programs save one value: 1 and 1.0, or true and TRUE."""
    if _NUMBER.fullmatch(label):  # in the digits of any script
        return decimal.Decimal(label)
    return label.lower() if label.lower() in ("true", "false") else label


def classes_in(train: Iterable[Example]) -> list[str]:
    """One spelling of each label: the shortest that occurs, so a lone one stays as it is."""
    spellings: dict[object, str] = {}
    for label in sorted({example.label for example in train}, key=lambda text: (len(text), text)):
        spellings.setdefault(meaning(label), label)
    return sorted(set(spellings.values()) - {NO_LABEL})


def spelt_as(classes: Sequence[str], examples: Sequence[Example]) -> list[Example]:
    """With the classes' spellings. Unless it is a class, -1 becomes no label."""
    spellings = {meaning(HIDDEN): NO_LABEL, **{meaning(label): label for label in classes}}
    others = {example.label for example in examples} - set(classes)
    changes = {label: spellings[meaning(label)] for label in others if meaning(label) in spellings}
    return [
        example._replace(label=changes[example.label]) if example.label in changes else example
        for example in examples
    ]


def check_classes(train: Sequence[Example], source: str, config: ConfigDict) -> list[str]:
    """The classes of the task `text`. Refuses a column that cannot be one of classes."""
    classes = classes_in(train)
    numbers = [value for value in map(meaning, classes) if isinstance(value, decimal.Decimal)]
    mostly_single = 2 * len(numbers) > len(train)
    if any(number != int(number) for number in numbers):
        are_scores = len(numbers) > _MOST_FRACTIONS or (mostly_single and len(numbers) >= 5)
    else:
        are_scores = mostly_single and len(numbers) > _MOST_FRACTIONS
    if are_scores and not config.data.numbers_are_classes:
        raise UserError(
            f"{source}: the labels are {len(numbers)} different numbers from {min(numbers)} to "
            f"{max(numbers)}, and each would be a class; this task predicts no scores. Round them "
            "into a few classes, see --config.data.label_column, or keep them all by "
            "--config.data.numbers_are_classes=true"
        )
    if not 2 <= len(classes) <= MAX_LABELS:
        raise UserError(
            f"{source}: the training rows have {len(classes)} different label(s), such as "
            f"{classes[0][:40]!r}, and from 2 to {MAX_LABELS} are needed. "
            "See config.data.label_column and config.data.no_label"
        )
    return classes


def count_note(examples: Iterable[Example], split: str) -> str:
    """For the log: how many rows each class has."""
    counts = collections.Counter(example.label for example in examples)
    listed = ", ".join(f"{label[:40]} ({count})" for label, count in sorted(counts.items()))
    return f"classes of the {split} rows: {listed}"


def doubts(splits: Mapping[str, Sequence[Example]]) -> list[str]:
    """Warnings on classes that are rare, look like missing values, or look alike."""
    rows = collections.defaultdict(list)
    for examples in splits.values():
        for example in examples:
            rows[example.label].append(example)
    sizes = sorted(map(len, rows.values()))
    rare_up_to = min(max(2, sum(sizes) // 1000), sizes[len(sizes) // 2] // 10)

    def warning(label: str, problem: str, advice: str) -> str:
        first = min(rows[label], key=lambda example: example.origin.line or 0)
        return (
            f"warning: {first.origin.place}: the class {label[:40]!r} {problem}, with "
            f"{len(rows[label])} row(s). {advice}"
        )

    missing = [label for label in rows if label.casefold() in _LOOK_MISSING or label == HIDDEN]
    leave_out = f"--config.data.no_label='{','.join(['-', *sorted(missing)])}' leaves such rows out"
    notes = [warning(label, "looks like a missing value", leave_out) for label in missing]
    rare = [label for label in rows if len(rows[label]) <= rare_up_to and label not in missing]
    causes = "It may be a slip, a header, or part of a text whose commas need quotes"
    notes += [warning(label, "is rare", causes) for label in rare[:_MOST_RARE_NAMED]]
    if rare[_MOST_RARE_NAMED:]:
        notes.append(f"warning: {len(rare) - _MOST_RARE_NAMED} more classes are as rare")
    alike: dict[str, str] = {}
    for label in sorted(rows):
        if (twin := alike.setdefault(label.casefold().rstrip("."), label)) != label:
            notes.append(f"{twin!r} and {label!r} are taken as different labels")
    return notes


def unseen_labels(examples: Sequence[Example], labels: Collection[str], split: str) -> list[str]:
    """A note on them, if there are any."""
    known = set(labels)
    strays = [example for example in examples if example.label not in known]
    if not strays:
        return []
    return [
        f"{len(strays)} {split} rows have a label that training lacks, such as "
        f"{strays[0].label[:40]!r} ({strays[0].origin.place}); they count as wrong"
    ]
