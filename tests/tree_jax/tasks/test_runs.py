import pytest

from tree_jax.tasks.text import tokenise
from tree_jax.tasks.text.runs import runs_of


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
