"""Decide where the marks go that show what was read. The overlay paints them, and the chat draws them as SVG."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import cycle, pairwise, product
from math import dist
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageFont

from .circuit import GROUND, KINDS, Circuit, Part
from .circuit.model import Doubt
from .circuit.values import engineering
from .parser.arrays import Box
from .parser.ink import ink_of
from .parser.picture import open_picture

Point = tuple[float, float]

_SIDE, _CELL = 1200, 4
_SURROUNDINGS = 0.35  # of the drawing's size: enough to show its labels, and a part that was missed
# Okabe and Ito's colours, which colour-blind readers can tell apart. No meaning rests on colour alone.
_NET_COLOURS = ("#0072B2", "#009E73", "#CC79A7", "#56B4E9", "#E69F00")
PART, GROUND_WIRE, WARNING, HIGHLIGHT = "#1F2937", "#6B7280", "#B34700", "#F0E442"


@dataclass(frozen=True)
class Backdrop:
    """The region of the picture that holds the drawing, in grey."""

    jpeg: bytes
    size: tuple[int, int]
    origin: Point
    zoom: float
    inked: np.ndarray
    """From 0 to 1 for each square of _CELL pixels. Faint strokes, such as ruled lines, count for little."""

    def placed(self, x: float, y: float) -> Point:
        return round((x - self.origin[0]) * self.zoom), round((y - self.origin[1]) * self.zoom)


@dataclass(frozen=True)
class Tag:
    text: str
    box: Box
    size: int
    fill: str
    leader: list[Point]
    """A line to what it names, where it found no room close by; otherwise empty."""

    @property
    def middle(self) -> Point:
        return _middle(self.box)

    @property
    def text_colour(self) -> str:
        return "#FFFFFF" if self.fill in (PART, GROUND_WIRE, WARNING, _NET_COLOURS[0]) else "#000000"


@dataclass(frozen=True)
class NetMark:
    name: str
    paths: list[list[Point]]
    tag: Tag


@dataclass(frozen=True)
class PartMark:
    name: str
    box: Box
    tag: Tag


@dataclass(frozen=True)
class DoubtMark:
    message: str
    ring: Box
    tag: Tag


@dataclass(frozen=True)
class Layout:
    """In the backdrop's pixels."""

    backdrop: Backdrop
    nets: list[NetMark]
    parts: list[PartMark]
    doubts: list[DoubtMark]


def _middle(box: Box) -> Point:
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


@cache
def tag_font(size: int) -> ImageFont.FreeTypeFont:
    """Pillow's own font lacks Ω and µ."""
    return ImageFont.truetype(str(files("matplotlib") / "mpl-data/fonts/ttf/DejaVuSans.ttf"), size)


