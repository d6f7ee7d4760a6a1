"""Users' pictures and tasks."""

import json

import numpy as np
import pytest
from PIL import Image

from l3_jax.shapes import Tasks, generate_tasks
from launch import UserError, configs, load_image
from launch.data import images
from launch.tasks.shapes import data, regenerated_set
from launch.tasks.shapes.features import FrontEnd

TASKS = generate_tasks("val", 3, seed=4)
PIXELS = TASKS.images[0, 0]
CONFIG = configs.load("shapes/smoke")


def saved(image, path, **options):
    image.save(path, **options)
    return load_image(path)


def assert_same(found, expected):
    np.testing.assert_array_equal(found.images, expected.images)
    assert (found.labels.tolist(), found.captions) == (expected.labels.tolist(), expected.captions)


def save_arrays(folder, tasks, suffix=".npz"):
    folder.mkdir(exist_ok=True)
    np.savez(folder / f"examples{suffix}", tasks.images[:, :-1])
    np.savez(folder / f"inputs{suffix}", tasks.images[:, -1])
    np.savez(folder / "labels.npz", tasks.labels.astype(int))
    (folder / "hints.json").write_text(json.dumps([f"{text} ." for text in tasks.captions]))


def test_a_picture_is_the_same_however_it_was_saved(tmp_path):
    image, path = Image.fromarray(PIXELS), tmp_path / "a.png"
    clear = np.dstack([PIXELS, np.full((64, 64), 255, np.uint8)])
    clear[~PIXELS.any(-1)] = 255, 255, 255, 0
    sideways = Image.Exif()
    sideways[274] = 6
    for found in (
        saved(image.resize((640, 640), Image.Resampling.NEAREST), path),
        saved(Image.fromarray(clear), path),
        saved(image.rotate(90), path, exif=sideways),
        saved(image, tmp_path / "really a png.jpg", format="PNG"),
    ):
        np.testing.assert_array_equal(found, PIXELS)
    for mode, name in ("P", "a.png"), ("RGB", "a.jpg"), ("CMYK", "a.jpg"):
        found = saved(image.convert(mode), tmp_path / name, quality=95)
        assert np.abs(found - PIXELS.astype(int)).mean() < 4
    grey = PIXELS.max(-1)
    for pixels in grey, grey.astype(np.uint16) * 257:
        np.testing.assert_array_equal(saved(Image.fromarray(pixels), path), np.dstack([grey] * 3))


def test_a_wide_picture_keeps_its_proportions(tmp_path):
    found = saved(Image.new("1", (400, 100), 1), tmp_path / "a.png")
    assert np.flatnonzero(found.all((1, 2))).tolist() == list(range(24, 40))
    assert found.any((1, 2)).sum() == 16


@pytest.mark.parametrize(("size", "corner"), [((114, 64), (25, 0)), ((64, 200), (0, 136))])
def test_black_bars_are_cut_off_and_nothing_else_is(tmp_path, size, corner):
    scene = PIXELS.copy()
    scene[0, 0] = scene[-1, -1] = 255
    canvas, path = Image.new("RGB", size), tmp_path / "a.png"
    canvas.paste(Image.fromarray(scene), corner)
    np.testing.assert_array_equal(saved(canvas, path), images.fit(canvas))
    np.testing.assert_array_equal(load_image(path, crop_bars=True), scene)
    canvas.putpixel((0, 0), (0, 99, 0))
    canvas.save(path)
    np.testing.assert_array_equal(load_image(path, crop_bars=True), images.fit(canvas))


def test_unreadable_pictures_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.png"
    with pytest.raises(UserError, match="no such file"):
        load_image(path)
    Image.fromarray(PIXELS).save(path)
    whole = path.read_bytes()
    for content, phrase in (b"", "not a PNG"), (b"words", "not a PNG"), (whole[:200], "be read"):
        path.write_bytes(content)
        with pytest.raises(UserError, match=phrase):
            load_image(path)
    path.write_bytes(whole[:200])  # the header alone must be enough to refuse it
    monkeypatch.setattr(images, "MAX_PIXELS", 64 * 63)
    with pytest.raises(UserError, match="million pixels"):
        load_image(path)


def test_arrays_as_bytes_or_floats_and_in_two_parts(tmp_path):
    save_arrays(tmp_path / "val", TASKS.select([0]))
    rest = TASKS.select([1, 2])
    save_arrays(tmp_path / "val_same", rest._replace(images=rest.images / np.float32(255)))
    assert_same(data.load_split(str(tmp_path), CONFIG, "val")[1], TASKS)
    with pytest.raises(UserError, match="has no test split"):
        data.load_split(str(tmp_path), CONFIG, "test")


