"""The commands of terms."""

import csv
import hashlib
import json
import random

import pytest

from launch import UserError, configs, load_model
from launch.settings.flags import DataFlags
from launch.tasks.terms import data
from launch.tasks.terms.experiment import make_experiment
from tests.launch.tasks.terms.pairs import verb_last_pairs

SENTENCE = "The hedgehog beside a table wanted to sleep."
HEDGEHOG = "* hedgehog ( nmod . beside = table )"
TERM = f"want ( agent = {HEDGEHOG} , xcomp = sleep ( agent = {HEDGEHOG} ) )"
CLEAN = (
    "Emma ate the cake .\teat ( theme = * cake , agent = Emma )\tone\n"
    "A cat ran .\trun ( agent = dog )\ttwo\n"
)


def test_the_shipped_model_gives_a_term_and_labels_each_merge(tree, tmp_path):
    done = tree("parse", "--model=cogs", SENTENCE, f"--svg={tmp_path}/tree.svg")
    assert f"Answer: {TERM} (probability" in done.out and "wanted: xcomp" in done.out
    assert "hedgehog: nmod . beside" in (tmp_path / "tree.svg").read_text("utf-8")
    assert load_model("cogs").parse(SENTENCE).term == TERM


def test_an_unknown_word_is_named_and_kept(tree):
    done = tree("parse", "--model=cogs", "Emma ate the wug.", "--trees", "--json")
    (found,) = done.json["results"]
    assert (found["term"], found["unknown_words"]) == (
        "eat ( agent = Emma , theme = * wug )",
        ["wug"],
    )
    assert "wug" in done.err and found["brackets"].startswith("(X ")


def test_unknown_punctuation_is_named_and_is_no_symbol():
    found = load_model("cogs").parse("Emma, ate (the cake)!")
    assert found.term == "eat ( agent = Emma , theme = * cake )"
    assert found.unknown_words == [",", "(", ")", "!"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("clean.tsv", CLEAN),
        ("windows.txt", "\ufeff" + CLEAN.replace("\n", "\r\n\r\n")),
        ("quoted.tsv", CLEAN.replace("\teat", '\t"eat').replace("Emma )", 'Emma )"')),
        ("headed.tsv", "Sentence\tTerm\tCase\n" + CLEAN),
    ],
)
def test_eval_scores_by_case_whatever_the_order_of_labels(tree, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    scores = tree("eval", "--model=cogs", f"--data={tmp_path / name}", "--json").json
    assert {case: of["accuracy"] for case, of in scores["by_case"].items()} == {"one": 1, "two": 0}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("A cat ran .\trun ( agent = cat", "comma or )"),
        ("A cat ran .", "no term"),
        ("a\tb\tc\td", "4 columns"),
    ],
)
def test_a_bad_line_is_refused_with_its_number(tree, tmp_path, line, cause):
    (path := tmp_path / "pairs.tsv").write_text(CLEAN + line)
    done = tree("train", "--config=terms/smoke", f"--workdir={tmp_path}/run", f"--data={path}")
    assert done.is_refusal("line 3", cause)


@pytest.mark.parametrize(
    ("written", "symbol"), [("new york", "new york"), ("LAMBDA a . NYC ( a )", "NYC")]
)
def test_a_dictionarys_entry_gives_its_whole_symbol(tmp_path, written, symbol):
    (tmp_path / "train.tsv").write_text(f"{CLEAN}NYC\t{written}\n")
    (tmp_path / "dev.tsv").write_text(CLEAN)
    made = make_experiment(configs.load("terms/smoke"), DataFlags(data=str(tmp_path)))
    assert made.vocabulary["lexicon"]["NYC"] == [symbol]


def test_parse_writes_a_table_back(tree, tmp_path):
    (path := tmp_path / "in.csv").write_text("id,sentence\n1,A cat ran.\n2,\n")
    assert tree("parse", "--model=cogs", f"--file={path}", f"--out={tmp_path}/out.csv").status == 0
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines())
    assert [(row["id"], row["predicted"]) for row in rows] == [
        ("1", "run ( agent = cat )"),
        ("2", ""),
    ]


@pytest.mark.long
def test_it_learns_another_word_order_and_generalises_in_depth(tree, tmp_path):
    (tmp_path / "train.tsv").write_text(
        verb_last_pairs(1000, (0, 1, 2), 0) + "n1 v1\tV1(N1,N2,N3)\n"
    )
    (tmp_path / "test.tsv").write_text(verb_last_pairs(100, (5, 6), 1))
    flags = "--config=terms/quick", f"--workdir={tmp_path}/run", f"--data={tmp_path}"
    done = tree("train", *flags, "--config.steps=400", "--json")
    assert done.json["scores"]["test"]["accuracy"] > 0.9
    assert "1 pairs teach only the lexicon" in done.err
    assert tree("report", tmp_path / "run", f"--out={tmp_path}/page.html").status == 0
    assert "✓ V" in (tmp_path / "page.html").read_text("utf-8")
    lexicon = json.loads((tmp_path / "run/run.json").read_text())["vocabulary"]["lexicon"]
    assert {word for word in lexicon if lexicon[word] == [""]} == {"ga", "o", "no"}


@pytest.mark.long
def test_it_learns_symbols_with_no_word_and_words_with_two_senses(tree, tmp_path):
    def pair(rng, depth):
        """What "near" means depends on the noun before it."""
        noun = rng.choice(["lake", "hill", "town", "farm"])
        if not depth:
            return noun, noun
        words, term = pair(rng, depth - 1)
        if rng.random() < 0.5:
            word = symbol = rng.choice(["above", "below", "past"])
        else:
            word, symbol = "near", "shore" if noun == "lake" else "close"
        return f"{noun} {word} {words}", f"both({noun},{symbol}({term}))"

    rng = random.Random(0)
    for name, count, depths in ("train", 400, (0, 1, 1, 2)), ("test", 50, (3,)):
        pairs = (pair(rng, rng.choice(depths)) for _ in range(count))
        lines = (f"find a {words}\tanswer({term})\n" for words, term in pairs)
        (tmp_path / f"{name}.tsv").write_text("".join(lines))
    flags = "--config=terms/quick", f"--workdir={tmp_path}/run", f"--data={tmp_path}"
    scores = tree("train", *flags, "--config.steps=300", "--json").json["scores"]
    assert scores["test"]["accuracy"] > 0.9
    expected = "answer ( both ( lake , shore ( both ( town , close ( hill ) ) ) ) )"
    assert load_model(tmp_path / "run").parse("find a lake near town near hill").term == expected


@pytest.mark.long
def test_the_published_files_through_tfds(loopback, monkeypatch):
    from launch.tasks.terms import published

    folder, address = loopback
    monkeypatch.setattr(published, "URL", address)
    monkeypatch.setattr(published, "GIT_HASHES", {"dev": "0", "gen": "0"})
    for name in published.GIT_HASHES:
        (folder / f"{name}.tsv").write_text(CLEAN)
    with pytest.raises(UserError, match="is damaged"):
        data.load_split("paper", "gen")
    digest = hashlib.sha1(f"blob {len(CLEAN)}\0{CLEAN}".encode()).hexdigest()
    published.GIT_HASHES.update(dev=digest, gen=digest)
    for split in "val", "gen":
        assert [pair.case for pair in data.load_split("paper", split)[1]] == ["one", "two"]
