"""`l3` on photographs, as a user runs it."""

import csv
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from l3_jax.photos import infer
from l3_jax.photos.vocabulary import terms_of
from launch import UserError, configs, load_model
from launch.l3 import main
from launch.pretrained.cache import FeatureCache
from launch.pretrained.towers import Towers
from launch.runtime import precision
from launch.tasks.photos.kinds import kinds_of
from launch.tasks.registry import Registry
from tests.launch.tasks.photos.albums import COLOURS, SIGLIP, WORDS, picture, training_flags


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    words = "train", "--config=photos/smoke", f"--workdir={folder}/run", "--config.search.terms=2"
    assert main([*words, *training_flags(folder)]) == 0
    return folder


@pytest.fixture
def ask(l3, root):
    return lambda *words: l3("infer", f"--model={root}/run", *words)


def chances(report):
    return [row["probability"] for row in report["predictions"]]


@pytest.mark.parametrize(("in_bfloat16", "tolerance"), [(False, 1e-5), (True, 0.01)])
def test_the_towers_agree_with_transformers(monkeypatch, in_bfloat16, tolerance):
    """The expected values are those of transformers 5.27 on the same folder."""
    monkeypatch.setattr(precision, "cpu_has_bfloat16", lambda: in_bfloat16)
    towers, pixels = Towers(str(SIGLIP)), (np.arange(192).reshape(8, 8, 3) * 7).astype(np.uint8)
    of_picture = [
        -0.324867,
        -0.252736,
        0.604718,
        0.606383,
        0.090357,
        -0.042508,
        0.002687,
        -0.295336,
    ]
    of_text = [0.302827, 0.083638, -0.009819, 0.390872, 0.420904, 0.509955, -0.531008, -0.170994]
    assert towers.encode_pictures([pixels])[0] == pytest.approx(of_picture, abs=tolerance)
    assert towers.encode_terms(["Red hat"])[0] == pytest.approx(of_text, abs=tolerance)


def test_the_shipped_model_is_the_preset_and_is_small():
    stored = Registry().load_model("photos")
    assert stored.config == configs.load("photos/quick")
    assert stored.params["words"]["codes"].shape == (len(stored.vocabulary["words"]), 384)
    assert (
        sum(file.stat().st_size for file in SIGLIP.parents[3].glob("launch/shipped/photos/*")) < 4e6
    )


