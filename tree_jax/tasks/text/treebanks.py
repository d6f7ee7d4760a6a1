"""Telling a treebank from raw text, and cutting it into trees."""

import re
from collections.abc import Iterator

_BANNER = "*x*"  # starts the lines of the Penn Treebank's notice
_FIRST_LEAF = re.compile(r"(?:\([^\s()]*+\s*+){2,}+(?:[^\s()]++\s*+)++[()]", re.ASCII)
_RATED = re.compile(r"\(\s*\d\s+(\(|[^()\n]*\)[ \t]*(\n|$))")
_BARE_ROOT = re.compile(r"\(\s*+(?=\()")  # also of a sentence that another quotes
_LEAF = re.compile(r"\(([^\s()]++)\s++([^\s()][^()]*+)\)", re.ASCII)  # a tag, and its text
_BRACKETED_WORD = re.compile(r"\(\s*+([^\s()]++)\s*+\)", re.ASCII)
_FIRST_BRACKETED_WORD = re.compile(r"(?:\(\s*+)?(?:\([^\s()]++\s*+){3,}+\)", re.ASCII)
# The Penn historical corpora, and those in their style, keep notes beside a sentence. They write
# a trace under the tag of what is missing, where the Penn Treebank has -NONE-.
_NOTE_TAGS = ("ID", "CODE")
_METADATA = re.compile(r"\(METADATA\s(?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)")
_TRACE = re.compile(
    r"\*(?:(?:T|ICH|EXP|RNR|PPA|NOT|OP|U|\?|pro|con|arb)\*)?(?:-\d+)?", re.IGNORECASE
)
_TAG_OF_A_STAR = re.compile(r"[^A-Z]*|X|SYM|NFP|LS|PU|PUNCT?")  # under which a lone * is text
_TAG_OF_A_ZERO = re.compile(r"(?:C|P|W[A-Z]*P)(?:-.*)?")  # under which 0 is an unspoken "that"
_EMPTY_NODE = re.compile(r"\([^\s()]+\s*\)", re.ASCII)


def is_treebank(text: str) -> bool:
    """Tells whether a file holds bracketed trees, and not sentences that start with a bracket."""
    start = "\n".join(line for _, line in _lines(text[:20_000])).lstrip()
    if is_unlabelled(start.partition("\n")[0]):
        return all(is_unlabelled(line) for _, line in _lines(text))
    return bool(
        _RATED.match(start) or _FIRST_LEAF.match(start) or _FIRST_BRACKETED_WORD.match(start)
    )


def is_rated(text: str) -> bool:
    """Tells whether a treebank's nodes have ratings, as SST's do, and not a grammar's tags."""
    return bool(_RATED.match(text.lstrip()))


def is_unlabelled(tree: str) -> bool:
    """Tells whether a tree is spelt as `( ( a gem ) . )` is, with no tags."""
    pieces = tree.split()
    spaced = all(piece in ("(", ")") or not {"(", ")"} & set(piece) for piece in pieces)
    return spaced and pieces[:1] == ["("] and pieces[-1] == ")" and not _RATED.match(tree)


def split_trees(text: str) -> Iterator[tuple[int, str]]:
    """Yields each tree's first line and its text. A malformed one is left for `read_tree`."""
    parts: list[str] = []
    first, depth, one_on_each_line = 0, 0, None
    for number, line in _lines(text):
        if parts and (depth <= 0 or (one_on_each_line and line.startswith("("))):
            yield first, " ".join(parts)
            parts, depth = [], 0
        if not parts:
            first = number
        parts.append(line.strip())
        depth += line.count("(") - line.count(")")
        if one_on_each_line is None:
            one_on_each_line = depth == 0
    if parts:
        yield first, " ".join(parts)


def only_words(tree: str) -> tuple[str, int]:
    """Rewrites a labelled tree so that its leaves are the sentence's words, as `read_tree` needs.

    It names a bare root, unwraps words that stand in brackets of their own, and drops traces and
    the annotators' notes.

    Returns:
      The tree, which is empty if it has no word, and how many traces and notes were dropped.
    """
    tree = _BARE_ROOT.sub("(ROOT ", tree)
    if not _LEAF.search(tree):
        tree = _BRACKETED_WORD.sub(r" \1", tree)
    tree, dropped = _METADATA.subn("", tree)
    dropped += sum(not _is_word(*leaf) for leaf in _LEAF.findall(tree))
    tree = _LEAF.sub(lambda leaf: leaf[0] if _is_word(*leaf.groups()) else "", tree)
    emptied = dropped
    while emptied:
        tree, emptied = _EMPTY_NODE.subn("", tree)
    return tree.strip(), dropped


def _is_word(tag: str, text: str) -> bool:
    text = text.strip()
    if tag == "-NONE-" or tag in _NOTE_TAGS:
        return False
    if text == "0":
        return not _TAG_OF_A_ZERO.fullmatch(tag)
    return not _TRACE.fullmatch(text) or (text == "*" and bool(_TAG_OF_A_STAR.fullmatch(tag)))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip() and not line.startswith(_BANNER):
            yield number, line
