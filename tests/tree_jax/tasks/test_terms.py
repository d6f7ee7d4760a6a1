"""The notation, the lexicon, the alignment, grafts and the composer of terms."""

import jax
import numpy as np
import pytest

from tests.tree_jax.helpers import random_like
from tree_jax import from_nested
from tree_jax.tasks.terms.alignment import align
from tree_jax.tasks.terms.grafting import graft
from tree_jax.tasks.terms.graphs import (
    HEAD,
    Analysed,
    Attachment,
    Word,
    fold,
    gives,
    graph_of,
    term_of,
)
from tree_jax.tasks.terms.inventory import Inventory
from tree_jax.tasks.terms.notation import Node, read_term, write_term

FUNCTION_WORDS = {"the", "on", "to", "that"}


def analysed(sentence, term, wordless=()):
    """Each word is its own symbol, and stands for the first node that has it."""
    texts, folded = sentence.split(), fold(read_term(term), wordless)
    words = [Word(text, "" if text in FUNCTION_WORDS else text) for text in texts]
    symbols = [node.symbol for node in folded]
    places = {symbols.index(text): n for n, text in enumerate(texts) if text in symbols}
    return Analysed(words, graph_of(folded, places))


def as_texts(sentence):
    return " ".join(word.text for word in sentence.words), write_term(term_of(sentence))


def aligned(pairs):
    """Each sentence's symbols, with a dash for a function word."""
    pairs = [(sentence.split(), read_term(term)) for sentence, term in pairs]
    sentences = align(pairs)
    assert all(gives(found, term) for found, (_, term) in zip(sentences, pairs, strict=True))
    return [" ".join(word.symbol or "-" for word in words) for words, _ in sentences]


def test_a_term_has_labels_places_and_prefixes_and_its_spaces_are_free():
    term = read_term("eat(agent=*cat, f( m0,? ) ,nmod.on = x)")
    assert term == [
        Node("eat"),
        Node("cat", "*", 0, "agent"),
        Node("f", "", 0, "#1"),
        Node("m0", "", 2, "#1"),
        Node("?", "", 2, "#2"),
        Node("x", "", 0, "nmod . on"),
    ]
    assert write_term(term) == "eat ( f ( m0 , ? ) , agent = * cat , nmod . on = x )"


@pytest.mark.parametrize(
    ("other", "is_equal"),
    [("f(x,y,b=2,a=1)", True), ("f(y,x,a=1,b=2)", False), ("f(x,y,a=2,b=1)", False)],
)
def test_only_labelled_arguments_may_change_places(other, is_equal):
    one, two = (write_term(read_term(text), sort=True) for text in ("f(x,y,a=1,b=2)", other))
    assert (one == two) == is_equal


@pytest.mark.parametrize(
    "text", ["", "f(", "f(a", "f()", "f(a))", "f(a,)", "f(a=)", "a=b", "f(a) g", "a,b"]
)
def test_a_malformed_term_is_refused(text):
    with pytest.raises(ValueError, match="the term needs"):
        read_term(text)


def test_a_term_may_be_very_deep():
    text = "f ( " * 3000 + "x" + " )" * 3000
    assert write_term(read_term(text)) == text


NOUNS, VERBS = ("cat", "dog", "elk", "fox"), ("ran", "sat", "hid")


def test_a_word_that_is_seen_once_gets_its_symbol():
    pairs = [(f"the {noun} {verb}", f"{verb}({noun})".upper()) for noun in NOUNS for verb in VERBS]
    found = aligned([*pairs, ("the yak ran", "RAN(YAK)")])
    assert (found[0], found[-1]) == ("- CAT RAN", "- YAK RAN")


def test_a_symbol_that_every_term_has_gets_no_word():
    pairs = [(f"the {noun} {verb}", f"say({verb}({noun}))") for noun in NOUNS for verb in VERBS]
    assert aligned(pairs)[0] == "- cat ran"


def test_a_word_may_have_several_senses():
    pairs = [(f"{noun} {verb}", f"{verb}({noun})") for noun in NOUNS for verb in VERBS]
    found = aligned([*pairs, ("big cat", "large(cat)"), ("big elk", "tall(elk)")])
    assert found[-2:] == ["large cat", "tall elk"]


@pytest.mark.parametrize("order", [1, -1], ids=["head first", "head last"])
def test_a_word_that_comes_twice_takes_the_node_where_no_edges_cross(order):
    pairs = [(f"{one} saw {two}", f"saw(a={one},t={two})") for one in NOUNS for two in VERBS]
    pairs += [(f"{one} {two}", f"{two}(a={one})") for one in NOUNS for two in VERBS]
    pairs += [("cat saw dog saw ran", "saw(a=cat,t=saw(a=dog,t=ran))")]
    *_, last = align([(text.split()[::order], read_term(term)) for text, term in pairs])
    heads = [last.graph[word].head for word in range(5)]
    assert heads == ([1, -1, 3, 1, 3] if order == 1 else [1, 3, 1, -1, 3])


