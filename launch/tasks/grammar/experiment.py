"""Grammar as an experiment for the training loop."""

import json

import jax
import numpy as np
from ml_collections import ConfigDict

from launch.data.splits import fingerprint_of
from launch.settings.flags import DataFlags
from launch.tasks.grammar import data, teaching
from launch.tasks.grammar.config import as_text_config
from launch.tasks.grammar.model import make_imitator
from launch.tasks.text.features import features_of
from launch.tasks.text.model import TextModel, recorded_encoder, vocabulary_of_features
from launch.tasks.text.treebank import trees_over_words
from launch.tasks.trees.predictor import Predictor
from launch.training import optimizers
from launch.training.experiment import Experiment, Metrics, Params, Sampler, Scores
from tree_jax import Batch
from tree_jax.curriculum import Pool, windows_up_to
from tree_jax.imitation import reordered
from tree_jax.tasks.text import grammar, punctuation
from tree_jax.tasks.text.examples import NO_LABEL, Example


def make_experiment(config: ConfigDict, flags: DataFlags) -> Experiment:
    """The parser imitates each sentence's tree both with its punctuation and without."""
    corpus, as_text = data.read_corpus(flags.data, config), as_text_config(config)
    encoder = recorded_encoder(as_text, flags.own_vocabulary or flags.earlier_vocabulary)
    vocabulary = {"labels": [], "layer": encoder.frozen_layers, **vocabulary_of_features(encoder)}
    read = [(tokens, sorted(spans)) for tokens, _, spans in (*corpus.train, *corpus.val)]
    train, val = corpus.train, corpus.val
    if not corpus.is_treebank:
        corpus = teaching.within_window(corpus, encoder)
        # A run that resumes on another processor keeps its teacher, however that rounds.
        heads = flags.own_vocabulary.get("heads")
        heads = heads or teaching.choose_heads(corpus.train, encoder, config.teacher)
        vocabulary["heads"] = heads
        train = teaching.taught(corpus.train, encoder, config.teacher, heads)
        val = teaching.taught(corpus.val, encoder, config.teacher, heads)

    texts, orders = [], []
    for sentence in train:
        order = sentence.order
        texts += [sentence.words, sentence.tokens]
        orders += [[order], [punctuation.with_marks(order, sentence.tokens, sentence.is_word)]]
    examples = [Example((text,), NO_LABEL) for text in texts]
    table, rows = features_of(encoder, examples, cached=True)
    pool = Pool(rows, [0] * len(rows), orders)
    windows = windows_up_to(config.batches.ends, max(map(len, texts)))
    shares = np.array([pool.count(window) for window in windows]) / len(rows)
    imitator = make_imitator(config, vocabulary)

    def draw(rng: np.random.Generator, step: int, share: slice) -> Batch:
        window = windows[rng.choice(len(windows), p=shares)]
        batch = pool.draw(rng, window, (config.batch_size,), balanced=False)
        trees = np.array(batch.trees)
        for order, length in zip(trees, np.asarray(batch.lengths), strict=True):
            order[: length - 1] = reordered(order[: length - 1].tolist(), rng)
        own: Batch = jax.tree.map(lambda array: array[share], batch._replace(trees=trees))
        return own._replace(tokens=table[own.tokens])

    def losses(params: Params, batch: Batch, key: jax.Array) -> Metrics:
        noise = jax.random.split(key, len(batch.lengths))
        each = imitator.loss(params, batch.tokens, batch.lengths, batch.trees, noise)
        return {"loss": each.sum() / (batch.lengths - 2).sum()}  # for each merge that has a choice

    def evaluate(params: Params, split: str) -> Scores:
        predictor = Predictor(imitator, params, config.eval_batch_size)
        model = TextModel(predictor, as_text, vocabulary, encoder)
        forest = trees_over_words(model, [sentence.bare() for sentence in val])
        return {"f1": grammar.sentence_f1(forest, val), "count": len(val)}

    whose = "the treebank's own" if corpus.is_treebank else "the teacher's, not gold ones"
    init, update = optimizers.descent(config, imitator.init, losses)
    return Experiment(
        init=init,
        batch=Sampler(draw),
        update=update,
        evaluate=evaluate,
        steps=config.steps,
        counts={"train": len(train), "val": len(val)},
        fingerprint=fingerprint_of([json.dumps(read).encode()]) + encoder.digest,
        vocabulary=vocabulary,
        notes=[*corpus.notes, f"the trees to imitate, and to validate on, are {whose}"],
        score="f1",
    )
