"""Mend a symbol by what lies just outside the symbol network's view: a sign, a wiper's wire, a second coil."""

import math
import re
from dataclasses import replace
from itertools import combinations

import numpy as np

from .arrays import window
from .detection import Mark, Sheet, gap
from .symbol_kinds import CLASSES
from .symbols import Symbol, windings
from .text import Label
from .tracing import Tracing
from .views import UNIT


def with_wiper(symbol: Symbol, tracing: Tracing, sheet: Sheet) -> Symbol:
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


def _polarised(symbol: Symbol, sheet: Sheet, labels: list[Label]) -> Symbol:
    """A plus right by one plate, unless it is the sign of a marked voltage."""
    signs = [m for m in sheet.marks["plus"] if m.score > 0.6 and 0 < gap(symbol.mark, m.centre) < 0.2]
    near = (label.text for label in labels if gap(symbol.mark, label.mark.centre, label.mark.size) < 1)
    if len(signs) != 1 or any(re.fullmatch(r"[vVu]\S{0,5}|[\d.]+ ?V", text) for text in near):
        return symbol
    plus, minus = sorted(symbol.pins.values(), key=lambda pin: math.dist(pin, signs[0].middle))
    chances = symbol.chances.copy()
    both = [CLASSES.index("capacitor"), CLASSES.index("polarized_capacitor")]
    chances[both] = 0, chances[both].sum()
    return replace(symbol, kind="polarized_capacitor", chances=chances, pins={"p": plus, "n": minus}, role_odds=20)


def by_its_sign(symbol: Symbol, sheet: Sheet, labels: list[Label]) -> Symbol:
    """The plus of a source or a capacitor may be drawn outside it."""
    if symbol.kind == "capacitor":
        return _polarised(symbol, sheet, labels)
    if symbol.kind != "voltage_source" or symbol.role_odds > 20:
        return symbol
    high, low = (sheet.score_near("plus", symbol.pins[pin], 0.6 * UNIT) for pin in "pn")
    if low > max(0.35, 2 * high):
        return replace(symbol, pins={"p": symbol.pins["n"], "n": symbol.pins["p"]}, role_odds=4)
    return symbol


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


def with_transformers(symbols: list[Symbol], sheet: Sheet) -> list[Symbol]:
    for pair in combinations([symbol for symbol in symbols if symbol.kind == "inductor"], 2):
        if whole := _as_transformer(*pair, sheet):
            return with_transformers([s for s in symbols if all(s is not coil for coil in pair)] + [whole], sheet)
    return symbols
