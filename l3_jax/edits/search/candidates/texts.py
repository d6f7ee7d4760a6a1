"""Pieces that select text from a column and perhaps rewrite it."""

import collections
import difflib
import itertools
from collections.abc import Iterator, Sequence

import regex

from l3_jax.edits.language.pieces import Extract, piece_cost
from l3_jax.edits.language.steps.rewrites import Pad, Replace, Restyle
from l3_jax.edits.language.steps.selections import Count, Each, Pick
from l3_jax.edits.language.units import (
    CHARACTER,
    DIGIT,
    LETTER,
    SPACE,
    UNSPACED,
    Unit,
    find,
    literal,
    whole_word,
)
from l3_jax.edits.search.candidates.pool import Pool, Values, fold
from l3_jax.edits.search.candidates.spans import Spans, Steps, delimiters_of

_MOST_SELECTIONS = 30  # that give the same texts
_MOST_REWRITTEN = 4  # of those
_DEAREST_REWRITTEN = 4.7
_MOST_REPLACEMENTS = 4
_MOST_MATCHES = 25_000  # pairs of equal tokens in a cell and its output, which a diff goes through
_REMOVED = (
    "digit",
    "number",
    "letter",
    "capital letter",
    "small letter",
    "vowel",
    "bracketed note",
    "tag",
)
_TOKEN = regex.compile(r"(?s)[\p{L}\p{M}]+|\d+|.")
_PUNCTUATION = Unit("punctuation mark")
_UNACCENTED, _SINGLE_SPACES = Restyle("without accents"), Restyle("with single spaces")
_TITLE_CASE = Restyle("in title case")


def _is_plain(piece: Extract) -> bool:
    repeats = [step for step in piece.steps if isinstance(step, Each) and step != Each(DIGIT)]
    return not repeats and piece_cost(piece) <= _DEAREST_REWRITTEN


def add_texts(pool: Pool, column: int, cells: Sequence[str], others: Sequence[str]) -> None:
    """Adds a column's text pieces. `others` are its cells in rows that are not filled in."""
    joiners = [" ", *(mark for mark in delimiters_of(pool.outputs) if len(mark) == 1)][:5]
    for values, selections in Spans(cells, others, pool.outputs).found.items():
        stems = sorted((Extract(column, steps) for steps in selections), key=piece_cost)
        pool.add(values, stems[:_MOST_SELECTIONS])
        plainest = list(filter(_is_plain, stems[:_MOST_REWRITTEN]))
        if not plainest:
            continue
        rewrites: list[Steps] = [(padding,) for padding in paddings(values, pool.outputs)]
        if not pool.may_hold(values):
            rewrites += _tidyings(values, joiners)
        for rewrite in rewrites:
            _add_rewritten(pool, values, rewrite, plainest)

    whole = tuple(cells)
    for rewrite in (*_removals(whole), *_substitutions(whole, pool.outputs)):
        _add_rewritten(pool, whole, rewrite, [Extract(column)])
    marks = [literal(mark) for mark in delimiters_of(cells) if len(mark) == 1]
    for unit in (CHARACTER, UNSPACED, Unit("part", ","), *marks) if len(cells) > 1 else ():
        if list(map(Count(unit).apply, cells)) == list(pool.outputs):
            pool.add_exact(tuple(pool.outputs), [Extract(column)], (Count(unit),))
    for steps in _maskings(pool.outputs[0]):
        _add_rewritten(pool, whole, steps, [Extract(column)])
    for steps in _redactions(whole, pool.outputs[0]):
        _add_rewritten(pool, whole, steps, [Extract(column)])


def _add_rewritten(pool: Pool, values: Values, rewrite: Steps, pieces: list[Extract]) -> None:
    rewriting = Extract(0, rewrite)
    rewritten = []
    for value, output in zip(values, pool.folded, strict=True):
        text = rewriting.apply((value,))
        if not text or fold(text) not in output:
            return
        rewritten.append(text)
    if tuple(rewritten) != values:
        pool.add(tuple(rewritten), pieces, rewrite)


def _tidyings(values: Values, joiners: Sequence[str]) -> Iterator[Steps]:
    """Rewrites that change delimiters or accents alone."""
    text = "".join(values)
    marks = [literal(mark) for mark in delimiters_of(values) if len(mark) == 1][:4]
    spaces = [SPACE] if find(SPACE, text) else []
    rewrites: list[Steps] = [
        (Replace(unit, new),)
        for unit in (*spaces, *marks)
        for new in ("", *joiners)
        if literal(new) != unit
    ]
    rewrites += [
        (Replace(one, ""), Replace(other, ""))
        for one, other in itertools.combinations((*marks, *spaces), 2)
    ]
    if spaces:
        rewrites.append((_SINGLE_SPACES,))
    if marks:
        rewrites += [(Replace(_PUNCTUATION, new),) for new in ("", *joiners)]
    if marks and spaces:
        rewrites += [(Replace(_PUNCTUATION, ""), Replace(SPACE, new)) for new in ("", *joiners)]
    if marks or spaces:  # as in CamelCase
        rewrites += [(_TITLE_CASE, Replace(unit, "")) for unit in (*spaces, *marks)]
    yield from rewrites
    if _UNACCENTED.apply(text) != text:
        yield from ((*rewrite, _UNACCENTED) for rewrite in ((), *rewrites))


