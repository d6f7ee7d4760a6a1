from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from launch.runtime import traces


class Scaled(NamedTuple):
    values: object


traces.register(Scaled)


def test_a_trace_is_reused_only_for_the_same_program(tmp_path):
    traced = []

    def scale(factor, inputs, absent):
        traced.append(factor)
        return Scaled(factor * inputs["x"])

    def in_a_new_process(factor, values):
        traces._program.cache_clear()
        found = traces._bound(tmp_path, scale, factor)({"x": np.float32(values)}, None)
        assert isinstance(found, Scaled)
        return jnp.asarray(found[0]).tolist()

    assert [in_a_new_process(2, [1, 2]), in_a_new_process(2, [3, 4])] == [[2, 4], [6, 8]]
    assert traced == [2]
    assert [in_a_new_process(3, [1, 2]), in_a_new_process(2, [5])] == [[3, 6], [10]]
    assert traced == [2, 3, 2]
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:-9])
    assert in_a_new_process(2, [1, 2]) == [2, 4]
