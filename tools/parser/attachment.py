"""Give labels to parts and nets, by one assignment over the whole page."""

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..circuit.names import is_ground, is_supply, plain
from .arrays import Array
from .detection import Mark, Sheet
from .grammar import Meaning, as_net_label, meanings
from .text import Label
from .tracing import Tracing
from .views import UNIT

_UNATTACHED = 2.1
_STRAY_STROKES = frozenset("oOlLIiTtVvxK") | {"-L"}  # what rings, wire ends and arrow heads read as
_SPELLING_WEIGHT = 0.22


@dataclass(frozen=True)
class Attached:
    label: Label
    readings: list[tuple[float, Meaning]]
    """The meanings that fit the part, each with its share of belief, likeliest first."""

    @property
    def meaning(self) -> Meaning:
        return self.readings[0][1]


@dataclass(frozen=True)
class NetLabel:
    path: int
    name: str
    volts: float | None
    at_terminal: bool
    """A label on a terminal or rail joins nets; one beside a wire may just name it."""


@dataclass
class Attachment:
    names: dict[int, Attached] = field(default_factory=dict)
    """By symbol number, as are `values`."""
    values: dict[int, Attached] = field(default_factory=dict)
    nets: list[NetLabel] = field(default_factory=list)
    left_over: list[Label] = field(default_factory=list)


def gap(mark: Mark, centres: Array, sizes: Array | float = 0) -> Array:
    """From a box to other boxes or points, in symbol lengths."""
    return np.hypot(*(np.abs(centres - mark.centre) - (sizes + mark.size) / 2).clip(0).T) / UNIT


def distance(label: Mark, symbol: Mark) -> float:
    off_axis = np.abs(label.centre - symbol.centre).min() / UNIT
    return float(gap(label, symbol.centre, symbol.size) + 0.35 * off_axis)


def _fit(label: Label, kind: str, as_name: bool) -> tuple[float, Attached] | None:
    options = [
        (meaning.misfit - _SPELLING_WEIGHT * math.log(chance + 1e-9), meaning)
        for text, chance in label.spellings.items()
        for meaning in meanings(text, kind)
        if bool(meaning.name) == as_name
    ]
    if not options:
        return None
    options.sort(key=lambda option: option[0])
    beliefs = np.exp([(options[0][0] - cost) / _SPELLING_WEIGHT for cost, _ in options])
    shares = (beliefs / beliefs.sum()).tolist()
    return options[0][0], Attached(label, [(s, m) for s, (_, m) in zip(shares, options, strict=True)])


def _net_options(label: Label, tracing: Tracing, terminals: list[tuple[Array, int]]) -> list[tuple[float, NetLabel]]:
    """One option for each terminal, then one for the nearest wire."""
    named = next(filter(None, (as_net_label(t) for t, chance in label.spellings.items() if chance > 0.1)), None)
    if named is None or named[0] in _STRAY_STROKES:
        return []
    name, volts = named
    is_rail = is_supply(name) or is_ground(name)
    # A label midway between two terminals, one above the other, marks the voltage between them.
    spans = [at[1] - label.mark.centre[1] for at, _ in terminals if abs(at[0] - label.mark.centre[0]) < 0.6 * UNIT]
    marks_a_voltage = any(0.5 < -up / down < 2 and abs(up) < 3 * UNIT for up in spans for down in spans if down)
    joins = is_rail or (label.spellings[label.text] > 0.5 and not marks_a_voltage)
    options = [
        (float(gap(label.mark, at)) * 1.3 + (0 if is_rail else 0.25), NetLabel(path, name, volts, joins))
        for at, path in terminals
    ]
    gaps = gap(label.mark, tracing.points)
    path, on_rail = int(tracing.path_of[gaps.argmin()]), is_rail and (volts is None or not name[0].isdigit())
    beside = gaps.min() * 2 + (0.6 if on_rail else 1.25)
    marks_a_current = name[0] in "iI" and not name.lower().startswith("in")
    return [
        *options,
        (np.inf if marks_a_current else beside, NetLabel(path, name, volts if on_rail else None, on_rail)),
    ]


def _terminals(sheet: Sheet, tracing: Tracing) -> list[tuple[Array, int]]:
    spots = [end.points[0] for end in tracing.loose_ends] + [m.centre for m in sheet.marks["terminal"]]
    found: list[tuple[Array, int]] = []
    for at in spots:
        path, apart = tracing.nearest_path(at)
        if apart < 0.4 * UNIT and all(np.hypot(*(at - other)) > 0.4 * UNIT for other, _ in found):
            found.append((at, path))
    return found


def _part_repeated_names(names: dict[int, Attached]) -> None:
    """Numbered names are seldom repeated, so where one of a pair may read as a free name, it does."""
    offers = [
        (share, number, at) for number, found in names.items() for at, (share, _) in enumerate(found.readings[:4])
    ]
    for share, number, at in sorted(offers, reverse=True):
        found, uses = names[number], Counter(plain(other.meaning.name or "") for other in names.values())
        old, new = (plain(found.readings[index][1].name or "") for index in (0, at))
        if share > 0.03 and uses[old] > 1 and not uses[new] and old[-1].isdigit() and new[-1].isdigit():
            names[number] = Attached(found.label, [found.readings[at], *found.readings[:at], *found.readings[at + 1 :]])


def attach(sheet: Sheet, tracing: Tracing, labels: list[Label]) -> Attachment:
    symbols, terminals = tracing.symbols, _terminals(sheet, tracing)
    first_terminal = 2 * len(symbols)
    first_own = first_terminal + len(terminals)  # each label has a column that only it can take
    costs = np.full((len(labels), first_own + len(labels)), 1e3)
    choices: dict[tuple[int, int], Attached | NetLabel] = {}
    for row, label in enumerate(labels):
        costs[row, first_own + row] = _UNATTACHED
        offers: list[tuple[int, float, Attached | NetLabel]] = []
        for number, symbol in enumerate(symbols):
            if symbol.kind != "ground" and (apart := distance(label.mark, symbol.mark)) < _UNATTACHED:
                for slot in (0, 1):
                    if fit := _fit(label, symbol.kind, as_name=slot == 0):
                        offers.append((2 * number + slot, apart + fit[0], fit[1]))
        columns = [*range(first_terminal, first_own), first_own + row]
        offers += [(c, *option) for c, option in zip(columns, _net_options(label, tracing, terminals), strict=False)]
        for column, cost, choice in offers:
            if cost < _UNATTACHED:
                costs[row, column], choices[row, column] = cost, choice
    result = Attachment()
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        choice = choices.get((row, column))
        if isinstance(choice, Attached):
            (result.values if column % 2 else result.names)[int(column) // 2] = choice
        elif choice:
            result.nets.append(choice)
        else:
            result.left_over.append(labels[row])
    _part_repeated_names(result.names)
    result.values |= {number: both for number, both in result.names.items() if both.meaning.text}
    return result
