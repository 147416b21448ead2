"""Fit the page network's text boxes to the ink, since a box that clips `12kΩ` reads as a confident `2kΩ`."""

import cv2
import numpy as np

from .arrays import Array, pieces_of, window
from .detection import Mark, Sheet, shared_area

_SAME_WORD = 0.55  # the widest gap inside a label, as a share of its height


def _glyphs(sheet: Sheet, symbols: list[Mark]) -> Array:
    """(N, 4) boxes of the strokes that are neither wire nor symbol."""
    strokes = (sheet.view > 50) & (cv2.dilate(sheet.wires, np.ones((3, 3), np.uint8)) < 0.6)
    for symbol in symbols:
        strokes[window(symbol.box)] = False
    stats = pieces_of(strokes)[1][1:]
    return np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])[stats[:, 4] > 2].astype(float)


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


def label_boxes(sheet: Sheet, symbols: list[Mark]) -> list[tuple[Mark, Mark]]:
    """Each label's box as detected, and as grown over the ink that no other label holds."""
    marks = [m for m in sheet.marks["text"] if m.score > 0.4 or all(shared_area(m.box, s.box) < 0.7 for s in symbols)]
    glyphs = _glyphs(sheet, symbols)
    centres = (glyphs[:, :2] + glyphs[:, 2:]) / 2
    inside = np.reshape(
        [(np.abs(centres - m.centre) < m.size / 2).all(axis=1) for m in marks], (len(marks), len(glyphs))
    )
    free = ~inside.any(axis=0)
    return [
        (mark, mark if mark.size[1] > 2 * mark.size[0] else _grown(mark, glyphs[free | own]))
        for mark, own in zip(marks, inside, strict=True)
    ]