def backdrop_of(circuit: Circuit, picture: Path) -> Backdrop:
    opened = open_picture(picture, circuit.excerpt.page if circuit.excerpt else 1)
    whole = np.array(opened.rgb.shape[1::-1])
    points = [part.box[at : at + 2] for part in circuit.parts if part.box for at in (0, 2)]
    points += [point for paths in circuit.wires.values() for path in paths for point in path]
    corners = np.array(points) * opened.zoom if points else np.array([(0, 0), whole])
    margin = _SURROUNDINGS * np.ptp(corners, axis=0).max() + 1
    low, high = (corners.min(axis=0) - margin).clip(0, whole - 1), (corners.max(axis=0) + margin).clip(1, whole)
    fit = float(_SIDE / (high - low).max())
    width, height = ((high - low) * fit).round().clip(_SIDE // 20).astype(int).tolist()
    region = Image.fromarray(opened.rgb).resize((width, height), Image.Resampling.BICUBIC, (*low, *high))
    cells = cv2.resize(ink_of(np.asarray(region)), (width // _CELL, height // _CELL), interpolation=cv2.INTER_AREA)
    region.convert("L").point(lambda level: 40 + level * 215 / 255).save(saved := io.BytesIO(), "JPEG", quality=85)
    return Backdrop(
        saved.getvalue(), (width, height), tuple(low / opened.zoom), fit * opened.zoom, (cells / np.float32(255)) ** 2
    )


class _Room:
    """Finds each tag the nearest place that covers neither ink nor an earlier tag."""

    def __init__(self, backdrop: Backdrop) -> None:
        self._taken = 6 * backdrop.inked

    def take(self, box: Box, weight: float = 6) -> None:
        left, top, right, bottom = (max(0, int(edge // _CELL)) for edge in box)
        self._taken[top : bottom + 1, left : right + 1] = weight

    def tag(self, text: str, near: Box, size: int, fill: str) -> Tag:
        width, height = tag_font(size).getlength(text) + size * 0.6, size * 1.35
        span = np.minimum(np.ceil(np.array([width, height]) / _CELL).astype(int) + 4, self._taken.shape[::-1])
        (left, top), (right, bottom), last = *(np.reshape(near, (2, 2)) / _CELL), self._taken.shape[::-1] - span
        reach = 8 * size // _CELL
        xs = np.arange(left - span[0] - reach, right + reach).astype(int).clip(0, last[0])
        ys = np.arange(top - span[1] - reach, bottom + reach).astype(int).clip(0, last[1])[:, None]
        sums = cv2.integral(self._taken)
        covered = sums[ys + span[1], xs + span[0]] - sums[ys, xs + span[0]] - sums[ys + span[1], xs] + sums[ys, xs]
        across, down = abs(xs + (span[0] - left - right) / 2), abs(ys + (span[1] - top - bottom) / 2)
        gap = np.hypot((across - (span[0] + right - left) / 2).clip(0), (down - (span[1] + bottom - top) / 2).clip(0))
        row, column = np.unravel_index(np.argmin(4 * covered + gap + 0.2 * np.hypot(across, down)), covered.shape)
        x, y = int(xs[column] + 2) * _CELL, int(ys[row, 0] + 2) * _CELL
        self.take(box := (x, y, round(x + width), round(y + height)))
        target = np.clip(_middle(box), near[:2], near[2:])
        ends = np.array([np.clip(target, box[:2], box[2:]), target]).round().tolist()
        return Tag(text, box, size, fill, [(x, y) for x, y in ends] * (dist(*ends) > size * 0.7))


def _caption(part: Part, is_crowded: bool) -> str:
    unit = KINDS[part.kind].unit
    value = part.text if part.value is None or part.waveform or not unit else engineering(part.value, unit)
    kind = "" if is_crowded else KINDS[part.kind].noun.removesuffix(" transistor")
    return f"{part.name} {value or kind}".strip()[:30]


def _doubted_place(circuit: Circuit, doubt: Doubt) -> Box | None:
    """Where the reading gives no place: between the nearest pins of two wires, or else around the parts."""
    parts = [circuit.by_name[name] for name in doubt.parts if name in circuit.by_name]
    pins = {(part.name, pin): point for part in parts for pin, point in part.pin_points.items()}
    pairs = product(*([pins[pin] for pin in side if pin in pins] for side in doubt.sides)) if doubt.sides else ()
    points = [doubt.at] if doubt.at else min(pairs, key=lambda pair: dist(*pair), default=())
    points = points or [part.box[at : at + 2] for part in parts if part.box for at in (0, 2)]
    return (*np.min(points, axis=0), *np.max(points, axis=0)) if points else None


def lay_out(circuit: Circuit, backdrop: Backdrop, remarks: Mapping[str, str] | None = None) -> Layout:
    """A part's remark, such as "added", goes in its tag."""

    def placed(box: Box, grown: float = 0) -> Box:
        (left, top), (right, bottom) = backdrop.placed(*box[:2]), backdrop.placed(*box[2:])
        return left - grown, top - grown, right + grown, bottom + grown

    room, remarks = _Room(backdrop), remarks or {}
    is_crowded = len(circuit.parts) >= 10
    size = 30 if not is_crowded else 24 if len(circuit.parts) < 20 else 17
    layout, boxes = Layout(backdrop, [], [], []), [(part, placed(part.box)) for part in circuit.parts if part.box]
    for _, box in boxes:
        room.take(box, 1)
    for part, box in boxes:
        remark = remarks.get(part.name)
        text, fill = (f"{part.name[:20]}: {remark}", WARNING) if remark else (_caption(part, is_crowded), PART)
        layout.parts.append(PartMark(part.name, box, room.tag(text, box, size, fill)))
    for number, doubt in enumerate(circuit.doubts, 1):
        if place := _doubted_place(circuit, doubt):
            ring = placed(place, size if doubt.at else 10)
            layout.doubts.append(DoubtMark(doubt.message, ring, room.tag(f"?{number}", ring, size, WARNING)))
    for (net, drawn), colour in zip(circuit.wires.items(), cycle(_NET_COLOURS), strict=False):
        paths = [[backdrop.placed(*point) for point in path] for path in drawn]
        if steps := [step for path in paths for step in pairwise(path)]:
            start, end = max(steps, key=lambda step: dist(*step))
            x, y = _middle((*start, *end))
            text, colour = ("ground", GROUND_WIRE) if net == GROUND else (net[:20], colour)
            layout.nets.append(NetMark(net, paths, room.tag(text, (x, y, x, y), size - 3, colour)))
    return layout
