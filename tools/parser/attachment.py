"""Give labels to parts and nets, by one assignment over the whole page."""

import math
import re
from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..circuit.names import is_ground, is_supply, plain
from .arrays import Array
from .detection import Sheet, gap
from .grammar import Meaning, as_net_label, meanings
from .symbols import Symbol
from .text import Label
from .tracing import Tracing
from .views import UNIT

_UNATTACHED = 2.1
_STRAY_STROKES = frozenset("oOlLIiTtVvxK") | {"-L"}  # what rings, wire ends and arrow heads read as
_SPELLING_WEIGHT, _LEAST_CHANCE = 0.22, 0.002


@dataclass(frozen=True)
class Attached:
    label: Label
    readings: list[tuple[float, Meaning]]
    """The meanings that fit the part, each with its share of belief, likeliest first."""
    support: float
    """The chance that the label is spelt in any way that fits."""

    @property
    def meaning(self) -> Meaning:
        return self.readings[0][1]


@dataclass(frozen=True)
class NetLabel:
    label: Label
    path: int
    name: str
    volts: float | None
    at_terminal: bool
    """A label on a terminal or rail joins nets; one beside a wire may just name it."""
    apart: float = 0
    """From the wire, in symbol lengths."""

    @property
    def may_be_a_current(self) -> bool:
        return not self.at_terminal and self.name[0] in "iI" and not self.name.lower().startswith("in")


@dataclass
class Attachment:
    names: dict[int, Attached] = field(default_factory=dict)
    """By symbol number, as are `values`."""
    values: dict[int, Attached] = field(default_factory=dict)
    nets: list[NetLabel] = field(default_factory=list)
    left_over: list[Label] = field(default_factory=list)


def distances(labels: list[Label], symbols: list[Symbol]) -> list[Array]:
    """From each label to every symbol. Lying off a symbol's axes counts as further."""
    centres = np.reshape([symbol.mark.centre for symbol in symbols], (-1, 2))
    sizes = np.reshape([symbol.mark.size for symbol in symbols], (-1, 2))
    return [gap(t.mark, centres, sizes) + 0.35 * np.abs(t.mark.centre - centres).min(axis=1) / UNIT for t in labels]


def _fit(label: Label, kind: str, as_name: bool) -> tuple[float, Attached] | None:
    is_faint = label.mark.score < 0.45 or label.spellings[label.text] < 0.5
    options = [
        (meaning.misfit - _SPELLING_WEIGHT * math.log(chance + 1e-9), meaning)
        for text, chance in label.spellings.items()
        if chance > (_LEAST_CHANCE if min(len(text), len(label.text)) > 1 else 0.05)
        if as_name or not is_faint or len(text) > 1 or len(label.text) > 1  # any stray stroke reads as a 1
        for meaning in meanings(text, kind)
        if bool(meaning.name) == as_name
    ]
    if not options:
        return None
    options.sort(key=lambda option: option[0])
    beliefs = np.exp([(options[0][0] - cost) / _SPELLING_WEIGHT for cost, _ in options])
    shares = (beliefs / beliefs.sum()).tolist()
    support = sum(chance for text, chance in label.spellings.items() if meanings(text, kind))
    return options[0][0], Attached(label, [(s, m) for s, (_, m) in zip(shares, options, strict=True)], support)


def _is_a_caption(label: Label, name: str, symbols: list[Symbol]) -> bool:
    """VCC inside a chip names its pin, and GND beside a ground symbol only says what that is."""
    return any(gap(s.mark, label.mark.centre) == 0 for s in symbols if s.kind == "ic") or (
        is_ground(name)
        and any(gap(s.mark, label.mark.centre, label.mark.size) < 0.6 for s in symbols if s.kind == "ground")
    )


