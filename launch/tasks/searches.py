"""How many tasks of `l3` are searched at once."""

import math

from ml_collections import ConfigDict

from l3_jax.batching import Batching
from launch.runtime import devices


def search_batching(config: ConfigDict, load: float, on_cpu: int = 1) -> Batching:
    """Follows `eval_batch_size` or, if that is 0, the device.

    Args:
      config: Of any task of `l3`.
      load: The size of a search, as a multiple of a preset's. Fewer of a larger one fit in memory.
      on_cpu: How many of a preset's searches suit a CPU.
    """
    size = config.eval_batch_size or devices.at_once(on_cpu) // math.ceil(load)
    return devices.batching(max(1, size))
