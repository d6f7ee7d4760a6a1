import pytest

from pretrained_jax.pieces import cuts_of


@pytest.mark.parametrize("window", [1, 4, 7])
def test_cuts_keep_each_piece_once_and_away_from_a_windows_inner_ends(window):
    for length in range(1, 40):
        cuts = cuts_of(length, window)
        assert [piece for cut in cuts for piece in cut.kept] == list(range(length))
        for read, kept in cuts:
            assert len(read) == min(length, window) and read.stop <= length
            assert kept.start - read.start >= (window // 4 if read.start else 0)
            assert read.stop - kept.stop >= (window // 4 if read.stop < length else 0)
