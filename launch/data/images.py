"""Users' pictures."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from launch.data.files import MAX_FILE_BYTES
from launch.runtime.errors import UserError

SIDE = 64  # of the square that models of shapes take
MAX_PIXELS = 64_000_000
PHOTO_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF")
_ROOM_TO_RESAMPLE = 3
_BLACK = 32  # of 255, which allows for JPEG's noise


def read_image(path: Path, *, crop_bars: bool = False) -> np.ndarray:
    """A PNG or a JPEG as the models of shapes take it: upright, on black, fitted into 64 x 64."""
    upright = _read(path, ("PNG", "JPEG"), "black")
    return fit(_without_bars(upright) if crop_bars else upright)


def read_photo(path: Path, side: int) -> Image.Image:
    """Upright and on white. A large JPEG is decoded at a fraction of its size, well over `side`."""
    return _read(path, PHOTO_FORMATS, "white", least_side=_ROOM_TO_RESAMPLE * side)


def as_seen(image: Image.Image, background: str) -> Image.Image:
    """In RGB, turned as its EXIF says, with this colour behind whatever is transparent."""
    image = ImageOps.exif_transpose(image)
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    flat, layer = Image.new("RGB", image.size, background), image.convert("RGBA")
    flat.paste(layer, mask=layer)
    return flat


def _read(path: Path, formats: Sequence[str], background: str, least_side: int = 0) -> Image.Image:
    too_large = UserError(f"{path}: the image has over {MAX_PIXELS // 10**6} million pixels")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=[*formats]) as image,
        ):
            if least_side:
                image.draft(None, (least_side, least_side))
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            return as_seen(image, background)
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise UserError(f"{path}: not a {', '.join(formats[:-1])} or {formats[-1]} image") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise UserError(f"{path}: the image cannot be read: {error}") from None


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
