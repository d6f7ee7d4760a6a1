"""The ways in which a row, and what a rule makes of it, can be unlike the examples.

A view gives a set of traits. A row shows one sign if it has a trait that no example has, and
another if it lacks one that they all have. What each sign is worth, the judge learns.
"""

import functools
import re
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from l3_jax.edits.language.cell_shapes import classes, outline, shape
from l3_jax.edits.language.pieces import Extract, Piece, Row
from l3_jax.edits.language.rules import texts_of

T = TypeVar("T")
Views = Mapping[str, Callable[[T], Collection[Hashable]]]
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


class _Form(NamedTuple):
    """Characters' classes alone. Most rows of a long table share these with others."""

    cells: str  # those that the rule reads, a line each
    rest: str  # the same, less the text that it takes
    pieces: tuple[str, ...]
    output: str
    unread: str


class _Text(NamedTuple):
    cells: str
    output: str
    unread: str
    constants: frozenset[str]  # the words and figures that the rule writes for every row


def _kinds(form: str) -> set[str]:
    return set(form.replace("A", "a"))


def _number_sizes(form: str) -> tuple[int, int]:
    """How many digits the first number has before its point, and after it."""
    found = _NUMBER.search(form)
    return (found[1].count("0"), len(found[2] or "")) if found else (0, 0)


def _constants_in_row(text: _Text) -> Collection[Hashable]:
    row = f"{text.cells} {text.unread}".lower()
    may_have_one = any(map(row.__contains__, text.constants))  # seldom, and far quicker to ask
    return text.constants & _tokens(row) if may_have_one else ()


def _of_pieces(
    view: Callable[[str], Collection[Hashable]],
) -> Callable[[_Form], Collection[Hashable]]:
    return lambda form: [
        (place, trait) for place, piece in enumerate(form.pieces) for trait in view(piece)
    ]


# A range stands for a size: a larger one has a new trait, and a smaller one lacks one.
_FORM_VIEWS: Views[_Form] = {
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
_TEXT_VIEWS: Views[_Text] = {
    "its words": lambda text: _WORD.findall(text.cells),
    "its figures": lambda text: _FIGURES.findall(text.cells),
    "its unit": lambda text: _UNIT.findall(text.cells),
    "its alphabet": lambda text: [text.cells.isascii()],
    "having a value": lambda text: [text.cells.lower() in _NO_VALUE],
    "a leading zero": lambda text: [_LEADING_ZERO.search(text.output) is None],
    "the digits in its output": lambda text: [
        len("".join(_FIGURES.findall(text.output)).lstrip("0"))
    ],
    "whether the rule changes it": lambda text: [text.cells == text.output],
    "what the rule takes to be constant": _constants_in_row,
    "a column that the rule ignores": lambda text: text.unread.split("\n"),
}
SIGNS = tuple(
    Sign(view, kind) for view in (*_FORM_VIEWS, *_TEXT_VIEWS) for kind in ("new", "lacking")
)


def _tokens(text: str) -> frozenset[str]:
    """Its words and figures, whatever their case and leading zeros."""
    figures = (run.lstrip("0") for run in _FIGURES.findall(text))
    return frozenset((*_WORD.findall(text.lower()), *filter(None, figures)))


class _Known(Generic[T]):
    """The traits that some example has, and those that all have, in each view."""

    def __init__(self, views: Views[T], examples: Sequence[T]) -> None:
        self._views = []
        for name, view in views.items():
            traits = [set(view(example)) for example in examples]
            of_some, of_all = set.union(*traits), set.intersection(*traits)
            self._views.append((view, of_some, of_all, Sign(name, "new"), Sign(name, "lacking")))

    def signs(self, seen: T) -> tuple[Sign, ...]:
        found = []
        for view, of_some, of_all, new, lacking in self._views:
            traits = view(seen)
            if not of_some.issuperset(traits):
                found.append(new)
            if of_all and not of_all.issubset(traits):
                found.append(lacking)
        return tuple(found)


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
        forms, texts = zip(
            *(self._look(row, texts_of(pieces, row) or []) for row in examples), strict=True
        )
        self._form_signs = functools.lru_cache(1 << 14)(_Known(_FORM_VIEWS, forms).signs)
        self._text_signs = _Known(_TEXT_VIEWS, texts).signs

    def signs(self, row: Row, texts: Sequence[str]) -> tuple[Sign, ...]:
        """How a row differs from the examples. `texts` is what `texts_of` gave for it."""
        form, text = self._look(row, texts)
        return self._form_signs(form) + self._text_signs(text)

    def _look(self, row: Row, texts: Sequence[str]) -> tuple[_Form, _Text]:
        cells = "\n".join([row[column] for column in self._read])
        unread = "\n".join([row[column] for column in self._unread])
        output, taken = "".join(texts), [texts[place] for place in self._taking]
        rest = cells.lower()
        for text in taken:
            rest = rest.replace(text.lower(), _TAKEN, 1) if text else rest
        form = _Form(
            classes(cells),
            classes(rest),
            tuple(map(classes, taken)),
            *map(classes, (output, unread)),
        )
        return form, _Text(cells, output, unread, self._constants)
