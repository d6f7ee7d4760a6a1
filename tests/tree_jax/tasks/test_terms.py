"""The notation, the lexicon, the alignment, grafts and the composer of terms."""

import jax
import numpy as np
import pytest

from tests.tree_jax.helpers import random_like
from tree_jax import from_nested
from tree_jax.tasks.terms.alignment import HEAD, Analysed, Attachment, graph_of, term_of
from tree_jax.tasks.terms.grafting import graft
from tree_jax.tasks.terms.inventory import Inventory
from tree_jax.tasks.terms.lexicon import learn_lexicon
from tree_jax.tasks.terms.notation import Node, read_term, write_term

FUNCTION_WORDS = {"the", "on", "to", "that"}


def symbols_of(words):
    return ["" if word in FUNCTION_WORDS else word for word in words]


def analysed(sentence, term):
    return Analysed(sentence.split(), graph_of(symbols_of(sentence.split()), read_term(term)))


def as_texts(sentence):
    return " ".join(sentence.words), write_term(term_of(symbols_of(sentence.words), sentence.graph))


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


def test_the_lexicon_tells_content_words_from_function_words():
    pairs = [
        (["the", noun, verb], [noun.upper(), verb.upper()])
        for noun in ("cat", "dog", "elk")
        for verb in ("ran", "sat")
    ]
    lexicon = learn_lexicon([*pairs, (["the", "yak", "ran"], ["YAK", "RAN"])])
    assert lexicon == {word: "" if word == "the" else word.upper() for word in lexicon}
    assert len(lexicon) == 7
    asked = [([wh, "did", "run", "?"], ["?", "RUN"]) for wh in ("who", "what")]
    lexicon = learn_lexicon(
        [*asked, (["who", "sat", "?"], ["?", "SAT"]), (["run"], ["RUN"]), *pairs]
    )
    assert [word for word in lexicon if lexicon[word] == "?"] == ["?"]


@pytest.mark.parametrize(
    ("sentence", "term", "word", "attachment"),
    [
        ("Al want to run", "want(x=run(a=Al),a=Al)", 3, Attachment(1, "x", "", ("a", "a"))),
        ("the cat that ran", "*cat(m=ran(a=*cat))", 3, Attachment(1, "m", "", ("a", HEAD))),
        ("Al that try to go", "Al(m=try(a=Al,x=go(a=Al)))", 4, Attachment(2, "x", "", ("a", "a"))),
    ],
)
def test_a_repeated_symbol_is_a_copy_of_a_sibling_or_the_head(sentence, term, word, attachment):
    assert analysed(sentence, term).graph[word] == attachment


@pytest.mark.parametrize(
    ("sentence", "term", "reason"),
    [
        ("cat cat", "cat(cat)", "two words"),
        ("cat ran", "answer(ran(cat))", "do not pair up"),
        ("a b c", "a(b(c(a)))", "repeats a symbol"),
    ],
)
def test_a_term_that_no_graph_gives_is_refused(sentence, term, reason):
    with pytest.raises(ValueError, match=reason):
        analysed(sentence, term)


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
    lexicon = dict(zip(sentence.words, symbols_of(sentence.words), strict=True))
    inventory = Inventory.of_sentences(lexicon, [sentence])
    composer = inventory.composer(4)

    def arrays(tree, size):
        truth = inventory.roles_of(sentence.graph, size)
        return inventory.encode(sentence.words, size), from_nested(tree, size)[1], truth

    right = (((0, 1), 2), 3)
    params = random_like(lambda *given: composer.init(*given, method="cost"), *arrays(right, 4))
    cost = jax.jit(lambda params, *given: composer.apply(params, *given, method="cost"))
    assert cost(params, *arrays(right, 7)) == pytest.approx(cost(params, *arrays(right, 4)))
    # With zeros, each of three prefixes, two heads and two labels is a choice of one in two.
    zeros = jax.tree.map(np.zeros_like, params)
    assert cost(zeros, *arrays(right, 4)) == pytest.approx(7 * np.log(2))

    chain = analysed("cat saw Al", "cat(a=saw(t=Al))")
    given = inventory.encode(chain.words, 4), np.arange(3), inventory.roles_of(chain.graph, 4)
    assert cost(zeros, *given) == pytest.approx(5 * np.log(2) + 3)
