from xml.etree import ElementTree

import numpy as np
import pytest

from tree_jax import drawing, from_nested, to_nested, trees


def test_an_order_its_pairs_and_its_spans():
    assert to_nested("abcd", [1, 0, 2, 3, 4]) == (("a", ("b", "c")), "d")
    assert trees.spans([1, 0, 2], 4) == {(1, 2), (0, 2), (0, 3)}
    tokens, order = from_nested([["a", ["b", "c"]], "d"], size=6)
    assert (tokens, order.tolist()) == (list("abcd"), [1, 0, 2, 3, 4])
    assert trees.f1(trees.spans([1, 0, 2], 4), trees.spans([0, 1, 2], 4)) == pytest.approx(2 / 3)


def test_any_tree_survives_the_round_trip():
    rng = np.random.default_rng(0)
    for order in [*(rng.permutation(n) for n in range(30)), range(4095)]:
        n = len(order) + 1
        tokens, again = from_nested(to_nested(range(n), order))
        assert (tokens, trees.spans(again, n)) == (list(range(n)), trees.spans(order, n))


def test_what_is_no_tree_is_refused():
    with pytest.raises(ValueError, match="each gap, once"):
        to_nested("abc", [0, 0])
    with pytest.raises(ValueError, match="two children"):
        from_nested(("a", "b", "c"))


def test_the_text_picture():
    assert drawing.as_text(["ab", "c", "d", "e"], [1, 0, 2]).split("\n") == [
        "ab ───┐",
        "c ──┐ │",
        "d ──┴─┴─┐",
        "e ──────┴",
    ]


def test_words_in_a_picture_stay_text():
    svg = drawing.as_svg([drawing.Figure("a & b", ["<script>", "]]>"], [0])])
    texts = ElementTree.fromstring(svg).findall(".//{*}text")
    assert [text.text for text in texts] == ["a & b", "<script>", "]]>"]
