"""Users' pictures."""

import io
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from launch.data.files import MAX_FILE_BYTES
from launch.runtime.errors import UserError

SIDE = 64  # of the square that models of shapes take
MAX_PIXELS = 64_000_000
PHOTO_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
RAW_SUFFIXES = (
    *("3fr", "arw", "cr2", "cr3", "crw", "dcr", "dng", "erf", "iiq", "kdc", "mef", "mos", "mrw"),
    *("nef", "nrw", "orf", "pef", "raf", "raw", "rw2", "rwl", "sr2", "srf", "srw", "x3f"),
)
_ROOM_TO_RESAMPLE = 3
_BLACK = 32  # of 255, which allows for JPEG's noise
_WHITES = (1, 255, 2**16 - 1, 2**31 - 1)  # the usual tops of the range, in 32-bit grey
_JPEG_START, _JPEG_END = b"\xff\xd8", b"\xff\xd9"
# By EXIF's orientation. Pillow's own function also writes the EXIF anew, and fails on odd tags.
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def read_image(path: Path, *, crop_bars: bool = False) -> np.ndarray:
    """A PNG or a JPEG as the models of shapes take it: upright, on black, fitted into 64 x 64."""
    upright = _read(path, ("PNG", "JPEG"), "black")
    return fit(_without_bars(upright) if crop_bars else upright)


def read_photo(path: Path, side: int) -> Image.Image:
    """Upright and on white. A large JPEG is decoded at a fraction of its size, well over `side`."""
    if path.suffix.lower()[1:] in RAW_SUFFIXES:  # many are TIFFs that open with a thumbnail
        raise UserError(f"{path}: a camera's RAW file is not read; export it as a JPEG")
    return _read(path, PHOTO_FORMATS, "white", least_side=_ROOM_TO_RESAMPLE * side)


def as_seen(image: Image.Image, background: str) -> Image.Image:
    """In RGB, turned as its EXIF says, with this colour behind whatever is transparent."""
    image.load()  # which turns a TIFF, and drops its orientation
    if (orientation := image.getexif().get(ExifTags.Base.Orientation)) in _TO_UPRIGHT:
        image = image.transpose(_TO_UPRIGHT[orientation])
    if image.mode.startswith(("I", "F")):
        image = _in_8_bits(image)
    if not image.has_transparency_data:
        return image.convert("RGB")
    flat, layer = Image.new("RGB", image.size, background), image.convert("RGBA")
    flat.paste(layer, mask=layer)
    return flat


def _in_8_bits(grey: Image.Image) -> Image.Image:
    """Pillow would clip rather than scale. With 32 bits, no file says which level is white."""
    levels = np.asarray(grey)
    if grey.mode.startswith("I;16"):
        return Image.fromarray((levels >> 8).astype(np.uint8))
    levels = np.nan_to_num(levels.astype(float))
    black, brightest = min(levels.min(), 0), levels.max()
    # The margin allows for a few highlights above white, as floats often have.
    white = next((white for white in _WHITES if brightest < 2 * white), brightest)
    shares = np.minimum((levels - black) / (white - black), 1)
    return Image.fromarray(np.rint(255 * shares).astype(np.uint8))


def _read(path: Path, formats: Sequence[str], background: str, least_side: int = 0) -> Image.Image:
    too_large = UserError(f"{path}: the image has over {MAX_PIXELS // 10**6} million pixels")

    def decode(content: bytes) -> Image.Image:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(io.BytesIO(content), formats=[*formats]) as image,
        ):
            if least_side:
                image.draft(None, (least_side, least_side))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            return as_seen(image, background)

    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        return _even_with_no_end_marker(decode, path.read_bytes())
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise UserError(f"{path}: not a {', '.join(formats[:-1])} or {formats[-1]} image") from None
    except (OSError, RuntimeError, SyntaxError, ValueError) as error:
        raise UserError(f"{path}: the image cannot be read: {error}") from None


def _even_with_no_end_marker(decode: Callable[[bytes], Image.Image], content: bytes) -> Image.Image:
    """A JPEG lacks nothing else if the bytes that we put before the marker change no pixel."""
    try:
        return decode(content)
    except OSError:
        if not content.startswith(_JPEG_START):
            raise
        one, other = (decode(content + filler * 64 + _JPEG_END) for filler in (b"\x00", b"\xaa"))
        if one.tobytes() != other.tobytes():
            raise
        return one


def fit(image: Image.Image) -> np.ndarray:
    """Keeps the proportions, since a stretched circle is an ellipse."""
    scale = SIDE / max(image.size)
    width, height = (max(1, round(length * scale)) for length in image.size)
    resampling = Image.Resampling.BOX if scale < 1 else Image.Resampling.BICUBIC
    canvas = Image.new("RGB", (SIDE, SIDE))
    canvas.paste(
        image.resize((width, height), resampling), ((SIDE - width) // 2, (SIDE - height) // 2)
    )
    return np.asarray(canvas)


def _without_bars(image: Image.Image) -> Image.Image:
    """Cuts an oblong picture to a square, as near its middle as can be, if only black is lost."""
    side = min(image.size)
    content = image.point(lambda level: 255 * (level > _BLACK)).getbbox()
    if content is None:
        return image
    left, top, right, bottom = content
    if max(right - left, bottom - top) > side:
        return image
    x = min(max((image.width - side) // 2, right - side), left)
    y = min(max((image.height - side) // 2, bottom - side), top)
    return image.crop((x, y, x + side, y + side))
