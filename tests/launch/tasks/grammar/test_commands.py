"""The task `grammar`, as a user runs it."""

import json
import shutil
from xml.etree import ElementTree

import jax
import numpy as np
import pytest

from launch import configs, load_model
from launch.storage.models import SHIPPED
from launch.tasks.grammar.data import read_corpus
from launch.tasks.registry import Registry
from launch.tree import main
from tests.launch.tasks.text import encoders

SENTENCE = "one bad film is so dull."
TREE = [[["one", ["bad", "film"]], ["is", ["so", "dull"]]], "."]
BRACKETS = "(X (X (X one (X bad film)) (X is (X so dull))) .)"
SETTINGS = "steps=200", "eval_every=200", "checkpoint_every=100", "batches.ends=(7,)"
LEARNING = [f"--config.{setting}" for setting in (*SETTINGS, "optimizer.learning_rate=0.03")]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grammar")
    encoders.grammar_flags(folder)
    return folder


def training(folder, data, workdir, *more):
    flags = f"--data={folder / data}", f"--config.encoder.source={folder}/bert"
    return ["train", "--config=grammar/smoke", f"--workdir={workdir}", *flags, *more]


@pytest.fixture(scope="module")
def supervised(folder):
    assert main(training(folder, "trees.mrg", folder / "run", *LEARNING)) == 0
    return folder / "run"


def test_the_shipped_model_is_the_quick_preset_on_raw_text():
    english = Registry().load_model("english")
    assert english.config == configs.load("grammar/quick") and "heads" in english.vocabulary
    assert sum(file.stat().st_size for file in (SHIPPED / "english").iterdir()) < 4_000_000


def test_all_that_is_left_out_is_counted(tmp_path):
    lines = [f"word {number} here ." for number in range(10)]
    lines += ["word 1, here", "Too short!", "* * *", "", "long " * 65]
    (tmp_path / "a.txt").write_text("\n".join(lines))
    config = configs.load("grammar/smoke")
    config.data.train_size = 7
    corpus = read_corpus(str(tmp_path / "a.txt"), config)
    assert (len(corpus.train), len(corpus.val), corpus.is_treebank) == (7, 1, False)
    counts = [note.split(" that ")[0].split()[2] for note in corpus.notes]
    assert counts == ["1", "2", "1", "2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a b c\nd e\n", "too few sentences of 3 words or more"),
        ("a b c\n" + "d " * 70 + "\n" + "e " * 70, "Put one sentence on each line"),
        ("a b c " * 5 + "\n" + "d e f " * 5, "over 16 of the encoder's pieces"),
        ("(S (A a) (B b) (C c))\n(S (A a)", "line 2: a ( is never closed"),
    ],
)
def test_useless_data_is_refused(tree, folder, tmp_path, content, message):
    (tmp_path / "a.txt").write_text(content)
    assert tree(*training(folder, tmp_path / "a.txt", tmp_path / "run")).is_refusal(message)


def test_what_needs_data_or_labels_is_refused(tree, tmp_path):
    assert tree("train", "--config=grammar/quick", f"--workdir={tmp_path}").is_refusal("--data")
    assert tree("eval", "--model=english").is_refusal("give --data: a treebank")
    refused = tree("parse", "--model=english", "A cat sat.", "--probabilities")
    assert refused.is_refusal("only finds trees")


@pytest.mark.long
def test_a_treebanks_trees_are_learned_and_scored(tree, folder, supervised):
    scoring = "eval", f"--model={supervised}", f"--data={folder}/trees.mrg"
    for more in (), ("--punctuation",), ("--beam=3",):
        scores = tree(*scoring, *more, "--json").json
        assert scores["f1"] > 0.95 and scores["baselines"]["right"] < 0.7
    assert "treebank, with punctuation: 108 sentences" in tree(*scoring, "--punctuation").out
    raw = tree("eval", f"--model={supervised}", f"--data={folder}/sentences.txt")
    assert raw.is_refusal("is no treebank")
    assert tree(*scoring, "--teacher").is_refusal("learned from a treebank")


