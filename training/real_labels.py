"""Work out where a real page's labels are, from its loose strokes and a stock OCR reading."""

import re

import numpy as np

from ..evals.pages.page import Text
from ..tools.parser.arrays import Array, Box, pieces_of
from ..tools.parser.detection import shared_area

# The stock reader's unchecked output is used only where it has a form that it is seldom wrong about.
_TRUSTED = re.compile(
    r"[RCLQMDTUVI][1-9]\d?|M[NPBnp]\d\d?|M\d\d?[abAB]|[RC][A-Z]\d?|[vi]\d\(t\)|V(DD|SS|CC|EE|in|out|cc|dd)|GND"
    r"|[+-]?\d+(\.\d+)?([kKM]?Ω|[kK]\d?|[µunpm]?[FHVA]|[unp])|[12]N\d{4}A?|V(bias|BIAS|REF|ref|[bB]\d)|CLK"
)


def trusted(reads: list[Text]) -> list[Text]:
    tidy = (Text(read.box, (read.text or "").replace(" ", "").replace("μ", "µ")) for read in reads)
    return [text for text in tidy if _TRUSTED.fullmatch(text.text or "")]


def loose_glyphs(strokes: Array, symbols: list[Box], reads: list[Text], unit: float) -> tuple[list[Box], Array]:
    """The boxes and mask of small strokes that lie outside every symbol, or inside a trusted reading."""
    pieces, stats, centres = pieces_of(strokes)
    boxes = np.hstack([stats[:, :2], stats[:, :2] + stats[:, 2:4]])
    outside = np.ones(len(stats), bool)
    for box in symbols:
        outside &= ((centres < box[:2]) | (centres > box[2:])).any(axis=1)
    for read in reads:
        outside |= ((boxes[:, :2] > np.subtract(read.box[:2], 1)) & (boxes[:, 2:] < np.add(read.box[2:], 1))).all(
            axis=1
        )
    loose = outside & (stats[:, 2:4].max(axis=1) < 1.1 * unit) & (stats[:, 4] > 1)
    longer, shorter = stats[:, 2:4].max(axis=1), stats[:, 2:4].min(axis=1)
    usual = np.percentile(stats[loose, 3], 75) if loose.any() else unit
    is_arrow = (longer > 1.5 * usual) & (longer > 2.3 * shorter) & ((stats[:, 3] == longer) | (shorter < 0.6 * usual))
    return [(a, b, c, d) for a, b, c, d in boxes[loose & ~is_arrow].tolist()], loose[pieces]


def rows_of_text(boxes: list[Box], unit: float) -> list[Box]:
    """Join glyph boxes that sit side by side."""
    rows: list[list[float]] = []
    for left, top, right, bottom in sorted(boxes):
        for row in rows:
            heights = bottom - top, row[3] - row[1]
            shared = min(bottom, row[3]) - max(top, row[1])
            dots_an_i = min(heights) < 0.3 * max(heights) and shared > -0.4 * max(heights) and left < row[2] + 2
            if dots_an_i or (left - row[2] < 0.6 * max(heights) and shared > 0.25 * min(heights)):
                row[1:] = min(top, row[1]), max(right, row[2]), max(bottom, row[3])
                break
        else:
            rows.append([left, top, right, bottom])
    return [(a, b, c, d) for a, b, c, d in rows if 0.15 * unit < d - b < 1.3 * unit and c - a > 0.1 * unit]


def reconciled(rows: list[Box], reads: list[Text]) -> tuple[list[Box], list[Text]]:
    """Strokes miss a glyph that touches a wire or a symbol, so a wider trusted reading overrules them.

    Also returns the readings with their tightened boxes.
    """
    rows, texts = list(rows), []
    for read in reads:
        (left, top, right, bottom), inside = read.box, [row for row in rows if shared_area(row, read.box) > 0.6]
        slack = 0.17 * (bottom - top)
        box = left + slack, top + slack, right - slack, bottom - slack
        if inside:
            low, high = np.min(inside, axis=0)[:2], np.max(inside, axis=0)[2:]
            missed = 0.45 * (high[1] - low[1])
            if low[0] < left - missed or high[0] > right + missed or high[1] - low[1] > 1.2 * (bottom - top):
                continue
            box = (box[0] if low[0] > box[0] + missed else low[0], low[1],
                   box[2] if high[0] < box[2] - missed else high[0], high[1])  # fmt: skip
        if box[2] - box[0] > 0.8 * (box[3] - box[1]):
            rows = [row for row in rows if row not in inside] + [box]
            texts.append(Text(box, read.text))
    return rows, texts
