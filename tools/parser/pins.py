"""Let the wires that reach a symbol correct its pins."""

from collections import defaultdict
from dataclasses import replace

import numpy as np
from networkx.utils import UnionFind
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from ..circuit.kinds import KINDS, MOSFETS, TRANSISTORS
from ..circuit.names import unused
from .arrays import Array
from .detection import gap
from .gaps import reach_costs
from .skeleton import Arm
from .symbols import Symbol, windings
from .views import UNIT

_SIDES = {(-1, 0): "left", (1, 0): "right", (0, -1): "top", (0, 1): "bottom"}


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


def _reseated(symbol: Symbol, tips: Array) -> Symbol:
    """Where just as many wires arrive as it has pins, they show where the pins are."""
    if symbol.kind in TRANSISTORS or len(symbol.pins) < 2:
        return symbol
    tips = tips[gap(symbol.mark, tips) < 0.12]
    if len(tips) != len(symbol.pins):
        return symbol
    apart = cdist(list(symbol.pins.values()), tips)
    if apart.min(axis=0).max() < 0.45 * UNIT:
        return symbol
    if symbol.kind == "transformer":
        return replace(symbol, pins=windings(list(tips), int(np.ptp(tips, axis=0).argmin())))
    return replace(symbol, pins=dict(zip(symbol.pins, tips[linear_sum_assignment(apart**2)[1]], strict=True)))


def as_wired(symbols: list[Symbol], ends: list[Arm]) -> list[Symbol]:
    tips = np.reshape([end.points[0] for end in ends if len(end.points) > 0.5 * UNIT], (-1, 2))
    return [_with_drawn_pins(_reseated(symbol, tips), ends) for symbol in symbols]


def _back_role(symbol: Symbol, behind: list[str], at_control: list[str]) -> str:
    """A wire from behind that reaches only gates is the gate line going on. One that leaves a driven gate and reaches
    no pin at all is a body, tied to some label."""
    if "body" in symbol.pins:
        return "through" if set(behind) - {"through"} == {"body", "gate"} else "body"
    is_driven = set(at_control) - {"gate", "through"}
    return "body" if symbol.kind in MOSFETS and len(behind) == 1 and is_driven else "through"


def with_back_pins_settled(symbols: list[Symbol], joined: UnionFind, sure: UnionFind) -> list[Symbol]:
    """Tell bodies from through lines, and add to `sure` the joins that lie inside the transistors."""
    roles, settled = defaultdict(list), list(symbols)
    for number, symbol in enumerate(symbols):
        for pin in symbol.pins:
            roles[joined[number, pin]].append(pin)
    for number, symbol in enumerate(symbols):
        for pin in symbol.pins.keys() & {"body", "through"}:
            control = number, KINDS[symbol.kind].pins[1]
            role = _back_role(symbol, roles[joined[number, pin]], roles[joined[control]])
            role = "body" if symbol.kind in MOSFETS and joined[number, pin] == joined[number, "source"] else role
            sure.union((number, pin), (number, role), *[control] * (role == "through"))
            settled[number] = replace(symbol, pins={role if p == pin else p: at for p, at in symbol.pins.items()})
    # A figure that shows many bodies shows them all, and those with no wire lie at their sources.
    mosfets = {number: symbol for number, symbol in enumerate(settled) if symbol.kind in MOSFETS}
    shows_all = 3 * sum("body" in symbol.pins for symbol in mosfets.values()) > max(6, len(mosfets))
    for number, symbol in mosfets.items():
        if symbol.pins.get("body", symbol.pins["source"] if shows_all else None) is symbol.pins["source"]:
            settled[number] = replace(symbol, pins=symbol.pins | {"body": symbol.pins["source"]})
            sure.union((number, "body"), (number, "source"))
    return settled
