"""The presets and flags of string editing. docs/l3/strings.md has the presets' times and scores."""

from ml_collections import ConfigDict

from launch.settings.defaults import adam, loop, shorten_for_smoke
from launch.settings.flags import flag, flag_set
from launch.settings.requirements import COMMON, POSITIVE, SHARE, Requirement, between, one_of
from launch.settings.schema import Schema
from launch.tasks.concepts import flags as concepts


def paper() -> ConfigDict:
    """The published GRU models and settings. For an accelerator: most of a day on two CPU cores.

    l3 train --config=strings/paper --workdir=runs/paper --data=paper
    """
    return ConfigDict(
        {
            **loop("strings", "l3", steps=75_000, batch_size=100, eval_every=2500),
            "language": "natural",
            "model": {
                "architecture": "gru",
                "width": 512,
                "letter_size": 32,
                "word_size": 128,  # the GRU models only
                "slots": 3,  # pointer only: the most output characters for one input character
                "blank_rate": 0.0,  # pointer only: the share of tokens made unknown in training
            },
            "episodes": {
                "examples": 5,
                "queries": 1,
                "fewer_examples_rate": 0.0,
                "preferred_length": 0,
                "preferred_until": 1.0,
                "buckets": ((12, 13, 14), (14, 15, 18), (15, 16, 32), (17, 26, 14)),
            },
            "loss": {"description_weight": 1.0, "faithful_weight": 0.0},
            "optimizer": adam(1e-3),
            "search": {
                "hypotheses": 100,
                "max_length": 20,
                "prior_weight": 0.0,
                "fit_first": False,
            },
            "multitask": {"vector_size": 128, "fit_steps": 100, "fit_rate": 0.1},
            # For the generator. The seed also picks validation tasks from a file that has none.
            "data": {"seed": 0, "train_tasks": 3000, "val_tasks": 500, "test_tasks": 500},
        }
    )


def paper_cpu() -> ConfigDict:
    """The paper's GRUs and corpus, with nothing built in, for about 50 minutes on one Zen 5 core.

    l3 train --config=strings/paper_cpu --workdir=runs/paper_cpu --data=paper
    """
    config = paper()
    config.update(steps=10_500, batch_size=64, eval_every=3500, precision="bfloat16")
    config.model.update(architecture="conditioned_gru", width=256, word_size=64)
    config.episodes.update(
        queries=5, preferred_length=7, preferred_until=0.1, buckets=((15, 20, 10), (15, 20, 20))
    )
    config.loss.faithful_weight = 0.5
    config.optimizer.update(name="muon", learning_rate=0.012, b2=0.98, weight_decay=0.05)
    config.optimizer.update(clip_norm=1.0, warmup_steps=50, decay_share=0.6)
    config.search.update(hypotheses=300, prior_weight=0.1, fit_first=True)
    config.multitask.vector_size = 64
    return config


def quick() -> ConfigDict:
    """Our best model for two CPU cores, in under 20 minutes.

    l3 train --config=strings/quick --workdir=runs/quick --data=paper
    """
    config = paper()
    config.update(steps=5000, batch_size=32, eval_every=2500)
    config.model.update(architecture="pointer", width=64, letter_size=4, blank_rate=0.02)
    config.episodes.update(
        queries=5,
        fewer_examples_rate=0.15,
        preferred_length=12,
        buckets=((12, 24, 11), (12, 24, 20), (12, 24, 48)),
    )
    config.loss.update(description_weight=0.2, faithful_weight=0.8)
    config.optimizer.update(
        name="muon",
        learning_rate=8e-3,
        b2=0.98,
        weight_decay=0.05,
        clip_norm=1.0,
        warmup_steps=50,
        decay_share=0.6,
    )
    config.search.update(max_length=32, prior_weight=0.1, fit_first=True)
    config.multitask.fit_rate = 0.03
    return config


def smoke() -> ConfigDict:
    """A tiny `paper` that checks an installation in seconds. It learns next to nothing.

    l3 train --config=strings/smoke --workdir=runs/smoke
    """
    config = paper()
    shorten_for_smoke(config, eval_every=100)
    config.model.update(width=16, letter_size=4, word_size=8)
    config.episodes.buckets = ()
    config.optimizer.learning_rate = 1e-2
    config.search.hypotheses = 4
    config.multitask.update(vector_size=8, fit_steps=5)
    config.data.update(train_tasks=64, val_tasks=8, test_tasks=8)
    return config


def _are_shapes(buckets: tuple[object, ...]) -> bool:
    return all(
        isinstance(shape, tuple)
        and len(shape) == 3
        and all(type(n) is int and n > 0 for n in shape)
        for shape in buckets
    )


_REQUIREMENTS = {
    **COMMON,
    "task": one_of("strings"),
    "method": one_of("l3", "meta", "meta_joint", "multitask", "identity"),
    "language": one_of("natural", "regex"),
    "model.architecture": one_of("gru", "conditioned_gru", "pointer"),
    "model.width": between(2, 8192),
    "model.letter_size": POSITIVE,
    "model.word_size": POSITIVE,
    "model.slots": between(1, 16),
    "model.blank_rate": SHARE,
    "episodes.examples": between(1, 20),
    "episodes.queries": POSITIVE,
    "episodes.fewer_examples_rate": SHARE,
    "episodes.preferred_until": SHARE,
    "episodes.buckets": Requirement("a tuple of (input, output, description) lengths", _are_shapes),
    "loss.faithful_weight": SHARE,
    "search.hypotheses": between(1, 100_000),
    "search.max_length": between(1, 64),
    "multitask.vector_size": POSITIVE,
    "data.train_tasks": POSITIVE,
    "data.val_tasks": POSITIVE,
    "data.test_tasks": POSITIVE,
}
SCHEMA = Schema(
    "strings",
    {"paper": paper, "paper_cpu": paper_cpu, "quick": quick, "smoke": smoke},
    _REQUIREMENTS,
    free_after_training=("seed", "eval_batch_size", "search.", "data.", "multitask.fit_"),
)


@flag_set
class EvalFlags(concepts.EvalFlags):
    oracle: str | None = flag(
        "follow each task's true description, or run the hypotheses with a regex engine",
        default=None,
        choices=("description", "engine"),
    )
    unseen_in: str | None = flag(
        "generate only rules and words that this source's training split lacks", default=None
    )


@flag_set
class BenchFlags(concepts.BenchFlags):
    config: str = flag("the config to time (default: strings/paper)", default="strings/paper")
