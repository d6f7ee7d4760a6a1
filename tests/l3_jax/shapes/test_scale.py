import numpy as np
import pytest

from l3_jax.shapes import generate_tasks
from l3_jax.shapes.scale import Scale, thickness

GENERATORS_SCALE = Scale(2.02, 0.126)
TASKS = generate_tasks("val", 60, seed=3).images
PICTURES = np.concatenate(TASKS)


def test_thickness_is_a_squares_side_however_many_there_are():
    image = np.zeros((64, 64, 3), np.uint8)
    assert thickness(image) == 0
    for corner in 0, 30:
        image[corner : corner + 20, 5:25, 2] = 200
        assert thickness(image) == pytest.approx(20, rel=0.01)


def test_the_generators_scale_is_what_it_draws():
    assert Scale.of_pictures(PICTURES) == pytest.approx(GENERATORS_SCALE, abs=0.03)
    assert Scale.of_pictures(255 - PICTURES) is None


def test_other_sizes_are_noticed_and_the_usual_one_is_not():
    assert [GENERATORS_SCALE.mismatch(images) for images in TASKS] == [None] * len(TASKS)
    assert GENERATORS_SCALE.mismatch(TASKS[0, :, ::2, ::2]) == pytest.approx(0.5, abs=0.1)
    assert GENERATORS_SCALE.mismatch(TASKS[0].repeat(2, 1).repeat(2, 2)) > 1.5
