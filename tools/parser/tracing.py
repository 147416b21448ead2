"""Join wires and pins into nets."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from networkx.utils import UnionFind

from .arrays import Array
from .crossings import judge_meetings
from .detection import Sheet, clearances
from .gaps import bridge_gaps, reach_costs
from .links import Link, with_links
from .pins import as_wired, with_back_pins_settled
from .skeleton import Arm, Skeleton, thin_out, with_stubs
from .symbols import Symbol
from .views import UNIT
from .wire_mask import only_inked, wire_mask, without_outlines

_PIN_REACH = 0.95 * UNIT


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

    def pins_by_net(self) -> Counter[Hashable]:
        return Counter(self.joined[n, pin] for n, symbol in enumerate(self.symbols) for pin in symbol.pins)

    def clear_of_symbols(self, points: list[Array]) -> Array:
        return clearances([symbol.mark for symbol in self.symbols], points)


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
        if len(tracing.symbols[key[0]].pins) == 1 and on_wires.min() > 0.35 * UNIT:
            del targets[0]  # an arrow beside a wire looks like a ground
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
    for cost, number, target, end in offers:  # a pin that abuts another may have a wire as well
        if end is not None and end not in used and cost < 0.3 * UNIT and pins[number][0][1] != "through":
            tracing.sure.union(pins[number][0], target)
            used.add(end)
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


def trace(sheet: Sheet, symbols: list[Symbol]) -> Tracing:
    pins = [(at, symbol.outwards(at)) for symbol in symbols for pin, at in symbol.pins.items() if pin != "through"]
    skeleton = thin_out(mask := wire_mask(sheet, symbols))
    tidied = without_outlines(only_inked(mask, sheet) if skeleton.is_ruled else mask, skeleton.paths, symbols)
    skeleton = skeleton if np.array_equal(tidied, mask) else thin_out(tidied)
    skeleton = with_stubs(skeleton, pins)
    tracing = Tracing(as_wired(symbols, skeleton.free_ends), skeleton)
    sure, tracing.unclaimed_ends = tracing.sure, _attach_pins(tracing)
    pinned = {sure[n, pin]: symbol.kind for n, symbol in enumerate(tracing.symbols) for pin in symbol.pins}
    leads = {path: pinned[sure[path]] for path in range(len(skeleton.paths)) if sure[path] in pinned}
    groups, tracing.links = judge_meetings(skeleton, sheet, [symbol.kind for symbol in symbols], leads)
    for paths in groups:
        sure.union(*paths)
    _close_gaps(tracing, sheet)
    sure.union("ground", *((n, "port") for n, symbol in enumerate(symbols) if symbol.kind == "ground"))
    tracing.rejoin()
    tracing.symbols = with_back_pins_settled(tracing.symbols, tracing.joined, sure)
    tracing.rejoin()
    return tracing
