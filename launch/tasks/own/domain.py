"""What a user says of a new domain for L³. Importing it imports no JAX."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ml_collections import ConfigDict

    from l3_jax import DomainModel, Task, Vocabulary


@dataclasses.dataclass(frozen=True)
class Domain:
    """A ready L³ experiment, which `run_task` takes in place of a function that makes one.

    It trains by any of the four methods, and has `eval --oracle=description`, `infer` and reports.
    Examples are pairs of texts. The model gets them as a pair `(inputs, outputs)` of arrays, with
    a row for each example. An answer is right if its text is the output's.

    Attributes:
      model: From a config and the descriptions' `Vocabulary` to a `DomainModel` with `predict`.
      tasks: From a config and the text of `--data` to the `Task`s of "train", "val" and "test".
        With no "val", some training tasks are held out.
      encode: From an input's text to an array, or a tuple or dict of arrays. Their shapes must be
        the same for every text. It raises ValueError for a text that it cannot take.
      decode: From one row of what `predict` gives to an output's text.
      encode_output: As `encode`, for outputs, if they differ from inputs. `decode` must undo it.
      vocabulary: The words of descriptions. By default, those of the training tasks.
    """

    model: Callable[[ConfigDict, Vocabulary], DomainModel]
    tasks: Callable[[ConfigDict, str], Mapping[str, Sequence[Task]]]
    encode: Callable[[str], Any]
    decode: Callable[[Any], str]
    encode_output: Callable[[str], Any] | None = None
    vocabulary: Vocabulary | None = None
