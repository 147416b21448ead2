"""Join wires and pins into nets."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace

import cv2
import numpy as np
from networkx.utils import UnionFind

from ..circuit.kinds import KINDS, TRANSISTORS
from .arrays import Array, hysteresis, window
from .crossings import Verdict, judge_meetings
from .detection import Sheet
from .skeleton import Arm, Skeleton, thin_out
from .symbols import Symbol
from .views import UNIT

_PIN_REACH = 0.95 * UNIT
_GAP = 0.45 * UNIT
_GAP_IN_LINE = 1.3 * UNIT


@dataclass
class Tracing:
    """The items of `joined` are path numbers and (symbol number, pin) pairs."""

    symbols: list[Symbol]
    skeleton: Skeleton
    joined: UnionFind = field(default_factory=UnionFind)
    loose_pins: list[tuple[int, str]] = field(default_factory=list)
    unclaimed_ends: list[Arm] = field(default_factory=list)
    """Wire ends that no pin took. Those that no gap explains either are `loose_ends`."""
    loose_ends: list[Arm] = field(default_factory=list)
    unsure_meetings: list[Verdict] = field(default_factory=list)

    def __post_init__(self) -> None:
        paths = self.skeleton.paths
        self.points = np.vstack([*paths, np.full((1, 2), -1e4)])
        self.path_of = np.repeat(np.arange(len(paths) + 1), [*map(len, paths), 1])

    def nearest_path(self, at: Array) -> tuple[int, float]:
        distances = np.hypot(*(self.points - at).T)
        return int(self.path_of[distances.argmin()]), float(distances.min())


def _is_diagonal(symbol: Symbol) -> bool:
    span = np.ptp(list(symbol.pins.values()), axis=0) if len(symbol.pins) == 2 else np.array([0, 1])
    return bool(span.min() > 0.4 * span.max())


def _wire_mask(sheet: Sheet, symbols: list[Symbol]) -> Array:
    inked = (sheet.wires > 0.12) & (sheet.view > 70)  # where the network wavers along an unbroken stroke
    for text in sheet.marks["text"]:
        inked[window(text.box)] = False
    mask = hysteresis((sheet.wires > 0.35) | inked, sheet.wires > 0.7, least=4)
    for symbol in symbols:
        size = symbol.mark.size
        has_empty_corners = _is_diagonal(symbol) or "amp" in symbol.kind
        half = size / 4 if has_empty_corners else size / 2 - np.minimum(0.1 * UNIT, size / 6)
        if len(symbol.pins) == 2 and not has_empty_corners:  # a box resistor's long sides look like wire
            across = np.ptp(list(symbol.pins.values()), axis=0).argmin()
            half[across] = size[across] / 2
        mask[window(np.concatenate([symbol.mark.centre - half, symbol.mark.centre + half]))] = 0
        if symbol.kind in TRANSISTORS:  # so does the circle round a transistor
            first, _, second = (symbol.pins[pin] for pin in KINDS[symbol.kind].pins)
            band = np.where(np.abs(first - second).argmax() == np.arange(2), size / 6, size / 2 + 1)
            mask[window(np.concatenate([symbol.mark.centre - band, symbol.mark.centre + band]))] = 0
        if "in+" in symbol.pins:  # the side that holds the inputs looks like a wire between them
            first, second = symbol.pins["in+"], symbol.pins["in-"]
            cv2.polylines(mask, [np.array([2 * first - second, 2 * second - first], np.int32)], False, (0,), UNIT // 4)
    return mask


def _outwards(symbol: Symbol, pin: Array) -> Array:
    offset = pin - symbol.mark.centre
    if _is_diagonal(symbol):
        return offset / (np.hypot(*offset) + 1e-9)
    axis = np.abs(offset / symbol.mark.size).argmax()
    return np.eye(2)[axis] * np.sign(offset[axis])


def _reach_costs(start: Array, heading: Array, points: Array) -> Array:
    """Distance, with steps sideways or backwards counting extra."""
    steps = points - start
    ahead, aside = steps @ heading, np.abs(steps @ (heading[1], -heading[0]))
    return np.hypot(ahead, aside) + 0.7 * aside + (-ahead - 0.15 * UNIT).clip(0)


def _with_drawn_pins(symbol: Symbol, ends: list[Arm]) -> Symbol:
    """An IC has a pin wherever a wire ends at it, and a gate line may go on behind a transistor."""
    if symbol.kind in TRANSISTORS and len(symbol.pins) == 3:
        control = symbol.pins[KINDS[symbol.kind].pins[1]]
        back = -_outwards(symbol, control)
        behind = control + back * (np.abs(back) @ symbol.mark.size - 0.1 * UNIT)
        for end in ends:
            if end.heading @ back > 0.9 and _reach_costs(behind, back, end.points[:1])[0] < 0.3 * UNIT:
                channel = [at for at in symbol.pins.values() if at is not control]
                if min(abs((at - control) @ back[::-1]) for at in channel) > 0.2 * UNIT:
                    return replace(symbol, pins=symbol.pins | {"through": end.points[0]})
    if symbol.kind == "ground" or KINDS[symbol.kind].pins:
        return symbol
    centre, reach = symbol.mark.centre, symbol.mark.size / 2 + 0.25 * UNIT
    tips = [end.points[0] for end in ends if (np.abs(end.points[0] - centre) < reach).all()]
    tips.sort(key=lambda tip: np.arctan2(*(tip - centre)))
    return replace(symbol, pins={f"pin{number}": tip for number, tip in enumerate(tips, 1)})


def _attach_pins(tracing: Tracing) -> list[Arm]:
    """Return the wire ends that no pin took."""
    ends = tracing.skeleton.free_ends
    pins = [((i, pin), at, _outwards(s, at)) for i, s in enumerate(tracing.symbols) for pin, at in s.pins.items()]
    tips = np.reshape([end.points[0] for end in ends], (-1, 2))
    places, owners = np.reshape([at for _, at, _ in pins], (-1, 2)), np.array([key[0] for key, _, _ in pins])
    offers = []
    for number, (key, at, heading) in enumerate(pins):
        on_wires = _reach_costs(at, heading, tracing.points)
        targets: list[tuple[float, Hashable, int | None]] = [
            (on_wires.min() + 0.2 * UNIT, int(tracing.path_of[on_wires.argmin()]), None)
        ]
        to_tips = _reach_costs(at, heading, tips)
        targets += [(to_tips[e], ends[e].path, int(e)) for e in np.nonzero(to_tips < _PIN_REACH)[0]]
        to_pins = _reach_costs(at, heading, places)
        for other in np.nonzero((to_pins < _PIN_REACH) & (owners != key[0]))[0]:
            facing = heading @ pins[other][2] < -0.5
            targets.append((to_pins[other] + (0.1 if facing else 0.4) * UNIT, pins[other][0], None))
            if facing and to_pins[other] < 0.4 * UNIT:
                tracing.joined.union(key, pins[other][0])
        offers += [(cost, number, target, end) for cost, target, end in targets if cost < _PIN_REACH]
    attached, taken_by, used = set(), {}, set()
    for _, number, target, end in sorted(offers, key=lambda offer: offer[0]):
        key = pins[number][0]
        if key not in attached and taken_by.get(end) != key[0]:
            attached.add(key)
            tracing.joined.union(key, target)
            used.add(end)
            if end is not None:
                taken_by[end] = key[0]
    tracing.loose_pins = [key for key, _, _ in pins if key not in attached]
    return [end for number, end in enumerate(ends) if number not in used]


def _is_inked(sheet: Sheet, start: Array, end: Array) -> bool:
    """Whether an unbroken stroke runs straight between the points."""
    spots = np.linspace(start, end, int(np.hypot(*(end - start)) / 3) + 2)
    return all(sheet.view[window(np.tile(spot, 2), 1.5)].max(initial=0) > 35 for spot in spots)


def _close_gaps(tracing: Tracing, sheet: Sheet) -> None:
    """Strokes stop short, and printed wires are broken to let another pass."""
    boxes = [symbol.mark for symbol in tracing.symbols]
    ends = [
        e for e in tracing.unclaimed_ends if not any((np.abs(e.points[0] - b.centre) < b.size / 2).all() for b in boxes)
    ]
    pinned = {tracing.joined[n, pin] for n, symbol in enumerate(tracing.symbols) for pin in symbol.pins}
    stray = {end.path for end in ends if tracing.joined[end.path] not in pinned and len(end.points) < 1.2 * UNIT}
    for end in ends:
        tip, heading = end.points[0], -end.heading
        costs = _reach_costs(tip, heading, tracing.points)
        costs[(tracing.path_of == end.path) | ((tracing.points - tip) @ heading < -1)] = np.inf
        # A bare end that all but touches another wire is a break, however like a terminal it looks.
        if sheet.score_near("terminal", tip, 0.35 * UNIT) > (0.6 if costs.min() < _GAP else 0.4):
            tracing.loose_ends.append(end)
            continue
        in_line = [
            (cost, other.path)
            for other in ends
            if other.path != end.path and heading @ other.heading > 0.85
            if end.path not in stray or other.path not in stray
            if (cost := _reach_costs(tip, heading, other.points[:1])[0]) < 4 * _GAP_IN_LINE
            if cost < _GAP_IN_LINE or _is_inked(sheet, tip, other.points[0])
            if abs((other.points[0] - tip) @ (heading[1], -heading[0])) < 0.2 * UNIT
        ]
        if in_line:
            tracing.joined.union(end.path, min(in_line)[1])
        elif costs.min() < _GAP and len(end.points) > 0.3 * UNIT and end.path not in stray:  # an arrow, perhaps
            tracing.joined.union(end.path, int(tracing.path_of[costs.argmin()]))
        else:
            tracing.loose_ends.append(end)


def _join_through_lines(tracing: Tracing) -> None:
    """A "body" wire that reaches only other gates is the gate line going on."""
    joined, roles = tracing.joined, defaultdict(set)
    for number, symbol in enumerate(tracing.symbols):
        for pin in symbol.pins:
            roles[joined[number, pin]].add(pin)
    for number, symbol in enumerate(tracing.symbols):
        if "body" in symbol.pins and roles[joined[number, "body"]] - {"through"} == {"body", "gate"}:
            joined.union((number, "body"), (number, "through"))
            pins = {"through" if pin == "body" else pin: at for pin, at in symbol.pins.items()}
            tracing.symbols[number] = replace(symbol, pins=pins)
    for number, symbol in enumerate(tracing.symbols):
        if "through" in symbol.pins:
            joined.union((number, "through"), (number, "gate" if "gate" in symbol.pins else "base"))


def trace(sheet: Sheet, symbols: list[Symbol]) -> Tracing:
    skeleton = thin_out(_wire_mask(sheet, symbols))
    tracing = Tracing([_with_drawn_pins(symbol, skeleton.free_ends) for symbol in symbols], skeleton)
    joined, tracing.unclaimed_ends = tracing.joined, _attach_pins(tracing)
    pinned = {joined[n, pin]: symbol.kind for n, symbol in enumerate(tracing.symbols) for pin in symbol.pins}
    leads = {path: pinned[joined[path]] for path in range(len(skeleton.paths)) if joined[path] in pinned}
    for verdict in judge_meetings(skeleton.meetings, sheet, [symbol.kind for symbol in symbols], leads):
        for paths in verdict.groups:
            joined.union(*paths)
        tracing.unsure_meetings += [] if verdict.is_sure else [verdict]
    _close_gaps(tracing, sheet)
    _join_through_lines(tracing)
    joined.union("ground", *((n, "port") for n, symbol in enumerate(symbols) if symbol.kind == "ground"))
    return tracing
