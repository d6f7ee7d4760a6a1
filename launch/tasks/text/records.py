"""Which fields each task reads, and from those fields to examples."""

import functools
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence

from ml_collections import ConfigDict

from launch.runtime.errors import UserError, blaming_input
from launch.sheets.layouts import Layout
from launch.sheets.records import Record
from launch.tasks.text.config import MAX_ROW_TOKENS
from launch.tasks.text.corpora import LABELS, PAIR_TASKS, SENTIMENTS
from launch.tasks.text.files import TREE, Reading
from launch.tasks.text.labels import HIDDEN, meaning
from tree_jax.tasks.text import treebanks
from tree_jax.tasks.text.examples import NO_LABEL, Example, Origin, from_trees
from tree_jax.tasks.text.tokens import Words, split_on_spaces, tokenise, unescape

Splitter = Callable[[str, int], Words]  # of a text, and the most tokens to accept
_PARSES = ("sentence1_binary_parse", "sentence2_binary_parse")
_COLUMN_ADVICE = (
    "--config.data.text_column{} and --config.data.label_column take the columns' names, "
    "or their numbers from 1"
)
_SENTENCE_ADVICE = _COLUMN_ADVICE.format("")
_PAIR_ADVICE = _COLUMN_ADVICE.format(", --config.data.second_text_column")
_QUOTES_ADVICE = (
    "--config.data.quotes=stray ends every row at its line's end, and "
    "--config.data.quotes=trusted takes all between two quotes as one cell"
)
SENTENCES = Layout(
    ("sentence", "label"), (TREE, "split"), {"text": "sentence"}, prose=True, stand_ins=(TREE,)
)
PAIRS = Layout(
    ("sentence1", "sentence2", "label"),
    (*_PARSES, "split"),
    {
        **dict.fromkeys(("premise", "sentence 1"), "sentence1"),
        **dict.fromkeys(("hypothesis", "sentence 2"), "sentence2"),
        **dict.fromkeys(("gold_label", "gold label"), "label"),
    },
    prose=True,
    ragged_after="label1",  # GLUE's SNLI has one to five annotators' labels before the gold one
)
_POLARITIES = ("negative", "negative", NO_LABEL, "positive", "positive")


def layout_of(config: ConfigDict) -> Layout:
    """The columns that the config names, with the task's other names for them."""
    data = config.data
    named = data.text_column, data.second_text_column, data.label_column
    columns = tuple(_column(name) for name in named if name)
    if len(set(columns)) < len(columns):
        raise UserError("config.data's text and label columns must have different names")
    if _tree_column(config) and data.second_text_column:
        raise UserError("config.data.tree_column is for single texts, not pairs")
    if config.task == "text":
        usual = Layout((), ("split", *filter(None, [_tree_column(config)])), prose=True)
    else:
        usual = PAIRS if config.task in PAIR_TASKS else SENTENCES
    return usual._replace(
        columns=columns,
        optional=tuple(name for name in usual.optional if name not in columns),
        aliases={
            alias: name
            for alias, name in usual.aliases.items()
            if name in columns and alias not in columns
        },
        needs_header=columns != usual.columns,
        advice=_PAIR_ADVICE if data.second_text_column else _SENTENCE_ADVICE,
        quotes=data.quotes,
        quotes_advice=_QUOTES_ADVICE,
    )


def reading_of(config: ConfigDict, classes: Sequence[str] = (), *, raw: bool = False) -> Reading:
    """`classes` are those of a trained model."""
    known = set(_standard_labels(config.task) if config.task in LABELS else map(meaning, classes))
    return Reading(
        layout_of(config),
        config.data.format,
        raw,
        lambda cell: bool(cell) and bool({meaning(cell), meaning(cell.casefold())} & known),
        may_be_treebank=not (config.split_on_spaces or _tree_column(config)),
    )


def splitter_of(config: ConfigDict) -> Splitter:
    if config.split_on_spaces:
        return split_on_spaces
    return functools.partial(tokenise, penn=config.penn_tokens)


