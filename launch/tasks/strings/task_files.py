"""Task files: the paper's corpus.json, or JSON lines."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeGuard

from l3_jax.strings.tasks import MAX_DESCRIPTION_LENGTH, Task, check_pair
from l3_jax.strings.vocabulary import tokenize
from launch.data.files import json_lines, parse_each, parse_json, read_text
from launch.data.splits import by_split, split_of
from launch.runtime.errors import UserError, closest

_FIELDS = ("examples", "descriptions", "split", "rule")
_CORPUS = re.compile(r'\s*\{\s*"(train|val|test)"\s*:\s*\[')


def read_tasks(path: Path) -> dict[str, list[Task]]:
    """The tasks by split. Where only some name a split, the others are for training."""
    text = read_text(path)
    records = _corpus_records(text, path) if _CORPUS.match(text) else json_lines(text, path, "task")
    if named := parse_each(records, path, lambda record, _: parse_record(record)):
        return by_split(named)
    raise UserError(f"{path}: the file holds no task")


def _corpus_records(text: str, path: Path) -> Iterator[tuple[str, Any]]:
    """The corpus wraps words, rules and descriptions in < and >."""

    def unwrap(wrapped: Any) -> Any:
        if (wrapped[0], wrapped[-1]) != ("<", ">"):
            raise TypeError(f"{json.dumps(wrapped)} is not wrapped in < and >")
        return wrapped[1:-1]

    for split, tasks in parse_json(text, path).items():
        place = split
        try:
            for number, task in enumerate(tasks, 1):
                place = f"{split} task {number}"
                yield (
                    place,
                    {
                        "examples": [[unwrap(word) for word in pair] for pair in task["examples"]],
                        "descriptions": [" ".join(unwrap(hint)) for hint in task["hints_aug"]],
                        "rule": unwrap(task["re"]),
                        "split": split,
                    },
                )
        except (LookupError, TypeError) as error:
            raise UserError(
                f"{path}, {place}: not in the layout of the paper's corpus: {error!r}"
            ) from None


def parse_record(record: object) -> tuple[str, Task]:
    """One task and its split. Raises ValueError."""
    if not isinstance(record, dict):
        raise ValueError(
            'expected one object such as {"examples": [["cat", "cats"], ["dog", "dogs"]]}'
        )
    fields = {
        str(name).strip().lower(): value for name, value in record.items() if value is not None
    }
    for name in fields:
        # Other fields are the user's own, but a near miss would lose data without a word.
        if name not in _FIELDS and (meant := closest(name, _FIELDS)) and meant not in fields:
            raise ValueError(f"unknown field {name!r}. Did you mean {meant}?")

    examples = fields.get("examples")
    if not isinstance(examples, list) or len(examples) < 2:
        raise ValueError('"examples" must be a list of at least two [input, output] pairs')
    for number, pair in enumerate(examples, 1):
        if not (_is_list_of_text(pair) and len(pair) == 2):
            raise ValueError(f"example {number} must be a pair of strings, [input, output]")
    pairs = tuple((_clean(word), _clean(output)) for word, output in examples)
    for pair in pairs:
        check_pair(*pair)

    descriptions, rule = fields.get("descriptions", []), fields.get("rule", "")
    if not _is_list_of_text(descriptions):
        raise ValueError('"descriptions" must be a list of strings')
    if not isinstance(rule, str) or len(rule) > MAX_DESCRIPTION_LENGTH:
        raise ValueError(f'"rule" must be a string of at most {MAX_DESCRIPTION_LENGTH} characters')
    for text in descriptions:
        if len(text) > MAX_DESCRIPTION_LENGTH and len(tokenize(text, ())) > MAX_DESCRIPTION_LENGTH:
            raise ValueError(
                f"a description is longer than the limit of {MAX_DESCRIPTION_LENGTH} words"
            )

    texts = tuple(_clean(text) for text in descriptions if text.strip())
    return split_of(fields), Task(pairs, texts, _clean(rule) or None)


def _is_list_of_text(value: object) -> TypeGuard[list[str]]:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _clean(text: str) -> str:
    text.encode()  # a ValueError for half of a surrogate pair, which JSON allows
    return sys.intern(unicodedata.normalize("NFC", text))
