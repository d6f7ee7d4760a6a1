"""Terms as an experiment for the training loop."""

import collections
import dataclasses
from collections.abc import Mapping, Sequence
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
from tree_jax.tasks.terms.alignment import Analysed, graph_of
from tree_jax.tasks.terms.grafting import graft
from tree_jax.tasks.terms.inventory import Inventory
from tree_jax.tasks.terms.lexicon import learn_lexicon
from tree_jax.tasks.terms.model import Batch, TermParser
from tree_jax.tasks.terms.notation import pieces_of


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """Learns the lexicon at once, and then trains on the pairs that it explains."""
    if flags.earlier_vocabulary:
        raise UserError("terms takes no --init_from, since each run learns a lexicon of its own")
    settings, (splits, notes) = config.data, data.training_splits(flags.data, config)
    lexicon = learn_lexicon([(pair.words, _symbols_in(pair)) for pair in splits["train"]])
    sentences, left_out = _analysed(splits["train"], lexicon, settings.longest_train)
    inventory = Inventory.of_sentences(lexicon, sentences)
    if not inventory.copies:
        raise UserError(f"{flags.data}: no pair can be learned from. {'; '.join(left_out)}")
    count = round(settings.grafts * len(sentences))
    grafted = graft(sentences, count, settings.longest_train, settings.seed)
    notes += [*left_out, f"added {len(grafted)} pairs with a modifier from another sentence"]
    pool, parser = _as_arrays([*sentences, *grafted], inventory), make_parser(config, inventory)
    recipe = _make_recipe(config, parser)
    # Long sentences are rare, and only they show in which order nested phrases must be merged.
    ends = np.cumsum(np.float64(pool.for_parser.length) ** config.length_power)

    def draw(rng: np.random.Generator) -> Batch:
        rows = np.searchsorted(ends, ends[-1] * rng.random(config.batch_size))
        *for_halves, truth = jax.tree.map(lambda array: array[rows], pool)
        kept = rng.random((len(for_halves), *truth.heads.shape)) >= config.symbol_dropout
        for_parser, for_composer = (
            given._replace(symbols=given.symbols * mask)
            for given, mask in zip(for_halves, kept, strict=True)
        )
        return Batch(for_parser, for_composer, truth)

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


def _symbols_in(pair: Pair) -> list[str]:
    """A single word is a dictionary's entry, in any notation, so any piece may be its symbol."""
    if pair.term and (len(pair.words) > 1 or len(pair.term) == 1):
        return [node.symbol for node in pair.term]
    return pieces_of(pair.written)


def _analysed(
    pairs: Sequence[Pair], lexicon: Mapping[str, str], longest: int
) -> tuple[list[Analysed], list[str]]:
    """The pairs that can teach trees, and a note for each reason why others cannot."""
    sentences, reasons = [], collections.Counter[str]()
    for words, _, term, *_ in pairs:
        if len(words) > longest:
            reasons[f"it has over {longest} words (config.data.longest_train)"] += 1
        elif term and len(words) > 1:
            try:
                sentences.append(Analysed(words, graph_of([lexicon[word] for word in words], term)))
            except ValueError as error:
                reasons[str(error)] += 1
    notes = [
        f"{count} pairs teach only the lexicon. In each, {why}" for why, count in reasons.items()
    ]
    return sentences, notes


def _as_arrays(sentences: Sequence[Analysed], inventory: Inventory) -> Batch:
    size = max(len(words) for words, _ in sentences)
    encoded = [inventory.encode(words, size) for words, _ in sentences]
    roles = [inventory.roles_of(graph, size) for _, graph in sentences]

    def stacked(rows: Sequence[Any]) -> Any:
        return type(rows[0])(*map(np.array, zip(*rows, strict=True)))

    words = stacked(encoded)
    return Batch(words, words, stacked(roles))


def _make_recipe(config: ConfigDict, parser: TermParser) -> Recipe:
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
        trainer, lambda key: trainer.init(parser.init(key)), schedule, entropy_weight=entropy_weight
    )
