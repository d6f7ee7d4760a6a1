"""What models and their results offer in a notebook."""

from xml.etree import ElementTree

import jax
import numpy as np
import pytest

from l3_jax import display, edits, navigation, shapes
from launch import load_image, load_model

IMAGES = [f"examples/shapes/example_{n}.png" for n in (1, 2)]


def cells_of(result):
    page = ElementTree.fromstring(f"<div>{result._repr_html_()}</div>".replace('">', '"/>'))
    return [text for text in page.itertext() if text.strip()]


def has_a_gradient(model, batch):
    grads = jax.jit(jax.grad(lambda params: model.apply(params, batch).sum()))(model.params)
    leaves = jax.tree.leaves(grads)
    return all(np.isfinite(leaf).all() for leaf in leaves) and any(map(np.any, leaves))


@pytest.mark.parametrize("name", ["listops", "logic", "strings", "shapes", "navigation", "edits"])
def test_a_models_repr_is_short_and_counts_its_parameters(name):
    model = load_model(name)
    count = sum(leaf.size for leaf in jax.tree.leaves(model.params))
    assert len(repr(model)) < 300 and f"{count:,} parameters" in repr(model)


def test_a_parse_has_its_spans_brackets_picture_and_vector():
    model = load_model("listops")
    answers = model.parse_all(["[MAX 1 9 ]", ["[MIN", "4", "[MAX", "2", "7", "]", "]"]])
    assert answers[0].spans == [(0, 2), (0, 3), (0, 4)]
    assert answers[0].brackets == "(X (X (X [MAX 1) 9) ])"
    assert (2, 6) in answers[1].spans and answers[1].second_spans is None
    assert "[MAX" in "".join(ElementTree.fromstring(answers[0]._repr_svg_()).itertext())
    np.testing.assert_array_equal(answers[1].vector, answers.vectors[1])
    assert answers[0] == model.parse("[MAX 1 9 ]")


@pytest.mark.long
def test_apply_gives_the_answers_of_parse_and_a_gradient():
    model, texts = load_model("listops"), ["[MAX 1 9 ]", "[SM 4 [MIN 2 7 ] 3 ]"]
    chances = jax.nn.softmax(jax.jit(model.apply)(model.params, model.prepare(texts)))
    np.testing.assert_allclose(chances, model.parse_all(texts).class_probabilities, atol=1e-5)
    assert has_a_gradient(model, model.prepare(texts))


@pytest.mark.long
def test_a_gradient_passes_through_the_interpreters():
    model, pairs = load_model("strings"), [("tree", "trxx")]
    right, wrong = (model.prepare(pairs, f"replace every {old} with x") for old in "er")
    assert model.apply(model.params, right) > model.apply(model.params, wrong) + 3
    assert has_a_gradient(model, wrong)

    model, images = load_model("shapes"), list(map(load_image, IMAGES))
    found = shapes.infer(model, images)
    batch = model.prepare(images, found.description)
    chances = jax.nn.sigmoid(model.apply(model.params, batch))
    np.testing.assert_allclose(chances, found.example_probabilities, atol=1e-4)
    assert has_a_gradient(model, batch)
    assert found._repr_html_().count("<img") == 2 and found.alternatives[0] in cells_of(found)

    model, (task,) = load_model("navigation"), navigation.generate_tasks("test", 1)
    assert has_a_gradient(model, model.prepare(task.grids[0], "reach the cell above the star"))


def test_a_result_shows_its_description_examples_and_predictions_as_text():
    rows = [f"<i>{n}" for n in range(25)]
    found = edits.infer(
        load_model("edits"), [("<b>", "<B>")], rows, description="uppercase the input"
    )
    cells = cells_of(found)
    assert found.description in " ".join(cells)
    assert {"<b>", "<B>", "<i>0", "<I>0", "and 5 more"} <= set(cells)


def test_a_picture_that_cannot_be_read_is_named():
    shown = display.table(
        "Queries", ["Picture"], [display.Picture(name) for name in (IMAGES[0], "<gone>")]
    )
    assert shown.count("<img") == 1 and "&lt;gone&gt;" in shown
