"""`l3` on shapes, as a user runs it."""

import json
from pathlib import Path

import pytest
from PIL import Image

from l3_jax.shapes import generate_tasks
from launch import configs
from launch.tasks.registry import Registry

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
    assert [own["match"] for own in found["predictions"]] == [True, False]
    assert (found["fitted"], len(found["alternatives"])) == (4, 3)
    told = l3("infer", "--model=shapes", "--description=A red shape is below a cross.", *QUERIES)
    assert ["does not match" in line for line in told.out.splitlines()[-2:]] == [True, False]


def test_unknown_words_and_other_kinds_of_picture_are_pointed_out(l3, tmp_path):
    Image.new("RGB", (90, 70), "white").save(path := tmp_path / "page.jpg")
    done = l3("infer", "--model=shapes", "--description=a purple shape", f"--query={path}")
    assert "does not know: purple" in done.out
    assert "page.jpg: the background is not black" in done.err


def test_the_shipped_model_is_the_quick_preset_and_has_learned(l3):
    assert Registry().load_model("shapes").config == configs.load("shapes/quick")
    scores = l3("eval", "--model=shapes", "--split=val", "--config.data.val_tasks=100", "--json")
    old, new = scores.json["old"], scores.json["new"]
    assert (old["count"], new["count"]) == (50, 50)
    assert old["correct"] + new["correct"] == scores.json["correct"] >= 85


@pytest.mark.parametrize("method", ["l3", "multitask"])
def test_an_export_gives_the_final_score(l3, tmp_path, method):
    flags = "--config=shapes/smoke", f"--config.method={method}", f"--workdir={tmp_path}/run"
    final = l3("train", *flags, "--json").json["scores"]["test"]
    assert l3("export", f"--model={tmp_path}/run", f"--out={tmp_path}/out").status == 0
    scores = l3("eval", f"--model={tmp_path}/out", "--config.eval_batch_size=3", "--json").json
    assert (scores | final, scores["method"]) == (scores, method)


@pytest.mark.parametrize("name", ["shapes_workdir", "shapes_exported"])
def test_format_1_still_opens(l3, name):
    expected = json.loads((STORED / "shapes_infer.json").read_text())
    flags = f"--description={expected['description']}", *QUERIES, "--json"
    found = l3("infer", f"--model={STORED / name}", *flags).json
    assert [own["probability"] for own in found["predictions"]] == pytest.approx(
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
    assert l3(*train, f"--config.features.weights={tmp_path}").is_refusal("not timm's vgg16")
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
