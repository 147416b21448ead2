"""Draw what was read over the picture, so that people can check it."""

from collections.abc import Collection
from itertools import cycle, pairwise
from math import dist
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from .circuit import GROUND, KINDS, Circuit, Part
from .parser.picture import open_picture

_SIDE = 1200
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_NET_COLOURS = ("#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#8F7A00")
_PART, _DOUBTED, _FOCUS, _GROUND = "#1F2937", "#B45309", "#7C3AED", "#6B7280"


def _caption(part: Part, doubted: bool) -> str:
    text = f"{part.name} {part.text or KINDS[part.kind].noun}{' ?' * doubted}"
    return text.replace("Ω", " ohm").replace("µ", "u").replace("∠", "<")  # Pillow's own font lacks these


def _tag(pen: ImageDraw.ImageDraw, at: tuple[float, float], text: str, colour: str, size: int) -> None:
    font, (width, height) = ImageFont.load_default(size), pen.im.size
    corner = max(4, min(at[0], width - font.getlength(text) - 4)), min(at[1], height - size - 8)
    left, top, right, bottom = pen.textbbox(corner, text, font)
    pen.rounded_rectangle((left - 4, top - 3, right + 4, bottom + 3), 4, colour + "E0")
    pen.text(corner, text, "white", font)


def draw_overlay(
    circuit: Circuit, picture: Path, parts: Collection[str] = (), nets: Collection[str] = ()
) -> Image.Image:
    """Nets are coloured and parts named; the given `parts` and `nets` stand out."""
    opened = open_picture(picture)
    grey = Image.fromarray(opened.rgb).convert("L")
    fit = _SIDE / max(grey.size)
    grey = grey.resize((round(grey.width * fit), round(grey.height * fit)), Image.Resampling.BICUBIC)
    image, zoom = grey.point(lambda level: 64 + level * 0.75).convert("RGB"), fit * opened.zoom
    pen, size = ImageDraw.Draw(image, "RGBA"), 28 if len(circuit.parts) < 14 else 18
    for (net, paths), colour in zip(circuit.wires.items(), cycle(_NET_COLOURS), strict=False):
        shade = _FOCUS if net in nets else _GROUND if net == GROUND else colour
        for path in paths:
            pen.line([(x * zoom, y * zoom) for x, y in path], shade + "D0", 12 if net in nets else 7, "curve")
        steps = [step for path in paths for step in pairwise(path + path[-1:])]
        (x0, y0), (x1, y1) = max(steps, key=lambda step: dist(*step))
        _tag(pen, ((x0 + x1) / 2 * zoom, (y0 + y1) / 2 * zoom - size / 2), net, shade, size - 4)
    doubted = {name for doubt in circuit.doubts if len(doubt.parts) == 1 for name in doubt.parts}
    for part in sorted(circuit.parts, key=lambda part: part.name in parts):
        if part.box:
            left, top, right, bottom = (edge * zoom for edge in part.box)
            in_focus = part.name in parts
            shade = _FOCUS if in_focus else _DOUBTED if part.name in doubted else _PART
            pen.rounded_rectangle(
                (left, top, right, bottom), 6, shade + "28" if in_focus else None, shade, 2 + 3 * in_focus
            )
            _tag(pen, (left + 4, bottom + 4), _caption(part, part.name in doubted), shade, size)
    return image
