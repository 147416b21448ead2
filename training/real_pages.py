"""Load the labelled real pages, and work out from their ink what the sets leave unlabelled.

No set has wire masks and few have text boxes. But once symbols are cut out, a stroke that joins two of them
is a wire, and a row of small strokes that touch none is a label. What is neither is marked unknown, and the
losses skip it.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage.morphology import skeletonize

from ..evals.pages.page import UNKNOWN, WIRE, Page, Symbol, Text
from ..tools.parser.arrays import Array, Box, hysteresis, pieces_of, window
from ..tools.parser.ink import ink_of, resized
from .vocabulary import REAL_KINDS

SETS = ("ci2n", "ci2n-crossings", "exercises", "sketches", "photos", "cghd", "loops", "photospice")
_STORED_UNIT = 48
_MARK_OF = {
    "port": "terminal", "vdd": "terminal", "terminal": "terminal", "vss": "terminal", "dot": "dot",
    "hop": "hop", "cross-line-curved": "hop", "crossover": "crossover",
}  # fmt: skip
_FULLY_LABELLED = {
    "ci2n": {"symbol", "dot", "hop", "terminal"},
    "ci2n-crossings": {"dot", "hop"},
    "cghd": {"symbol", "terminal"},
}


def records(data: Path) -> Iterator[dict]:
    for name in SETS:
        for line in (data / name / "pages.jsonl").read_text(encoding="utf-8").splitlines():
            record = json.loads(line)
            yield record | {"set": name, "path": data / name / record["image"]}


def _strokes(ink: Array) -> Array:
    """Hysteresis, so that faint pencil stays in one piece and grain stays out."""
    smooth = cv2.GaussianBlur(ink, (0, 0), 0.6)
    peak = cv2.dilate(smooth, np.ones((7, 7), np.uint8))
    return hysteresis((smooth > 35) & (smooth > 0.45 * peak), smooth > 80)


def _contacts(wire: Array, box: Box) -> list[tuple[float, float]]:
    rows, columns = window(box, 3)
    if not wire[rows, columns].size:
        return []
    centres = pieces_of(wire[rows, columns])[2][1:] + (columns.start, rows.start) + 0.5
    return [(float(x), float(y)) for x, y in centres.clip(box[:2], box[2:])]


def _rows_of_text(boxes: list[Box], unit: float) -> list[Box]:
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


def _glyphs(strokes: Array, symbols: list[Box], unit: float) -> tuple[list[Box], Array]:
    """The boxes and mask of small loose strokes outside every symbol."""
    pieces, stats, centres = pieces_of(strokes)
    loose = (stats[:, 2:4].max(axis=1) < 1.1 * unit) & (stats[:, 4] > 1)
    for box in symbols:
        loose &= ((centres < box[:2]) | (centres > box[2:])).any(axis=1)
    return [(x, y, x + w, y + h) for x, y, w, h, _ in stats[loose].tolist()], loose[pieces]


def _hide_dead_ends(page: Page, skeleton: Array) -> None:
    """A wire that stops short of any labelled symbol may end in an unlabelled ground or switch."""
    ends = (cv2.boxFilter(skeleton, -1, (3, 3), normalize=False) == 2) & (skeleton > 0)
    for symbol in page.symbols:
        ends[window(symbol.box, 0.2 * page.unit)] = False
    for y, x in np.argwhere(ends):
        page.wires[window((x, y, x, y), 0.5 * page.unit)] = UNKNOWN


def _derive(page: Page, unit: float) -> list[Box]:
    """Fill in the page's wire mask and plain leads; return the rows of strokes that may be text."""
    strokes = _strokes(page.ink)
    boxes = [symbol.box for symbol in page.symbols] + page.marks.get("terminal", [])
    glyphs, lettering = _glyphs(strokes, boxes, unit)
    strokes[lettering] = 0
    for symbol in page.symbols:
        strokes[window(symbol.box)] = 0
    pieces, stats, _ = pieces_of(strokes)
    count = len(stats)
    touches = np.zeros(count, int)
    for box in boxes:
        touches[np.unique(pieces[window(box, 2)])] += 1
    span = stats[:, 2:4].max(axis=1)
    is_wire = (touches >= 2) & (np.arange(count) > 0)
    # A long loose stroke may be a wire with gaps at its ends, but not in clean print, nor if it frames the page.
    may_be_broken = (span > 2.5 * unit) & (span < 0.9 * max(strokes.shape)) & ("exercises/" not in page.name)
    is_unsure = ~is_wire & (np.arange(count) > 0) & ((touches > 0) | may_be_broken)
    if not page.symbols:
        is_wire[:], is_unsure[1:] = False, True
    square = np.ones((3, 3), np.uint8)
    wire = is_wire[pieces].astype(np.uint8)
    page.wires[cv2.dilate(is_unsure[pieces].astype(np.uint8), square, iterations=2) > 0] = UNKNOWN
    skeleton = skeletonize(wire).astype(np.uint8)
    page.wires[cv2.dilate(skeleton, square, iterations=2) > 0] = WIRE
    if page.name.startswith("exercises/"):
        _hide_dead_ends(page, skeleton)
    for text in page.texts:
        np.minimum(page.wires[window(text.box)], UNKNOWN, out=page.wires[window(text.box)])
    for symbol in page.symbols:
        symbol.leads = _contacts(wire, symbol.box)
        page.wires[window(symbol.box, -1)] = 0
    for x, y in (lead for symbol in page.symbols for lead in symbol.leads):
        near = page.wires[window((x, y, x, y), 0.14 * unit)]  # boxes are loose, so a lead may run on inside
        np.maximum(near, UNKNOWN, out=near)
    return _rows_of_text(glyphs, unit)


