"""Find the drawing and its scale, then its symbols, labels, dots, hops, terminals and wires."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from scipy.special import expit

from ... import weights
from .arrays import Array, Box, pieces_of, window
from .ink import resized, stretched
from .views import ARROWS, MARKS, STRIDE, UNIT

_GLANCE_SIDES = (224, 448, 960)  # the last is seldom needed
_READ_AT = 1.2 * UNIT  # a little larger than in training, which keeps close wires apart
_MAX_PIXELS = 4e6
_LEAST_SCORE = {"symbol": 0.15, "text": 0.22, "dot": 0.15, "hop": 0.25, "terminal": 0.25}
_LEAST_SCORE |= dict.fromkeys(("plus", *ARROWS), 0.2)
_CONFIDENT = 0.4
_MOST_MARKS = 1200


@dataclass(frozen=True)
class Mark:
    box: Box
    score: float

    @cached_property
    def middle(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    @cached_property
    def centre(self) -> Array:
        return np.array(self.middle)

    @cached_property
    def size(self) -> Array:
        return np.subtract(self.box[2:], self.box[:2])


@dataclass(frozen=True)
class Sheet:
    """The drawing at the page network's scale. Marks and `wires` are in these pixels."""

    marks: dict[str, list[Mark]]
    wires: Array
    """(H, W): the chance that a pixel is wire."""
    view: Array
    """The ink that the network saw."""
    ink: Array
    """The same region at full resolution."""
    zoom: float
    """From `ink` to the sheet."""
    origin: Array
    """Where `ink` starts on the whole page."""

    @cached_property
    def off_wires(self) -> Array:
        """Where there is ink that is clear of any wire."""
        return (self.view > 60) & (cv2.dilate(self.wires, np.ones((5, 5), np.uint8)) < 0.3)

    def score_near(self, mark: str, at: Array, reach: float) -> float:
        point = at.tolist()
        return max((m.score for m in self.marks[mark] if math.dist(m.middle, point) < reach), default=0)

    def on_ink(self, box: Box) -> Box:
        return box[0] / self.zoom, box[1] / self.zoom, box[2] / self.zoom, box[3] / self.zoom


def gap(mark: Mark, centres: Array, sizes: Array | float = 0) -> Array:
    """From a box to other boxes or points, in symbol lengths."""
    return np.hypot(*(np.abs(centres - mark.centre) - (sizes + mark.size) / 2).clip(0).T) / UNIT


def clearances(marks: list[Mark], points: Array | list[Array]) -> Array:
    """From each point to the nearest of the boxes."""
    points = np.reshape(points, (-1, 2))
    return np.reshape([gap(mark, points) for mark in marks], (len(marks), len(points))).min(axis=0, initial=np.inf)


def shared_area(a: Box, b: Box) -> float:
    """As a share of the smaller box."""
    if a[0] >= b[2] or b[0] >= a[2] or a[1] >= b[3] or b[1] >= a[3]:
        return 0
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    smaller = min((a[2] - a[0]) * (a[3] - a[1]), (b[2] - b[0]) * (b[3] - b[1]))
    return width * height / max(smaller, 1e-6)


def shared_areas(box: Box, others: Array) -> Array:
    """`shared_area` with each of (N, 4) boxes."""
    sides = (np.minimum(box[2:], others[:, 2:]) - np.maximum(box[:2], others[:, :2])).clip(0)
    areas = np.minimum((box[2] - box[0]) * (box[3] - box[1]), (others[:, 2:] - others[:, :2]).prod(axis=1))
    return sides.prod(axis=1) / areas.clip(1e-6)


def boxes_of(marks: Iterable[Mark]) -> Array:
    return np.reshape([mark.box for mark in marks], (-1, 4))


def first_of_overlapping(marks: list[Mark], most_shared: float) -> list[int]:
    """The places of the marks that no earlier one of them covers."""
    boxes, is_covered, kept = boxes_of(marks), np.zeros(len(marks), bool), []
    for at, mark in enumerate(marks):
        if not is_covered[at]:
            kept.append(at)
            is_covered |= shared_areas(mark.box, boxes) >= most_shared
    return kept


