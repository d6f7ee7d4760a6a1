"""Which word stands for each symbol of a term, learned from the pairs alone by hard EM."""

import collections
import itertools
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from tree_jax.tasks.terms.graphs import Analysed, Word, fold, graph_of
from tree_jax.tasks.terms.notation import ROOT, Term

Pair = tuple[Sequence[str], Term]  # a sentence's words, and its term
Scores = Mapping[tuple[str, str], float]  # how well a word fits a symbol, from 0 to 2
Places = dict[int, int]  # each node's word

_ROUNDS = 3
_LEAST_LIFT = 0.3  # of a common symbol's words, below which it has no word
_COMMON = 0.1  # the share of terms that have a common symbol
_COPY, _MISSING = 0.5, -100.0  # the scores of a node with no word
_CROSSING = 0.6  # what two edges lose by crossing, since no tree can build both
_LONGEST_UNTANGLED = 30  # words, as that takes time of the fourth power


def align(pairs: Sequence[Pair]) -> list[Analysed]:
    """Gives each sentence's symbols and graph. `graphs.gives` says if they make up its term."""
    lifts = _lifts(pairs)
    scores = {link: 2 * lift for link, lift in lifts.items()}
    wordless = _wordless(pairs, lifts, scores)
    pairs = [(words, fold(term, wordless)) for words, term in pairs]
    uses = collections.Counter(word for words, _ in pairs for word in words)
    for _ in range(_ROUNDS):
        places = [_places(pair, scores) for pair in pairs]
        tagged = list(map(_tagged, pairs, places))
        counts = collections.Counter(itertools.chain.from_iterable(tagged))
        scores = {
            link: lift + counts[Word(*link)] / (uses[link[0]] + 1) for link, lift in lifts.items()
        }
    return [
        Analysed(words, graph_of(term, found))
        for words, (_, term), found in zip(tagged, pairs, places, strict=True)
    ]


def _lifts(pairs: Sequence[Pair]) -> Scores:
    """How much likelier a symbol is in a term if the sentence has the word, from 0 to 1."""
    sets = [(set(words), {node.symbol for node in term}) for words, term in pairs]
    with_word = collections.Counter(word for words, _ in sets for word in words)
    with_symbol = collections.Counter(symbol for _, symbols in sets for symbol in symbols)
    with_both = collections.Counter(link for pair in sets for link in itertools.product(*pair))
    lifts = {}
    for (word, symbol), count in with_both.items():
        chance, overall = count / (with_word[word] + 1), with_symbol[symbol] / len(pairs)
        otherwise = (with_symbol[symbol] - count + overall) / (len(pairs) - with_word[word] + 1)
        lifts[word, symbol] = max(0.0, chance - otherwise) + 0.05 * chance  # which settles ties
    return lifts


def _wordless(pairs: Sequence[Pair], lifts: Scores, scores: Scores) -> set[str]:
    """Common symbols that even their best words hardly foretell, as a term's outermost may be."""
    found = collections.defaultdict(list)
    for words, term in pairs:
        with_places = {node.parent for node in term if node.label == "#1"}
        places = _places((words, term), scores) if with_places else {}
        for index in with_places:
            symbol = term[index].symbol
            found[symbol].append(lifts[words[places[index]], symbol] if index in places else 0)
    return {
        symbol
        for symbol, of_words in found.items()
        if len(of_words) >= _COMMON * len(pairs) and np.mean(of_words) < _LEAST_LIFT
    }


def _places(pair: Pair, scores: Scores) -> Places:
    """Gives each node a word of its own, so that the words fit well and few edges cross."""
    words, term = pair
    depths, outermost = {ROOT: 0}, dict[str, int]()
    for index, (symbol, _, parent, _) in enumerate(term):
        depths[index] = depths[parent] + 1
        outermost[symbol] = min(depths[index], outermost.get(symbol, len(term)))
    table = np.array(
        [
            [scores[word, node.symbol] for word in words]
            + [_COPY if depths[index] > outermost[node.symbol] else _MISSING] * len(term)
            for index, node in enumerate(term)
        ]
    )
    nodes, parents = np.arange(len(term)), np.array([node.parent for node in term])

    def crossings(columns: np.ndarray) -> int:
        heads = np.where(parents == ROOT, ROOT, columns[parents])
        first, last = np.minimum(columns, heads), np.maximum(columns, heads)
        first, last = first[last < len(words)], last[last < len(words), None]
        return int(np.sum((first[:, None] < first) & (first < last) & (last < last.T)))

    def merit(columns: np.ndarray) -> float:
        return float(table[nodes, columns].sum() - _CROSSING * crossings(columns))

    def moved(columns: np.ndarray, node: int, word: int) -> np.ndarray:
        swapped = np.where(columns == word, columns[node], columns)
        return np.where(nodes == node, word, swapped)

    # A word that comes twice is settled by order, in which heads may come first or last.
    in_order = 1e-6 * np.outer(nodes, np.minimum(np.arange(table.shape[1]), len(words)))
    best = linear_sum_assignment(table + in_order, maximize=True)[1]
    if crossings(best):
        best = max(best, linear_sum_assignment(table - in_order, maximize=True)[1], key=merit)
    while crossings(best) and len(words) <= _LONGEST_UNTANGLED:
        moves = itertools.product(range(len(term)), range(len(words)))
        better = max((moved(best, *move) for move in moves), key=merit)
        if merit(better) <= merit(best):
            break
        best = better
    return {node: word for node, word in enumerate(best.tolist()) if word < len(words)}


def _tagged(pair: Pair, places: Places) -> list[Word]:
    words, term = pair
    symbols = {word: term[node].symbol for node, word in places.items()}
    return [Word(word, symbols.get(index, "")) for index, word in enumerate(words)]
