import pytest

from tree_jax.tasks.text import tokenise
from tree_jax.tasks.text.pieces import UNKNOWN, cuts_of, pieces_by_length, pieces_under, runs_of


@pytest.mark.parametrize("text", ["It isn't (so) bad, for $5.", "我喜欢 this 电影。"])
def test_runs_put_the_spaces_back_where_they_were(text):
    assert " ".join(map("".join, runs_of(tokenise(text)))) == text


@pytest.mark.parametrize(
    ("raw", "spaced"),
    [
        ("so good :) <3", "so good :) <3"),
        ('He  said "no"/"yes"', 'He said "no"/"yes"'),
        ("我 喜欢,ok", "我 喜欢,ok"),
        ("it is n't -LRB- so -RRB- bad .", "it isn't (so) bad."),
    ],
)
def test_raw_text_keeps_its_own_spaces_unless_it_was_split_beforehand(raw, spaced):
    assert " ".join(map("".join, runs_of(tokenise(raw), raw))) == spaced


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


def test_the_estimate_by_length():
    assert pieces_by_length([4, 3, 1], [5, 2, 1]) == [range(1), range(2), range(2, 3)]
    assert pieces_by_length([1, 1], [3, 3]) == [range(1), range(1, 2)]  # pieces that count bytes


@pytest.mark.parametrize("window", [1, 4, 7])
def test_cuts_keep_each_piece_once_and_away_from_a_windows_inner_ends(window):
    for length in range(1, 40):
        cuts = cuts_of(length, window)
        assert [piece for cut in cuts for piece in cut.kept] == list(range(length))
        for read, kept in cuts:
            assert len(read) == min(length, window) and read.stop <= length
            assert kept.start - read.start >= (window // 4 if read.start else 0)
            assert read.stop - kept.stop >= (window // 4 if read.stop < length else 0)
