"""Pictures as cameras and scientific programs save them."""

import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from launch import UserError
from launch.data.images import read_photo

NOISE = Image.fromarray(np.random.default_rng(0).integers(256, size=(40, 64, 3), dtype=np.uint8))


def saved(kind, **options):
    NOISE.save(content := io.BytesIO(), kind, **options)
    return content.getvalue()


def read(tmp_path, content):
    (path := tmp_path / "picture").write_bytes(content)
    return np.asarray(read_photo(path, 224))


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_turned_as_pillow_turns_it(tmp_path, kind, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = saved(kind, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(content)))
    assert np.array_equal(read(tmp_path, content), expected)


def test_a_resolution_that_is_written_as_text_does_no_harm(tmp_path):
    orientation, resolution = "011200030000000100060000", "011a00020000000337320000"
    exif = b"Exif\0\0MM\0*" + bytes.fromhex(f"000000080002{orientation}{resolution}00000000")
    assert read(tmp_path, saved("JPEG", exif=exif)).shape == (64, 40, 3)


@pytest.mark.parametrize(
    ("levels", "dtype"),
    [([0, 0.2, 1], "f4"), ([0, 51, 255], "f4"), ([0, 51, 255], "i4"), ([0, 13107, 65535], "i4")],
)
def test_32_bit_grey_is_scaled_from_its_usual_range(tmp_path, levels, dtype):
    Image.fromarray(np.array([levels], dtype)).save(content := io.BytesIO(), "TIFF")
    assert read(tmp_path, content.getvalue())[0, :, 0].tolist() == [0, 51, 255]


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_no_pixel(tmp_path, progressive):
    whole = saved("JPEG", progressive=progressive)
    assert np.array_equal(read(tmp_path, whole[:-2]), read(tmp_path, whole))
    with pytest.raises(UserError, match="truncated"):
        read(tmp_path, whole[:-100])


def test_a_damaged_avif_is_refused_with_a_message(tmp_path):
    whole = saved("AVIF")
    start = whole.index(b"mdat") + 4
    with pytest.raises(UserError, match="cannot be read"):
        read(tmp_path, whole[:start] + bytes(len(whole) - start))
