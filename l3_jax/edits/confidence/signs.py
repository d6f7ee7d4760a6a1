"""The ways in which a row, and what a rule makes of it, can be unlike the examples.

A view gives a set of traits. A row shows one sign if it has a trait that no example has, and
another if it lacks one that they all have. What each sign is worth, the judge learns.
"""

import itertools
import re
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from operator import add, eq, not_
from typing import Any, NamedTuple

from l3_jax.edits.language.cell_shapes import all_classes, outline, shape
from l3_jax.edits.language.many_rows import for_each
from l3_jax.edits.language.pieces import Extract, Piece, Row
from l3_jax.edits.language.rules import texts_of

Traits = Collection[Hashable]  # of one row, in one view
_TAKEN = "\0"  # stands in a cell for the text that a piece took
_WORD, _FIGURES = re.compile(r"[^\W\d_]+"), re.compile(r"\d+")
_UNIT = re.compile(r"\d ?([^\W\d_]{1,5}|%)(?![^\W\d_])")
_LEADING_ZERO = re.compile(r"(?<![\d.,])0\d")
_NUMBER = re.compile(r"(0[0,]*)(?:\.(0+))?")  # in classes
_BESIDE_TAKEN = re.compile(rf"(?=(^|.){_TAKEN}(.|$))", re.DOTALL)
# No shape tells these from a name.
_NO_VALUE = frozenset(("none", "null", "unknown"))


class Sign(NamedTuple):
    """One way to differ from the examples."""

    view: str  # completes "unlike the examples in ..."
    kind: str  # "new" or "lacking"


Signs = tuple[Sign, ...]


class _Form(NamedTuple):
    """Characters' classes alone. Most rows of a long table share these with others."""

    cells: str  # those that the rule reads, a line each
    rest: str  # the same, less the text that it takes
    pieces: tuple[str, ...]
    output: str
    unread: str


class _Texts(NamedTuple):
    """The texts themselves, which rows seldom share. So each field has those of many rows."""

    cells: Sequence[str]
    outputs: Sequence[str]
    unread: Sequence[str]
    constants: frozenset[str]  # the words and figures that the rule writes for every row


def _kinds(form: str) -> set[str]:
    return set(form.replace("A", "a"))


def _number_sizes(form: str) -> tuple[int, int]:
    """How many digits the first number has before its point, and after it."""
    found = _NUMBER.search(form)
    return (found[1].count("0"), len(found[2] or "")) if found else (0, 0)


def _constants_in_rows(texts: _Texts) -> Iterable[Traits]:
    def in_row(cells: str, unread: str) -> Traits:
        row = f"{cells} {unread}".lower()
        may_have_one = any(map(row.__contains__, texts.constants))  # seldom, and far quicker to ask
        return texts.constants & _tokens(row) if may_have_one else ()

    return map(in_row, texts.cells, texts.unread) if texts.constants else [()] * len(texts.cells)


def _count_digits(output: str) -> int:
    return len("".join(_FIGURES.findall(output)).lstrip("0"))


def _of_pieces(
    view: Callable[[str], Traits],
) -> Callable[[_Form], Traits]:
    return lambda form: [
        (place, trait) for place, piece in enumerate(form.pieces) for trait in view(piece)
    ]


# A range stands for a size: a larger one has a new trait, and a smaller one lacks one.
_FORM_VIEWS: Mapping[str, Callable[[_Form], Traits]] = {
    "its pattern": lambda form: [form.cells],
    "its shape": lambda form: [shape(form.cells)],
    "its layout": lambda form: [outline(form.cells)],
    "its kinds of character": lambda form: _kinds(form.cells),
    "its length": lambda form: range(len(form.cells).bit_length()),
    "its number of words": lambda form: range(len(form.cells.split())),
    "the size of its number": lambda form: range(_number_sizes(form.cells)[0]),
    "its decimals": lambda form: range(_number_sizes(form.cells)[1]),
    "a character that the rule ignores": lambda form: _kinds(form.cells) - _kinds(form.output),
    "the layout of what the rule ignores": lambda form: [outline(form.rest)],
    "the number of words that the rule ignores": lambda form: range(len(form.rest.split())),
    "what stands beside the part taken": lambda form: list(
        enumerate(_BESIDE_TAKEN.findall(form.rest.replace("A", "a")))
    ),
    "the length of a part": _of_pieces(lambda piece: [len(piece)]),
    "the size of a part": _of_pieces(lambda piece: range(len(piece).bit_length())),
    "the shape of a part": _of_pieces(lambda piece: [shape(piece)]),
    "the layout of a part": _of_pieces(lambda piece: [outline(piece)]),
    "the kinds of character in a part": _of_pieces(_kinds),
    "the capitals in a part": _of_pieces(lambda piece: set(piece) & {"A", "a"}),
    "the number of words in a part": _of_pieces(lambda piece: range(len(piece.split()))),
    "its output's length": lambda form: [len(form.output)],
    "its output's layout": lambda form: [outline(form.output)],
    "the layout of another column": lambda form: [outline(form.unread)],
}
# `zip` of one iterable makes each of its values a row's only trait.
_TEXT_VIEWS: Mapping[str, Callable[[_Texts], Iterable[Traits]]] = {
    "its words": lambda texts: map(_WORD.findall, texts.cells),
    "its figures": lambda texts: map(_FIGURES.findall, texts.cells),
    "its unit": lambda texts: map(_UNIT.findall, texts.cells),
    "its alphabet": lambda texts: zip(map(str.isascii, texts.cells)),
    "having a value": lambda texts: zip([cells.lower() in _NO_VALUE for cells in texts.cells]),
    "a leading zero": lambda texts: zip(map(not_, map(_LEADING_ZERO.search, texts.outputs))),
    "the digits in its output": lambda texts: zip(map(_count_digits, texts.outputs)),
    "whether the rule changes it": lambda texts: zip(map(eq, texts.cells, texts.outputs)),
    "what the rule takes to be constant": _constants_in_rows,
    "a column that the rule ignores": lambda texts: [cells.split("\n") for cells in texts.unread],
}
SIGNS = tuple(
    Sign(view, kind) for view in (*_FORM_VIEWS, *_TEXT_VIEWS) for kind in ("new", "lacking")
)


