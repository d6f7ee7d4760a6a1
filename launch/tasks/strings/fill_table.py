"""`l3 infer` on strings."""

import functools
import logging

from l3_jax.pairs.results import Inference
from l3_jax.strings.vocabulary import Vocabulary
from launch.storage.models import StoredModel
from launch.tasks.concepts import fill_pairs, traces
from launch.tasks.concepts.flags import FillFlags
from launch.tasks.strings.model import open_model
from launch.training.task import Output

_log = logging.getLogger(__name__)
_MOST_NAMED = 20


def fill_table(stored: StoredModel, flags: FillFlags) -> Output:
    """Describes a table's finished rows, and fills in the others by that description."""
    stored = stored.with_overrides(flags.overrides)
    learner = traces.remembering(open_model(stored))
    warn = functools.partial(_warn, learner.vocabulary)
    return fill_pairs.fill_table(learner, stored.config.seed, flags, warn)


def _warn(vocabulary: Vocabulary, found: Inference) -> None:
    cells = [*found.inputs, *map("".join, found.examples)]
    if foreign := sorted(set("".join(cells)) - set(vocabulary.letters)):
        named = " ".join(map(repr, foreign[:_MOST_NAMED]))
        if len(foreign) > _MOST_NAMED:
            named += " ..."
        _log.info("outside the model's alphabet, so carried through unchanged: %s", named)
    if found.unknown_words:
        _log.warning(
            "the model does not know: %s. Use other words, "
            "and write letters one by one (x y) or in quotes",
            ", ".join(found.unknown_words),
        )
    if found.unwritten:
        _log.warning(
            "the model cannot do that: it did not write %s as asked, so the outputs are left "
            "empty. --model=edits follows such a description exactly",
            " or ".join(map(repr, found.unwritten)),
        )
