"""A model of terms, ready to answer."""

import collections
import dataclasses
import functools
import itertools
import math
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import jax
import numpy as np
import regex
from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.runtime import devices, traces
from launch.runtime.batching import round_up
from launch.storage.models import StoredModel
from launch.tasks.terms.files import Pair, words_of
from launch.tasks.trees.parses import Parse
from launch.training.experiment import Params, Scores
from launch.training.scores import accuracy_scores
from launch.training.task import NamedRows
from tree_jax import trees
from tree_jax.tasks.terms import Roles
from tree_jax.tasks.terms.graphs import Analysed, Graph, Word, gives, term_of
from tree_jax.tasks.terms.inventory import Inventory
from tree_jax.tasks.terms.model import Prediction, TermParser
from tree_jax.tasks.terms.notation import write_term
from tree_jax.tasks.terms.tagger import Words

_SHORTEST_PADDING, _TOKENS_ON_A_CPU, _FEW_INPUTS = 16, 4096, 8
_SAMPLES = 256
_PUNCTUATION = regex.compile(r"[\p{P}=]")
traces.register(Roles)
traces.register(Prediction)


@dataclasses.dataclass(frozen=True)
class TermParse(Parse):
    """A parse whose `label` is a term. Its probability is that of the term, given the tree.

    Attributes:
      words: each token's `text` and `symbol`, which is "" for a function word.
      graph: for each content word, by its index: its `head`, `label`, `prefix` and `copy`.
      unknown_words: those that training never had. Each stands for itself in the term, except that
        unknown punctuation is not read.
    """

    words: Sequence[Word] = dataclasses.field(default=(), repr=False)
    graph: Graph = dataclasses.field(default_factory=dict, repr=False)
    unknown_words: Sequence[str] = ()

    @property
    def term(self) -> str:
        """The term, with its arguments in the order of the sentence."""
        return str(self.label)

    @property
    def notes(self) -> Mapping[trees.Span, str]:
        """For each merge, its head word and the label of any argument that it adds."""
        notes = {(index, index): "" for index in range(len(self.tokens))}

        def join(left: Any, right: Any) -> tuple[int, int, int | None]:
            (first, _, one), (_, last, other) = left, right
            head, label = other if one is None else one, ""
            if one is not None and other is not None:
                head, argument = (other, one) if self.graph[one].head == other else (one, other)
                label = f": {self.graph[argument].label}"
            notes[first, last] = "" if head is None else self.tokens[head] + label
            return first, last, head

        leaves = [(n, n, n if n in self.graph else None) for n in range(len(self.tokens))]
        trees.fold(leaves, self.order or (), join)
        return notes

    def matches(self, pair: Pair) -> bool:
        """Whether it is the pair's term. Labelled arguments may stand in any order."""
        return pair.term is not None and gives(Analysed(self.words, self.graph), pair.term)


@dataclasses.dataclass(frozen=True, repr=False)
class TermModel:
    """Parses sentences into terms."""

    parser: TermParser
    params: Params
    inventory: Inventory
    batch_size: int = 0  # the most sentences at once on each device; 0 suits the device
    bind: Any = functools.partial  # or `traces.bind`

    def __repr__(self) -> str:
        weights = sum(leaf.size for leaf in jax.tree.leaves(self.params))
        return f"<terms model, {weights:,} parameters.\n Use parse(text) or parse_all(texts).>"

    def parse(self, sentence: str) -> TermParse:
        """The term and the tree of a sentence. It raises as `parse_all` does."""
        return self.parse_all([sentence])[0]

    def parse_all(self, sentences: Iterable[str]) -> list[TermParse]:
        """Answers many sentences, in batches. Raises ValueError for an empty or long one."""
        if isinstance(sentences, str):
            raise ValueError("parse_all takes a list of sentences, and parse takes one")
        texts = (" ".join(text) if isinstance(text, list | tuple) else text for text in sentences)
        return self.answer([words_of(text if isinstance(text, str) else "") for text in texts])

    def answer(self, sentences: Sequence[list[str]]) -> list[TermParse]:
        """Of sentences that are split into words."""
        unknown = [
            [word for word in dict.fromkeys(words) if not self.inventory.entry_for(word)]
            for words in sentences
        ]
        sentences = [
            [word for word in words if word not in new or not _PUNCTUATION.fullmatch(word)] or words
            for words, new in zip(sentences, unknown, strict=True)
        ]
        by_size = collections.defaultdict(list)
        for index, words in enumerate(sentences):
            by_size[round_up(len(words), _SHORTEST_PADDING)].append(index)
        predict = functools.partial(self.bind(_predict, self.parser), devices.on_all(self.params))
        parses = {}
        for size, group in by_size.items():
            rows = self.batch_size or max(1, devices.at_once(_TOKENS_ON_A_CPU) // size)
            batching = devices.batching(1 if len(group) <= _FEW_INPUTS else rows)
            arrays = self.inventory.encode([sentences[index] for index in group], size)
            encoded = [Words(*row) for row in zip(*arrays, strict=True)]
            for index, found in zip(group, batching.map(predict, encoded), strict=True):
                parses[index] = self._parse_of(sentences[index], unknown[index], found)
        return [parses[index] for index in range(len(sentences))]

    def score(self, pairs: Sequence[Pair]) -> tuple[Scores, list[TermParse]]:
        """Exact match, overall and by case, and each pair's parse."""
        parses = self.answer([pair.words for pair in pairs])
        by_case = collections.defaultdict(list)
        for parse, pair in zip(parses, pairs, strict=True):
            by_case[pair.case].append(parse.matches(pair))
        scores = accuracy_scores(sum(map(sum, by_case.values())), len(pairs))
        if len(by_case) > 1:
            cases = sorted(by_case.items())
            scores["by_case"] = {
                case or "-": accuracy_scores(sum(of), len(of)) for case, of in cases
            }
        return scores, parses

    def _parse_of(self, words: list[str], unknown: list[str], greedy: Prediction) -> TermParse:
        """A term whose places are wrongly filled gives way to the likeliest that is in order."""
        for found in itertools.chain([greedy], self._others(words, len(greedy.choices)), [greedy]):
            sentence = self.inventory.analysed(words, found.choices, found.roles)
            if self.inventory.allows(nodes := term_of(sentence)):
                break
        term = write_term(nodes)
        merges = found.order[: len(words) - 1].tolist()
        probability = math.exp(found.log_prob) if term else 0.0
        return TermParse(
            term, probability, words, merges, **sentence._asdict(), unknown_words=unknown
        )

    def _others(self, words: list[str], size: int) -> Iterator[Prediction]:
        """Sampled readings, with the likeliest first. A sentence always gets the same ones."""
        copies = self.inventory.encode([words] * _SAMPLES, size)
        drawn = jax.device_get(_predict(self.parser, self.params, copies, jax.random.key(0)))
        for row in np.argsort(-drawn.log_prob):
            yield jax.tree.map(operator.itemgetter(row), drawn)


_predict = jax.jit(TermParser.predict, static_argnums=0)


def make_parser(config: ConfigDict, inventory: Inventory) -> TermParser:
    branching = "" if config.method == "cooperative" else config.method
    composer = inventory.composer(config.composer.width)
    return TermParser(composer, len(inventory.lexicon), config.parser.width, branching)


def open_model(stored: StoredModel) -> TermModel:
    """What `launch.load_model` gives."""
    config, inventory = stored.config, Inventory(**stored.vocabulary)
    return TermModel(
        make_parser(config, inventory), stored.params, inventory, config.eval_batch_size
    )


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """None: `--init_from` is refused."""
    return []
