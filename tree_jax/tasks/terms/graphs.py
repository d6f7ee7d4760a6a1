"""A term as a graph over its sentence's words, and back."""

import collections
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tree_jax.tasks.terms.notation import ROOT, Node, Term, write_term

Copy = tuple[str, str]  # the label that the copy gets, and that of the sibling which it repeats
NO_COPY: Copy = ("", "")
HEAD = "="  # in place of a sibling's label, which it cannot be, for a copy of the word's own head
OPEN = "("  # ends a symbol that has no word, where it serves as a prefix or a label


class Word(NamedTuple):
    """A word of a sentence, with its symbol there. That is "" for a function word."""

    text: str
    symbol: str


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

    words: Sequence[Word]
    graph: Graph


def fold(term: Term, wordless: Collection[str]) -> list[Node]:
    """Takes out the symbols that no word stands for.

    `f ( a )` becomes `a` with the prefix "f(". In `f ( a , b )`, `b` becomes an argument of `a`,
    with the label "f(".
    """
    arities = collections.Counter(node.parent for node in term)
    nodes, indices, chain = list[Node](), {ROOT: ROOT}, []
    for index, node in enumerate(term):  # a node's first argument follows it at once
        chain.append(index)
        if node.symbol in wordless and arities[index]:
            continue
        _, _, parent, label = term[chain[0]]
        if parent != ROOT and term[parent].symbol in wordless:
            label = term[parent].symbol + OPEN
        wrappers = "".join(term[link].symbol + OPEN for link in chain[:-1] if arities[link] == 1)
        indices.update(dict.fromkeys(chain, len(nodes)))
        nodes.append(Node(node.symbol, wrappers + node.prefix, indices[parent], label))
        chain = []
    return nodes


def graph_of(folded: Term, places: Mapping[int, int]) -> Graph:
    """Moves a folded term onto words, given each node's word. A node with none is a copy."""
    words, graph = {ROOT: ROOT, **places}, dict[int, Attachment]()
    for index, (symbol, prefix, parent, label) in enumerate(folded):
        if index in words and parent in words:
            graph[words[index]] = Attachment(words[parent], label, prefix)
        elif words.get(parent) in graph:
            siblings = (node for node in folded if node.parent == folded[parent].parent)
            source = next((node.label for node in siblings if node.symbol == symbol), HEAD)
            graph[words[parent]] = graph[words[parent]]._replace(copy=(label, source))
    return graph


def gives(sentence: Analysed, term: Term) -> bool:
    """Whether it has that term. Labelled arguments may stand in any order."""
    return write_term(term_of(sentence), sort=True) == write_term(term, sort=True)


def term_of(sentence: Analysed) -> list[Node]:
    """Undoes `fold` and `graph_of`. A copy of a sibling that is not there is left out."""
    words, graph = sentence
    dependents = collections.defaultdict(list)
    for word in sorted(graph):
        dependents[graph[word].head].append(word)
    by_role = {(graph[word].head, graph[word].label): word for word in graph}
    term: list[Node] = []

    def add(symbol: str, prefix: str, parent: int, label: str) -> int:
        term.append(Node(symbol, prefix, parent, label))
        return len(term) - 1

    # A head is copied bare, since it holds its copy. So is a copy within a copy, or a term could
    # double with each clause.
    whole, copied, bare = range(3)
    pending = [(word, ROOT, "", whole) for word in dependents[ROOT]]
    for word, parent, label, kind in pending:
        head, _, prefix, (copy_label, source) = graph[word]
        *wrappers, prefix = prefix.split(OPEN)
        below = [] if kind == bare else dependents[word]
        for symbol in wrappers:
            parent, label = add(symbol, "", parent, label), "#1"
        joined = [other for other in below if graph[other].label.endswith(OPEN)]
        for other in sorted(joined, key=lambda other: -abs(other - word)):
            parent, label = add(graph[other].label.removesuffix(OPEN), "", parent, label), "#1"
            pending.append((other, parent, "#2", kind))
        index = add(words[word].symbol, prefix, parent, label)
        pending += [(each, index, graph[each].label, kind) for each in below if each not in joined]
        original = head if source == HEAD else by_role.get((head, source), ROOT)
        if copy_label and kind != bare and original not in (ROOT, word):
            by_role[word, copy_label] = original  # since a sibling may be a copy too
            is_bare = kind == copied or original in heads_of(graph, word)
            pending.append((original, index, copy_label, bare if is_bare else copied))
    return term


def heads_of(graph: Graph, word: int) -> Iterator[int]:
    """The word's head, that word's head, and so on up to the root."""
    while (word := graph[word].head) != ROOT:
        yield word
