"""The presets and flags of photographs. docs/l3/photos.md has the shipped model's scores."""

from collections.abc import Sequence
from pathlib import Path

from ml_collections import ConfigDict

from launch.data.outputs import TABLE_SUFFIXES
from launch.runtime.errors import UserError
from launch.settings import flags as common
from launch.settings.defaults import adam, loop, shorten_for_smoke
from launch.settings.flags import WithOverrides, flag, flag_set, output_flag
from launch.settings.requirements import COMMON, POSITIVE, between, one_of
from launch.settings.schema import Schema
from launch.tasks.concepts.flags import ScoringFlags, SourceFlags

_MOST_DRAWS = 1000


def quick() -> ConfigDict:
    """SigLIP's vectors of a vocabulary, and the few weights that combine words with examples.

    l3 train --config=photos/quick --workdir=runs/photos --data=FOLDER
    """
    config = ConfigDict(
        {
            **loop("photos", "both", steps=1000, batch_size=256, eval_every=1000),
            "siglip": "google/siglip-base-patch16-224",
            "optimizer": adam(3e-2),
            "search": {"terms": 6, "everyday_words": True},
            "data": {
                "seed": 0,
                "episodes": 400,
                "words": 0,  # how many of the vocabulary's first terms to keep; 0 keeps all
                "examples": 1,  # of each class, in validation and `eval`
            },
        }
    )
    config.optimizer.decay_share = 0.5
    return config


def smoke() -> ConfigDict:
    """`quick` with 32 words, which checks an installation.

    l3 train --config=photos/smoke --workdir=runs/smoke --data=FOLDER
    """
    config = quick()
    shorten_for_smoke(config)
    config.data.update(episodes=4, words=32)
    return config


SCHEMA = Schema(
    "photos",
    {"quick": quick, "smoke": smoke},
    {
        **COMMON,
        "task": one_of("photos"),
        "method": one_of("l3", "meta", "both"),
        "search.terms": between(1, 100),
        "data.episodes": between(1, 100_000),
        "data.examples": POSITIVE,
    },
    free_after_training=("seed", "method", "siglip", "eval_batch_size", "search.", "data.ex"),
)


@flag_set
class DataFlags(common.DataFlags):
    words: Path | None = flag(
        "the vocabulary, one term on each line; by default, the shipped model's",
        default=None,
        type=Path,
        metavar="FILE",
    )


@flag_set
class FolderFlags(SourceFlags):
    data: str = flag("a folder with train/CLASS/ and test/CLASS/", default="")


@flag_set
class EvalFlags(FolderFlags, ScoringFlags):
    examples: str | None = flag(
        "of each class (default: 1)", default=None, metavar="N", sets="data.examples"
    )
    draws: int = flag("of the examples (default: 20)", default=20, type=int, metavar="N")
    oracle: str | None = flag(
        "describe each class by its folder's name", default=None, choices=("description",)
    )
    out: Path | None = output_flag(
        "write each query's truth and prediction, in each draw", TABLE_SUFFIXES, default=None
    )

    def __post_init__(self) -> None:
        if not 1 <= self.draws <= _MOST_DRAWS:
            raise UserError(f"--draws must be from 1 to {_MOST_DRAWS}")


def _pictures_flag(about: str) -> Sequence[Path]:
    return flag(about, default=(), nargs="+", action="extend", type=Path, metavar="IMAGE")


@flag_set
class InferFlags(WithOverrides):
    files: Sequence[Path] = flag(
        "example pictures, or folders of them",
        default=(),
        positional=True,
        nargs="*",
        type=Path,
        metavar="FILE",
    )
    query: Sequence[Path] = _pictures_flag("pictures or folders to judge")
    against: Sequence[Path] = _pictures_flag("counter-examples: pictures or folders")
    classes: Path | None = flag(
        "a folder of examples for each class, into which the queries are sorted",
        default=None,
        type=Path,
        metavar="DIR",
    )
    description: str | None = flag("apply this wording, and search for none", default=None)
    describe: Sequence[str] = flag(
        "your wording for one class", default=(), action="append", metavar="CLASS=TEXT"
    )
    candidates: Path | None = flag(
        "more phrases for the search, one on each line", default=None, type=Path, metavar="FILE"
    )
    out: Path | None = output_flag("write a row for each query", TABLE_SUFFIXES, default=None)
    report: Path | None = output_flag(
        "show the examples, and the best and most doubtful answers",
        (".htm", ".html"),
        default=None,
        metavar="FILE.html",
    )
    strict: bool = flag(
        "exit with 1 if an example does not fit, or a picture cannot be read",
        default=False,
        action="store_true",
    )
