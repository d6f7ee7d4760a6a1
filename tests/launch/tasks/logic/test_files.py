import gzip
import hashlib

import pytest

from launch import UserError, configs
from launch.tasks.logic import data, files, published
from tree_jax.tasks.logic import RELATIONS, Example, read_formula

CONFIG = configs.load("logic/smoke")
CLEAN = "<\t( a ( and b ) )\ta\n#\ta\tb\n=\tc\tc\n"
EXPECTED = [
    Example((read_formula(left), read_formula(right)), RELATIONS.index(relation))
    for relation, left, right in (line.split("\t") for line in CLEAN.splitlines())
]
THREE_OPERATORS = "^\t( not ( not ( not a ) ) )\ta\n"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("train3", CLEAN),
        ("a.tsv", "\ufeff" + CLEAN.replace("\n", "\r\n") + "\r\n"),
        ("a.csv", CLEAN.replace("\t", ",")),
        ("a.csv", 'Right;id;Label;Left\nA;1;<;"(A (AND B))"\nb;2;#;a\nc;3;=;c\n'),
        (
            "a.jsonl",
            '{"relation": "<", "left": "(a (and b))", "right": "a"}\n'
            '{"label": "#", "left": "a", "right": "b"}\n'
            '{"relation": "=", "left": "c", "right": "c"}',
        ),
    ],
)
def test_files_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert files.read_examples(tmp_path / name) == EXPECTED


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("#\ta\tb\nentails\ta\ta\n", "line 2: the relation must be one of = < > .* not 'entails'"),
        ("a\tb\n", "line 1: the relation .* there is none"),
        ("#\ta\t( not b\n", "line 1: right formula: the formula ends"),
        ("#\ta\tb\n#\ta\n", "line 2: right formula: the formula is empty"),
        ("#\ta\tb\tc\n", "more than 3 cells"),
        ("relation\tleft\tright\n", "no rows"),
    ],
)
def test_mistakes_name_their_line(tmp_path, text, phrase):
    (tmp_path / "a.tsv").write_text(text)
    with pytest.raises(UserError, match=phrase):
        files.read_examples(tmp_path / "a.tsv")


def test_a_wrong_relation_is_reported_and_kept(tmp_path, caplog):
    (tmp_path / "a.tsv").write_text("=\ta\ta\n=\ta\tb\n")
    with caplog.at_level("INFO", "launch"):
        assert [label for _, label in files.read_examples(tmp_path / "a.tsv")] == [0, 0]
    assert "1 relations are not those of their formulas" in caplog.text


def test_the_published_folder_trains_on_few_operators_and_on_no_test_pair(tmp_path):
    (tmp_path / "train1.tsv.gz").write_bytes(gzip.compress((CLEAN + "#\td\te\n").encode()))
    (tmp_path / "train3").write_text(THREE_OPERATORS)
    (tmp_path / "test10").write_text(THREE_OPERATORS)
    (tmp_path / "test2").write_text("#\td\te\n")
    splits, notes = data.training_splits(str(tmp_path), None, CONFIG)
    assert set(splits["train"]) <= set(EXPECTED) <= {*splits["train"], *splits["val"]}
    assert [RELATIONS[label] for _, label in splits["test"]] == ["#", "^"]
    assert "left out 1 train pairs of over 2 operators" in notes[0]
    assert data.load_split(str(tmp_path), CONFIG, "val") == ("val", splits["val"])

    (tmp_path / "test2.tsv").write_text(CLEAN)
    with pytest.raises(UserError, match=r"has both test2 and test2\.tsv"):
        data.load_split(str(tmp_path), CONFIG, "test")


@pytest.mark.long
def test_the_published_files_through_tfds(loopback, monkeypatch):
    folder, address = loopback
    monkeypatch.setattr(published, "URL", address)
    contents = {"train0": CLEAN, "test1": CLEAN, "test12": THREE_OPERATORS}
    for name, text in contents.items():
        (folder / name).write_text(text)
    monkeypatch.setattr(published, "GIT_HASHES", dict.fromkeys(contents, "0"))
    with pytest.raises(UserError, match="train0 is damaged"):
        data.load_split("paper", CONFIG, "test")
    for name, text in contents.items():
        blob = f"blob {len(text)}\0{text}".encode()
        published.GIT_HASHES[name] = hashlib.sha1(blob).hexdigest()
    for source in "paper", "tfds:propositional_logic":
        _, test = data.load_split(source, CONFIG, "test")
        assert (test[:3], len(test)) == (EXPECTED, 4)
