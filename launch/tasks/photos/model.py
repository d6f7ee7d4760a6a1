"""A model of photographs: the core's objects for its config, and what its arrays stand for."""

import functools
from collections.abc import Sequence

from ml_collections import ConfigDict

from l3_jax.photos.learner import Learner
from l3_jax.photos.vocabulary import space_of, unpack
from launch.data.files import JsonObject
from launch.pretrained.towers import Towers
from launch.runtime.errors import UserError
from launch.storage.models import StoredModel
from launch.tasks.photos.kinds import kinds_of
from launch.training.experiment import Params
from launch.training.task import NamedRows


def make_learner(
    config: ConfigDict, words: Sequence[str], params: Params, towers: Towers
) -> Learner:
    return Learner(
        config.method,
        min(config.search.terms, len(words)),
        words,
        space_of(unpack(params["words"])),
        params["weights"],
        towers.encode_pictures,
        towers.encode_terms,
        functools.cache(towers.rarity_of) if config.search.everyday_words else None,
        kinds_of,
    )


def open_model(stored: StoredModel) -> Learner:
    """The learner that `l3_jax.photos.infer` takes."""
    return open_with_towers(stored)[0]


def open_with_towers(stored: StoredModel) -> tuple[Learner, Towers]:
    """Refuses other towers than those which encoded the vocabulary."""
    config = stored.config
    towers = Towers(config.siglip, config.eval_batch_size)
    if towers.digest != stored.vocabulary["siglip"]:
        raise UserError(
            f"{config.siglip}: these are not the weights that the model was made with; "
            "pass the right folder as --config.siglip"
        )
    return make_learner(config, stored.vocabulary["words"], stored.params, towers), towers


def named_rows(vocabulary: JsonObject) -> list[NamedRows]:
    """None, since a run encodes its own words."""
    return []
