import pytest

from pretrained_jax.pieces import Row, cuts_of, pack


@pytest.mark.parametrize("window", [1, 4, 7])
def test_cuts_keep_each_piece_once_and_away_from_a_windows_inner_ends(window):
    for length in range(1, 40):
        cuts = cuts_of(length, window)
        assert [piece for cut in cuts for piece in cut.kept] == list(range(length))
        for read, kept in cuts:
            assert len(read) == min(length, window) and read.stop <= length
            assert kept.start - read.start >= (window // 4 if read.start else 0)
            assert read.stop - kept.stop >= (window // 4 if read.stop < length else 0)


def test_each_window_goes_in_the_row_that_it_fills_best():
    assert pack([2, 11, 5, 6, 3], lambda length: 8 if length <= 8 else 12) == [
        Row(12, {1: slice(0, 11)}),
        Row(8, {3: slice(0, 6), 0: slice(6, 8)}),
        Row(8, {2: slice(0, 5), 4: slice(5, 8)}),
    ]
