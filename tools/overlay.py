"""Draw what was read over the picture, so that people can check it."""

from collections.abc import Collection
from itertools import cycle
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


def draw_overlay(
    circuit: Circuit, picture: Path, parts: Collection[str] = (), nets: Collection[str] = ()
) -> Image.Image:
    """Nets are coloured and parts named; the given `parts` and `nets` stand out."""
    opened = open_picture(picture)
    image = Image.fromarray(opened.rgb)
    zoom = _SIDE / max(image.size)
    image = image.resize((round(image.width * zoom), round(image.height * zoom)), Image.Resampling.BICUBIC)
    image = Image.blend(image, Image.new("RGB", image.size, "white"), 0.25)
    zoom *= opened.zoom
    pen = ImageDraw.Draw(image, "RGBA")
    font = ImageFont.load_default(22 if len(circuit.parts) < 16 else 16)
    for (net, paths), colour in zip(circuit.wires.items(), cycle(_NET_COLOURS), strict=False):
        shade = _FOCUS if net in nets else _GROUND if net == GROUND else colour
        for path in paths:
            pen.line([(x * zoom, y * zoom) for x, y in path], shade + "C0", 11 if net in nets else 6, "curve")
    doubted = {name for doubt in circuit.doubts if len(doubt.parts) == 1 for name in doubt.parts}
    for part in sorted(circuit.parts, key=lambda part: part.name in parts):
        if part.box:
            left, top, right, bottom = (edge * zoom for edge in part.box)
            shade = _FOCUS if part.name in parts else _DOUBTED if part.name in doubted else _PART
            in_focus = part.name in parts
            pen.rounded_rectangle(
                (left, top, right, bottom), 6, shade + "28" if in_focus else None, shade, 2 + 3 * in_focus
            )
            caption = _caption(part, part.name in doubted)
            corner = (
                min(left + 4, image.width - font.getlength(caption) - 4),
                min(bottom + 4, image.height - 28),
            )
            x0, y0, x1, y1 = pen.textbbox(corner, caption, font)
            pen.rounded_rectangle((x0 - 4, y0 - 3, x1 + 4, y1 + 3), 4, shade + "D8")
            pen.text(corner, caption, "white", font)
    return image
