"""A text task as an experiment for the training loop."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ml_collections import ConfigDict

from launch.data.files import JsonObject
from launch.pretrained.cache import FeatureTable
from launch.pretrained.encoder import Encoder
from launch.runtime.errors import UserError
from launch.tasks.text import data
from launch.tasks.text.corpora import LABELS
from launch.tasks.text.features import check_lengths, features_of
from launch.tasks.text.labels import check_classes, count_note, doubts, unseen_labels
from launch.tasks.text.model import (
    TextModel,
    gold_trees,
    make_frame,
    recorded_encoder,
    recorded_revision,
    revision_record,
    vocabulary_of_features,
)
from launch.tasks.text.vectors import load_vectors
from launch.tasks.trees.config import ORACLE
from launch.tasks.trees.curricula import REHEARSED, SAMPLED, Curriculum
from launch.tasks.trees.experiment import experiment_of
from launch.tasks.trees.flags import TrainingFlags
from launch.tasks.trees.predictor import Predictor
from launch.training.experiment import Experiment, Scores
from tree_jax.contextual import FeatureFrame
from tree_jax.curriculum import Pool, Texts, Window, windows_up_to
from tree_jax.tasks.text.examples import Example
from tree_jax.tasks.text.vocabulary import Vocabulary, words_by_frequency


class _Inputs(NamedTuple):
    """The training texts as a model reads them."""

    tokens: Sequence[Texts]
    vocabulary: dict[str, Any]  # all but the labels
    digest: str = ""  # of anything pretrained
    notes: Sequence[str] = ()
    given_params: Mapping[str, Any] = {}
    features: FeatureTable | None = None  # the table whose rows the tokens stand for


def make_experiment(config: ConfigDict, flags: TrainingFlags) -> Experiment:
    """Trains on words, their pretrained vectors, or an encoder's features of them."""
    source, earlier_vocabulary = flags.data, flags.earlier_vocabulary
    # A run that resumes, or starts from a model, reads what that read, and in the same way.
    recorded = flags.own_vocabulary or earlier_vocabulary
    encoder = _encoder_of(config, earlier_vocabulary, recorded)
    splits, notes = data.training_splits(source, flags.test_data, config)
    train = splits.pop("train")
    held_out = [example for examples in splits.values() for example in examples]
    gold_trees(held_out, config)
    told = gold_trees(train, config) if config.method == ORACLE else None
    labels = LABELS.get(config.task) or check_classes(train, source, config)
    notes.append(count_note(train, "training"))
    if config.task not in LABELS:
        notes += doubts({"train": train, **splits})
    for split, examples in splits.items():
        notes += unseen_labels(examples, labels, split)

    if encoder:
        check_lengths(config.encoder, [*train, *held_out])
        inputs = _as_features(encoder, train)
    else:
        inputs = _as_words(config, train, held_out, earlier_vocabulary, recorded)
    vocabulary = {"labels": labels, **inputs.vocabulary}
    frame, given = make_frame(config, vocabulary), dict(inputs.given_params)
    if encoder and isinstance(frame, FeatureFrame) and frame.tuned_layers:
        given["composer/encoder"] = encoder.tuned_params(frame.layer_names)

    def score(predictor: Predictor, split: str) -> Scores:
        return TextModel(predictor, config, vocabulary, encoder).score(splits[split])[0]

    numbers = {label: number for number, label in enumerate(labels)}
    pool = Pool(inputs.tokens, [numbers[row.label] for row in train], told)
    windows = windows_up_to(config.batches.ends, max(map(data.length_of, train)))
    curriculum = _curriculum(pool, windows, config.rehearsal)
    return experiment_of(
        config,
        frame,
        dataclasses.replace(curriculum, features=inputs.features),
        score,
        max(map(data.length_of, held_out)),
        [*notes, *inputs.notes],
        counts={
            "train": len(train),
            **{split: len(examples) for split, examples in splits.items()},
        },
        fingerprint=data.fingerprint(train, *splits.values()) + inputs.digest,
        vocabulary=vocabulary,
        given_params=given,
    )


def _encoder_of(
    config: ConfigDict, earlier_vocabulary: JsonObject, recorded: JsonObject
) -> Encoder | None:
    """A model to start from must have read the same features."""
    settings, earlier = config.encoder, earlier_vocabulary.get("encoder")
    if earlier_vocabulary and bool(earlier) != bool(settings.source):
        raise UserError("--init_from: either both models have a config.encoder.source, or neither")
    if not settings.source:
        if settings.tuned_layers or settings.pairs_together:
            raise UserError("config.encoder's other fields need a config.encoder.source")
        return None
    if settings.pairs_together and not config.data.second_text_column:
        raise UserError("config.encoder.pairs_together needs a config.data.second_text_column")
    if settings.tuned_layers and config.restarts.rounds > 1:
        raise UserError("config.restarts.rounds must be 1 with config.encoder.tuned_layers")
    encoder = recorded_encoder(config, recorded)
    if (layer := earlier_vocabulary.get("layer")) not in (None, encoder.frozen_layers):
        raise UserError(
            f"--init_from: that parser reads the encoder's layer {layer}, so "
            f"config.encoder.layers less config.encoder.tuned_layers must be {layer}"
        )
    return encoder


def _as_features(encoder: Encoder, train: Sequence[Example]) -> _Inputs:
    table, rows = features_of(encoder, train, cached=True)
    return _Inputs(rows, vocabulary_of_features(encoder), encoder.digest, features=table)


def _as_words(
    config: ConfigDict,
    train: Sequence[Example],
    held_out: Sequence[Example],
    earlier_vocabulary: JsonObject,
    recorded: JsonObject,
) -> _Inputs:
    earlier_words = earlier_vocabulary.get("words", [])
    tuned = earlier_words[: earlier_vocabulary.get("trained_words", 0)]
    words = list(dict.fromkeys([*tuned, *words_by_frequency(train, config.lower_case)]))
    inputs = _Inputs([], {"trained_words": len(words), "vector_size": 0, "words": words})
    if config.vectors.source:
        unseen = [*words_by_frequency(held_out, config.lower_case), *earlier_words]
        revision = recorded_revision(recorded, config.vectors.source)
        vectors = load_vectors(config.vectors, words, unseen, config.lower_case, revision)
        inputs.vocabulary.update(revision_record(config.vectors.source, vectors.revision))
        inputs.vocabulary.update(vector_size=vectors.table.shape[1], words=vectors.words)
        given = {"vectors": vectors.table}
        inputs = inputs._replace(digest=vectors.digest, notes=[vectors.note], given_params=given)
    encode = Vocabulary(inputs.vocabulary["words"], config.lower_case).encode
    return inputs._replace(tokens=[encode(row.texts) for row in train])


def _curriculum(pool: Pool, windows: Sequence[Window], rehearsal: ConfigDict) -> Curriculum:
    """With two stages, the grammar is found on short inputs, and then tried on the longest."""
    if rehearsal.start >= 1:
        return Curriculum(pool, [(SAMPLED, window) for window in windows])
    filled = [window for window in windows if pool.count(window)]
    short = filled[: rehearsal.early_windows]
    # In the shortest inputs a wrong tree costs too little to learn from.
    early = [(SAMPLED, window) for window in short[1:] or short] + [(REHEARSED, short[0])]
    late = [(SAMPLED, window) for window in filled[len(short) :] or short[-1:]]
    return Curriculum(
        pool, early, late + [(REHEARSED, window) for window in short], rehearsal.start
    )
