"""Users' pictures."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from launch.data.files import MAX_FILE_BYTES
from launch.runtime.errors import UserError

SIDE = 64  # of the square that models of pictures take
MAX_PIXELS = 64_000_000


def read_image(path: Path) -> np.ndarray:
    """A PNG or a JPEG as the models take it: upright, on black, and fitted into 64 x 64."""
    too_large = UserError(f"{path}: the image has over {MAX_PIXELS // 10**6} million pixels")
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UserError(f"{path}: larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=("PNG", "JPEG")) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            return fit(_on_black(ImageOps.exif_transpose(image)))
    except FileNotFoundError:
        raise UserError(f"{path}: no such file") from None
    except Image.DecompressionBombError:
        raise too_large from None
    except Image.UnidentifiedImageError:
        raise UserError(f"{path}: not a PNG or JPEG image") from None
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


def _on_black(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):  # 16-bit grey, which Pillow would clip rather than scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if not image.has_transparency_data:
        return image.convert("RGB")
    return Image.alpha_composite(
        Image.new("RGBA", image.size, "black"), image.convert("RGBA")
    ).convert("RGB")