def _tokens(text: str) -> frozenset[str]:
    """Its words and figures, whatever their case and leading zeros."""
    figures = (run.lstrip("0") for run in _FIGURES.findall(text))
    return frozenset((*_WORD.findall(text.lower()), *filter(None, figures)))


class _Known:
    """The traits that some example has, and those that all have, in one view."""

    def __init__(self, view: str, of_examples: Iterable[Traits]) -> None:
        traits = list(map(set, of_examples))
        self._of_some, self._of_all = set.union(*traits), set.intersection(*traits)
        self.signs = Sign(view, "new"), Sign(view, "lacking")

    def is_alike(self, of_rows: Iterable[Traits]) -> tuple[Iterable[bool], Iterable[bool]]:
        """Whether each row is without the first of `signs`, and without the second."""
        traits = list(of_rows)
        lacks_none = map(self._of_all.issubset, traits) if self._of_all else [True] * len(traits)
        return list(map(self._of_some.issuperset, traits)), list(lacks_none)


def _signs_of(views: Sequence[_Known], traits: Iterable[Iterable[Traits]]) -> list[Signs]:
    """Each row's, from its traits in each view."""
    signs = [sign for known in views for sign in known.signs]
    alike = (flags for known, of in zip(views, traits, strict=True) for flags in known.is_alike(of))
    return for_each(
        lambda flags: tuple(itertools.compress(signs, map(not_, flags))),
        list(zip(*alike, strict=True)),
    )


class Comparison:
    """Compares rows with the examples that the same pieces wrote."""

    def __init__(self, pieces: Sequence[Piece], examples: Sequence[Row]) -> None:
        extracts = {
            place: piece for place, piece in enumerate(pieces) if isinstance(piece, Extract)
        }
        self._taking = list(extracts)
        everything = range(len(examples[0]))
        self._read = sorted({c for piece in extracts.values() for c in piece.columns} or everything)
        self._unread = [column for column in everything if column not in self._read]
        self._constants = _tokens(" ".join(piece for piece in pieces if isinstance(piece, str)))
        forms, texts = self._look(examples, [texts_of(pieces, row) or [] for row in examples])
        of_examples = list(map(_Form._make, forms))
        self._form_views = [_Known(name, map(of, of_examples)) for name, of in _FORM_VIEWS.items()]
        self._text_views = [_Known(name, view(texts)) for name, view in _TEXT_VIEWS.items()]

    def signs(self, rows: Sequence[Row], written: Sequence[Sequence[str]]) -> list[Signs]:
        """How each row differs from the examples. `written` has its text for each of the pieces."""
        forms, texts = self._look(rows, written)
        distinct = list(map(_Form._make, dict.fromkeys(forms)))
        by_form = _signs_of(self._form_views, (map(of, distinct) for of in _FORM_VIEWS.values()))
        of_forms = map(dict(zip(distinct, by_form, strict=True)).__getitem__, forms)
        of_texts = _signs_of(self._text_views, (view(texts) for view in _TEXT_VIEWS.values()))
        return list(map(add, of_forms, of_texts))

    def _look(
        self, rows: Sequence[Row], written: Sequence[Sequence[str]]
    ) -> tuple[list[Any], _Texts]:
        """The fields of each row's `_Form`, and the rows' texts."""

        def joined(columns: Sequence[int]) -> list[str]:
            cells = zip(*([row[column] for row in rows] for column in columns), strict=True)
            return list(map("\n".join, cells)) if columns else [""] * len(rows)

        cells, unread, outputs = joined(self._read), joined(self._unread), [*map("".join, written)]
        taken = [[texts[place] for texts in written] for place in self._taking]
        rests = list(map(str.lower, cells))
        for of_piece in taken:
            pairs = zip(rests, of_piece, strict=True)
            rests = [
                rest.replace(text.lower(), _TAKEN, 1) if text else rest for rest, text in pairs
            ]
        pieces = zip(*map(all_classes, taken), strict=True) if taken else [()] * len(rows)
        fields = (
            all_classes(cells),
            all_classes(rests),
            pieces,
            *map(all_classes, (outputs, unread)),
        )
        return list(zip(*fields, strict=True)), _Texts(cells, outputs, unread, self._constants)
