"""Keeping the traces of a learner's searches, for a command that is called again and again."""

import dataclasses
from typing import Any, TypeVar

from l3_jax import Hypotheses
from launch.runtime import traces

Learner = TypeVar("Learner")
traces.register(Hypotheses)


def remembering(learner: Learner) -> Learner:
    """With `traces.bind` in its `batching` or, for edits, in its `sampler`."""
    given: Any = learner
    changes = {}
    if hasattr(given, "batching"):
        changes["batching"] = given.batching._replace(bind=traces.bind)
    if hasattr(given, "sampler"):
        changes["sampler"] = dataclasses.replace(given.sampler, bind=traces.bind)
    remembers: Learner = dataclasses.replace(given, **changes)
    return remembers
