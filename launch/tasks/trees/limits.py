"""Soft-CYK's chart outgrows memory long before the limit on tokens."""

from launch.runtime import devices
from launch.runtime.errors import UserError
from tree_jax import Classifier, RivalClassifier
from tree_jax.imitation import Imitator
from tree_jax.rivals import SoftCYK

Model = Classifier | RivalClassifier | Imitator
_TEST_BYTES = 2**28  # more inputs at once than fit in this are no faster on a CPU


def chart_bytes(model: Model, length: int, *, training: bool) -> int:
    """For one input, and 0 for a model with no chart."""
    if isinstance(model, RivalClassifier) and isinstance(model.encoder, SoftCYK):
        return model.frame.texts * model.encoder.bytes_needed(length, training=training)
    return 0


def check_fits(model: Model, length: int, inputs: int = 1, *, training: bool = False) -> None:
    """Refuses so many inputs of a length, if their charts would not fit on one device."""
    needed, held = inputs * chart_bytes(model, length, training=training), devices.memory_bytes()
    if needed > held:
        work = f"train on {inputs} inputs" if training else "read an input"
        advice = (
            "Lower config.batch_size, or train on shorter inputs"
            if training
            else "config.data.longest_val and config.data.longest_test leave long inputs out"
        )
        raise UserError(
            f"soft_cyk would need {needed / 1e9:,.1f} GB to {work} padded to {length} tokens, "
            f"and a device has {held / 1e9:.1f} GB. {advice}"
        )


def most_at_once(model: Model, length: int) -> int:
    """How many inputs of a length one device should answer in a call."""
    return max(
        1, devices.at_once(_TEST_BYTES) // max(1, chart_bytes(model, length, training=False))
    )