def _peaks(heat: Array, distances: Array | None, least: float) -> list[Mark]:
    ys, xs = np.nonzero((heat > least) & (heat == cv2.dilate(heat, np.ones((3, 3), np.uint8))))
    marks: list[Mark] = []
    for at in np.argsort(-heat[ys, xs])[:_MOST_MARKS]:
        y, x = ys[at], xs[at]
        reach = np.exp(distances[:, y, x]) if distances is not None else np.ones(4)
        left, top, right, bottom = (((x + 0.5, y + 0.5) * 2 + reach * (-1, -1, 1, 1)) * STRIDE).tolist()
        marks.append(Mark((left, top, right, bottom), float(heat[y, x])))
    return [marks[at] for at in first_of_overlapping(marks, 0.65)]


def read_at(ink: Array, zoom: float, origin: Array) -> Sheet:
    view = stretched(resized(ink, zoom))
    view = np.pad(view, [(0, -side % 16) for side in view.shape])
    heat, distances, wires = (output[0] for output in weights.run("page", view[None]))
    boxes = {"symbol": distances[:4], "text": distances[4:]}
    marks = {m: _peaks(expit(h), boxes.get(m), _LEAST_SCORE[m]) for m, h in zip(MARKS, heat, strict=True)}
    return Sheet(marks, expit(wires[0]), view, ink, zoom, origin)


def _confident(sheet: Sheet) -> list[Mark]:
    return [mark for mark in sheet.marks["symbol"] if mark.score > _CONFIDENT]


def _unit(sheet: Sheet) -> float:
    return float(np.median([mark.size.max() for mark in _confident(sheet)]))


def _explained(sheet: Sheet) -> float:
    """How much of the page the symbols account for. At too large a scale, scraps of them pass for small symbols."""
    return sum(mark.score**2 * math.sqrt(mark.size.max() / sheet.zoom) for mark in _confident(sheet))


def _closer(page: Array, glance: Sheet) -> Sheet:
    """Read again, at the right scale, just the region where the glance saw something."""
    unit = _unit(glance)
    seen = [mark.box for mark in glance.marks["symbol"] + glance.marks["text"] if mark.score > 0.3]
    pieces, stats, _ = pieces_of(glance.wires > 0.4)
    for box in seen.copy():  # only wires that reach something count, which leaves out frames and page edges
        seen += [(x, y, x + w, y + h) for x, y, w, h, _ in stats[np.setdiff1d(pieces[window(box, 3)], 0)]]
    corners = np.reshape(seen, (-1, 2))
    low, high = corners.min(axis=0) - 1.5 * unit, corners.max(axis=0) + 1.5 * unit
    origin = (glance.origin + low / glance.zoom).astype(int).clip(0)
    right, bottom = (glance.origin + high / glance.zoom).astype(int)
    region = page[origin[1] : bottom, origin[0] : right]
    return read_at(region, min(glance.zoom * _READ_AT / unit, np.sqrt(_MAX_PIXELS / region.size)), origin)


def _with_large_symbols(sheet: Sheet) -> Sheet:
    """An amplifier or chip may be too large for the network to take in, so look at half the size too."""
    halved = read_at(sheet.view, 0.5, sheet.origin)
    found = (Mark(halved.on_ink(mark.box), mark.score) for mark in _confident(halved))
    large = [mark for mark in found if mark.size.max() > 2.2 * UNIT]
    known = [m for m in sheet.marks["symbol"] if m.score > _CONFIDENT]
    new = [m for m in large if all(np.abs(np.subtract(m.box, k.box)).max() > 0.2 * m.size.max() for k in known)]
    return replace(sheet, marks=sheet.marks | {"symbol": sheet.marks["symbol"] + new})


def detect(ink: Array) -> Sheet | None:
    """None where no symbol shows at any scale."""
    margin = max(ink.shape) // 30  # figures are often cropped right through their outermost wires
    page, glances = np.pad(ink, margin), []
    for side in _GLANCE_SIDES:
        glances.append(read_at(page, min(2, side / np.sqrt(page.size)), np.zeros(2)))
        if len(glances) > 1 and len(_confident(glances[-1])) > 1 and 0.5 < _unit(glances[-1]) / UNIT < 2.4:
            break
    glance = max(glances, key=_explained)
    if not _confident(glance):
        return None
    sheet = _closer(page, glance)
    if _confident(sheet) and not 0.75 < _unit(sheet) / _READ_AT < 1.25:
        sheet = _closer(page, sheet)
    return replace(_with_large_symbols(sheet), origin=sheet.origin - margin)