def to_examples(records: Iterable[Record], config: ConfigDict) -> list[Example]:
    """With NO_LABEL for a row that has no gold label."""
    task, layout = config.task, layout_of(config)
    split, tree_column = splitter_of(config), _tree_column(config)
    no_label = {meaning(label.strip()) for label in config.data.get("no_label", "").split(",")}
    standard = _standard_labels(task) if task in LABELS else {}
    of_node = dict(zip("01234", _POLARITIES if task == "sst2" else SENTIMENTS, strict=True))

    def convert(record: Record) -> Example:
        if _tree_of(record, layout):
            example = read_texts(record, layout, split)
            strays = [phrase.label for phrase in example.phrases if phrase.label not in of_node]
            if strays or not example.phrases:
                found = strays[0][:20] if strays else ""
                raise ValueError(f"a node's label must be from 0 to 4, not {found!r}")
            phrases = tuple(node._replace(label=of_node[node.label]) for node in example.phrases)
            return example._replace(label=phrases[-1].label, phrases=phrases)
        label = _composed(record.fields.get(layout.columns[-1], ""))
        if standard:
            label = _standard_label(label, standard, task)
        if not label or meaning(label) in no_label:
            return Example((), NO_LABEL)
        example = read_texts(record, layout, split)._replace(label=label)
        tree = record.fields.get(tree_column)
        return _with_tree(example, tree) if tree else example

    examples = []
    for record in records:
        with blaming_input(record.place):
            examples.append(convert(record))
    return examples


def read_texts(
    record: Record, layout: Layout, split: Splitter, most_tokens: int = MAX_ROW_TOKENS
) -> Example:
    """A record's words, and its trees if it has any, with no label. Raises ValueError."""
    fields = record.fields
    texts = tuple(fields.get(name, "") for name in layout.columns[:-1])
    if tree := _tree_of(record, layout):
        labelled = not treebanks.is_unlabelled(tree)
        plain = treebanks.only_words(tree)[0] if labelled else tree
        example = from_trees([plain], labelled) if plain else Example(((),), NO_LABEL)
        texts = (" ".join(example.texts[0]),)
    elif _PARSES[0] in layout.optional and all(fields.get(name) for name in _PARSES):
        example = from_trees([fields[name] for name in _PARSES], labelled=False)
    else:
        words = tuple(split(text, most_tokens) if text else () for text in texts)
        example = Example(words, NO_LABEL)
    return example._replace(origin=Origin(record.place, record.line, texts))


def _tree_of(record: Record, layout: Layout) -> str:
    """The tree that stands for a record's text, unless the user's own column has that name."""
    is_own = TREE in layout.columns or (TREE in layout.optional and not layout.stand_ins)
    return "" if is_own else record.fields.get(TREE, "")


def _with_tree(example: Example, tree: str) -> Example:
    given = from_trees([tree], labelled=True)
    (words,), (leaves,) = example.texts, given.texts
    if leaves != tuple(map(unescape, words)):
        raise ValueError(
            "the tree's leaves are not the text's tokens. Write a tree as `parse --trees` does, "
            "such as (X (X -LRB- 1) -RRB-)"
        )
    return example._replace(trees=given.trees, invented=given.invented)


def _tree_column(config: ConfigDict) -> str:
    return _column(config.data.get("tree_column", ""))


def _column(name: str) -> str:
    return _composed(name).strip().casefold()


def _standard_labels(task: str) -> dict[object, str]:
    """Each label, by the meaning of each of its spellings."""
    known: dict[object, str] = dict.fromkeys(("", "-", meaning(HIDDEN), "hidden"), NO_LABEL)
    for number, name in enumerate(LABELS[task]):
        known[name] = known[meaning(str(number))] = name
    if task in PAIR_TASKS:
        known["contradictory"] = "contradiction"  # as in XNLI
    return known


def _standard_label(label: str, known: Mapping[object, str], task: str) -> str:
    spelling = meaning(label.casefold().removesuffix("."))
    if spelling not in known:
        raise ValueError(
            f"the label must be one of {', '.join(LABELS[task])}, or its number from 0, not "
            f"{label[:20]!r}. The task `text` takes any labels. {_SENTENCE_ADVICE}"
        )
    return known[spelling]


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)
