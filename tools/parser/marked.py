"""Currents and voltages that the drawing marks with an arrow or with signs, such as i₀ and + vₓ −."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import compress

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..circuit.names import is_supply, plain
from .arrays import Array, pieces_of, window
from .detection import Sheet, gap
from .symbols import Symbol
from .text import Label
from .tracing import Tracing
from .views import ARROWS, UNIT

_CURRENT, _VOLTAGE = (re.compile(rf"[{letters}][A-Za-z0-9π]{{0,4}}(\(t\))?") for letters in ("iI", "vVuU"))
_FURTHEST_SIGN = 2.0


@dataclass(frozen=True)
class MarkedCurrent:
    label: Label
    name: str
    into: tuple[int, str]
    """It flows into this symbol at this pin."""


@dataclass(frozen=True)
class MarkedVoltage:
    label: Label
    name: str
    across: tuple[Hashable, Hashable]
    """Items of `Tracing.joined`, the + one first."""


def _spelt(label: Label, form: re.Pattern[str]) -> str | None:
    return next((text for text, chance in label.spellings.items() if chance > 0.15 and form.fullmatch(text)), None)


def _alongside(tracing: Tracing, at: Array, way: Array, reach: float) -> tuple[int, str, str] | None:
    """The nearest two-pin part that lies beside `at` and along `way`, and its pins in that order."""

    def is_alongside(symbol: Symbol) -> bool:
        span = np.subtract(*symbol.pins.values())
        ahead = float(abs((at - symbol.mark.centre) @ way))
        is_parallel = bool(abs(span @ way) > 0.65 * np.hypot(*span))
        return is_parallel and ahead < 0.85 * UNIT and float(gap(symbol.mark, at)) < reach

    parts = [(n, s) for n, s in enumerate(tracing.symbols) if len(s.pins) == 2 and is_alongside(s)]
    if not parts:
        return None
    number, symbol = min(parts, key=lambda part: float(gap(part[1].mark, at)))
    first, second = sorted(symbol.pins, key=lambda pin: symbol.pins[pin] @ way)
    return number, first, second


def _along_wire(tracing: Tracing, at: Array, way: Array) -> tuple[int, str] | None:
    """Follow the nearest wire to a pin, forwards or else backwards, so long as it does not fork."""
    number, apart = tracing.skeleton.nearest_path(at)
    if apart > 0.55 * UNIT:
        return None
    path = tracing.skeleton.paths[number]
    index = int(np.hypot(*(path - at).T).argmin())
    step = path[min(index + 6, len(path) - 1)] - path[max(index - 6, 0)]
    if abs(step @ way) < 0.6 * np.hypot(*step):
        return None
    for forwards in (True, False):
        tip = tracing.skeleton.far_end(number, path[-1 if (step @ way > 0) == forwards else 0])
        pins = [(np.hypot(*(p - tip)), n, pin) for n, s in enumerate(tracing.symbols) for pin, p in s.pins.items()]
        apart, owner, pin = min(pins)
        others = [other for other in tracing.symbols[owner].pins if other != pin]
        forks = any(len(m.arms) > 2 and np.hypot(*(m.centre - tip)) < 0.15 * UNIT for m in tracing.skeleton.meetings)
        if apart < 0.35 * UNIT and not forks and others and (forwards or len(others) == 1):
            return owner, pin if forwards else others[0]
    return None


def _by_shaft(sheet: Sheet, head: Array) -> Array | None:
    """The way of an arrow that stands apart from the wires: from its shaft's middle to its head."""
    rows, columns = window(np.tile(head, 2), 2.5 * UNIT)
    pieces, stats, _ = pieces_of(sheet.view[rows, columns] > 60)
    at = head - (columns.start, rows.start)
    for piece in np.setdiff1d(pieces[window(np.tile(at, 2), 2)], 0)[:1]:
        corner, size = stats[piece, :2], stats[piece, 2:4]
        offset = (at - corner - size / 2)[along := size.argmax()]
        if 2 * size.min() < size.max() < 2.2 * UNIT and abs(offset) > 0.2 * size.max():
            return np.eye(2)[along] * np.sign(offset)
    return None


def _current(sheet: Sheet, tracing: Tracing, label: Label, name: str) -> MarkedCurrent | None:
    heads = [(head.score - gap(label.mark, head.centre) / 2, head, way) for way in ARROWS for head in sheet.marks[way]]
    heads = list(compress(heads, tracing.clear_of_symbols([head.centre for _, head, _ in heads]) > 0))
    fit, head, way = max(heads, key=lambda offer: offer[0], default=(0, None, ""))
    if not head or fit < 0.05 or gap(label.mark, head.centre) > 0.9:
        return None
    heading = _by_shaft(sheet, head.centre)
    heading = np.array(ARROWS[way]) if heading is None else heading
    beside = _alongside(tracing, head.centre - 0.25 * UNIT * heading, heading, 0.7)
    into = _along_wire(tracing, head.centre, heading) or (beside[:2] if beside else None)
    return MarkedCurrent(label, name, into) if into else None


def _pluses(sheet: Sheet, tracing: Tracing, labels: list[Label]) -> list[tuple[Label, Array]]:
    """Each label's plus sign. A sign serves one label."""
    signs = [mark.centre for mark in sheet.marks["plus"]]
    signs = np.reshape(signs, (-1, 2))[tracing.clear_of_symbols(signs) > 0]
    costs = np.full((len(labels), len(signs)), _FURTHEST_SIGN)
    for row, label in zip(costs, labels, strict=True):
        apart, off_line = gap(label.mark, signs), np.abs(signs - label.mark.centre).min(axis=1) / UNIT
        np.minimum(row, apart + 2 * off_line, out=row, where=apart > 0.1)
    pairs = zip(*linear_sum_assignment(costs), strict=True)
    return [(labels[row], signs[column]) for row, column in pairs if costs[row, column] < _FURTHEST_SIGN]


def _voltage(tracing: Tracing, label: Label, plus: Array) -> MarkedVoltage | None:
    name = _spelt(label, _VOLTAGE) or ""
    axis = np.abs(plus - label.mark.centre).argmax()
    way = np.eye(2)[axis] * np.sign(label.mark.centre - plus)[axis]
    if beside := _alongside(tracing, label.mark.centre, way, 0.5 + label.mark.size[1 - axis] / 2 / UNIT):
        return MarkedVoltage(label, name, ((beside[0], beside[1]), (beside[0], beside[2])))
    minus = plus + 2 * way * ((label.mark.centre - plus) @ way)
    (high, above), (low, below) = (tracing.skeleton.nearest_path(at) for at in (plus - 4 * way, minus + 4 * way))
    if max(above, below) > 1.1 * UNIT or tracing.joined[high] == tracing.joined[low]:
        return None
    return MarkedVoltage(label, name, (high, low))


def read_marks(sheet: Sheet, tracing: Tracing, labels: list[Label]) -> list[MarkedCurrent | MarkedVoltage]:
    labels = [label for label in labels if not is_supply(label.text) and plain(label.text) != "in"]
    currents = [_current(sheet, tracing, label, name) for label in labels if (name := _spelt(label, _CURRENT))]
    pluses = _pluses(sheet, tracing, [label for label in labels if _spelt(label, _VOLTAGE)])
    return [mark for mark in (*currents, *(_voltage(tracing, *pair) for pair in pluses)) if mark]
