"""Open a picture as people save it."""

import io
import subprocess
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import ExifTags, Image, ImageOps

from ..errors import UnreadableInput
from .arrays import Array

MAX_MEGAPIXELS = 200
WORKING_SIDE = 2400
"""Larger pictures are read at this size."""
PDF_SECONDS = 20
_FORMATS = ("JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP", "GIF")
_PDF_RENDERER = Path(__file__).parent.parent / "pdf_page.py"
_BAND = 256

register_heif_opener()
Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS and max(Image.MAX_IMAGE_PIXELS, MAX_MEGAPIXELS * 10**6)
warnings.filterwarnings("ignore", module=r"PIL\.")  # of sizes and odd metadata; what matters becomes an error here


@dataclass(frozen=True)
class Picture:
    rgb: Array
    """Upright and opaque."""
    zoom: float
    """From the upright original to `rgb`."""
    pages: int = 1


def _eight_bits(image: Image.Image) -> Image.Image:
    """Reduced band by band, since a second copy of a vast picture would take a gigabyte."""
    factor, is_deep = max(1, max(image.size) // WORKING_SIDE), image.mode[0] in "IF"
    tops, mode = range(0, image.height, _BAND * factor), "RGBA" if image.has_transparency_data else "RGB"
    bands = (image.crop((0, top, image.width, min(image.height, top + _BAND * factor))) for top in tops)
    levels = np.concatenate([np.asarray(band.convert("F" if is_deep else mode).reduce(factor)) for band in bands])
    if is_deep:  # scanners and cameras often fill only 10 or 12 of the 16 bits
        levels = (np.nan_to_num(levels).clip(0) * (255 / max(np.nanmax(levels), 1e-9))).round().astype(np.uint8)
    return Image.fromarray(levels)


def _opaque(image: Image.Image) -> Image.Image:
    if image.mode != "RGBA":
        return image.convert("RGB")
    grey, alpha = np.asarray(image.convert("LA")).transpose(2, 0, 1)
    light_strokes = alpha.mean() < 100 and np.average(grey, weights=alpha + 1e-9) > 200
    paper = Image.new("RGBA", image.size, "black" if light_strokes else "white")
    return Image.alpha_composite(paper, image).convert("RGB")


def _check_page(path: Path, page: int, pages: int) -> None:
    if not 1 <= page <= pages:
        raise UnreadableInput(f"{path.name} has no page {page}; it has {pages}.")


def _pdf_page(path: Path, page: int) -> Picture:
    command = [sys.executable, "-P", _PDF_RENDERER, path, *map(str, (page, WORKING_SIDE, MAX_MEGAPIXELS * 10**6))]
    try:
        done = subprocess.run(command, capture_output=True, timeout=PDF_SECONDS)
    except subprocess.TimeoutExpired:
        raise UnreadableInput(f"{path.name} took over the limit of {PDF_SECONDS} s to draw.") from None
    if done.returncode:
        raise UnreadableInput(f"{path.name} is a damaged or password-protected PDF, and cannot be opened.")
    pages, _, drawn = done.stdout.partition(b"\n")
    _check_page(path, page, int(pages))
    if not drawn:
        raise Image.DecompressionBombError
    return Picture(np.asarray(Image.open(io.BytesIO(drawn)).convert("RGB")), 1, int(pages))


def _raster_page(path: Path, page: int) -> Picture:
    with Image.open(path, formats=_FORMATS) as image:
        # Other formats' further frames are animation, previews or depth maps.
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        _check_page(path, page, pages)
        if page > 1:
            image.seek(page - 1)
        if image.width * image.height > MAX_MEGAPIXELS * 1e6:
            raise Image.DecompressionBombError
        side = max(image.size)
        image.draft(None, (image.width * 1500 // side or 1, image.height * 1500 // side or 1))
        image.load()
        upright = _opaque(_eight_bits(image))
        # Turning `image` itself would copy it whole and rewrite its EXIF, which fails on any tag of an odd type.
        upright.getexif()[ExifTags.Base.Orientation] = image.getexif().get(ExifTags.Base.Orientation, 1)
    ImageOps.exif_transpose(upright, in_place=True)
    upright.thumbnail((WORKING_SIDE, WORKING_SIDE), Image.Resampling.BOX)
    return Picture(np.asarray(upright), max(upright.size) / side, pages)


def open_picture(path: Path, page: int = 1) -> Picture:
    """A PDF's page counts as a picture whose longer side is WORKING_SIDE."""
    try:
        with path.open("rb") as file:
            is_pdf = file.read(5) == b"%PDF-"
        return (_pdf_page if is_pdf else _raster_page)(path, page)
    except Image.DecompressionBombError:
        raise UnreadableInput(f"{path.name} is over the limit of {MAX_MEGAPIXELS} megapixels.") from None
    except (OSError, SyntaxError, ValueError, EOFError, TypeError) as error:
        raise UnreadableInput(f"{path.name} is a damaged or cut-off picture, and cannot be opened.") from error