def load(record: dict) -> Page:
    """The page, scaled down so that its symbols are no larger than the networks need."""
    parts = [s for s in record["symbols"] if s["label"] in REAL_KINDS]
    sides = [max(s["box"][2] - s["box"][0], s["box"][3] - s["box"][1]) for s in parts]
    unit = float(np.median(sides)) if sides else max(record["size"]) / 17
    zoom = min(1, _STORED_UNIT / unit)
    ink = resized(ink_of(np.asarray(Image.open(record["path"]).convert("RGB"))), zoom)

    def scaled(box: list[float]) -> Box:
        return box[0] * zoom, box[1] * zoom, box[2] * zoom, box[3] * zoom

    page = Page(ink, np.zeros_like(ink), unit * zoom, f"{record['set']}/{record['path'].name}", zoom=zoom)
    page.labelled = _FULLY_LABELLED.get(record["set"], {"symbol"})
    for part in parts:
        pins = {role: (x * zoom, y * zoom) for role, (x, y) in part.get("pins", {}).items()}
        page.symbols.append(Symbol(REAL_KINDS[part["label"]], scaled(part["box"]), pins, part["label"]))
    for mark in record["symbols"] + [{"label": "dot", "box": box} for box in record.get("dots", [])]:
        if mark["label"] in _MARK_OF:
            page.marks.setdefault(_MARK_OF[mark["label"]], []).append(scaled(mark["box"]))
    page.texts = [Text(scaled(text["box"]), text["text"]) for text in record.get("texts", [])]
    page.maybe_texts = _derive(page, page.unit)
    page.stock_texts = [
        Text(scaled(read["box"]), read["text"]) for read in record.get("stock_ocr", []) if read["score"] > 0.9
    ]
    for x1, y1, x2, y2 in record.get("wires", []):
        ends = (round(x1 * zoom), round(y1 * zoom)), (round(x2 * zoom), round(y2 * zoom))
        near = cv2.line(np.zeros_like(ink), *ends, (1,), 9)
        page.wires[(near > 0) & (page.wires == 0)] = UNKNOWN
    return page