def test_symbols_with_no_word_become_prefixes_and_labels():
    term = "say ( and ( and ( river , in ( m0 ) ) , long ) )"
    sentence = analysed("river in m0 that long", term, {"say", "and"})
    assert sentence.graph == {
        0: Attachment(-1, "", "say("),
        1: Attachment(0, "and("),
        2: Attachment(1, "#1"),
        4: Attachment(0, "and("),
    }
    assert as_texts(sentence)[1] == term


@pytest.mark.parametrize(
    ("sentence", "term", "word", "attachment"),
    [
        ("Al want to run", "want(a=Al,x=run(a=Al))", 3, Attachment(1, "x", "", ("a", "a"))),
        ("the cat that ran", "*cat(m=ran(a=*cat))", 3, Attachment(1, "m", "", ("a", HEAD))),
        ("Al that try to go", "Al(m=try(a=Al,x=go(a=Al)))", 4, Attachment(2, "x", "", ("a", "a"))),
        (
            "Al on Io go to sit",
            "go(a=Al(m=Io),x=sit(a=Al(m=Io)))",
            5,
            Attachment(3, "x", "", ("a", "a")),
        ),
    ],
)
def test_a_repeated_symbol_is_a_copy_of_a_sibling_or_the_head(sentence, term, word, attachment):
    assert analysed(sentence, term).graph[word] == attachment
    assert gives(analysed(sentence, term), read_term(term))


@pytest.mark.parametrize(
    ("sentence", "term"), [("cat ran", "x(ran(cat))"), ("a b c", "a(b(c(a)))")]
)
def test_some_terms_have_no_graph(sentence, term):
    assert not gives(analysed(sentence, term), read_term(term))


@pytest.mark.parametrize("order", [1, -1], ids=["head first", "head last"])
def test_a_modifier_moves_to_where_its_word_stands_bare(order):
    def pair(sentence, term):
        return analysed(" ".join(sentence.split()[::order]), term)

    sentences = [
        pair("Al saw the cat on the mat", "saw(a=Al,t=*cat(on=*mat))"),
        pair("Al saw the elk", "saw(a=Al,t=*elk)"),
        pair("the cat ran", "ran(a=*cat)"),
    ]
    expected = pair("the cat on the mat ran", "ran(a=*cat(on=*mat))")
    assert set(map(as_texts, graft(sentences, 5, 6, 0))) == {as_texts(expected)}
    assert graft(sentences, 5, 5, 0) == graft(sentences[::2], 5, 6, 0) == []


def test_a_wrong_merge_costs_three_and_padding_nothing():
    sentence = analysed("the cat saw Al", "saw(a=*cat,t=Al)")
    inventory = Inventory.of(sentence.words, [sentence])
    composer = inventory.composer(4)

    def arrays(tree, size, sentence=sentence):
        choices, truth = inventory.truth_of([sentence], size)
        words = inventory.encode([[word.text for word in sentence.words]], size).read_as(choices)
        words, truth = jax.tree.map(lambda rows: rows[0], (words, truth))
        return words, from_nested(tree, size)[1], truth

    right = (((0, 1), 2), 3)
    params = random_like(lambda *given: composer.init(*given, method="cost"), *arrays(right, 4))
    cost = jax.jit(lambda params, *given: composer.apply(params, *given, method="cost"))
    assert cost(params, *arrays(right, 7)) == pytest.approx(cost(params, *arrays(right, 4)))
    # With zeros, each of three prefixes, two heads and two labels is a choice of one in two.
    zeros = jax.tree.map(np.zeros_like, params)
    assert cost(zeros, *arrays(right, 4)) == pytest.approx(7 * np.log(2))

    chain = analysed("cat saw Al", "cat(a=saw(t=Al))")
    given = arrays(((0, 1), 2), 4, chain)
    assert cost(zeros, *given) == pytest.approx(5 * np.log(2) + 3)


@pytest.mark.parametrize(
    ("term", "is_allowed"),
    [("f(b,a)", True), ("f(a)", False), ("f(a(b),b)", False), ("new(a,b,a)", True)],
)
def test_a_symbol_keeps_the_number_of_places_that_it_had(term, is_allowed):
    sentence = analysed("f a b", "f(a,b)")
    assert Inventory.of(sentence.words, [sentence]).allows(read_term(term)) == is_allowed
