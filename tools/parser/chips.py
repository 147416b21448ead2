"""Read what is written on a chip: its part number, and its pins' names or numbers."""

import re
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..circuit import KINDS
from ..circuit.names import plain
from .arrays import Array
from .detection import Mark, gap
from .symbols import Symbol
from .text import Label

_PART_NUMBER = re.compile(r"[A-Za-z]{0,6}\d{3,5}[A-Za-z]{0,3}\d{0,2}|\d\d[A-Z]{1,4}\d{2,3}[A-Z]?|AT[a-zA-Z]+\d+\w?")
_NEIGHBOURS_LABEL = re.compile(r"[RCLDQU]\d{3}|\d+[pnuµmkKM]?[FHVRΩ]?(?<!\d)\d?")
_TIMER, _REGULATOR = re.compile(r"555"), re.compile(r"7[89][LM]?\d\d|[13][13]7|1117")
_TIMER_PINS: dict[str, str] = dict(
    zip(
        KINDS["ne555"].pins,
        "gnd|vss|ground tr.* out.*|q r|rs?t|res.* c[tov].* th.* dis.* v(cc|dd|\\+)|\\+v.*".split(),
        strict=True,
    )
)
_REGULATOR_PINS = {"in": r"v?i(n|nput)?", "out": r"v?o(ut|utput)?", "gnd": r"gnd|com.*|ground", "adjust": r"adj.*"}
_REACH = 0.7


@dataclass(frozen=True)
class Chip:
    kind: str
    model: str | None
    pins: dict[str, str]
    """From each traced pin to what it is called."""
    used: list[Label]
    unread: list[str]
    """The pins of a timer that could not be told apart, which leaves it a plain chip."""


def _nearest_labels(pins: dict[str, Array], labels: list[Label]) -> dict[str, Label]:
    """Each label goes to one pin at most."""
    if not labels or not pins:
        return {}
    places = np.array(list(pins.values()))
    costs = np.array([gap(t.mark, places) + np.abs(places - t.mark.centre).min(axis=1) / 30 for t in labels])
    pairs = zip(*linear_sum_assignment(costs.clip(max=_REACH)), strict=True)
    return {list(pins)[pin]: labels[row] for row, pin in pairs if costs[row, pin] < _REACH}


def _role(label: Label | None, patterns: dict[str, str]) -> str | None:
    spellings = label.spellings if label else ()
    return next((role for text in spellings for role, p in patterns.items() if re.fullmatch(p, plain(text))), None)


def _timer_pins(pins: list[str], names: dict[str, Label], numbers: dict[str, Label]) -> dict[str, str]:
    by_number = {role: str(number) for number, role in enumerate(_TIMER_PINS, 1)}
    roles = {pin: _role(names.get(pin), _TIMER_PINS) or _role(numbers.get(pin), by_number) for pin in pins}
    known = {pin: role for pin, role in roles.items() if role and list(roles.values()).count(role) == 1}
    if len(pins) == len(_TIMER_PINS) == len(known) + 1:
        known[next(pin for pin in pins if pin not in known)] = next(r for r in _TIMER_PINS if r not in known.values())
    return known


def _regulator_pins(pins: list[str], names: dict[str, Label], model: str | None) -> dict[str, str]:
    """With nothing written, it is drawn with its input on the left."""
    common = "adjust" if model and model.rstrip("TKL").endswith(("317", "337")) else "gnd"
    by_side = {"left1": "in", "right1": "out", "bottom1": common, "top1": common}
    roles = {pin: _role(names.get(pin), _REGULATOR_PINS) or by_side.get(pin, pin) for pin in pins}
    return roles if len(set(roles.values())) == len(pins) else {}


def _is_inside(label: Label, box: Mark) -> bool:
    return gap(box, label.mark.centre) == 0


def read_chip(symbol: Symbol, labels: list[Label]) -> Chip:
    near = [label for label in labels if gap(symbol.mark, label.mark.centre, label.mark.size) < 0.6]
    titles = [t for t in near if _PART_NUMBER.fullmatch(t.text.replace(" ", "")) or _TIMER.search(t.text)]
    titles = [t for t in titles if _is_inside(t, symbol.mark) or not _NEIGHBOURS_LABEL.fullmatch(t.text)]
    title = min(titles, key=lambda label: float(gap(symbol.mark, label.mark.centre)), default=None)
    model = (
        title.text.replace(" ", "")
        if title and (_is_inside(title, symbol.mark) or len(title.text) > 3 or title.text == "555")
        else None
    )
    rest = [label for label in near if label is not title]
    numbers = _nearest_labels(symbol.pins, [t for t in rest if re.fullmatch(r"\d\d?", t.text)])
    names = _nearest_labels(symbol.pins, [t for t in rest if _is_inside(t, symbol.mark) and not t.text.isdigit()])
    used = [*numbers.values(), *names.values(), *[title] * bool(title and model)]
    pins, timer = list(symbol.pins), _timer_pins(list(symbol.pins), names, numbers)
    is_timer = (
        _TIMER.search(model) if model else {"trigger", "threshold"} <= {_role(t, _TIMER_PINS) for t in names.values()}
    )
    if is_timer and len(timer) == len(pins):
        return Chip("ne555", model, timer, used, [])
    feeds = {"in", "out"} <= {_role(label, _REGULATOR_PINS) for label in names.values()}
    if (
        len(pins) == 3
        and (_REGULATOR.search(model) if model else feeds)
        and (roles := _regulator_pins(pins, names, model))
    ):
        return Chip("regulator", model, roles, used, [])
    written = {pin: f"pin{label.text}" for pin, label in numbers.items()} | {pin: t.text for pin, t in names.items()}
    called = {pin: name if list(written.values()).count(name) == 1 else pin for pin, name in written.items()}
    unread = [pin for pin in pins if pin not in timer] if is_timer else []
    return Chip("ic", model, {pin: called.get(pin, pin) for pin in pins}, used, unread)