def test_classes_are_described_and_queries_sorted(ask, root, tmp_path):
    flags = f"--classes={root}/set/train", f"--query={root}/set/test", f"--out={tmp_path}/out.csv"
    report = ask(*flags, "--config.method=meta", "--json").json
    with (tmp_path / "out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["label"] for row in rows] == [name for name in COLOURS for _ in range(2)]
    assert (report["descriptions"], report["words_weight"]) == (dict.fromkeys(COLOURS), 0)
    report = ask(*flags, "--describe=red=a yellow hat", "--json").json
    assert report["descriptions"]["red"] == "a yellow hat" and 0 < report["words_weight"] < 1
    assert set(report["descriptions"]["blue"].split(" / ")) < set(WORDS)


def test_a_picture_of_no_class_has_a_note_and_its_nearest_class(ask, root, tmp_path):
    for name in "red", "green":
        shutil.copytree(root / "set/train" / name, tmp_path / name)
    flags = f"--classes={tmp_path}", f"--query={root}/set/test/blue"
    row = ask(*flags, "--json").json["predictions"][0]
    assert (row["label"], row["probability"]) == (None, None) and row["nearest"] in ("red", "green")
    assert "none of the classes" in row["note"] and "no label" in ask(*flags).out


def test_a_broad_noun_has_kinds_in_any_of_its_forms():
    assert kinds_of("an animal") >= kinds_of("Dogs") == kinds_of("a dog") >= {"poodle", "beagle"}
    assert "cat" not in kinds_of("dog") and not kinds_of("a red dog")


def test_a_description_that_is_given_back_gives_the_same_answers(ask, root):
    flags = f"--query={root}/set/test", "--config.method=l3", "--json"
    found = ask(root / "set/train/red", *flags).json
    told = ask(f"--description={found['description']}", *flags).json
    assert (found["searched"], told["searched"], told["words_weight"]) == (True, False, 1)
    assert chances(told) == pytest.approx(chances(found), abs=1e-6)
    assert chances(ask("--description=yellow", *flags).json) != pytest.approx(chances(found))


def test_no_name_reaches_the_model_and_python_agrees(ask, root, tmp_path):
    shutil.copy(root / "set/train/red/0.png", renamed := tmp_path / "blue hat.png")
    report = ask(renamed, f"--query={root}/set/test/green", "--json").json
    pixels = [np.asarray(picture("green", seed)) for seed in (3, 4)]
    found = infer(load_model(root / "run"), [picture("red", 0)], pixels)
    assert found.description == report["description"]
    assert found.probabilities == pytest.approx(chances(report), abs=1e-5)


def test_pictures_as_people_have_them_look_alike(tmp_path):
    upright = Image.new("RGB", (96, 64), "white")
    upright.paste((0, 0, 0), (0, 0, 48, 32))
    turned = Image.Exif()
    turned[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "turned.jpg", exif=turned)
    upright.convert("CMYK").save(tmp_path / "print.jpg")
    upright.convert("L").save(tmp_path / "grey.png")
    Image.fromarray(np.asarray(upright.convert("L")).astype("u2") * 257).save(tmp_path / "deep.png")
    upright.resize((2400, 1600)).save(tmp_path / "large.jpg")
    upright.save(tmp_path / "web.webp")
    clear = Image.new("RGBA", upright.size)
    clear.paste((0, 0, 0, 255), (0, 0, 48, 32))
    clear.save(tmp_path / "clear.png")
    towers = Towers(str(SIGLIP))
    for path in tmp_path.iterdir():
        assert (
            np.abs(towers.pixels_of(path) / 255 - towers.pixels_of(upright) / 255).max() < 0.06
        ), path


def test_what_cannot_be_read_is_named_and_the_rest_go_on(ask, root, tmp_path):
    (album := tmp_path / "album").mkdir()
    picture("red").save(album / "a.JPG")
    (album / "cut.jpg").write_bytes((album / "a.JPG").read_bytes()[:300])
    for name in "notes.txt", "._a.JPG", "phone.heic":
        (album / name).write_text("no picture")
    (album / "loop").symlink_to(album)
    words = root / "set/train/red", album / "cut.jpg", f"--query={album}", "--json"
    done = ask(*words, f"--out={tmp_path}/out.jsonl")
    rows = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert rows == done.json["predictions"] and done.json["examples"] == 3
    assert [(row["match"] is None, bool(row["note"])) for row in rows] == [(0, 0), (1, 1), (1, 1)]
    assert done.json["skipped"] == [str(album / "._a.JPG"), str(album / "notes.txt")]
    assert done.err.count("cut.jpg") == done.err.count("phone.heic") == 1
    assert ask(*words, "--strict").status == 1


def test_system_folders_are_no_classes_and_raw_files_get_a_row(ask, root, tmp_path):
    classes = shutil.copytree(root / "set/train", tmp_path / "classes")
    for name in "@eaDir", "#recycle", "__MACOSX", "red/@eaDir":
        shutil.copytree(root / "set/test/blue", classes / name)
    (album := tmp_path / "album").mkdir()
    picture("red").save(album / "a.NEF", "TIFF")
    words = f"--classes={classes}", f"--query={album}"
    report = ask(*words, "--json").json
    assert report["examples"] == dict.fromkeys(COLOURS, 3)
    assert "RAW" in report["predictions"][0]["note"] and ask(*words, "--strict").status == 1


def test_an_underscore_is_a_space_and_a_name_with_not_in_it_is_no_negation():
    assert terms_of("golden_retriever / forget-me-not") == ["golden retriever", "forget-me-not"]


def test_siglip_2_is_refused_by_its_config_alone(tmp_path):
    config = {"model_type": "siglip", "text_config": {"vocab_size": 256_000}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(UserError, match="SigLIP 2"):
        Towers(str(tmp_path))


def test_a_rim_that_fills_no_patch_is_left_out(tmp_path):
    other = shutil.copytree(SIGLIP, tmp_path / "other")
    config = json.loads((other / "config.json").read_text())
    config["vision_config"]["image_size"] += 1
    (other / "config.json").write_text(json.dumps(config))
    pixels = np.random.default_rng(0).integers(256, size=(9, 9, 3), dtype=np.uint8)
    expected = Towers(str(SIGLIP)).encode_pixels([pixels[:8, :8]])
    assert Towers(str(other)).encode_pixels([pixels]) == pytest.approx(expected, abs=1e-6)


def test_vectors_are_kept_by_content_and_a_damaged_one_is_made_again(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    picture("red").save(path := tmp_path / "a.png")
    red = Towers(str(SIGLIP)).encode_pictures([path])
    (kept,) = tmp_path.glob("latent-jax/features/*/*")
    FeatureCache(Towers(str(SIGLIP)).digest, 2, precision.usable("bfloat16")).save(
        kept.name, np.eye(8, dtype="f")[0]
    )
    assert Towers(str(SIGLIP)).encode_pictures([path])[0, 0] == 1
    kept.write_bytes(bytes(32))
    assert np.array_equal(Towers(str(SIGLIP)).encode_pictures([path]), red)
    picture("blue").save(path)
    assert not np.allclose(Towers(str(SIGLIP)).encode_pictures([path]), red)


def test_the_page_shows_pictures_and_keeps_names_as_text(ask, root, tmp_path):
    picture("red").save(example := tmp_path / "<b>.png")
    words = example, f"--against={root}/set/train/blue", f"--query={root}/set/test"
    assert ask(*words, f"--report={tmp_path}/page.html").status == 0
    page = (tmp_path / "page.html").read_text()
    assert "&lt;b&gt;.png" in page and "<b>" not in page and "Most doubtful" in page
    assert page.count("data:image/jpeg") >= 1 + 3 + 6


def test_eval_scores_every_method_and_writes_each_answer(l3, root, tmp_path):
    words = "eval", f"--model={root}/run", f"--data={root}/set", "--draws=2", "--examples=2"
    report = l3(*words, "--config.method=meta", f"--out={tmp_path}/rows.jsonl", "--json").json
    assert (report["accuracy"], report["sorting"]["probe"], report["count"]) == (1, 1, 6)
    assert report["matching"].keys() == {"l3", "meta", "both"}
    assert report["outsiders_left_out"] > report["members_lost"]
    rows = list(map(json.loads, (tmp_path / "rows.jsonl").read_text().splitlines()))
    assert len(rows) == 12 and all(f"/{row['predicted']}/" in row["input"] for row in rows)
    assert l3(*words, "--split=val", "--oracle=description", "--json").json["count"] == 3
    assert l3("report", root / "run", f"--out={tmp_path}/run.html").status == 0
    assert (tmp_path / "run.html").read_text().count("Found: ") == 3
    assert l3("bench", f"--model={root}/run", f"--data={root}/set", "--json").json["classes"] == 3


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        ("--query=SET/test", "at least one example, or a description"),
        ("--description=non-red --query=SET/test", "--against"),
        ("--description=not_a_hat --query=SET/test", "ignores 'not'"),
        ("--description=hat", "give --query"),
        ("SET/none.png", "no such file or folder"),
        ("SET/train/red --description=/", "has no words"),
        ("SET/train/red --description=hat --config.method=meta", "uses no words"),
        ("--description=hat --against=SET/train/red --query=SET/test", "at least one example"),
        ("--classes=SET/train/red --query=SET/test", "two or more classes"),
        ("--classes=SET/train --description=hat", "--describe=CLASS=TEXT"),
        ("--classes=SET/train --describe=pink=hat", "one of blue, green, red"),
        ("--classes=SET/train --against=SET/test", "a class of their own"),
        (f"--description={'hat,' * 9} --query=SET/test", "the limit is 12"),
    ],
)
def test_mistakes_are_named(ask, root, words, phrase):
    assert ask(*words.replace("SET", f"{root}/set").split()).is_refusal(phrase)


def test_wrong_data_and_other_towers_are_refused(l3, root, tmp_path):
    words = "eval", f"--model={root}/run"
    assert l3(*words).is_refusal("give --data")
    assert l3(*words, f"--data={root}/set", "--examples=4").is_refusal(
        "blue: 4 pictures are needed"
    )
    other = shutil.copytree(SIGLIP, tmp_path / "other")
    (other / "model.safetensors").write_bytes(b"other")
    flags = f"--data={root}/set", f"--config.siglip={other}"
    assert l3(*words, *flags).is_refusal("not the weights that the model was made with")
