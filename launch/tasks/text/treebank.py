"""`latent-tree eval` on a treebank with no labels of ours: are a model's trees grammar?"""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from ml_collections import ConfigDict

from launch.data import folders
from launch.runtime.errors import UserError
from launch.sheets import tables
from launch.storage.models import StoredModel
from launch.tasks.text import data, signs
from launch.tasks.text.flags import TreebankFlags
from launch.tasks.text.model import TextModel
from launch.tasks.text.records import reading_of
from launch.tasks.trees.comparison import Evaluation
from launch.tasks.trees.config import ORACLE, TREELESS
from tree_jax import analysis, drawing
from tree_jax.tasks.text import grammar, punctuation, treebanks
from tree_jax.tasks.text.examples import NO_LABEL, Example, read_tree

_SUFFIXES = (".mrg", ".psd")
_log = logging.getLogger(__name__)


def treebanks_in(source: str, config: ConfigDict) -> list[tables.Contents]:
    """A file of trees, or a folder's such files. None, if the source may have labels to score."""
    path = Path(source)
    if path.is_dir():
        files = sorted(path.rglob("[!.]*"))
        return [_contents(file) for file in files if file.suffix.lower() in _SUFFIXES]
    is_plain = path.is_file() and not folders.holds_splits(path)
    if not is_plain or signs.is_named_as_table(tables.Contents(path)):
        return []
    contents = _contents(path)
    has_trees = path.suffix.lower() in _SUFFIXES or treebanks.is_treebank(contents.text)
    if not reading_of(config).may_be_treebank or not has_trees:
        return []
    has_our_labels = config.task.startswith("sst") and treebanks.is_rated(contents.text)
    return [] if has_our_labels else [contents]


def score_trees(
    stored: StoredModel,
    flags: TreebankFlags,
    files: list[tables.Contents],
    find_trees: Callable[[Sequence[grammar.Bracketed]], analysis.Forest],
) -> Evaluation:
    """Of the files that `treebanks_in` found. `find_trees` gives trees over the words alone."""
    source = flags.data
    if (method := stored.config.method) in (ORACLE, *TREELESS):
        raise UserError(f"{source} is a treebank, and the method {method} finds no trees to score")
    sentences = sentences_in(files)
    gold = [sentence for sentence in sentences if len(sentence.words) >= grammar.FEWEST_WORDS]
    too_short = f"have under {grammar.FEWEST_WORDS} words, and so only one tree"
    if not gold:
        raise UserError(f"{source}: all its {len(sentences)} sentences {too_short}")
    if dropped := len(sentences) - len(gold):
        _log.info("left out %d sentences that %s", dropped, too_short)
    forest = find_trees(gold if flags.punctuation else [sentence.bare() for sentence in gold])
    scores = {
        **analysis.describe(forest, None),
        "f1": grammar.sentence_f1(forest, gold),
        "baselines": grammar.baselines(gold),
        "count": len(gold),
        "punctuation": flags.punctuation,
        "fingerprint": data.fingerprint(Example((each.words,), NO_LABEL) for each in gold),
    }
    rows = (
        {
            "text": " ".join(sentence.words),
            "tree": drawing.as_brackets(sentence.words, order),
            "f1": round(grammar.sentence_f1([order], [sentence]), 6),
        }
        for order, sentence in zip(forest, gold, strict=True)
    )
    return Evaluation(stored, source, "treebank", scores, forest, rows, flags.beam)


def trees_over_words(model: TextModel, sentences: Sequence[grammar.Bracketed]) -> analysis.Forest:
    """The model sees all tokens. One of pairs reads each sentence as both of its texts."""
    examples = [Example((sentence.tokens,) * model.texts, NO_LABEL) for sentence in sentences]
    forest = [found.orders[0] for found in model.predict_examples(examples) if found.orders]
    return list(map(punctuation.without_marks, forest, (each.is_word for each in sentences)))


def _contents(path: Path) -> tables.Contents:
    return tables.read_contents(path, folders.MAX_BYTES)


def sentences_in(files: list[tables.Contents]) -> list[grammar.Bracketed]:
    """All the trees of what `treebanks_in` found."""
    found, non_words = [], 0
    for contents in files:
        for line, tree in treebanks.split_trees(contents.text):
            labelled = not treebanks.is_unlabelled(tree)
            plain, dropped = treebanks.only_words(tree) if labelled else (tree, 0)
            non_words += dropped
            if not plain:
                continue
            try:
                words, _, nodes = read_tree(plain, labelled=labelled)
            except ValueError as error:
                raise UserError(
                    f"{contents.path}, line {line}: {error}. A tree is written as in "
                    "(S (NP (D the) (N cat)) (V sat))"
                ) from None
            found.append(grammar.bracketed(words, nodes))
    if non_words:
        _log.info("left out %d traces and notes such as (ID ...), which are no words", non_words)
    return found
