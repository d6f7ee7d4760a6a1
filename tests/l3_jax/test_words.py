import pytest

from l3_jax.words import Vocabulary, split_words


def test_case_spacing_and_a_final_stop_do_not_matter():
    assert split_words(" A  Red\tshape, above. ") == ["a", "red", "shape", ",", "above"]
    assert split_words("cafe\u0301") == ["caf\u00e9"]
    with pytest.raises(ValueError, match="65 words; the limit is 64"):
        split_words("a " * 65)


def test_words_become_tokens_and_come_back():
    vocabulary = Vocabulary.of_descriptions(["b a", "c"])
    assert vocabulary.encode(["c a b", "z", ""]).tolist() == [[4, 2, 3], [1, 0, 0], [0, 0, 0]]
    assert vocabulary.decode([4, 1, 2, 0]) == "c ? a"
    assert vocabulary.unknown_words("z a y z") == ["z", "y"]
