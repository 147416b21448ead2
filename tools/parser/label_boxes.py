"""Fit the page network's text boxes to the ink, since a box that clips `12kΩ` reads as a confident `2kΩ`."""

import cv2
import numpy as np

from ..circuit.kinds import TRANSISTORS
from .arrays import Array, pieces_of, window
from .detection import Mark, Sheet, first_of_overlapping, shared_area
from .symbols import Symbol
from .views import UNIT

_SAME_WORD = 0.55  # the widest gap inside a label, as a share of its height
_UNSEEN = 0.2  # the score of a line that only the ink shows


def _boxes_of(strokes: Array) -> Array:
    stats = pieces_of(strokes)[1][1:]
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])[stats[:, 4] > 2].astype(float)


def _glyphs(sheet: Sheet, symbols: list[Symbol]) -> Array:
    """(N, 4) boxes of the strokes that are neither wire nor symbol."""
    strokes = (sheet.view > 50) & (cv2.dilate(sheet.wires, np.ones((3, 3), np.uint8)) < 0.6)
    for symbol in symbols:
        strokes[window(symbol.mark.box)] = False
    return _boxes_of(strokes)


def _in_transistors(sheet: Sheet, symbols: list[Symbol]) -> list[Array]:
    """For each transistor, the loose glyphs in its box, where a name often lies."""
    marks = [symbol.mark for symbol in symbols if symbol.kind in TRANSISTORS]
    loose = _boxes_of(sheet.view > 90) if marks else np.zeros((0, 4))
    sizes = loose[:, 2:] - loose[:, :2]
    loose = loose[(sizes.max(axis=1) < 0.6 * UNIT) & (sizes[:, 1] > 0.14 * UNIT) & (sizes[:, 0] > 2)]
    return [loose[own] for own in _held(marks, loose) if own.any()]


def _grown(mark: Mark, glyphs: Array) -> Mark:
    """Take in the glyphs that the box cuts, and those that carry on its line."""
    left, top, right, bottom = mark.box
    height, sizes = bottom - top, glyphs[:, 2:] - glyphs[:, :2]
    in_line = np.minimum(glyphs[:, 3], bottom) - np.maximum(glyphs[:, 1], top) > 0.6 * sizes[:, 1]
    lettering = in_line & (sizes[:, 1] < 1.4 * height) & (sizes[:, 0] < 2.5 * height) & (sizes[:, 1] > 0.3 * height)
    row = glyphs[lettering]
    for _ in range(3):
        near = row[(row[:, 0] < right + _SAME_WORD * height) & (row[:, 2] > left - _SAME_WORD * height)]
        left, right = near[:, 0].min(initial=left), near[:, 2].max(initial=right)
        top, bottom = near[:, 1].min(initial=top), near[:, 3].max(initial=bottom)
    return Mark((left, top, right, bottom), mark.score)


def _held(marks: list[Mark], glyphs: Array) -> Array:
    """(marks, glyphs): whether the glyph's centre is in the box."""
    centres = (glyphs[:, :2] + glyphs[:, 2:]) / 2
    inside = [(np.abs(centres - mark.centre) < mark.size / 2).all(axis=1) for mark in marks]
    return np.array(inside, bool).reshape(len(marks), len(glyphs))


def _around(glyphs: Array, score: float) -> Mark:
    (left, top), (right, bottom) = glyphs[:, :2].min(axis=0), glyphs[:, 2:].max(axis=0)
    return Mark((left, top, right, bottom), score)


def _lines(mark: Mark, own: Array) -> list[Mark]:
    """A name over a value is sometimes boxed as one."""
    upper = own[:, 1] + own[:, 3] < 2 * mark.centre[1]
    if (
        mark.size[1] > 0.4 * UNIT
        and upper.any()
        and not upper.all()
        and own[upper, 3].max() <= own[~upper, 1].min() + 1
    ):
        lines = [_around(own[rows], mark.score) for rows in (upper, ~upper)]
        if all(0.28 * mark.size[1] < line.size[1] < line.size[0] for line in lines):
            return lines
    return [mark]


def _missed_lines(marks: list[Mark], glyphs: Array, free: Array) -> list[Mark]:
    """Lettering of a label's size just above or below it, that no box holds."""
    found, heights, free = [], glyphs[:, 3] - glyphs[:, 1], free.copy()
    for mark in marks:
        left, top, right, bottom = mark.box
        apart = np.maximum(glyphs[:, 1] - bottom, top - glyphs[:, 3]) / mark.size[1]
        alike = (np.abs(heights / mark.size[1] - 0.9) < 0.35) & (glyphs[:, 2] - glyphs[:, 0] < 3 * heights)
        for seed in np.nonzero(alike & (np.abs(apart - 0.3) < 0.55) & (glyphs[:, 0] < right) & (glyphs[:, 2] > left))[
            0
        ]:
            if free[seed] and (line := _grown(_around(glyphs[[seed]], _UNSEEN), glyphs[free])).size[0] > line.size[1]:
                found.append(line)
                free &= ~_held([line], glyphs)[0]
    return found


def label_boxes(sheet: Sheet, symbols: list[Symbol]) -> list[tuple[Mark, Mark]]:
    """Each label's box as detected, and as grown over the ink that no other label holds."""
    marks = [
        m for m in sheet.marks["text"] if m.score > 0.4 or all(shared_area(m.box, s.mark.box) < 0.7 for s in symbols)
    ]
    inner = _in_transistors(sheet, symbols)
    glyphs = np.vstack([_glyphs(sheet, symbols), *inner])
    unboxed = (_around(own, _UNSEEN) for own in inner if not _held(marks, own).any())
    marks += [mark for mark in unboxed if mark.size[0] > mark.size[1]]  # a name's glyphs may run together
    marks = [line for mark, own in zip(marks, _held(marks, glyphs), strict=True) for line in _lines(mark, glyphs[own])]
    marks += _missed_lines(marks, glyphs, _held(marks, glyphs).sum(axis=0) == 0)
    held = _held(marks, glyphs)
    free = ~held.any(axis=0)
    boxes = [
        (mark, mark if mark.size[1] > 2 * mark.size[0] else _grown(mark, glyphs[free | own]))
        for mark, own in zip(marks, held, strict=True)
    ]
    boxes.sort(key=lambda both: -both[1].size.prod())
    return [boxes[at] for at in first_of_overlapping([grown for _, grown in boxes], 0.7)]
