"""Weigh a symbol's possible kinds by its wires and labels.

A "capacitor" with a wire on one side only is a ground, and a "battery" labelled 10 Ω is a resistor. Evidence
only chooses among the kinds that the symbol network finds possible.
"""

import math
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist

from ..circuit.kinds import KINDS
from .arrays import Array
from .detection import Mark, gap
from .grammar import meanings
from .symbol_kinds import CLASSES
from .symbols import Symbol
from .text import Label
from .tracing import Tracing
from .views import UNIT

_POSSIBLE = 0.003
_HASTY_GROUND = 0.06 * (np.array(CLASSES) == "ground")
_PIN_WITHOUT_WIRE, _WIRE_WITHOUT_PIN, _MISPLACED_PIN = 0.03, 0.25, 0.1
_WORST_MISFIT, _LABEL_WEIGHT = 1.4, 2.8


def to_nearest(points: Array, others: Array) -> Array:
    """From each point to the nearest of the others."""
    steps = np.reshape(points, (-1, 1, 2)) - np.reshape(others, (1, -1, 2))
    return np.hypot(steps[..., 0], steps[..., 1]).min(axis=1, initial=np.inf)


def _wires_around(mark: Mark, tracing: Tracing) -> tuple[Array, Array]:
    """The points of the wires near a box, and the tips that touch it."""
    points = tracing.skeleton.points
    points = points[np.abs(points[:, 0] - mark.centre[0]) < mark.size.max() + 2 * UNIT]
    tips = np.reshape([end.points[0] for end in tracing.skeleton.free_ends if len(end.points) > 0.4 * UNIT], (-1, 2))
    return points[gap(mark, points) > 0], tips[gap(mark, tips) < 0.1]


def _wire_evidence(symbol: Symbol, off_box: Array, touching: Array, others: list[Symbol]) -> float:
    pins = np.reshape(
        [at for pin, at in symbol.pins.items() if pin in KINDS.get(symbol.kind, KINDS["antenna"]).pins],
        (-1, 2),
    )
    if not len(pins):
        return 1
    outer_pins = pins + (pins - symbol.mark.centre) / symbol.mark.size.max() * 0.3 * UNIT
    abutting = np.any([gap(other.mark, outer_pins) < 0.25 for other in others], axis=0)
    unwired = (to_nearest(outer_pins, off_box) > 0.35 * UNIT) & ~abutting
    unexplained = to_nearest(touching, np.array(list(symbol.pins.values()))) > 0.4 * UNIT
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


def reconsidered(symbol: Symbol, tracing: Tracing, labels: list[Label]) -> Symbol:
    if symbol.kind in ("capacitor", "polarized_capacitor", "battery"):  # hasty grounds look just like these
        symbol = replace(symbol, chances=symbol.chances + _HASTY_GROUND)
    possible = np.nonzero(symbol.chances[1:] > _POSSIBLE * (1 - symbol.chances[0]))[0] + 1
    if len(possible) < 2:
        return symbol
    options = {CLASSES[at]: symbol.as_kind(CLASSES[at]) for at in possible}
    others = [s for s in tracing.symbols if 0 < math.dist(s.mark.middle, symbol.mark.middle) < 3 * UNIT]
    chances = symbol.chances.copy()
    weights, wires = np.zeros(len(CLASSES)), _wires_around(symbol.mark, tracing)
    for kind, option in options.items():
        weights[CLASSES.index(kind)] = _wire_evidence(option, *wires, others) * _label_evidence(kind, labels)
    chances[1:] = (chances * weights)[1:] * (1 - chances[0]) / (chances * weights).sum()
    weighed = replace(symbol, chances=chances)
    return weighed.as_kind(weighed.likeliest_kind)
