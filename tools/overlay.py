"""Draw what was read over the picture, so that people can check it."""

import io
from collections.abc import Collection, Iterator
from itertools import pairwise
from math import dist
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from .circuit import Circuit
from .markup import GROUND_WIRE, HIGHLIGHT, WARNING, Box, Layout, Point, backdrop_of, lay_out, tag_font


def _dashes(ring: Box) -> Iterator[list[Point]]:
    left, top, right, bottom = ring
    for start, end in pairwise([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]):
        points = [(x, y) for x, y in np.linspace(start, end, 2 * int(dist(start, end) / 20) + 2)]
        yield from (points[at : at + 2] for at in range(0, len(points), 2))


def painted(layout: Layout, parts: Collection[str] = (), nets: Collection[str] = ()) -> Image.Image:
    image = Image.open(io.BytesIO(layout.backdrop.jpeg)).convert("RGB")
    pen = ImageDraw.Draw(image, "RGBA")
    for net in layout.nets:
        for colour, width in [(HIGHLIGHT + "B0", 26)] * (net.name in nets) + [(net.tag.fill, 7)]:
            for path in net.paths:
                pen.line(path, colour, width, "curve")
    for part in layout.parts:
        is_lit, outline = part.name in parts, WARNING if part.tag.fill == WARNING else GROUND_WIRE
        pen.rounded_rectangle(part.box, 8, HIGHLIGHT + "70" if is_lit else None, outline, 2 + 3 * is_lit)
    for dash in (dash for doubt in layout.doubts for dash in _dashes(doubt.ring)):
        pen.line(dash, WARNING, 5)
    for tag in (mark.tag for mark in (*layout.nets, *layout.parts, *layout.doubts)):
        pen.line(tag.leader, GROUND_WIRE, 3)
        pen.rounded_rectangle(tag.box, 6, tag.fill, "white")
        pen.text(tag.middle, tag.text, tag.text_colour, tag_font(tag.size), "mm")
    return image


def draw_overlay(
    circuit: Circuit, picture: Path, parts: Collection[str] = (), nets: Collection[str] = ()
) -> Image.Image:
    """Nets are coloured, parts named and doubts ringed; the given `parts` and `nets` stand out."""
    return painted(lay_out(circuit, backdrop_of(circuit, Path(picture))), parts, nets)
