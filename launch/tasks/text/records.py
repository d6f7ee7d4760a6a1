"""Which fields each task reads, and from those fields to examples."""

import re
import unicodedata
from collections.abc import Iterable

from ml_collections import ConfigDict

from launch.data.tables import Layout
from launch.runtime.errors import UserError
from launch.tasks.text.config import MAX_ROW_TOKENS
from launch.tasks.text.corpora import LABELS, PAIR_TASKS, SENTIMENTS
from launch.tasks.text.files import TREE, Record
from tree_jax.tasks.text.examples import NO_LABEL, Example, read_tree
from tree_jax.tasks.text.tokens import tokenise

_PARSES = ("sentence1_binary_parse", "sentence2_binary_parse")
SENTENCES = Layout(("sentence", "label"), (TREE, "split"), {"text": "sentence"}, prose=True)
PAIRS = Layout(
    ("sentence1", "sentence2", "label"),
    (*_PARSES, "split"),
    {
        **dict.fromkeys(("premise", "sentence 1"), "sentence1"),
        **dict.fromkeys(("hypothesis", "sentence 2"), "sentence2"),
        **dict.fromkeys(("gold_label", "gold label"), "label"),
    },
    prose=True,
)
_POLARITIES = ("negative", "negative", NO_LABEL, "positive", "positive")


def layout_of(config: ConfigDict) -> Layout:
    if config.task != "text":
        return PAIRS if config.task in PAIR_TASKS else SENTENCES
    data = config.data
    named = data.text_column, data.second_text_column, data.label_column
    columns = tuple(_composed(name).strip().casefold() for name in named if name)
    if len(set(columns)) < len(columns):
        raise UserError("config.data's text and label columns must have different names")
    return Layout(
        columns,
        () if "split" in columns else ("split",),
        prose=True,
        needs_header=True,
        advice="--config.data.text_column, .second_text_column and .label_column set the names",
    )


def to_examples(records: Iterable[Record], config: ConfigDict) -> list[Example]:
    """With NO_LABEL for a row that has no gold label."""
    *text_columns, label_column = layout_of(config).columns
    task = config.task
    no_label = [label.strip() for label in config.data.get("no_label", "").split(",")]
    of_node = dict(zip("01234", _POLARITIES if task == "sst2" else SENTIMENTS, strict=True))

    def convert(record: Record) -> Example:
        fields = record.fields
        if task != "text" and fields.get(TREE):
            words, order, phrases = read_tree(fields[TREE], labelled=True)
            if strays := [phrase.label for phrase in phrases if phrase.label not in of_node]:
                raise ValueError(f"a node's label must be from 0 to 4, not {strays[0][:20]!r}")
            phrases = tuple(phrase._replace(label=of_node[phrase.label]) for phrase in phrases)
            return Example((words,), phrases[-1].label, (order,), phrases)
        label = _composed(fields.get(label_column, ""))
        if task != "text":
            label = _standard_label(label, LABELS[task])
        if not label or label in no_label:
            return Example((), NO_LABEL)
        if task != "text" and all(fields.get(name) for name in _PARSES):
            parsed = (read_tree(fields[name], labelled=False) for name in _PARSES)
            sentences, orders, _ = zip(*parsed, strict=True)
            return Example(sentences, label, orders)
        texts = [fields.get(name, "") for name in text_columns]
        return Example(
            tuple(tokenise(text, MAX_ROW_TOKENS) if text else () for text in texts), label
        )

    examples = []
    for record in records:
        try:
            examples.append(convert(record))
        except ValueError as error:
            raise UserError(f"{record.place}: {error}") from None
    return examples


def _standard_label(label: str, labels: tuple[str, ...]) -> str:
    plain = re.sub(r"\.0*$", "", label.casefold())  # a spreadsheet may save 1 as 1.0
    known = {"": NO_LABEL, "-": NO_LABEL, "-1": NO_LABEL}
    for number, name in enumerate(labels):
        known[name] = known[str(number)] = name
    if plain not in known:
        raise ValueError(
            f"the label must be one of {', '.join(labels)}, or its number from 0, not "
            f"{label[:20]!r}. The task `text` takes any labels and column names"
        )
    return known[plain]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