def _net_options(label: Label, tracing: Tracing, terminals: list[tuple[Array, int]]) -> list[tuple[float, NetLabel]]:
    """One option for each terminal, then one for the nearest wire."""
    named = next(filter(None, (as_net_label(t) for t, chance in label.spellings.items() if chance > 0.1)), None)
    if named is None or named[0] in _STRAY_STROKES:
        return []
    name, volts = named
    is_rail = is_supply(name) or is_ground(name)
    if is_rail and _is_a_caption(label, name, tracing.symbols):
        return []
    # A label midway between two terminals, one above the other, marks the voltage between them.
    spans = [at[1] - label.mark.centre[1] for at, _ in terminals if abs(at[0] - label.mark.centre[0]) < 0.6 * UNIT]
    marks_a_voltage = any(0.5 < -up / down < 2 and abs(up) < 3 * UNIT for up in spans for down in spans if down)
    if marks_a_voltage and name[0].isdigit():
        return []
    joins = is_rail or (label.spellings[label.text] > 0.5 and not marks_a_voltage)
    reaches = gap(label.mark, np.reshape([at for at, _ in terminals], (-1, 2))) * 1.3 + (0 if is_rail else 0.25)
    options = [
        (reach, NetLabel(label, path, name, volts, joins)) for reach, (_, path) in zip(reaches, terminals, strict=True)
    ]
    gaps = gap(label.mark, tracing.skeleton.points)
    path, on_rail = int(tracing.skeleton.path_of[gaps.argmin()]), is_rail and (volts is None or not name[0].isdigit())
    beside = gaps.min() * 2 + (0.6 if on_rail else 1.25)
    beside_wire = NetLabel(label, path, name, volts if on_rail else None, on_rail, float(gaps.min()))
    return [*options, (beside + 0.2 * beside_wire.may_be_a_current, beside_wire)]


def _terminals(sheet: Sheet, tracing: Tracing) -> list[tuple[Array, int]]:
    spots = [end.points[0] for end in tracing.loose_ends] + [m.centre for m in sheet.marks["terminal"]]
    found: list[tuple[Array, int]] = []
    for at in spots:
        path, apart = tracing.skeleton.nearest_path(at)
        if apart < 0.4 * UNIT and all(np.hypot(*(at - other)) > 0.4 * UNIT for other, _ in found):
            found.append((at, path))
    return found


def _weigh_numbering(names: dict[int, Attached]) -> None:
    """Numbered names are seldom repeated, and seldom leave a lower number unused. The surest are settled first."""
    settled: set[str] = set()
    written = [plain(found.meaning.name or "") for found in names.values()]
    uses = Counter(name[:1] for name in written if name[1:2].isdigit())

    def plausibility(name: str) -> float:
        numbered = re.fullmatch(r"([a-z])(\d+)", name)
        if not numbered:
            return 1
        return 0.04 if name in settled else 0.3 ** min(1.5, max(0, int(numbered[2]) - uses[numbered[1]]))

    for number, found in sorted(names.items(), key=lambda item: -item[1].readings[0][0]):
        weighed = [(share * plausibility(plain(meaning.name or "")), meaning) for share, meaning in found.readings]
        total = sum(share for share, _ in weighed)
        readings = sorted(((share / total, meaning) for share, meaning in weighed), key=lambda pair: -pair[0])
        names[number] = replace(found, readings=readings)
        settled.add(plain(readings[0][1].name or ""))


def _name_by_values(result: Attachment, symbols: list[Symbol]) -> None:
    """A name too far from its part still belongs to it if it leads the value: E = 110 V."""
    for number, value in result.values.items():
        (left, top, _, bottom), height = value.label.mark.box, value.label.mark.size[1]
        for label in result.left_over if number not in result.names else ():
            leads = top < label.mark.centre[1] < bottom and -0.3 < (left - label.mark.box[2]) / height < 2
            if leads and (fit := _fit(label, symbols[number].kind, as_name=True)) and fit[0] < 0.8:
                result.names[number] = fit[1]
                result.left_over = [other for other in result.left_over if other is not label]
                break


def attach(sheet: Sheet, tracing: Tracing, labels: list[Label]) -> Attachment:
    symbols, terminals = tracing.symbols, _terminals(sheet, tracing)
    first_terminal = 2 * len(symbols)
    first_own = first_terminal + len(terminals)  # each label has a column that only it can take
    costs = np.full((len(labels), first_own + len(labels)), 1e3)
    choices: dict[tuple[int, int], Attached | NetLabel] = {}
    for row, (label, apart) in enumerate(zip(labels, distances(labels, symbols), strict=True)):
        costs[row, first_own + row] = _UNATTACHED
        offers: list[tuple[int, float, Attached | NetLabel]] = []
        for number in np.nonzero(apart < _UNATTACHED)[0].tolist():
            if (symbol := symbols[number]).kind != "ground":
                for slot in (0, 1):
                    if fit := _fit(label, symbol.kind, as_name=slot == 0):
                        offers.append((2 * number + slot, apart[number] + fit[0], fit[1]))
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
    _name_by_values(result, symbols)
    _weigh_numbering(result.names)
    result.values |= {number: both for number, both in result.names.items() if both.meaning.text}
    return result
