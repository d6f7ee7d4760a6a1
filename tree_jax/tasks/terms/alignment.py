"""A term as a graph over its sentence's words, and back."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tree_jax.tasks.terms.notation import ROOT, Node, Term, write_term

Copy = tuple[str, str]  # the label that the copy gets, and that of the sibling which it repeats
NO_COPY: Copy = ("", "")
HEAD = "="  # in place of a sibling's label, which it cannot be, for a copy of the word's own head


class Attachment(NamedTuple):
    """What one content word is in a term.

    Attributes:
      head: the index of the word whose argument it is, or ROOT.
      label: that argument's.
      prefix: its node's.
      copy: an argument that it has with no word of its own, as the runner in "Al wanted to run".
    """

    head: int = ROOT
    label: str = ""
    prefix: str = ""
    copy: Copy = NO_COPY


Graph = Mapping[int, Attachment]  # by the word's index


class Analysed(NamedTuple):
    """A sentence with its term's graph."""

    words: Sequence[str]
    graph: Graph


def graph_of(symbols: Sequence[str], term: Term) -> Graph:
    """Finds each node's word, given each word's symbol, or "" for a function word.

    Raises:
      ValueError: with the reason, if no one graph gives the term.
    """
    words = {symbol: index for index, symbol in enumerate(symbols) if symbol}
    if len(words) < sum(map(bool, symbols)):
        raise ValueError("two words have one symbol")
    if words.keys() != {node.symbol for node in term}:
        raise ValueError("its words and its symbols do not pair up")
    depths: list[int] = []
    for node in term:
        depths.append(0 if node.parent == ROOT else depths[node.parent] + 1)
    graph: dict[int, Attachment] = {}
    for index in sorted(range(len(term)), key=depths.__getitem__):  # the outermost is no copy
        symbol, prefix, parent, label = term[index]
        word, head = words[symbol], ROOT if parent == ROOT else words[term[parent].symbol]
        if word not in graph:
            graph[word] = Attachment(head, label, prefix)
            continue
        siblings = (node for node in term if node.parent == term[parent].parent)
        source = next((node.label for node in siblings if node.symbol == symbol), HEAD)
        graph[head] = graph[head]._replace(copy=(label, source))
    if write_term(term_of(symbols, graph), sort=True) != write_term(term, sort=True):
        raise ValueError("it repeats a symbol that is not a sibling's or a head's")
    return graph


def term_of(symbols: Sequence[str], graph: Graph) -> list[Node]:
    """Undoes `graph_of`. A copy of a sibling that is not there is left out."""
    indices = {ROOT: ROOT, **{word: index for index, word in enumerate(sorted(graph))}}
    term = [
        Node(symbols[word], prefix, indices[head], label)
        for word, (head, label, prefix, _) in sorted(graph.items())
    ]
    by_role = {(attachment.head, attachment.label): word for word, attachment in graph.items()}
    pending = [word for word, attachment in graph.items() if attachment.head == ROOT]
    dependents: dict[int, list[int]] = {word: [] for word in indices}
    for word, attachment in graph.items():
        dependents[attachment.head].append(word)
    for word in pending:  # from the top down, since the sibling may be a copy too
        pending += dependents[word]
        head, _, _, (label, source) = graph[word]
        copied = head if source == HEAD else by_role.get((head, source), ROOT)
        if label and copied not in (ROOT, word):
            by_role[word, label] = copied
            term.append(Node(symbols[copied], graph[copied].prefix, indices[word], label))
    return term
