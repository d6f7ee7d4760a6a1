"""Terms, such as `eat ( agent = Emma , theme = * cake )` or `loc_2 ( m0 )`, as flat lists.

Nothing here recurses, since a term can be as deep as its sentence is long.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import regex  # whose \w, unlike that of `re`, takes in combining marks

ROOT = -1  # the parent of a term's outermost node
_TOKEN = regex.compile(r"[(),=]|[^(),=]+")
_PREFIXED = regex.compile(r"(\W*?) ?(\w.*|\W)")
_PIECE = regex.compile(r"\w+|\S")


class Node(NamedTuple):
    """One symbol of a term.

    Attributes:
      symbol: such as "cake".
      prefix: any punctuation before it, such as "*".
      parent: the index of the node whose argument it is, or ROOT.
      label: that argument's label or, if it has none, its place as "#1", "#2" and so on.
    """

    symbol: str
    prefix: str = ""
    parent: int = ROOT
    label: str = ""


Term = Sequence[Node]


def read_term(text: str) -> list[Node]:
    """Reads a term, in which spaces are free. A parent comes before its arguments.

    Raises:
      ValueError: if it is malformed.
    """
    tokens = [" ".join(pieces_of(token)) for token in _TOKEN.findall(text) if token.strip()]
    tokens, nodes = ["", *reversed(tokens)], []  # a stack, with "" for the end
    places: dict[int, int] = {}  # how many unlabelled arguments each node has so far

    def name() -> str:
        if tokens[-1] in ("", *"(),="):
            raise ValueError(f"the term needs a symbol before {_described(tokens[-1])}")
        return tokens.pop()

    parent = ROOT
    while True:
        label, written = "", name()
        if parent != ROOT and tokens[-1] == "=":
            tokens.pop()
            label, written = written, name()
        elif parent != ROOT:
            places[parent] = places.get(parent, 0) + 1
            label = f"#{places[parent]}"
        found = _PREFIXED.fullmatch(written)
        prefix, symbol = found.groups() if found else ("", written)
        nodes.append(Node(symbol, prefix, parent, label))
        if (following := tokens.pop()) == "(":
            parent = len(nodes) - 1
            continue
        while following == ")" and parent != ROOT:
            parent, following = nodes[parent].parent, tokens.pop()
        if following != ("" if parent == ROOT else ","):
            wanted = "its end" if parent == ROOT else "a comma or )"
            raise ValueError(f"the term needs {wanted} in place of {_described(following)}")
        if parent == ROOT:
            return nodes


def _described(token: str) -> str:
    return repr(token) if token else "its end"


def pieces_of(text: str) -> list[str]:
    """Splits a text into words and single marks."""
    return list(_PIECE.findall(unicodedata.normalize("NFC", text)))


def write_term(term: Term, *, sort: bool = False) -> str:
    """Writes a term. With `sort`, terms that differ only in their labels' order come out equal."""
    arguments: dict[int, list[int]] = {index: [] for index in range(ROOT, len(term))}
    for index, node in enumerate(term):
        arguments[node.parent].append(index)
    top_down = list(arguments[ROOT])
    for index in top_down:
        top_down += arguments[index]
    texts: dict[int, str] = {}
    for index in reversed(top_down):
        inner = [(term[argument].label, texts.pop(argument)) for argument in arguments[index]]
        placed = sorted((int(label[1:]), text) for label, text in inner if _is_place(label))
        labelled = [f"{label} = {text}" for label, text in inner if not _is_place(label)]
        listed = [text for _, text in placed] + (sorted(labelled) if sort else labelled)
        name = f"{term[index].prefix} {term[index].symbol}".lstrip()
        texts[index] = f"{name} ( {' , '.join(listed)} )" if listed else name
    return " ".join(texts.values())


def places_in(term: Term) -> list[list[int]]:
    """For each node, the places of its unlabelled arguments, in order."""
    places: list[list[int]] = [[] for _ in term]
    for node in filter(lambda node: _is_place(node.label), term):
        places[node.parent].append(int(node.label[1:]))
    return list(map(sorted, places))


def _is_place(label: str) -> bool:
    return label.startswith("#") and label[1:].isdecimal()
