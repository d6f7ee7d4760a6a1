"""The TFDS builder, against a server on loopback."""

import hashlib
import json

import pytest

from l3_jax.strings import Task
from launch import UserError
from launch.tasks.strings import paper_corpus
from launch.tasks.strings.data import load_splits


def wrapped(word):
    return {
        "examples": [[f"<{word}>", "<>"], ["<b>", "<b>"]],
        "re": "<()(a)()@>",
        "hint": ["<", ">"],
        "hints_aug": [["<", "drop", "a", ">"]],
    }


SIZES = {"train": 12, "val": 2, "test": 1}
CONTENT = json.dumps(
    {split: [wrapped("a" * n) for n in range(1, size + 1)] for split, size in SIZES.items()}
).encode()
EXPECTED = {
    split: [Task((("a" * n, ""), ("b", "b")), ("drop a",), "()(a)()@") for n in range(1, size + 1)]
    for split, size in SIZES.items()
}


@pytest.fixture
def served(loopback, monkeypatch):
    """The path of the file that the builder downloads."""
    folder, address = loopback
    monkeypatch.setattr(paper_corpus, "URL", f"{address}/corpus.json")
    monkeypatch.setattr(paper_corpus, "SHA256", hashlib.sha256(CONTENT).hexdigest())
    return folder / "corpus.json"


def test_downloads_once_and_reads_as_the_file_does(served, capsys):
    served.write_bytes(CONTENT)
    assert load_splits("paper", None) == load_splits(str(served), None) == EXPECTED
    served.unlink()
    assert load_splits("paper", None) == load_splits("tfds:l3_string_editing", None) == EXPECTED
    assert capsys.readouterr().out == ""


def test_a_damaged_download_is_refused_and_not_kept(served):
    served.write_bytes(CONTENT.replace(b"drop", b"keep"))
    with pytest.raises(UserError, match="hash is wrong"):
        load_splits("paper", None)
    served.write_bytes(CONTENT)
    assert load_splits("paper", None) == EXPECTED


def test_a_failed_download_says_which_file_to_fetch(served):
    with pytest.raises(UserError, match=r"Fetch http://127\.0\.0\.1.*--data"):
        load_splits("paper", None)


def test_an_unprepared_name_is_refused(served):
    with pytest.raises(UserError, match="no data set of that name"):
        load_splits("tfds:nothing_here", None)
