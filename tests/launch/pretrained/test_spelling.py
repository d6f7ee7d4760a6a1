import pytest

from launch.pretrained.spelling import UNKNOWN, pieces_under


@pytest.mark.parametrize(
    ("words", "pieces", "expected"),
    [
        ("does|n't|.", "doesn|'t|.", [[0], [0, 1], [2]]),
        ("电|影|很|好", "|电影|很|好", [[1], [1], [2], [3]]),  # a bare sign for the space
        ("a||b", "a|b", [[0], [], [1]]),
        ("a|?|?|b|c|d", "a|?|bc|d", [[0], [1], [1], [2], [2], [3]]),
        ("a|b|c|?|?|d", "abc|?|d", [[0], [0], [0], [1], [1], [2]]),
        ("a|?|c", "a|b|c", [[0], [1], [2]]),  # known only inside a word
        ("a|b|?|.", "?|.", [[0], [0], [0], [1]]),
    ],
)
def test_a_word_has_the_pieces_that_hold_its_characters(words, pieces, expected):
    given = (text.replace("?", UNKNOWN).split("|") for text in (words, pieces))
    assert list(map(list, pieces_under(*given))) == expected