def paddings(values: Values, outputs: Sequence[str], fills: str = "0 *._-") -> Iterator[Pad]:
    """The paddings that the shortest text seems to have in its output."""
    shortest, output = min(zip(values, outputs, strict=True), key=lambda pair: len(pair[0]))
    before, found, after = output.partition(shortest)
    for fill in fills if found else "":
        if before.endswith(fill) and (fill == "0" or before == " " or before.endswith(fill * 2)):
            yield Pad(len(before) - len(before.rstrip(fill)) + len(shortest), fill, "left")
        if after.startswith(fill) and (fill == "0" or after.startswith(fill * 2)):
            yield Pad(len(after) - len(after.lstrip(fill)) + len(shortest), fill, "right")


def _removals(cells: Values) -> Iterator[Steps]:
    for kind in _REMOVED:
        if any(find(Unit(kind), cell) for cell in cells):
            yield (Replace(Unit(kind), ""),)
            yield (Replace(Unit(kind), ""), _SINGLE_SPACES)
    for which, end in (("leading", 0), ("trailing", -1)):
        for mark in dict.fromkeys(cell[end] for cell in cells):
            if mark == "0" or not mark.isalnum():
                yield (Replace(literal(mark), "", which),)


def _substitutions(cells: Values, outputs: Sequence[str]) -> Iterator[Steps]:
    """Replacements that turn each whole cell into its output, by token and by character.

    Letters or digits are replaced only where the examples share one replacement or keep most of
    their text. Otherwise any table of countries and capitals would count as a rule.
    """
    for split in (_TOKEN.findall, list):
        changes: list[tuple[str, str]] = []
        keeps_some = True
        for cell, output in zip(cells, outputs, strict=True):
            old, new = split(cell), split(output)
            counts = collections.Counter(new)
            if sum(counts[token] for token in old) > _MOST_MATCHES:
                return
            matcher = difflib.SequenceMatcher(None, old, new, autojunk=False)
            keeps_some = keeps_some and matcher.ratio() >= 0.4
            edits = [
                ("".join(old[left:right]), "".join(new[start:end]))
                for action, left, right, start, end in matcher.get_opcodes()
                if action != "equal"
            ]
            changes += dict.fromkeys(edits)
        distinct = list(dict.fromkeys(changes))
        is_shared = len(distinct) < len(changes)
        if split is list and len(distinct) > 1:  # letters that one example changes are its own
            is_shared = is_shared and all(
                changes.count((old, new)) > 1 for old, new in distinct if any(map(str.isalnum, old))
            )
        is_lone = len(distinct) == 1 and split is not list
        is_simple = len(distinct) <= _MOST_REPLACEMENTS and all(old for old, _ in distinct)
        if keeps_some and is_simple and (is_shared or is_lone):
            distinct.sort(key=lambda change: -len(change[0]))
            yield tuple(Replace(literal(old), new) for old, new in distinct)
            if split is not list and all(old.isalpha() for old, _ in distinct):
                yield tuple(Replace(whole_word(old), new) for old, new in distinct)


def _redactions(cells: Values, output: str) -> Iterator[Steps]:
    """Putting one text in the place of every address, link or number."""
    for unit in map(Unit, ("e-mail address", "link", "phone number", "number")):
        if spans := find(unit, cells[0]):
            (start, end), *later = spans
            kept = cells[0][end : later[0][0] if later else None]
            new = output[start:].partition(kept)[0] if kept else output[start:]
            if output.startswith(cells[0][:start]) and new and (start or kept):
                yield (Replace(unit, new),)


def _maskings(output: str) -> Iterator[Steps]:
    """Hiding digits, letters or characters behind a mark, but for a few at an end."""
    for mask, unit in itertools.product("*xX#•", (DIGIT, LETTER, CHARACTER)):
        if mask * 2 in output:
            yield (Replace(unit, mask),)
            for first, last in itertools.product((1, 2, 3, 4, 5), (-1, -2, -3, -4, -5)):
                if (first, last) != (1, -1):
                    yield (Pick(CHARACTER, first, last), Replace(unit, mask))
