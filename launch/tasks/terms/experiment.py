"""Terms as an experiment for the training loop."""

import collections
import dataclasses
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.runtime.errors import UserError
from launch.settings.flags import DataFlags
from launch.tasks.terms import data
from launch.tasks.terms.files import Pair
from launch.tasks.terms.model import TermModel, make_parser
from launch.training import optimizers
from launch.training.experiment import Experiment, Metrics, Params, Scores
from tree_jax import Cooperative, Recipe
from tree_jax.recipe import RecipeState
from tree_jax.tasks.terms.alignment import align
from tree_jax.tasks.terms.grafting import graft
from tree_jax.tasks.terms.graphs import Analysed, Word, gives
from tree_jax.tasks.terms.inventory import Inventory
from tree_jax.tasks.terms.model import NOTHING, Batch, TermParser
from tree_jax.tasks.terms.notation import pieces_of


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Learns the lexicon at once, and then trains on the pairs that it explains."""
    if flags.earlier_vocabulary:
        raise UserError("terms takes no --init_from, since each run learns a lexicon of its own")
    settings, (splits, notes) = config.data, data.training_splits(flags.data, config)
    words, sentences, left_out = _analysed(splits["train"], settings.longest_train)
    inventory = Inventory.of(words, sentences)
    if not inventory.copies:
        raise UserError(f"{flags.data}: no pair can be learned from. {'; '.join(left_out)}")
    count = round(settings.grafts * len(sentences))
    grafted = graft(sentences, count, max(len(words) for words, _ in sentences), settings.seed)
    notes += [*left_out, f"added {len(grafted)} pairs with a modifier from another sentence"]
    draw = _sampler([*sentences, *grafted], inventory, config)
    parser = make_parser(config, inventory)
    recipe = _make_recipe(config, parser, draw(np.random.default_rng(0)))

    def update(state: RecipeState, batch: Batch, key: jax.Array) -> tuple[RecipeState, Metrics]:
        if parser.branching:
            return recipe.rehearse(state, jax.tree.map(lambda rows: rows[:, None], batch), key)
        return recipe.update(state, batch, key)

    def evaluate(params: Params, split: str) -> Scores:
        return TermModel(parser, params, inventory, config.eval_batch_size).score(splits[split])[0]

    return Experiment(
        init=recipe.init,
        batch=draw,
        update=update,
        evaluate=evaluate,
        steps=config.steps,
        counts={split: len(pairs) for split, pairs in splits.items()},
        fingerprint=data.fingerprint(*(splits[split] for split in sorted(splits))),
        vocabulary=dataclasses.asdict(inventory),
        notes=notes,
    )


def _analysed(pairs: Sequence[Pair], longest: int) -> tuple[list[Word], list[Analysed], list[str]]:
    """The lexicon, the pairs that can teach trees, and a note for each reason why others cannot."""
    with_terms = [(words, term) for words, _, term, *_ in pairs if term and len(words) > 1]
    lexicon, sentences, reasons = list[Word](), [], collections.Counter[str]()
    for sentence, (_, term) in zip(align(with_terms), with_terms, strict=True):
        lexicon += sentence.words
        if not gives(sentence, term):
            reasons["no graph over its words gives its term"] += 1
        elif len(sentence.words) > longest:
            reasons[f"it has over {longest} words (config.data.longest_train)"] += 1
        else:
            sentences.append(sentence)
    notes = [
        f"{count} pairs teach only the lexicon. In each, {why}" for why, count in reasons.items()
    ]
    return [*lexicon, *_dictionary(pairs, {word.text for word in lexicon})], sentences, notes


def _dictionary(pairs: Sequence[Pair], known: Collection[str]) -> Iterator[Word]:
    """A single word's term may be in any notation, so its symbol is the piece that is its own."""
    entries = {
        words[0]: [term[0].symbol] if term and len(term) == 1 else pieces_of(written)
        for words, written, term, *_ in pairs
        if len(words) == 1
    }
    counts = collections.Counter(piece for pieces in entries.values() for piece in set(pieces))
    for word in entries.keys() - known:
        ranked = [
            (not piece[0].isalnum(), piece != word, counts[piece], piece) for piece in entries[word]
        ]
        yield Word(word, min(ranked)[-1])


def _sampler(
    sentences: Sequence[Analysed], inventory: Inventory, config: ConfigDict
) -> Callable[[np.random.Generator], Batch]:
    size, count = max(len(words) for words, _ in sentences), config.batch_size
    words = inventory.encode([[word.text for word in words] for words, _ in sentences], size)
    pool = words, *inventory.truth_of(sentences, size)
    # Long sentences are rare, and only they show in which order nested phrases must be merged.
    weights = np.asarray(words.length, float) ** config.length_power
    ends = np.cumsum(weights + weights.mean())

    def draw(rng: np.random.Generator) -> Batch:
        rows = np.searchsorted(ends, ends[-1] * rng.random(count))
        is_seen = rng.random((count, 3, size)) >= config.symbol_dropout
        # A parser that could count on seeing the ends would learn "merge the first clause last",
        # which is enough for two clauses in a row, but not for four.
        beyond = rng.integers(words.length[rows, None], size=(count, 2))
        beyond[rng.random((count, 2)) >= config.hidden_ends] = NOTHING
        fields: Any = *jax.tree.map(lambda array: array[rows], pool), is_seen, beyond
        return Batch(*fields)

    return draw


def _make_recipe(config: ConfigDict, parser: TermParser, example: Batch) -> Recipe:
    settings = config.estimator.to_dict()
    entropy_weight = settings.pop("entropy_weight")
    trainer = Cooperative(
        parser.parse,
        parser.replay,
        parser.cost,
        optimizers.at_constant_rate(config.parser.optimizer),
        optimizers.at_constant_rate(config.composer.optimizer),
        **settings,
    )
    schedule = optimizers.rate_share(config.schedule, config.steps)
    return Recipe(
        trainer,
        lambda key: trainer.init(parser.init(key, example)),
        schedule,
        entropy_weight=entropy_weight,
    )
