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
from ..tools.parser.detection import shared_area
from ..tools.parser.ink import ink_of, resized
from .real_labels import loose_glyphs, reconciled, rows_of_text, trusted
from .vocabulary import REAL_KINDS

SETS = ("ci2n", "ci2n-crossings", "exercises", "sketches", "photos", "cghd", "loops", "photospice")
_STORED_UNIT = 46
_MARK_OF = {
    "port": "terminal", "vdd": "terminal", "terminal": "terminal", "vss": "terminal", "dot": "dot",
    "plain": "plain", "hop": "hop", "cross-line-curved": "hop", "crossover": "crossover",
}  # fmt: skip
_FULLY_LABELLED = {
    "ci2n": {"symbol", "dot", "hop", "terminal"},
    "ci2n-crossings": {"dot", "hop"},
    "cghd": {"symbol", "terminal"},
} | {name: {"symbol", "hop"} for name in ("sketches", "photos", "loops", "exercises")}  # these have no hops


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


def _hide_dead_ends(page: Page, skeleton: Array) -> None:
    """A wire that stops short of any labelled symbol may end in an unlabelled ground or switch."""
    ends = (cv2.boxFilter(skeleton, -1, (3, 3), normalize=False) == 2) & (skeleton > 0)
    for symbol in page.symbols:
        ends[window(symbol.box, 0.2 * page.unit)] = False
    for y, x in np.argwhere(ends):
        page.wires[window((x, y, x, y), 0.5 * page.unit)] = UNKNOWN


def _derive(page: Page, reads: list[Text]) -> None:
    """Fill in the page's wire mask, its plain leads, and the rows of strokes that may be text."""
    strokes, unit = _strokes(page.ink), page.unit
    boxes = [symbol.box for symbol in page.symbols] + page.marks.get("terminal", [])
    glyphs, lettering = loose_glyphs(strokes, boxes, page.stock_texts, unit)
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
    page.wires[cv2.dilate(skeleton, square) > 0] = WIRE
    if page.name.startswith("exercises/"):
        _hide_dead_ends(page, skeleton)
    page.maybe_texts, page.stock_texts = reconciled(rows_of_text(glyphs, unit), page.stock_texts)
    if reads:  # dashes and stray strokes make rows too
        seen = [row for row in page.maybe_texts if any(shared_area(row, read.box) > 0.5 for read in reads)]
        page.marks["unsure text"] = [row for row in page.maybe_texts if row not in seen]
        page.maybe_texts = seen if page.symbols else [text.box for text in page.stock_texts]
    for text in page.texts + page.stock_texts + [read for read in reads if len(read.text or "") > 3]:
        np.minimum(page.wires[window(text.box)], UNKNOWN, out=page.wires[window(text.box)])
    for symbol in page.symbols:
        symbol.leads = _contacts(wire, symbol.box)
        page.wires[window(symbol.box, -1)] = 0
    for x, y in (lead for symbol in page.symbols for lead in symbol.leads):
        near = page.wires[window((x, y, x, y), 0.14 * unit)]  # boxes are loose, so a lead may run on inside
        np.maximum(near, UNKNOWN, out=near)


def _unit_by_meetings(record: dict) -> float:
    """For a page that labels no symbols: a meeting's box is about a third of one, and a figure some fifteen across."""
    sides = [s["box"][2] - s["box"][0] for s in record["symbols"]]
    return float(np.sqrt(max(record["size"]) / 15 * 3 * np.median(sides))) if sides else max(record["size"]) / 15


def load(record: dict) -> Page:
    """The page, scaled down so that its symbols are no larger than the networks need."""
    parts = [s for s in record["symbols"] if s["label"] in REAL_KINDS]
    sides = [max(s["box"][2] - s["box"][0], s["box"][3] - s["box"][1]) for s in parts]
    unit = float(np.median(sides)) if sides else _unit_by_meetings(record)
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
    reads = [(Text(scaled(read["box"]), read["text"]), read["score"]) for read in record.get("stock_ocr", [])]
    page.stock_texts = trusted([read for read, score in reads if score > 0.9])
    _derive(page, [read for read, score in reads if score > 0.6])
    for x1, y1, x2, y2 in record.get("wires", []):
        ends = (round(x1 * zoom), round(y1 * zoom)), (round(x2 * zoom), round(y2 * zoom))
        near = cv2.line(np.zeros_like(ink), *ends, (1,), 9)
        page.wires[(near > 0) & (page.wires == 0)] = UNKNOWN
    return page
