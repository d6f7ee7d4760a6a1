"""`latent-tree` on an encoder's features and on a treebank, as a user runs it."""

import itertools
from xml.etree import ElementTree

import numpy as np
import pytest

from launch import configs, load_model
from launch.storage.models import SHIPPED
from launch.tasks.registry import Registry
from launch.tree import main
from tests.launch.tasks.text import encoders

KINDS = {"good": "<yes>", "fine": "<yes>", "bad": "no", "dull": "no"}
TREEBANK = """( (S (NP-SBJ (DT The) (NN film)) (VP (VBZ is) (ADJP (RB so) (JJ good))) (. .)) )
(ROOT (S (NP (-NONE- *)) (VP (VB Play)
  (NP (DT a) (HYPH -) (NN film)))))
(ROOT (INTJ (UH Fine) (. !)))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    encoders.save(folder / "bert")
    parts = list(itertools.product(("a", "the", "one", "so"), KINDS, ("film", "play", "plays")))
    rows = [f"{first} {word} {noun},it is,{KINDS[word]}\n" for first, word, noun in parts]
    (folder / "mine.csv").write_text("text,other,label\n" + "".join(rows))
    (folder / "wsj/00").mkdir(parents=True)
    (folder / "wsj/00/a.mrg").write_text(TREEBANK)
    return folder


def training(folder, workdir, *more):
    flags = f"--data={folder}/mine.csv", f"--config.encoder.source={folder}/bert"
    flags += "--config.batches.ends=(3,)", "--config.batch_size=16"
    flags += "--config.eval_every=300", "--config.checkpoint_every=300", "--config.dropout=0"
    return ["train", "--config=text/smoke", f"--workdir={workdir}", *flags, *more]


@pytest.fixture(scope="module")
def trained(folder):
    adam = (
        "--config.composer.optimizer.name=adamw",
        "--config.composer.optimizer.learning_rate=0.01",
    )
    assert main(training(folder, folder / "run", "--config.steps=300", *adam)) == 0
    return folder / "run"


def test_the_shipped_model_is_the_encoder_preset_without_the_encoders_weights():
    assert Registry().load_model("sst2").config == configs.load("sst2/encoder")
    assert sum(file.stat().st_size for file in (SHIPPED / "sst2").iterdir()) < 4_000_000


@pytest.mark.long
def test_parse_answers_at_every_node(tree, trained, tmp_path):
    flags = f"--model={trained}", f"--svg={tmp_path}/tree.svg"
    good, bad = tree("parse", "a good film", "so dull <b>", *flags, "--json").json["results"]
    assert (good["label"], bad["label"]) == ("<yes>", "no")
    *leaves, inner, root = good["nodes"]
    assert [(node["first"], node["last"]) for node in leaves] == [(0, 0), (1, 1), (2, 2)]
    assert inner["first"] == isinstance(good["tree"][0], str) == inner["last"] - 1
    chance = pytest.approx(good["probability"], abs=1e-5)
    assert root == {"first": 0, "last": 2, "label": "<yes>", "probability": chance}
    drawn = "".join(ElementTree.parse(tmp_path / "tree.svg").getroot().itertext())
    assert all(f"{node['label']} {node['probability']:.2f}" in drawn for node in good["nodes"])
    _, top, *others = tree("parse", "a good film", flags[0]).out.splitlines()
    assert (top.strip(), len(others)) == (f"<yes> {root['probability']:.2f}  a good film", 4)
    answers = load_model(trained).parse_all(["film", "it is " * 20])
    assert list(map(len, answers.nodes)) == [1, 79]


@pytest.mark.long
def test_raw_text_is_read_with_its_own_spaces(tree, trained):
    texts = "good\u00a9s film", "good \u00a9 s film"
    results = tree("parse", f"--model={trained}", *texts, "--json").json["results"]
    chances = [result["probability"] for result in results]
    assert chances[0] != chances[1]
    assert load_model(trained).parse(texts[0]).probability == pytest.approx(chances[0], abs=1e-6)


@pytest.mark.long
def test_an_export_finds_its_encoder_elsewhere_and_refuses_another(tree, trained, tmp_path):
    assert tree("export", f"--model={trained}", f"--out={tmp_path}/model").status == 0
    encoders.save(tmp_path / "same"), encoders.save(tmp_path / "other", seed=1)
    command = "parse", "a good film", f"--model={tmp_path}/model"
    assert tree(*command, f"--config.encoder.source={tmp_path}/same").out == tree(*command).out
    refused = tree(*command, f"--config.encoder.source={tmp_path}/other")
    assert refused.is_refusal("is not the encoder that this model trained on")


@pytest.mark.long
def test_eval_scores_trees_against_a_treebank(tree, folder, trained, tmp_path):
    scored = tree("eval", f"--model={trained}", f"--data={folder}/wsj", "--json")
    assert "left out 1 sentences that have under 3 words" in scored.err
    # Right-branching finds two of three spans, and one of one. Left-branching finds "The film".
    assert scored.json["baselines"]["right"] == pytest.approx((2 / 3 + 1) / 2)
    assert scored.json["baselines"]["left"] == pytest.approx(1 / 6)
    flags = f"--model={trained}", f"--data={folder}/wsj/00/a.mrg", f"--out={tmp_path}/rows.csv"
    assert "83.3%  right-branching" in tree("eval", *flags).out
    _, *rows = [row.split(",") for row in (tmp_path / "rows.csv").read_text().splitlines()]
    assert [text for text, _, _ in rows] == ["The film is so good", "Play a film"]
    assert scored.json["f1"] == pytest.approx(np.mean([float(f1) for *_, f1 in rows]), abs=1e-5)
    (tmp_path / "cut.mrg").write_text(TREEBANK + "(ROOT (NP (DT a)")
    cut = tree("eval", f"--model={trained}", f"--data={tmp_path}/cut.mrg")
    assert cut.status == 2 and "cut.mrg, line 5: a ( is never closed" in cut.err


@pytest.mark.long
def test_other_styles_of_treebank_score_as_the_plain_one(tree, trained, tmp_path):
    (tmp_path / "a.psd").write_text(
        "( (CODE <P_1>))\n\n( (S (NP (D The) (N film))\n (VP (NP-OB1 *T*-1) (V is) "
        "(AP (R so) (A good))) (PON .))\n (ID 1_tale))\n"
    )
    (tmp_path / "b.mrg").write_text(
        "(S (NP (D (The)) (N (film))) (VP (V (is)) (AP (R (so)) (A (good)))) (Z (.)))\n"
    )
    for source, count in (tmp_path / "b.mrg", 1), (tmp_path, 2):
        done = tree("eval", f"--model={trained}", f"--data={source}", "--json")
        assert (done.json["baselines"]["right"], done.json["count"]) == (2 / 3, count)
    assert "left out 3 traces and notes" in done.err
    parsed = tree("parse", f"--model={trained}", f"--file={tmp_path}/a.psd")
    assert (parsed.status, "tale" in parsed.out) == (0, False)
    (tmp_path / "b.mrg").write_text("[S [N films] [V play]]\n")
    done = tree("eval", f"--model={trained}", f"--data={tmp_path}/b.mrg")
    assert done.status == 2 and "A tree is written as" in done.err


@pytest.mark.long
def test_tuned_layers_start_as_the_encoders_and_move_at_their_own_rate(tree, folder, tmp_path):
    flags = "--config.encoder.tuned_layers=1", "--config.encoder.pairs_together=true"
    flags += "--config.data.second_text_column=other", "--config.steps=1", "--config.method=mean"
    assert tree(*training(folder, tmp_path / "run", *flags)).status == 0
    model = load_model(tmp_path / "run")
    tuned = model.predictor.params["composer"]["encoder"]["layer_0"]["hidden"]["kernel"]
    first = encoders.save(tmp_path / "bert")["encoder.layer.1.intermediate.dense.weight"].T
    assert np.abs(tuned - first).max() == pytest.approx(1e-4, rel=0.02)  # Adam's first step
    with pytest.raises(ValueError, match="longer than the limit of 512 tokens"):
        model.parse("it is " * 300, "good")
    refused = tree("eval", f"--model={tmp_path}/run", f"--data={folder}/wsj")
    assert refused.status == 2 and "the method mean finds no trees" in refused.err


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("source=./absent/model", "no such file"),
        ("layers=3", "has 2 layers"),
        ("tuned_layers=3", "has 2 layers"),
        ("pairs_together=true", "needs a config.data.second_text_column"),
    ],
)
def test_a_wrong_encoder_is_refused_before_training(tree, folder, tmp_path, flag, message):
    refused = tree(*training(folder, tmp_path / "run"), f"--config.encoder.{flag}")
    assert refused.status == 2 and message in refused.err
    assert not (tmp_path / "run" / "run.json").exists()
