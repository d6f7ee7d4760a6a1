"""From a user's file to the sentences to train and to validate on."""

from pathlib import Path
from typing import NamedTuple

from ml_collections import ConfigDict

from launch.data.splits import hold_out
from launch.runtime.errors import UserError, blaming_input
from launch.tasks.grammar.config import as_text_config
from launch.tasks.text import files, treebank
from launch.tasks.text.records import read_texts, reading_of, splitter_of
from tree_jax.tasks.text import punctuation
from tree_jax.tasks.text.grammar import FEWEST_WORDS, Bracketed


class Corpus(NamedTuple):
    """The sentences to learn from, as they were read. Those of raw text have no spans yet."""

    train: list[Bracketed]
    val: list[Bracketed]
    is_treebank: bool
    notes: list[str]


def read_corpus(source: str, config: ConfigDict) -> Corpus:
    """Of a treebank, of one sentence on each line, or of a table's column."""
    if not source:
        raise UserError("give --data: a file with one sentence on each line, or a treebank")
    as_text, data, notes = as_text_config(config), config.data, []
    treebanks = treebank.treebanks_in(source, as_text)
    read = treebank.sentences_in(treebanks) if treebanks else _raw_sentences(source, as_text)
    distinct = list({sentence.words: sentence for sentence in read}.values())
    with_choice = [sentence for sentence in distinct if sum(sentence.is_word) >= FEWEST_WORDS]
    usable = [sentence for sentence in with_choice if len(sentence.tokens) <= data.longest_train]
    too_long = f"have over {data.longest_train} tokens, which is config.data.longest_train"
    if 2 * len(usable) < len(with_choice):
        raise UserError(f"{source}: most of its texts {too_long}. Put one sentence on each line")
    too_few = f"{source}: too few sentences of {FEWEST_WORDS} words or more"
    others, val = hold_out(usable, data.val_size, data.seed, too_few)
    train = others[: data.train_size]
    for before, after, reason in (
        (read, distinct, "repeat another's words"),
        (distinct, with_choice, f"have under {FEWEST_WORDS} words, and so only one tree"),
        (with_choice, usable, too_long),
        (others, train, f"are past config.data.train_size, which draws {len(train)} at random"),
    ):
        if left_out := len(before) - len(after):
            notes.append(f"left out {left_out} sentences that {reason}")
    return Corpus(train, val, bool(treebanks), notes)


def _raw_sentences(source: str, as_text: ConfigDict) -> list[Bracketed]:
    reading, sentences = reading_of(as_text, raw=True), []
    for record in files.read_file(Path(source), reading).filled():
        with blaming_input(record.place):
            (tokens,) = read_texts(record, reading.layout, splitter_of(as_text)).texts
        sentences.append(Bracketed(tokens, punctuation.words_among(tokens), frozenset()))
    return sentences
