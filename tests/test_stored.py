"""What earlier releases stored must still open. Add to `stored/`; never change what is there."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from PIL import Image

from l3_jax import edits
from l3_jax.strings import infer
from l3_jax.strings.tasks import Pairs
from launch import UserError, configs, load_model
from launch.reports import reproduced
from launch.tasks.registry import Registry
from tests.launch.tasks.photos import albums

STORED = Path(__file__).parent / "stored/v1"


@pytest.mark.parametrize("name", ["workdir", "exported"])
def test_version_1_models_still_do_what_they_learned(name):
    found = infer(load_model(STORED / name), [("ab", "ay"), ("b", "y"), ("a", "a")], ["ba"])
    assert (found.description, found.outputs) == ("b becomes y", ["ya"])


@pytest.mark.parametrize("name", ["edits_workdir", "edits_exported"])
def test_an_edits_model_still_prefers_the_rule_that_it_learned(name):
    """Without its training it would take the last word."""
    examples = [("Ann Lee", "Lee"), ("Bo Diaz", "Diaz"), ("Cy Wu", "Wu")]
    found = edits.infer(load_model(STORED / name), examples, ["Di Eve Ng", "Ed Al Ho"])
    assert found.outputs == ["Eve", "Al"]


def test_an_edits_model_keeps_its_own_judge():
    """It has learned little. The shipped one, which older models use, is sure of this row."""
    examples = [("Ann Lee", "LEE"), ("Bob Fox", "FOX"), ("Eve Kim", "KIM")]
    own, borrowed = (
        edits.infer(load_model(STORED / name), examples, ["Tom Roy"]).confidences[0]
        for name in ("edits_judge_exported", "edits_exported")
    )
    assert own == pytest.approx(0.864, abs=0.002) and borrowed > 0.9


@pytest.mark.parametrize("name", ["photos_exported", "photos_everyday_exported"])
def test_a_model_of_photos_still_describes_and_judges(l3, tmp_path, name):
    albums.training_flags(tmp_path)
    model = f"--model={STORED}/{name}", f"--config.siglip={albums.SIGLIP}"
    query = f"--query={tmp_path}/set/test/red/3.png"
    found = l3("infer", *model, tmp_path / "set/train/red", query, "--json").json
    assert found["description"] == "light blue / light square"
    assert found["predictions"][0]["probability"] == pytest.approx(0.997775, abs=1e-3)


def test_an_agent_with_halves_still_reads_its_words():
    model = load_model(STORED / "navigation_halves_exported")
    tokens = model.vocabulary.encode(["dig above the star"])[0]
    concept = model.method.agent.concept(model.params, tokens)
    assert concept[np.array([0, 7])] == pytest.approx([-0.2946475, -0.15434167], abs=1e-5)


@pytest.mark.long
@pytest.mark.parametrize("data", [f"{STORED}/edits_tasks.jsonl", "generated"])
def test_an_edits_run_goes_on_with_its_own_features_and_todays_generator(l3, tmp_path, data):
    folder = shutil.copytree(STORED / "edits_workdir", tmp_path / "run")
    record = json.loads((folder / "run.json").read_text()) | {"data": data}
    (folder / "run.json").write_text(json.dumps(record))
    flags = f"--config={folder}/config.json", f"--workdir={folder}", f"--data={data}"
    assert "resuming from step 20" in l3("train", *flags, "--config.steps=22").err
    assert load_model(folder).sampler.features == record["vocabulary"]["features"]


def test_a_version_1_workdir_resumes(l3, tmp_path):
    folder = shutil.copytree(STORED / "workdir", tmp_path / "run")
    (folder / "results.json").unlink()
    shutil.rmtree(folder / "checkpoints/latest/300")
    flags = f"--config={folder}/config.json", f"--workdir={folder}", f"--data={STORED}/tasks.jsonl"
    done = l3("train", *flags, "--json")
    assert "resuming from step 290" in done.err
    assert done.json["scores"]["val"]["accuracy"] == 1


def test_a_newer_format_and_damaged_weights_are_refused(tmp_path):
    folder = shutil.copytree(STORED / "exported", tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(UserError, match="missing or damaged"):
        load_model(folder)
    (folder / "model.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(UserError, match="format 99 is newer"):
        load_model(folder)


@pytest.mark.parametrize("name", ["shapes", "navigation", "listops", "text"])
def test_an_export_with_no_checksum_is_refused_if_it_is_not_finite(name, tmp_path):
    folder = shutil.copytree(STORED / f"{name}_exported", tmp_path / "model")
    weights = safetensors.numpy.load_file(folder / "model.safetensors")
    path = min(path for path in weights if weights[path].ndim)
    damaged = {**weights, path: weights[path] * np.nan}
    safetensors.numpy.save_file(damaged, folder / "model.safetensors")
    with pytest.raises(UserError, match=f"damaged, since {path} is not finite"):
        load_model(folder)


def test_a_new_export_notices_any_change_to_its_weights(l3, tmp_path):
    assert l3("export", f"--model={STORED}/exported", f"--out={tmp_path}").status == 0
    load_model(tmp_path)
    content = (tmp_path / "model.safetensors").read_bytes()
    (tmp_path / "model.safetensors").write_bytes(content[:-400] + bytes(400))
    with pytest.raises(UserError, match="its checksum is not"):
        load_model(tmp_path)


@pytest.mark.long
def test_a_run_that_the_first_release_left_half_done_resumes_finishes_and_exports(tree, tmp_path):
    folder = shutil.copytree(STORED / "listops_unfinished", tmp_path / "run")
    done = tree("train", f"--config={folder}/config.json", f"--workdir={folder}", "--json")
    assert "resuming from step 20" in done.err
    assert done.json["steps"] == 150
    assert tree("export", f"--model={folder}", f"--out={tmp_path}/model").status == 0
    trained, exported = (
        load_model(tmp_path / name).parse("[MAX 1 2 ]") for name in ("run", "model")
    )
    assert trained.probability == exported.probability


@pytest.mark.parametrize("name", ["text_continued", "text_continued_exported"])
def test_a_model_that_began_from_another_and_was_continued_gives_the_same_answers(name):
    answers = load_model(STORED / name).parse_all(["a superb film"])
    assert list(answers.classes) == ["bad", "good", "mixed"]
    assert answers.class_probabilities[0] == pytest.approx([0.30544, 0.35729, 0.33727], abs=1e-4)


@pytest.mark.long
def test_its_workdir_goes_on_again_without_the_model_that_it_began_from(tree, tmp_path):
    folder = shutil.copytree(STORED / "text_continued", tmp_path / "run")
    flags = f"--config={folder}/config.json", f"--workdir={folder}", "--config.steps=12"
    done = tree("train", *flags, f"--data={STORED}/text_continued.csv", "--json")
    assert "resuming from step 8" in done.err
    assert done.json["steps"] == 12
    assert len(json.loads((folder / "run.json").read_text())["earlier_commands"]) == 2


def test_a_stored_scale_of_pictures_still_warns_of_another(l3, tmp_path):
    scene = Image.new("RGB", (64, 64))
    scene.paste((255, 0, 0), (12, 12, 52, 52))
    scene.save(tmp_path / "large.png")
    flags = "--description=a red shape", f"--query={tmp_path}/large.png"
    done = l3("infer", f"--model={STORED}/shapes_scale_exported", *flags)
    assert done.status == 0 and "the scale is unlike training's" in done.err


@pytest.mark.long
def test_models_with_bilinear_cells_give_the_same_answers():
    logic = load_model(STORED / "logic_exported").parse_all([("( a ( and b ) )", "a")])
    expected = [0.12659, 0.13937, 0.14902, 0.13201, 0.13510, 0.13342, 0.18448]
    assert logic.class_probabilities[0] == pytest.approx(expected, abs=1e-4)
    formal = load_model(STORED / "formal_exported").parse_all(["3 + 4 * ( 2 - 6 )"])
    expected = [0.14460, 0.14094, 0.14578, 0.14166, 0.14313, 0.14113, 0.14276]
    assert formal.class_probabilities[0] == pytest.approx(expected, abs=1e-4)


@pytest.mark.long
def test_a_run_that_stopped_in_its_last_round_resumes(tree, tmp_path):
    folder = shutil.copytree(STORED / "logic_rounds", tmp_path / "run")
    done = tree("train", f"--config={folder}/config.json", f"--workdir={folder}", "--json")
    assert "resuming from step 15" in done.err
    assert done.json["steps"] == 20


@pytest.mark.long
def test_a_model_on_an_encoder_still_accepts_it_and_gives_the_same_vector(monkeypatch):
    monkeypatch.chdir(STORED)  # the model names its encoder by a relative path
    found = load_model("encoder_exported").parse_all([("a good film", "it is")])
    assert found.vectors[0, 0, :4] == pytest.approx([-0.4736, -0.4944, 0.3016, 0.8334], abs=2e-3)


def test_a_model_splits_text_as_it_did_in_training(monkeypatch):
    monkeypatch.chdir(STORED)
    assert load_model("text_exported").read(["Dr. Good"]).texts == (("Dr", ".", "Good"),)
    found = load_model("encoder_penn_exported").parse_all(["Dr. Good is"])
    assert found[0].tokens == ["Dr.", "Good", "is"]
    assert found.vectors[0, :3] == pytest.approx([-0.0873, -0.5679, 0.7503], abs=2e-3)


@pytest.mark.long
def test_a_run_with_tuned_layers_goes_on(tree, tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    folder = shutil.copytree("encoder_workdir", tmp_path / "run")
    flags = f"--config={folder}/config.json", f"--workdir={folder}", "--config.steps=12"
    done = tree("train", *flags, "--data=encoder_pairs.csv", "--json")
    assert "resuming from step 10" in done.err
    assert done.json["steps"] == 12


def test_configs_from_before_the_authors_ways_keep_their_own():
    shapes, text = (
        configs.load(f"{STORED}/{name}_workdir/config.json") for name in ("shapes", "text")
    )
    assert (shapes.episodes.augment, shapes.search.by_count) == (False, False)
    assert (text.estimator.fresh_dropout, text.estimator.running_statistics) == (False, False)
    assert (text.head.output_bound, text.vectors.missing_scale) == (0, 0.1)


@pytest.mark.long
def test_a_model_with_two_towers_gives_the_same_answers(l3):
    pictures = Path(__file__).parent.parent / "examples/shapes"
    flags = [f"--query={pictures}/query_{number}.png" for number in (1, 2)]
    flags += ["--description=a red shape is above a cross", "--json"]
    found = l3("infer", f"--model={STORED}/shapes_towers_exported", *flags).json["predictions"]
    assert [query["probability"] for query in found] == pytest.approx([0.50268, 0.50583], abs=1e-4)


@pytest.mark.long
def test_a_tables_folder_is_still_reported_with_its_runs(l3, tmp_path):
    folder = shutil.copytree(STORED / "table", tmp_path / "table")
    assert l3("report", folder, f"--out={tmp_path}/page.html", "--examples=1").status == 0
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "l3, true instruction (oracle)" in page and "<td>−1.30</td>" in page
    assert "method=l3,data.unseen_rules=true,seed=0" in page


@pytest.mark.long
def test_a_model_of_grammar_gives_the_same_trees(monkeypatch):
    monkeypatch.chdir(STORED)
    found = load_model("grammar_exported").with_beam(2).parse_all(["one bad film is so dull."])
    best = found.beams[0][0][0]
    assert best.order == [4, 5, 3, 2, 1, 0]
    assert best.log_probability == pytest.approx(-6.56613, abs=5e-4)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "data", "step"),
    [
        ("grammar_workdir", "grammar_sentences.txt", 10),
        ("grammar_borrowed", "grammar_labels.csv", 5),
    ],
)
def test_runs_of_grammar_and_on_its_parser_go_on(tree, tmp_path, monkeypatch, name, data, step):
    monkeypatch.chdir(STORED)
    folder = shutil.copytree(name, tmp_path / "run")
    flags = f"--config={folder}/config.json", f"--workdir={folder}", f"--config.steps={step + 1}"
    done = tree("train", *flags, f"--data={data}", "--json")
    assert f"resuming from step {step}" in done.err
    assert done.json["steps"] == step + 1


@pytest.mark.long
def test_a_table_with_a_lead_is_reported_and_its_conditioned_grus_give_the_same_score(l3, tmp_path):
    folder = shutil.copytree(STORED / "table_lead", tmp_path / "table")
    assert l3("report", folder, f"--out={tmp_path}/page.html", "--examples=0").status == 0
    assert "l3 minus meta: 0.0 points" in (tmp_path / "page.html").read_text("utf-8")
    learner = load_model(folder / "runs/strings-smoke/method=l3,seed=0")
    model = learner.method.bind(learner.params)
    concept = model.concept_of_description(np.array([3, 4]))
    score = model.log_likelihood(concept, Pairs(np.array([[2, 3]]), np.array([[3, 3]])))
    assert score.tolist() == pytest.approx([-9.064156], abs=1e-4)


@pytest.mark.long
def test_a_dense_model_with_dropout_gives_the_same_answer(l3):
    query = f"--query={Path(__file__).parent.parent}/examples/shapes/query_1.png"
    flags = query, "--description=a red shape is above a cross", "--json"
    (found,) = l3("infer", f"--model={STORED}/shapes_dense_exported", *flags).json["predictions"]
    assert found["probability"] == pytest.approx(0.493474, abs=1e-4)


def test_a_model_still_knows_the_file_that_it_was_tested_on():
    assert Registry().load_model(STORED / "listops_tested_exported").test_data == "tests.tsv"
    assert Registry().load_model(STORED / "listops_exported").test_data == ""


def test_a_model_of_a_users_domain_still_follows_a_description():
    domain = runpy.run_path(str(STORED.parents[2] / "examples/sequences.py"))["DOMAIN"]
    model = load_model(STORED / "domain_exported", domain)
    found = model.infer([], ["1 2 3 4"], description="if even add 3 else double")
    assert found.outputs == ["2 5 6 7"]
    assert load_model(STORED / "domain_exported").counts["test"] == 256


def test_a_stored_table_still_says_what_it_was_scored_on():
    record = json.loads((STORED / "table_counts/table2.json").read_text("utf-8"))
    text = reproduced.as_text(record)
    assert "8 for Val; 8 for Test" in text and "mean nothing" in text


def test_a_model_of_terms_gives_the_same_answer():
    found = load_model(STORED / "terms_exported").parse("lake near hill")
    assert found.term == "shore ( both ( lake , answer ( hill ) ) )"  # it has learned little
    assert found.probability == pytest.approx(0.037054, abs=1e-4)


@pytest.mark.long
def test_a_run_of_terms_goes_on(tree, tmp_path, monkeypatch):
    monkeypatch.chdir(STORED)
    folder = shutil.copytree("terms_workdir", tmp_path / "run")
    flags = f"--config={folder}/config.json", f"--workdir={folder}", "--config.steps=61"
    done = tree("train", *flags, "--data=terms_pairs.tsv", "--json")
    assert "resuming from step 60" in done.err
    assert done.json["steps"] == 61
