"""Settle which symbols are there and what they are, with the wires and labels as witnesses."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress

import numpy as np

from ..circuit.names import is_supply, plain
from .arrays import Array
from .attachment import distances
from .detection import Sheet, boxes_of, gap, shared_areas
from .evidence import reconsidered, to_nearest
from .surroundings import by_its_sign, with_transformers, with_wiper
from .symbols import SURE, Symbol, with_rays
from .text import Label
from .tracing import Tracing, trace
from .views import UNIT

_LIKELY = 0.45


def _is_likely(symbol: Symbol) -> bool:
    """A small arrow that hangs from a wire needs less belief, and a thing of no clear kind more."""
    hangs = symbol.kind == "ground" and symbol.pins["port"][1] < symbol.mark.centre[1] - 0.2 * symbol.mark.size[1]
    return symbol.presence > _LIKELY - 0.1 * (hangs and symbol.mark.score > 0.3) + 0.15 * (
        symbol.chance_of(symbol.kind) < 0.3
    )


def _fills_a_gap(symbol: Symbol, tracing: Tracing) -> bool:
    tips = np.array([end.points[0] for end in tracing.unclaimed_ends if len(end.points) > 0.4 * UNIT])
    reach = to_nearest(np.array(list(symbol.pins.values())), tips)
    fits = len(reach) > 1 and symbol.mark.size.max() < 2 * UNIT
    return fits and symbol.chances[0] < 0.6 and bool((reach < 0.35 * UNIT).all())


def _is_lettering(symbol: Symbol, labels: list[Label], boxes: Array) -> bool:
    return any(
        label.mark.size.prod() > 0.35 * symbol.mark.size.prod()
        and label.spellings[label.text] > (0.5 if symbol.presence > SURE else 0.2)
        and len(label.text) > 1
        and label.mark.score > 0.6 * symbol.mark.score
        for label in compress(labels, shared_areas(symbol.mark.box, boxes) > 0.7)
    )


def _is_supply_arrow(symbol: Symbol, labels: list[Label]) -> bool:
    """A triangle that points up at VCC, or down at −12 V, is no ground. Nor is one with a signal's name an antenna."""
    if symbol.kind not in ("ground", "antenna"):
        return False
    centre, size = symbol.mark.centre, symbol.mark.size
    near = [label for label in labels if gap(label.mark, centre, size) < 0.6]
    if symbol.kind == "antenna":
        return any(re.search(r"^[v+]|\dv|in$|out|clk", plain(label.text)) for label in near)
    near = [label for label in near if is_supply(label.text)]
    if symbol.pins["port"][1] > centre[1] + 0.2 * size[1]:
        return bool(near)
    return any(plain(label.text).startswith(("-", "vee")) and label.mark.centre[1] > centre[1] for label in near)


def settle(sheet: Sheet, candidates: list[Symbol], labels: list[Label]) -> Tracing:
    candidates = [symbol for symbol in candidates if not _is_supply_arrow(symbol, labels)]
    legible = [label.mark for label in labels if label.spellings[label.text] > (0.15 if label.text[1:] else 0.5)]
    candidates = [with_rays(sheet, s, legible) if s.kind == "diode" else s for s in candidates]
    candidates = [by_its_sign(symbol, sheet, labels) for symbol in candidates]
    # Crowded corners pass for the boxed kinds, which the networks have seen few real examples of.
    boxes = boxes_of(label.mark for label in labels)
    candidates = [s for s in candidates if not _is_lettering(s, labels, boxes) and (s.pins or s.presence > SURE)]
    likely = [symbol for symbol in candidates if _is_likely(symbol)]
    tracing = trace(sheet, likely)
    found = likely + [s for s in candidates if not _is_likely(s) and s.presence <= _LIKELY and _fills_a_gap(s, tracing)]
    nearby: list[list[Label]] = [[] for _ in found]
    for label, reach in zip(labels, distances(labels, found), strict=True):
        if reach.min(initial=1) < 1:
            nearby[int(np.argmin(reach))].append(label)
    settled = [reconsidered(symbol, tracing, near) for symbol, near in zip(found, nearby, strict=True)]
    settled = with_transformers([with_wiper(symbol, tracing, sheet) for symbol in settled], sheet)
    if [symbol.kind for symbol in settled] == [symbol.kind for symbol in likely]:
        tracing.symbols = [replace(old, chances=new.chances) for old, new in zip(tracing.symbols, settled, strict=True)]
    else:
        tracing = trace(sheet, settled)
    loose = [number for number, _ in tracing.loose_pins]
    uses = tracing.pins_by_net()

    def is_a_port(number: int) -> bool:
        """A block with one wire to the circuit is a label's flag."""
        symbol = tracing.symbols[number]
        own = Counter(tracing.joined[number, pin] for pin in symbol.pins)
        return symbol.kind == "unknown" and sum(uses[net] > count for net, count in own.items()) < 2

    wired = [
        symbol
        for number, symbol in enumerate(settled)
        if loose.count(number) < len(tracing.symbols[number].pins) and (number not in loose or symbol.presence > 0.7)
        if not is_a_port(number)
    ]
    return trace(sheet, wired) if len(wired) < len(settled) else tracing
