"""Open a picture as people save it."""

import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from ..errors import UnreadableInput
from .arrays import Array

register_heif_opener()

MAX_MEGAPIXELS = 160
WORKING_SIDE = 2400
"""Larger pictures are read at this size."""
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")


@dataclass(frozen=True)
class Picture:
    rgb: Array
    """Upright and opaque."""
    zoom: float
    """From the upright original to `rgb`."""


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGB")
    if not image.has_transparency_data:
        return image.convert("RGB")
    image = image.convert("RGBA")
    grey, alpha = np.asarray(image.convert("LA")).transpose(2, 0, 1)
    light_strokes = alpha.mean() < 100 and np.average(grey, weights=alpha + 1e-9) > 200
    return Image.alpha_composite(Image.new("RGBA", image.size, "black" if light_strokes else "white"), image).convert(
        "RGB"
    )


def open_picture(path: Path) -> Picture:
    too_large = UnreadableInput(f"{path.name} is over the limit of {MAX_MEGAPIXELS} megapixels.")
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as image:
            if image.width * image.height > MAX_MEGAPIXELS * 1e6:
                raise too_large
            side = max(image.size)
            image.draft(None, (image.width * 1500 // side or 1, image.height * 1500 // side or 1))
            ImageOps.exif_transpose(image, in_place=True)
            upright = _opaque(image)
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise UnreadableInput(f"{path.name} is a damaged or cut-off picture, and cannot be opened.") from error
    upright.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BOX)
    return Picture(np.asarray(upright), max(upright.size) / side)
