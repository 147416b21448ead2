"""Join wires and pins into nets."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np
from networkx.utils import UnionFind
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..circuit.kinds import KINDS, MOSFETS, TRANSISTORS
from ..circuit.names import unused
from .arrays import Array
from .crossings import judge_meetings
from .detection import Sheet, clearances, gap
from .gaps import bridge_gaps, reach_costs
from .links import Link, with_links
from .skeleton import Arm, Skeleton, thin_out, with_stubs
from .symbols import Symbol, windings
from .views import UNIT
from .wire_mask import only_inked, wire_mask, without_outlines

_PIN_REACH = 0.95 * UNIT
_SIDES = {(-1, 0): "left", (1, 0): "right", (0, -1): "top", (0, 1): "bottom"}


@dataclass
class Tracing:
    """What is joined are path numbers, (symbol number, pin) pairs and "ground"."""

    symbols: list[Symbol]
    skeleton: Skeleton
    sure: UnionFind = field(default_factory=UnionFind)
    links: list[Link] = field(default_factory=list)
    joined: UnionFind = field(default_factory=UnionFind)
    """The sure joins and the likelier links."""
    loose_pins: list[tuple[int, str]] = field(default_factory=list)
    unclaimed_ends: list[Arm] = field(default_factory=list)
    """Wire ends that no pin took. Those that no gap explains either are `loose_ends`."""
    loose_ends: list[Arm] = field(default_factory=list)

    def rejoin(self) -> None:
        self.joined = with_links(self.sure, self.links)

    def clear_of_symbols(self, points: list[Array]) -> Array:
        return clearances([symbol.mark for symbol in self.symbols], points)


def _with_drawn_pins(symbol: Symbol, ends: list[Arm]) -> Symbol:
    """An IC has a pin wherever a wire ends at it, and a gate line may go on behind a transistor."""
    if "body" in symbol.pins:  # with no wire of its own, it is tied to the source inside the symbol
        apart = cdist(np.reshape([end.points[0] for end in ends], (-1, 2)), list(symbol.pins.values()))
        if not ((apart.argmin(axis=1) == list(symbol.pins).index("body")) & (apart.min(axis=1) < 0.4 * UNIT)).any():
            return replace(symbol, pins=symbol.pins | {"body": symbol.pins["source"]})
    if symbol.kind in TRANSISTORS and len(symbol.pins) == 3:
        control = symbol.pins[KINDS[symbol.kind].pins[1]]
        back = -symbol.outwards(control)
        behind = control + back * (np.abs(back) @ symbol.mark.size - 0.1 * UNIT)
        for end in ends:
            if end.heading @ back > 0.9 and reach_costs(behind, back, end.points[:1])[0] < 0.3 * UNIT:
                channel = [at for at in symbol.pins.values() if at is not control]
                if min(abs((at - control) @ back[::-1]) for at in channel) > 0.2 * UNIT:
                    return replace(symbol, pins=symbol.pins | {"through": end.points[0]})
    if symbol.kind == "ground" or KINDS[symbol.kind].pins:
        return symbol
    centre, reach = symbol.mark.centre, symbol.mark.size / 2 + 0.25 * UNIT
    tips = [end.points[0] for end in ends if (np.abs(end.points[0] - centre) < reach).all()]
    pins: dict[str, Array] = {}
    for tip in sorted(tips, key=sum):
        side = _SIDES[tuple(symbol.outwards(tip).astype(int).tolist())]
        pins[unused(side, pins)] = tip
    return replace(symbol, pins=pins)


def _reseated(symbol: Symbol, ends: list[Arm]) -> Symbol:
    """Where just as many wires arrive as it has pins, they show where the pins are."""
    if symbol.kind in TRANSISTORS or len(symbol.pins) < 2:
        return symbol
    tips = np.reshape([end.points[0] for end in ends if len(end.points) > 0.5 * UNIT], (-1, 2))
    tips = tips[gap(symbol.mark, tips) < 0.12]
    if len(tips) != len(symbol.pins):
        return symbol
    apart = cdist(list(symbol.pins.values()), tips)
    if apart.min(axis=0).max() < 0.45 * UNIT:
        return symbol
    if symbol.kind == "transformer":
        return replace(symbol, pins=windings(list(tips), int(np.ptp(tips, axis=0).argmin())))
    return replace(symbol, pins=dict(zip(symbol.pins, tips[linear_sum_assignment(apart**2)[1]], strict=True)))


def _attach_pins(tracing: Tracing) -> list[Arm]:
    """Return the wire ends that no pin took."""
    ends = tracing.skeleton.free_ends
    pins = [((i, pin), at, s.outwards(at)) for i, s in enumerate(tracing.symbols) for pin, at in s.pins.items()]
    pins = [pin for pin in pins if pin[0][1] != "body" or pin[1] is not tracing.symbols[pin[0][0]].pins["source"]]
    tips = np.reshape([end.points[0] for end in ends], (-1, 2))
    places, owners = np.reshape([at for _, at, _ in pins], (-1, 2)), np.array([key[0] for key, _, _ in pins])
    offers = []
    for number, (key, at, heading) in enumerate(pins):
        on_wires = reach_costs(at, heading, tracing.skeleton.points)
        targets: list[tuple[float, Hashable, int | None]] = [
            (on_wires.min() + 0.2 * UNIT, int(tracing.skeleton.path_of[on_wires.argmin()]), None)
        ]
        to_tips = reach_costs(at, heading, tips)
        targets += [(to_tips[e], ends[e].path, int(e)) for e in np.nonzero(to_tips < _PIN_REACH)[0]]
        to_pins = reach_costs(at, heading, places)
        for other in np.nonzero((to_pins < _PIN_REACH) & (owners != key[0]))[0]:
            facing = heading @ pins[other][2] < -0.5
            targets.append((to_pins[other] + (0.1 if facing else 0.4) * UNIT, pins[other][0], None))
            if facing and to_pins[other] < 0.4 * UNIT:
                tracing.sure.union(key, pins[other][0])
        offers += [(cost, number, target, end) for cost, target, end in targets if cost < _PIN_REACH]
    attached, taken_by, used = set(), {}, set()
    for _, number, target, end in sorted(offers, key=lambda offer: offer[0]):
        key = pins[number][0]
        if key not in attached and taken_by.get(end) != key[0]:
            attached.add(key)
            tracing.sure.union(key, target)
            used.add(end)
            if end is not None:
                taken_by[end] = key[0]
    tracing.loose_pins = [key for key, _, _ in pins if key not in attached and key[1] != "through"]
    return [end for number, end in enumerate(ends) if number not in used]


def _close_gaps(tracing: Tracing, sheet: Sheet) -> None:
    sure, tips = tracing.sure, [end.points[0] for end in tracing.unclaimed_ends]
    ends = list(compress(tracing.unclaimed_ends, tracing.clear_of_symbols(tips) > 0))
    pinned = {sure[n, pin] for n, symbol in enumerate(tracing.symbols) for pin in symbol.pins}
    stray = {end.path for end in ends if sure[end.path] not in pinned and len(end.points) < 1.2 * UNIT}
    links = bridge_gaps(sheet, tracing.skeleton, ends, stray)
    tracing.links += {frozenset(link.ends): link for link in links.values()}.values()
    tracing.loose_ends = [end for index, end in enumerate(ends) if index not in links or links[index].odds <= 0]


def _join_through_lines(tracing: Tracing) -> None:
    """A "body" wire that reaches only other gates is the gate line going on. One that leaves a driven gate and
    reaches no pin at all is a body, tied to some label."""
    joined, roles = tracing.joined, defaultdict(set)
    uses = Counter(joined[number, pin] for number, symbol in enumerate(tracing.symbols) for pin in symbol.pins)
    for number, symbol in enumerate(tracing.symbols):
        for pin in symbol.pins:
            roles[joined[number, pin]].add(pin)
    for number, symbol in enumerate(tracing.symbols):
        if "body" in symbol.pins and roles[joined[number, "body"]] - {"through"} == {"body", "gate"}:
            tracing.sure.union((number, "body"), (number, "through"))
            pins = {"through" if pin == "body" else pin: at for pin, at in symbol.pins.items()}
            tracing.symbols[number] = replace(symbol, pins=pins)
        elif symbol.kind in MOSFETS and "through" in symbol.pins and uses[joined[number, "through"]] == 1:
            if roles[joined[number, "gate"]] - {"gate", "through"}:
                tracing.sure.union((number, "body"), (number, "through"))
                pins = {"body" if pin == "through" else pin: at for pin, at in symbol.pins.items()}
                tracing.symbols[number] = replace(symbol, pins=pins)
    for number, symbol in enumerate(tracing.symbols):
        if "through" in symbol.pins:
            tracing.sure.union((number, "through"), (number, "gate" if "gate" in symbol.pins else "base"))


def _tie_bodies(tracing: Tracing) -> None:
    """A figure that shows many bodies shows them all, and those with no wire lie at their sources."""
    mosfets = {n: symbol for n, symbol in enumerate(tracing.symbols) if symbol.kind in MOSFETS}
    shows_all = 3 * sum("body" in symbol.pins for symbol in mosfets.values()) > max(6, len(mosfets))
    for number, symbol in mosfets.items():
        if symbol.pins.get("body", symbol.pins["source"] if shows_all else None) is symbol.pins["source"]:
            tracing.symbols[number] = replace(symbol, pins=symbol.pins | {"body": symbol.pins["source"]})
            tracing.sure.union((number, "body"), (number, "source"))


def trace(sheet: Sheet, symbols: list[Symbol]) -> Tracing:
    pins = [(at, symbol.outwards(at)) for symbol in symbols for pin, at in symbol.pins.items() if pin != "through"]
    skeleton = thin_out(mask := wire_mask(sheet, symbols))
    tidied = without_outlines(only_inked(mask, sheet) if skeleton.is_ruled else mask, skeleton.paths, symbols)
    skeleton = skeleton if np.array_equal(tidied, mask) else thin_out(tidied)
    skeleton = with_stubs(skeleton, pins)
    tracing = Tracing(
        [_with_drawn_pins(_reseated(s, skeleton.free_ends), skeleton.free_ends) for s in symbols], skeleton
    )
    sure, tracing.unclaimed_ends = tracing.sure, _attach_pins(tracing)
    pinned = {sure[n, pin]: symbol.kind for n, symbol in enumerate(tracing.symbols) for pin in symbol.pins}
    leads = {path: pinned[sure[path]] for path in range(len(skeleton.paths)) if sure[path] in pinned}
    groups, tracing.links = judge_meetings(skeleton, sheet, [symbol.kind for symbol in symbols], leads)
    for paths in groups:
        sure.union(*paths)
    _close_gaps(tracing, sheet)
    sure.union("ground", *((n, "port") for n, symbol in enumerate(symbols) if symbol.kind == "ground"))
    tracing.rejoin()
    _join_through_lines(tracing)
    _tie_bodies(tracing)
    tracing.rejoin()
    return tracing
