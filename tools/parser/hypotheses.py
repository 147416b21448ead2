"""Settle which symbols are there and what they are, with the wires and labels as witnesses.

A "capacitor" with a wire on one side only is a ground, and a "battery" labelled 10 Ω is a resistor. Evidence
only chooses among the kinds that the symbol network finds possible.
"""

import math
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
from scipy.spatial.distance import pdist

from ..circuit.kinds import KINDS
from ..circuit.names import is_supply, plain
from .arrays import Array, window
from .attachment import distances
from .detection import Mark, Sheet, gap, shared_area
from .grammar import meanings
from .symbol_kinds import CLASSES
from .symbols import SURE, Symbol, windings, with_rays
from .text import Label
from .tracing import Tracing, trace
from .views import UNIT

_LIKELY = 0.45
_POSSIBLE = 0.003
_HASTY_GROUND = 0.06 * (np.array(CLASSES) == "ground")
_PIN_WITHOUT_WIRE, _WIRE_WITHOUT_PIN, _MISPLACED_PIN = 0.03, 0.25, 0.1
_WORST_MISFIT, _LABEL_WEIGHT = 1.4, 2.8


def _distances(points: Array, others: Array) -> Array:
    """From each point to the nearest of the others."""
    steps = np.reshape(points, (-1, 1, 2)) - np.reshape(others, (1, -1, 2))
    return np.hypot(steps[..., 0], steps[..., 1]).min(axis=1, initial=np.inf)


def _wire_evidence(symbol: Symbol, tracing: Tracing, others: list[Symbol]) -> float:
    pins = np.reshape(
        [at for pin, at in symbol.pins.items() if pin in KINDS.get(symbol.kind, KINDS["antenna"]).pins],
        (-1, 2),
    )
    if not len(pins):
        return 1
    outer_pins = pins + (pins - symbol.mark.centre) / symbol.mark.size.max() * 0.3 * UNIT
    off_box = tracing.skeleton.points[gap(symbol.mark, tracing.skeleton.points) > 0]
    abutting = np.any([gap(other.mark, outer_pins) < 0.25 for other in others], axis=0)
    unwired = (_distances(outer_pins, off_box) > 0.35 * UNIT) & ~abutting
    tips = np.reshape([end.points[0] for end in tracing.skeleton.free_ends if len(end.points) > 0.4 * UNIT], (-1, 2))
    touching = tips[gap(symbol.mark, tips) < 0.1]
    unexplained = _distances(touching, np.array(list(symbol.pins.values()))) > 0.4 * UNIT
    is_cramped = len(pins) > 2 and pdist(pins).min() < 0.3 * UNIT  # a pin that is not there lands beside another
    misplaced = min(unwired.sum(), unexplained.sum())  # one slip, not two
    pins_over, wires_over = unwired.sum() - misplaced + is_cramped, unexplained.sum() - misplaced
    return _PIN_WITHOUT_WIRE**pins_over * _WIRE_WITHOUT_PIN**wires_over * _MISPLACED_PIN**misplaced


def _label_evidence(kind: str, labels: list[Label]) -> float:
    """Values count for more than names, since `i3` or `v1` beside a part may be a marked current or voltage."""
    fits = [(m, label) for label in labels for m in meanings(label.text, kind)] if kind in KINDS else []
    by_value = max((label.spellings[label.text] * (_WORST_MISFIT - m.misfit) for m, label in fits if m.text), default=0)
    by_name = max((_WORST_MISFIT - m.misfit for m, _ in fits if m.name and m.name[0] not in "iv"), default=0)
    is_named = any(label.text.lower() == kind for label in labels)  # PMOS, LED, Battery
    return math.exp(_LABEL_WEIGHT * (1.5 * is_named + max(0, by_value) + 0.4 * max(0, by_name)))


def _reconsidered(symbol: Symbol, tracing: Tracing, labels: list[Label]) -> Symbol:
    if symbol.kind in ("capacitor", "polarized_capacitor", "battery"):  # hasty grounds look just like these
        symbol = replace(symbol, chances=symbol.chances + _HASTY_GROUND)
    possible = np.nonzero(symbol.chances[1:] > _POSSIBLE * (1 - symbol.chances[0]))[0] + 1
    if len(possible) < 2:
        return symbol
    options = {CLASSES[at]: symbol.as_kind(CLASSES[at]) for at in possible}
    others = [s for s in tracing.symbols if 0 < math.dist(s.mark.middle, symbol.mark.middle) < 3 * UNIT]
    chances = symbol.chances.copy()
    weights = np.zeros(len(CLASSES))
    for kind, option in options.items():
        weights[CLASSES.index(kind)] = _wire_evidence(option, tracing, others) * _label_evidence(kind, labels)
    chances[1:] = (chances * weights)[1:] * (1 - chances[0]) / (chances * weights).sum()
    weighed = replace(symbol, chances=chances)
    return weighed.as_kind(weighed.likeliest_kind)


def _with_wiper(symbol: Symbol, tracing: Tracing, sheet: Sheet) -> Symbol:
    """A wire that runs squarely into a resistor's side is a wiper, however small its arrow."""
    if symbol.kind not in ("resistor", "variable_resistor") or symbol.is_diagonal:
        return symbol
    along = int(np.ptp(list(symbol.pins.values()), axis=0).argmax())
    for end in tracing.unclaimed_ends:
        tip, offset = end.points[0], end.points[0] - symbol.mark.centre
        is_square = end.heading[1 - along] * np.sign(offset[1 - along]) > 0.6
        if is_square and abs(offset[along]) < 0.5 * symbol.mark.size[along] and gap(symbol.mark, tip) < 0.15:
            is_wire = len(end.points) > 0.4 * UNIT and not sheet.score_near("text", tip + 5 * end.heading, 0.35 * UNIT)
            if is_wire and tracing.joined[end.path] in tracing.pins_by_net():
                chances = 0.2 * symbol.chances + 0.8 * (np.array(CLASSES) == "potentiometer")
                return replace(symbol, kind="potentiometer", chances=chances, pins=symbol.pins | {"wiper": tip})
    return symbol