@pytest.mark.long
def test_raw_text_teaches_the_teachers_trees_and_resumes(tree, folder, tmp_path):
    # So strong a leaning makes the teacher's trees known, whatever the encoder attends to.
    flags = [*LEARNING, "--config.teacher.right_weight=1e-6", "--json"]
    done = tree(*training(folder, "sentences.txt", tmp_path / "run", *flags))
    assert done.json["scores"]["val"]["f1"] > 0.95
    left = (((((("one", "bad"), "film"), "is"), "so"), "dull"), ".")
    assert load_model(tmp_path / "run").parse(SENTENCE).tree == left
    scoring = "eval", f"--model={tmp_path}/run", f"--data={folder}/trees.mrg", "--teacher", "--json"
    scores = tree(*scoring).json
    assert scores["f1"] == scores["baselines"]["left"] and scores["f1_left"] == 1
    longer = training(folder, "sentences.txt", tmp_path / "run", *flags, "--config.steps=201")
    assert "resuming from step 200" in tree(*longer).err


@pytest.mark.long
def test_parse_gives_trees_and_no_label(tree, supervised, tmp_path):
    command = "parse", f"--model={supervised}", SENTENCE
    (found,) = tree(*command, "--json", "--beam=2", f"--svg={tmp_path}/a.svg").json["results"]
    assert (found["label"], found["probability"], found["tree"]) == (None, None, TREE)
    assert found["beam"][0]["tree"] == TREE != found["beam"][1]["tree"]
    drawn = ElementTree.parse(tmp_path / "a.svg").getroot().itertext()
    assert [text for text in drawn if text.strip()] == [
        "one",
        "bad",
        "film",
        "is",
        "so",
        "dull",
        ".",
    ]
    assert tree(*command, "--trees").out == BRACKETS + "\n"
    assert load_model(supervised).parse_all(["film", "?"]).trees == ["film", "?"]
    assert tree("report", supervised, f"--out={tmp_path}/page.html").status == 0


def test_each_sentence_is_a_phrase_in_every_tree_of_a_beam(tree, supervised):
    command = "parse", f"--model={supervised}", "--json", "--beam=8", "Bad film. So dull."
    (found,) = tree(*command).json["results"]
    assert found["tree"] == [[["Bad", "film"], "."], [["So", "dull"], "."]]
    assert [(each["tree"], each["share"]) for each in found["beam"]] == [
        (found["tree"], pytest.approx(1))
    ]


def test_users_keep_their_own_tokens(tree, supervised):
    tokens = ["so", "-LRB-", "isn't", "bad!", "-RRB-"]
    model = load_model(supervised)
    assert model.parse(tokens).tokens == model.parse_all([tokens])[0].tokens == tokens
    command = "parse", f"--model={supervised}", "--tokenised", "--json", " ".join(tokens)
    assert tree(*command).json["results"][0]["tree"] == ["so", ["-LRB-", [tokens[2:4], "-RRB-"]]]
    with pytest.raises(ValueError, match="'so dull' is no token"):
        model.parse(["so dull", "bad film"])


@pytest.mark.long
def test_a_table_gains_trees_and_keeps_a_classifiers_answers(tree, supervised, tmp_path):
    (tmp_path / "a.csv").write_text(f"text,predicted,probability\n{SENTENCE},no,0.9\n,,\n")
    flags = f"--model={supervised}", f"--file={tmp_path}/a.csv"
    assert tree("parse", *flags, f"--out={tmp_path}/b.csv").status == 0
    rows = (tmp_path / "b.csv").read_text("utf-8-sig").splitlines()
    assert rows[:2] == ["text,predicted,probability,tree", f"{SENTENCE},no,0.9,{BRACKETS}"]


@pytest.mark.long
def test_a_text_task_takes_the_parser_with_its_sizes_and_resumes(tree, supervised, tmp_path):
    lender = shutil.copytree(supervised, tmp_path / "lender")
    rows = (f"{word} film is so {word},{word}\n" for word in ("good", "bad") * 10)
    (tmp_path / "a.csv").write_text(
        "text,label\n" + "".join(f"{n} {r}" for n, r in enumerate(rows))
    )
    command = "train", "--config=text/smoke", f"--data={tmp_path}/a.csv", "--config.steps=2"
    command += "--config.parser.optimizer.learning_rate=0", f"--workdir={tmp_path}/run"
    wrong = tree(*command, f"--init_from={lender}", "--config.encoder.layers=1")
    assert wrong.is_refusal("reads the encoder's layer 2")
    assert tree(*command, f"--init_from={lender}").status == 0
    theirs, ours = (load_model(name) for name in (lender, tmp_path / "run"))
    same = jax.tree.map(np.array_equal, *(m.predictor.params["parser"] for m in (theirs, ours)))
    assert jax.tree.all(same)
    found = ours.parse(SENTENCE)
    assert json.loads(json.dumps(found.tree)) == TREE and found.label in ("good", "bad")
    shutil.rmtree(lender)
    assert "resuming from step 2" in tree(*command, "--config.steps=3").err