def test_arrays_as_npy_files(tmp_path):
    save_arrays(tmp_path, TASKS)
    for path in tmp_path.glob("*.npz"):
        np.save(path.with_suffix(".npy"), np.load(path)["arr_0"])
    with pytest.raises(UserError, match=r"both examples\.npz and examples\.npy"):
        data.load_split(str(tmp_path), CONFIG, "test")
    for path in tmp_path.glob("*.npz"):
        path.unlink()
    assert_same(data.load_split(str(tmp_path), CONFIG, "test")[1], TASKS)
    path = tmp_path / "inputs.npy"
    for content in path.read_bytes()[:500], b"", b"words":
        path.write_bytes(content)
        with pytest.raises(UserError, match=r"inputs\.npy: not an \.npy file"):
            data.load_split(str(tmp_path), CONFIG, "test")


def test_names_in_any_case_and_other_names_of_splits(tmp_path):
    save_arrays(tmp_path / "Validation", TASKS)
    for path in list(tmp_path.glob("*/*")):
        path.rename(path.with_name(path.name.upper()))
    assert_same(data.load_split(str(tmp_path), CONFIG, "val")[1], TASKS)
    (tmp_path / "dev").mkdir()
    with pytest.raises(UserError, match="both Validation and dev"):
        data.load_split(str(tmp_path), CONFIG, "val")


def test_an_example_in_another_format_is_not_passed_over(tmp_path):
    for name in "ex_0.png", "ex_1.gif", "input.png":
        Image.fromarray(PIXELS).save(tmp_path / name)
    (tmp_path / "DESC.TXT").write_text("gold label: true")
    with pytest.raises(UserError, match=r"ex_1\.gif: not a PNG or JPEG"):
        data.load_split(str(tmp_path), CONFIG, "test")


def test_stored_features(tmp_path):
    features = TASKS._replace(images=np.arange(30.0).reshape(3, 5, 2))
    save_arrays(tmp_path, features, ".feats.npz")
    config = configs.with_values(CONFIG, {"features.kind": "stored"})
    assert_same(data.load_split(str(tmp_path), config, "test")[1], features)


@pytest.mark.parametrize(
    ("name", "array", "phrase"),
    [
        ("inputs", np.zeros((3, 3, 64, 64), np.uint8), "height, width, 3"),
        ("inputs", np.full((3, 64, 64, 3), 255.0), "floats from 0 to 1"),
        ("labels", np.array([0, 1, 2]), "0 or 1"),
        ("labels", np.array([0, 1]), "differ in number"),
        ("labels", np.array([None, 1, 1]), "not an .npz file of numbers"),
    ],
)
def test_wrong_arrays_are_refused(tmp_path, name, array, phrase):
    save_arrays(tmp_path, TASKS)
    np.savez(tmp_path / name, array)
    with pytest.raises(UserError, match=phrase):
        data.load_split(str(tmp_path), CONFIG, "test")


def test_picture_folders_give_the_gold_lines_and_not_the_predicted_ones(tmp_path):
    for number, (pictures, label, caption) in enumerate(zip(*TASKS, strict=True)):
        (folder := tmp_path / str(number)).mkdir()
        for name, image in zip(["ex_0", "ex_1", "ex_2", "ex_3", "input"], pictures, strict=True):
            Image.fromarray(image).save(folder / f"{name}.PNG")
        lines = f"gold desc: {caption} .", "pred desc: no", f"Gold label: {label}", "pred label: 1"
        (folder / "desc.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    assert_same(data.load_split(str(tmp_path), CONFIG, "test")[1], TASKS)


def test_the_tfds_builder_holds_the_generators_tasks(loopback, monkeypatch):
    monkeypatch.setattr(regenerated_set, "SIZES", {"train": 2, "val": 3, "test": 1})
    for source in "paper", "tfds:l3_shapeworld":
        assert_same(data.load_split(source, CONFIG, "val")[1], generate_tasks("val", 3))


def test_a_backbones_features_are_computed_once_for_each_set_of_weights():
    calls = []

    def brightness(images):
        calls.append(len(images))
        return images.max((1, 2))

    expected = Tasks(TASKS.images.max((2, 3)), *TASKS[1:])
    for digest, runs in ("one", True), ("one", False), ("other", True):
        calls.clear()
        assert_same(FrontEnd(brightness, digest).of_tasks(TASKS), expected)
        assert bool(calls) == runs


def test_interrupted_features_go_on_where_they_were(monkeypatch):
    monkeypatch.setattr("launch.tasks.shapes.features._TASKS_IN_A_FILE", 1)
    calls = []

    def stopping_once(images):
        calls.append(len(images))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return images.max((1, 2))

    front_end = FrontEnd(stopping_once, "interrupted")
    with pytest.raises(KeyboardInterrupt):
        front_end.of_tasks(TASKS)
    assert front_end.of_tasks(TASKS).images.tolist() == TASKS.images.max((2, 3)).tolist()
    assert len(calls) == 4