def _by_its_sign(symbol: Symbol, sheet: Sheet) -> Symbol:
    """A source's plus may be drawn outside it, beyond what the symbol network sees."""
    if symbol.kind != "voltage_source" or symbol.role_odds > 20:
        return symbol
    high, low = (sheet.score_near("plus", symbol.pins[pin], 0.6 * UNIT) for pin in "pn")
    if low > max(0.35, 2 * high):
        return replace(symbol, pins={"p": symbol.pins["n"], "n": symbol.pins["p"]}, role_odds=4)
    return symbol


def _is_likely(symbol: Symbol) -> bool:
    """A small arrow that hangs from a wire needs less belief, and a thing of no clear kind more."""
    hangs = symbol.kind == "ground" and symbol.pins["port"][1] < symbol.mark.centre[1] - 0.2 * symbol.mark.size[1]
    return symbol.presence > _LIKELY - 0.1 * (hangs and symbol.mark.score > 0.3) + 0.15 * (
        symbol.chance_of(symbol.kind) < 0.3
    )


def _fills_a_gap(symbol: Symbol, tracing: Tracing) -> bool:
    tips = np.array([end.points[0] for end in tracing.unclaimed_ends if len(end.points) > 0.4 * UNIT])
    reach = _distances(np.array(list(symbol.pins.values())), tips)
    fits = len(reach) > 1 and symbol.mark.size.max() < 2 * UNIT
    return fits and symbol.chances[0] < 0.6 and bool((reach < 0.35 * UNIT).all())


def _is_lettering(symbol: Symbol, labels: list[Label]) -> bool:
    return any(
        shared_area(symbol.mark.box, label.mark.box) > 0.7
        and label.mark.size.prod() > 0.35 * symbol.mark.size.prod()
        and label.spellings[label.text] > (0.5 if symbol.presence > SURE else 0.2)
        and len(label.text) > 1
        and label.mark.score > 0.6 * symbol.mark.score
        for label in labels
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


def _as_transformer(first: Symbol, second: Symbol, sheet: Sheet) -> Symbol | None:
    """Two coils that lie side by side, very close or with a core between them."""
    along = int(first.mark.size.argmax())
    offset, lengths = np.abs(first.mark.centre - second.mark.centre), (first.mark.size + second.mark.size) / 2
    if second.mark.size.argmax() != along or offset[along] > 0.3 * lengths[along]:
        return None
    apart = (offset[1 - along] - lengths[1 - along]) / UNIT
    middle, reach = (
        (first.mark.centre + second.mark.centre) / 2,
        np.where(np.arange(2) == along, 0.3 * lengths, 0.15 * UNIT),
    )
    between = sheet.view[window(np.concatenate([middle - reach, middle + reach]))] > 60
    if apart > (0.7 if between.any(axis=along).all() else 0.2):
        return None
    corners = np.reshape([first.mark.box, second.mark.box], (-1, 2))
    mark = Mark((*corners.min(axis=0), *corners.max(axis=0)), first.mark.score)
    chances = 0.8 * (np.array(CLASSES) == "transformer") + 0.2 * first.chances
    return Symbol(
        mark, chances, first.maps, "transformer", windings([*first.pins.values(), *second.pins.values()], 1 - along)
    )


def _with_transformers(symbols: list[Symbol], sheet: Sheet) -> list[Symbol]:
    for pair in combinations([symbol for symbol in symbols if symbol.kind == "inductor"], 2):
        if whole := _as_transformer(*pair, sheet):
            return _with_transformers([s for s in symbols if all(s is not coil for coil in pair)] + [whole], sheet)
    return symbols


def settle(sheet: Sheet, candidates: list[Symbol], labels: list[Label]) -> Tracing:
    candidates = [symbol for symbol in candidates if not _is_supply_arrow(symbol, labels)]
    legible = [label.mark for label in labels if label.spellings[label.text] > (0.15 if label.text[1:] else 0.5)]
    candidates = [with_rays(sheet, s, legible) if s.kind == "diode" else s for s in candidates]
    candidates = [_by_its_sign(symbol, sheet) for symbol in candidates]
    # Crowded corners pass for the boxed kinds, which the networks have seen few real examples of.
    candidates = [s for s in candidates if not _is_lettering(s, labels) and (s.pins or s.presence > SURE)]
    likely = [symbol for symbol in candidates if _is_likely(symbol)]
    tracing = trace(sheet, likely)
    found = likely + [s for s in candidates if not _is_likely(s) and s.presence <= _LIKELY and _fills_a_gap(s, tracing)]
    nearby: list[list[Label]] = [[] for _ in found]
    for label, reach in zip(labels, distances(labels, found), strict=True):
        if reach.min(initial=1) < 1:
            nearby[int(np.argmin(reach))].append(label)
    settled = [_reconsidered(symbol, tracing, near) for symbol, near in zip(found, nearby, strict=True)]
    settled = _with_transformers([_with_wiper(symbol, tracing, sheet) for symbol in settled], sheet)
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
