"""`l3` on shapes, as a user runs it."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from l3_jax.shapes import generate_tasks, infer
from launch import UserError, configs, load_image, load_model
from launch.tasks.registry import Registry
from launch.tasks.shapes import familiarity

ROOT = Path(__file__).parents[4]
STORED = ROOT / "tests/stored/v1"
EXAMPLES = sorted((ROOT / "examples/shapes").glob("example_*.png"))
QUERIES = [f"--query={ROOT}/examples/shapes/query_{n}.png" for n in (1, 2)]


def test_the_shipped_model_describes_and_judges(l3):
    found = l3("infer", "--model=shapes", *EXAMPLES, *QUERIES, "--json").json
    assert found["description"] in (
        "a red shape is above a cross",
        "a cross is below a red shape",
    )
    assert [prediction["match"] for prediction in found["predictions"]] == [True, False]
    assert (found["fitted"], len(found["alternatives"])) == (4, 3)
    told = l3("infer", "--model=shapes", "--description=A red shape is below a cross.", *QUERIES)
    assert ["does not match" in line for line in told.out.splitlines()[-2:]] == [True, False]


def test_unknown_words_are_pointed_out(l3):
    done = l3("infer", "--model=shapes", "--description=a purple shape", *QUERIES)
    assert "does not know: purple" in done.out


def test_a_photograph_gets_no_answer_but_the_task_that_has_one(l3, tmp_path):
    Image.new("RGB", (90, 70), "tan").save(path := tmp_path / "photo.jpg")
    words = "infer", "--model=shapes", "--description=a red shape is below a cross", "--json"
    assert l3(*words, "--strict", *QUERIES).json["warnings"] == []
    assert l3(*words, f"--query={path}").is_refusal("photo.jpg: the background", "--model=photos")
    with pytest.raises(ValueError, match=r"use l3_jax\.photos"):
        infer(load_model("shapes"), [load_image(path)])


def framed(paths, folder, size, corner):
    for path in paths:
        canvas = Image.new("RGB", size)
        canvas.paste(Image.open(path), corner)
        canvas.save(folder / path.name)
    return [folder / path.name for path in paths]


def test_black_margins_give_the_same_answers_or_a_warning(l3, tmp_path):
    def infer(*paths):
        done = l3("infer", "--model=shapes", *paths[:4], "--query", *paths[4:], "--json")
        return [query["probability"] for query in done.json["predictions"]], done.err

    paths = sorted((ROOT / "examples/shapes").glob("*.png"))
    expected, _ = infer(*paths)
    assert infer(*framed(paths, tmp_path, (120, 64), (28, 0))) == (expected, "")
    assert "these pictures: the scale" in infer(*framed(paths, tmp_path, (120, 120), (9, 9)))[1]
    assert "query_2.png: the scale" in infer(*paths[:5], tmp_path / "query_2.png")[1]


def test_only_a_model_of_shapes_on_black_says_that_it_is_one():
    scenes, shipped = generate_tasks("val", 2).images, Registry().load_model("shapes")
    on_white, on_black = (
        dataclasses.replace(shipped, data="mine", vocabulary={"scale": scale})
        for scale in map(familiarity.scale_of_tasks, (255 - scenes, scenes))
    )
    photos = {"photo": np.full((64, 64, 3), 99, np.uint8)}
    assert familiarity.warn_of_pictures(on_white, photos) == []
    with pytest.raises(UserError, match="only shapes on black"):
        familiarity.warn_of_pictures(on_black, photos)


def test_strict_fails_unless_every_example_fits(l3):
    flags = "infer", "--model=shapes", "--strict", *EXAMPLES
    assert (l3(*flags).status, l3(*flags, "--description=a cross is above a red shape").status) == (
        0,
        1,
    )


def test_eval_writes_each_tasks_answer_under_its_folders_name(l3, tmp_path):
    for name, query in ("first", 1), ("second", 2):
        (folder := tmp_path / "data/test" / name).mkdir(parents=True)
        for number, path in enumerate(EXAMPLES):
            (folder / f"ex_{number}.png").write_bytes(path.read_bytes())
        (folder / "input.png").write_bytes(EXAMPLES[0].with_name(f"query_{query}.png").read_bytes())
        (folder / "desc.txt").write_text("gold label: true")
    out = tmp_path / "rows.jsonl"
    assert l3("eval", "--model=shapes", f"--data={tmp_path}/data", f"--out={out}").status == 0
    rows = map(json.loads, out.read_text().splitlines())
    assert [
        (Path(row["task"]).name, row["truth"], row["predicted"], "cross" in row["description"])
        for row in rows
    ] == [("first", True, True, True), ("second", True, False, True)]


def test_the_shipped_model_is_the_quick_preset_and_has_learned(l3):
    assert Registry().load_model("shapes").config == configs.load("shapes/quick")
    scores = l3("eval", "--model=shapes", "--split=val", "--config.data.val_tasks=100", "--json")
    old, new = scores.json["old"], scores.json["new"]
    assert (old["count"], new["count"]) == (50, 50)
    assert old["correct"] + new["correct"] == scores.json["correct"] >= 85


@pytest.mark.parametrize("method", ["l3", "multitask"])
@pytest.mark.long
def test_an_export_gives_the_final_score(l3, tmp_path, method):
    flags = "--config=shapes/smoke", f"--config.method={method}", f"--workdir={tmp_path}/run"
    final = l3("train", *flags, "--json").json["scores"]["test"]
    assert l3("export", f"--model={tmp_path}/run", f"--out={tmp_path}/out").status == 0
    scores = l3("eval", f"--model={tmp_path}/out", "--config.eval_batch_size=3", "--json").json
    assert (scores | final, scores["method"]) == (scores, method)
    assert Registry().load_model(tmp_path / "out").vocabulary["scale"][0] == pytest.approx(2, 0.1)


@pytest.mark.parametrize("name", ["shapes_workdir", "shapes_exported"])
def test_format_1_still_opens(l3, name):
    expected = json.loads((STORED / "shapes_infer.json").read_text())
    flags = f"--description={expected['description']}", *QUERIES, "--json"
    found = l3("infer", f"--model={STORED / name}", *flags).json
    assert [prediction["probability"] for prediction in found["predictions"]] == pytest.approx(
        expected[name], abs=1e-4
    )


def test_bench_times_the_data_and_the_search(l3):
    sizes = [f"--config.data.{split}_tasks=2" for split in ("train", "val", "test")]
    report = l3("bench", "--model=shapes", *sizes, "--json").json
    assert report["tasks"] == 6
    assert min(report["data_seconds"], report["seconds_per_task"]) > 0


def test_weights_that_cannot_be_used_are_refused(l3, tmp_path):
    (tmp_path / "model.safetensors").write_bytes(b"not weights")
    train = "train", "--config=shapes/paper", f"--workdir={tmp_path}/run"
    assert l3(*train, f"--config.features.weights={tmp_path}").is_refusal("model.safetensors")
    assert l3(*train, "--config.features.weights=a/b.safetensors").is_refusal("no such file")


def test_training_that_needs_captions_says_so(l3, tmp_path):
    for number, images in enumerate(generate_tasks("train", 2).images):
        (folder := tmp_path / f"data/{number}").mkdir(parents=True)
        Image.fromarray(images[0]).save(folder / "ex_0.png")
        Image.fromarray(images[1]).save(folder / "input.png")
        (folder / "desc.txt").write_text("gold label: true")
    done = l3(
        "train", "--config=shapes/smoke", f"--workdir={tmp_path}/w", f"--data={folder.parent}"
    )
    assert done.is_refusal("no training task has a caption", "method=meta")


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["infer"], "at least one example image"),
        (["infer", ROOT / "README.md"], "README.md: not a PNG or JPEG"),
        (["infer", *EXAMPLES * 6], "24 examples; the limit is 20"),
        (["infer", "--description= ", *QUERIES], "the description is empty"),
        (["eval", "--oracle=engine"], "does not apply"),
        (["eval", "--oracle=bayes", "--data=paper"], "--data=generated"),
        (["eval", "--curves=a.svg"], "--curves does not apply"),
        (["eval", "--data=gone"], "gone: no such folder"),
    ],
)
def test_refusals(l3, words, phrase):
    assert l3(words[0], "--model=shapes", *words[1:]).is_refusal(phrase)
