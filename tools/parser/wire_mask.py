"""From the page network's wire chances to a mask that thins cleanly."""

import cv2
import numpy as np

from ..circuit.kinds import KINDS, TRANSISTORS
from .arrays import Array, holes_of, hysteresis, pieces_of, window
from .detection import Sheet, gap
from .symbol_kinds import AMPLIFIERS
from .symbols import Symbol
from .views import UNIT

_RUN = round(0.55 * UNIT) | 1
_RULED_PAPER = 0.11  # the share of the sheet that is inked but not wire


def _straight_runs(sheet: Sheet, mask: Array, clear: Array) -> Array:
    """In print the network may lose a wire at a crossing or where it is faint, but the ink runs straight on."""
    found = np.zeros_like(mask)
    for along in ((1, _RUN), (_RUN, 1)):
        level = cv2.morphologyEx(sheet.view * clear, cv2.MORPH_OPEN, np.ones(along, np.uint8))
        beside = cv2.dilate(level, np.ones((5, 1) if along[0] == 1 else (1, 5), np.uint8))
        runs, stats, _ = pieces_of((level > 25) & (level > 0.6 * beside))
        ys, xs = np.nonzero(runs)
        own, known, strength = runs[ys, xs], mask[ys, xs], level[ys, xs]
        wired = np.bincount(own, known, len(stats))
        usual = np.bincount(own, known * sheet.view[ys, xs].astype(float), len(stats)) / wired.clip(1)
        is_wire = (wired > 0.35 * stats[:, 4]) & (stats[:, 2:4].min(axis=1) < 0.25 * UNIT)
        found[ys, xs] |= is_wire[own] & (strength > 0.5 * usual[own])  # a grid line that carries on is fainter
    return found


def _ways_in(mask: Array, centre: Array, radius: float) -> Array:
    """Where wires enter a circle, going round."""
    angles = np.linspace(0, 2 * np.pi, 90, endpoint=False)
    ring = centre + radius * np.column_stack([np.cos(angles), np.sin(angles)])
    xs, ys = ring.astype(int).clip(0, np.array(mask.shape[::-1]) - 1).T
    on = mask[ys, xs] > 0
    starts, ends = (np.nonzero(on & ~np.roll(on, way))[0] for way in (1, -1))
    ends = np.roll(ends, -int(len(ends) > 0 and ends[0] < starts[0]))
    return ring[(starts + (ends - starts) % len(on) // 2) % len(on)]


def _straighten_hops(mask: Array, sheet: Sheet) -> None:
    """Redraw each hop as a plain cross, since its arch would thin into loops and breaks."""
    for hop in (hop for hop in sheet.marks["hop"] if hop.score > sheet.score_near("dot", hop.centre, 0.2 * UNIT)):
        for radius in np.array([0.3, 0.22, 0.4, 0.52]) * UNIT:
            ways = _ways_in(mask, hop.centre, radius)
            if len(ways) == 4 and np.hypot(*((ways[:2] + ways[2:]) / 2 - hop.centre).T).max() < 0.45 * radius:
                cv2.circle(mask, hop.centre.astype(int).tolist(), int(radius) - 1, (0,), cv2.FILLED)
                cv2.polylines(mask, [ways[::2].astype(np.int32), ways[1::2].astype(np.int32)], False, (1,), 2)
                break


def _rub_out(mask: Array, symbol: Symbol) -> None:
    size, centre = symbol.mark.size, symbol.mark.centre
    has_empty_corners = symbol.is_diagonal or symbol.kind in AMPLIFIERS
    half = size / 4 if has_empty_corners else size / 2 - np.minimum(0.1 * UNIT, size / 6)
    half = size / 2 + 1 if symbol.kind == "ic" else half
    if len(symbol.pins) == 2 and not has_empty_corners:  # a box resistor's long sides look like wire
        across = np.ptp(list(symbol.pins.values()), axis=0).argmin()
        half[across] = size[across] / 2
    mask[window(np.concatenate([centre - half, centre + half]))] = 0
    if symbol.kind in TRANSISTORS:  # so does the circle round a transistor
        first, _, second = (symbol.pins[pin] for pin in KINDS[symbol.kind].pins)
        band = np.where(np.abs(first - second).argmax() == np.arange(2), size / 6, size / 2 + 1)
        mask[window(np.concatenate([centre - band, centre + band]))] = 0
    if "in+" in symbol.pins:  # the side that holds the inputs looks like a wire between them
        first, second = symbol.pins["in+"], symbol.pins["in-"]
        cv2.polylines(mask, [np.array([2 * first - second, 2 * second - first], np.int32)], False, (0,), UNIT // 4)


def _rub_out_frames(mask: Array, sheet: Sheet) -> None:
    """A bubble or box round a net's name looks like a loop of wire."""
    texts = np.reshape([text.box for text in sheet.marks["text"]], (-1, 4))
    for hole in holes_of(mask):
        left, top, width, height = cv2.boundingRect(hole)
        margins = (texts - (left, top, left + width, top + height)) * (1, 1, -1, -1)
        if ((margins > -0.15 * UNIT) & (margins < 0.33 * UNIT)).all(axis=1).any():
            cv2.drawContours(mask, [hole], -1, (0,), UNIT // 4)


def wire_mask(sheet: Sheet, symbols: list[Symbol]) -> Array:
    # On ruled paper most ink is no part of the drawing, and so says nothing about where a wire goes on.
    is_bare = ((sheet.view > 50) & (sheet.wires < 0.1)).mean() < _RULED_PAPER
    inked = is_bare & (sheet.wires > 0.12) & (sheet.view > 70)  # where the network wavers along an unbroken stroke
    for text in sheet.marks["text"]:
        inked[window(text.box)] = False
    mask = hysteresis((sheet.wires > 0.35) | inked, sheet.wires > 0.7, least=4)
    clear = np.ones_like(mask)
    for symbol in symbols:
        clear[window(symbol.mark.box)] = 0
    if is_bare:
        mask |= _straight_runs(sheet, mask, clear)
    _straighten_hops(mask, sheet)
    for symbol in symbols:
        _rub_out(mask, symbol)
    _rub_out_frames(mask, sheet)
    return mask


def only_inked(mask: Array, sheet: Sheet) -> Array:
    """The network bridges small gaps, as a pen leaves them. In print they are meant."""
    inked = cv2.dilate((sheet.view > 20).astype(np.uint8), np.ones((3, 3), np.uint8))
    for hop in sheet.marks["hop"]:  # these were redrawn
        inked[window(hop.box, 0.4 * UNIT)] = 1
    return mask & inked


def without_outlines(mask: Array, paths: list[Array], symbols: list[Symbol]) -> Array:
    """The mask less any arc of the circle round a transistor, which its box may leave out."""
    marks, arcs = [symbol.mark for symbol in symbols if symbol.kind in TRANSISTORS], []
    for path in (path for path in paths if marks and 0.5 * UNIT < len(path) < 2.5 * UNIT):
        steps = np.abs(path[6:] - path[:-6])
        if (steps.min(axis=1) > 1).mean() > 0.5 and any(gap(mark, path).max() < 0.4 for mark in marks):
            arcs.append(path[4:-4].astype(np.int32))
    return cv2.polylines(mask.copy(), arcs, False, (0,), 7)
