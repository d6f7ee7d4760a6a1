"""The renderer, the captions' truth, the generator and its ceiling."""

import itertools
import math

import numpy as np
import pytest

from l3_jax.shapes import generate_tasks
from l3_jax.shapes.captions import ANY, NOUNS, RELATIONS, Caption, count_witnesses, relations
from l3_jax.shapes.ceiling import match_probability
from l3_jax.shapes.generator import generate_records
from l3_jax.shapes.geometry import OUTLINES, SHAPES
from l3_jax.shapes.glimpses import take_glimpses, unpack
from l3_jax.shapes.rendering import ABSENT, COLOURS, Entities, render

PIXEL = 17 / 16 / 63  # the centres of 64 pixels span the world and a margin of 1/32 on each side


def at(pixel):
    return pixel * PIXEL - 1 / 32


def thing(colour, shape, x, y, extent=(0.08, 0.08), angle=0.0, shade=0.0):
    return SHAPES.index(shape), list(COLOURS).index(colour), shade, (x, y), extent, angle


def scenes(*things_of_each):
    return Entities(
        *(np.array([[thing[i] for thing in things] for things in things_of_each]) for i in range(6))
    )


def noun(colour=None, shape=None):
    pair = [list(COLOURS).index(colour) if colour else ANY, SHAPES.index(shape) if shape else ANY]
    return NOUNS.tolist().index(pair)


def test_a_rectangle_fills_its_pixels_and_fades_over_one_more():
    extent = 4 * PIXEL + 1e-6, 2 * PIXEL - 1 / 128
    image = render(scenes([thing("red", "rectangle", at(40), at(10), extent)]))[0]
    expected = np.zeros((64, 64, 3))
    expected[8:13, 36:45, 0] = 127.5
    expected[9:12, 36:45, 0] = 255
    np.testing.assert_allclose(image, expected, atol=0.5)
    turned = render(scenes([thing("red", "rectangle", at(10), at(40), extent, math.pi / 2)]))[0]
    np.testing.assert_allclose(turned, expected.swapaxes(0, 1), atol=0.5)


@pytest.mark.parametrize(("shade", "paint"), [(-0.2, [204, 204, 0]), (0.2, [255, 255, 51])])
def test_shades_blend_towards_black_and_white(shade, paint):
    image = render(scenes([thing("yellow", "circle", at(30), at(30), shade=shade)]))[0]
    assert image[30, 30].tolist() == paint


@pytest.mark.parametrize(
    ("shape", "area"),  # at a width of 1
    [
        ("square", 1),
        ("rectangle", 0.4),
        ("triangle", 3**0.5 / 4),
        ("pentagon", 1.720477 * 0.618034**2),
        ("cross", 5 / 9),
        ("circle", math.pi / 4),
        ("semicircle", math.pi / 8),
        ("ellipse", 0.4 * math.pi / 4),
    ],
)
def test_each_outline_has_its_textbook_area(shape, area):
    distance, height = OUTLINES[shape]
    x, y = np.meshgrid(*[np.linspace(-1, 1, 1000, endpoint=False) + 0.001] * 2)
    assert 4 * np.mean(distance(x, y, 0.5, (height or 0.4) / 2) <= 0) == pytest.approx(area, 0.01)


@pytest.mark.parametrize(
    ("offset", "holds"),
    [
        ((0.3, 0.1), ["to the right of"]),
        ((-0.3, 0.29), ["to the left of"]),
        ((0.1, -0.2), ["above"]),
        ((0.0, 0.11), ["below"]),
        ((0.09, 0.0), []),
        ((0.3, 0.3), []),
    ],
)
def test_relations(offset, holds):
    assert list(itertools.compress(RELATIONS, relations(np.array(offset)))) == holds


def test_captions_of_a_small_scene():
    scene = scenes(
        [
            thing("red", "square", 0.2, 0.2),
            thing("red", "circle", 0.8, 0.3),
            thing("blue", "ellipse", 0.3, 0.9),
            (ABSENT, *thing("green", "cross", 0.5, 0.5)[1:]),
        ]
    ).select(0)
    counts = count_witnesses(scene)
    captions = [
        Caption(noun("red"), 2, noun(shape="ellipse")),
        Caption(noun("red", "square"), 0, noun("red")),
        Caption(noun("red", "square"), 1, noun()),
        Caption(noun("green"), 3, noun()),
    ]
    assert {caption.text: counts[caption] for caption in captions} == {
        "a red shape is above an ellipse": 2,
        "a red square is to the left of a red shape": 1,
        "a red square is to the right of a shape": 0,
        "a green shape is below a shape": 0,
    }


def test_generated_scenes_keep_the_published_rules():
    records = list(generate_records("val", 100, seed=3))
    assert sum(record.label for record in records) == 50
    by_luck = 0
    for caption, label, scenes in records:
        true = [count_witnesses(scenes.select(index))[caption] > 0 for index in range(5)]
        assert all(true[: 4 + label])
        by_luck += true[4] and not label
    assert by_luck < 10
    every = Entities(*map(np.concatenate, zip(*(record.scenes for record in records), strict=True)))
    assert set((every.shape != ABSENT).sum(1)) == {4, 5}
    assert 0.05 <= every.extent[..., 0].min() < every.extent[..., 0].max() <= 0.1
    assert np.abs(every.shade).max() <= 0.33
    white = every._replace(shade=np.ones_like(every.shade))
    solid = [render(white.select((slice(None), [slot])))[..., 0] > 128 for slot in range(5)]
    assert np.sum(solid, 0).max() == 1
    assert not render(every)[:, [0, -1]].any()


def test_half_of_the_held_out_captions_are_new_and_no_split_shares_those():
    train, val, test = (
        {record.caption for record in generate_records(split, count)}
        for split, count in (("train", 2000), ("val", 1000), ("test", 1000))
    )
    assert list(map(len, (train, val & train, val - train, test - train - val))) == [
        2000,
        *[500] * 3,
    ]


def test_the_seed_decides_the_pixels():
    one, same, other = (generate_tasks("test", 3, seed).images for seed in (1, 1, 2))
    assert (one.shape, one.dtype) == ((3, 5, 64, 64, 3), np.uint8)
    assert np.array_equal(one, same)
    assert not np.array_equal(one, other)


def test_the_ceiling_follows_the_evidence():
    def pair(y):
        return [thing("red", "square", 0.5, y), thing("blue", "cross", 0.5, 0.5)]

    unrelated = [thing("cyan", "circle", 0.1, 0.5), thing("green", "ellipse", 0.9, 0.5)]
    assert match_probability(scenes(*[pair(0.1)] * 4, pair(0.2))) > 0.95
    assert match_probability(scenes(*[pair(0.1)] * 4, unrelated)) < 0.001
    records = generate_records("val", 60)
    assert sum((match_probability(record.scenes) > 0.5) == record.label for record in records) >= 56


def test_glimpses_land_on_the_shapes():
    big, small = (0.1, 0.1), (0.05, 0.05)
    things = (
        thing("blue", "circle", at(50), at(12), big),
        thing("red", "cross", at(9), at(40), small),
    )
    patches, colours, places = unpack(take_glimpses(render(scenes(things))[0]))
    np.testing.assert_allclose(64 * places[:2], [[12, 50], [40, 9]], atol=0.1)
    assert colours[:2].argmax(1).tolist() == [2, 0]
    assert patches[0].sum() > patches[1].sum() > 10 > patches[2:].sum()
