"""Random circuits that are placed first and then routed: stacked transistors, chips with their parts, bridges."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ...tools.parser.arrays import Array
from .drawing import Drawing
from .parts import DEVICES, TWO_PIN, add_two_pin, end_off, lines_for, pick
from .routing import Router
from .shapes import Shape

_IN_STACKS = {"resistor": 5, "capacitor": 3, "current_source": 3, "inductor": 1, "diode": 1, "voltage_source": 0.7}
_GATES: dict[str, float] = dict.fromkeys(("and", "or", "xor", "nand", "nor", "not"), 1.0)


def _router(drawing: Drawing, width: float, height: float, kinds: Mapping[str, float]) -> Router:
    frame = np.array([-1.6, -1.1, width + 1.6, height + 1.1])
    return Router(drawing, frame, partial(add_two_pin, drawing, kinds=kinds))


def _placed(router: Router, kind: str, at: Array, linear: Array) -> Shape:
    shape = router.drawing.place(kind, at, linear, *lines_for(kind, router.drawing))
    router.reserve(shape.bounds())
    return shape


def _end(router: Router, tip: Array, way: tuple[int, int]) -> None:
    hits, limit = router.cast(tip, way)
    end = tip + np.multiply(way, min(router.chance.uniform(0.1, 0.6), max(0, min([*hits, limit]) - 0.6)))
    router.lay(tip, end)
    router.reserve(np.sort([end + 0.3 * np.abs(way[::-1]), end + 0.5 * np.array(way) - 0.3 * np.abs(way[::-1])], 0))
    end_off(router.drawing, end, way)


def _wire_up(router: Router, part_share: float, open_share: float) -> None:
    chance = router.chance
    chance.shuffle(router.ports)
    while router.ports:
        tip, way = router.ports.pop()
        if chance.random() < open_share or not router.walk(tip, way, part_share):
            _end(router, tip, way)
    for _ in range(chance.randint(2, 16)):
        router.branch(max(part_share, 0.4))
    router.finish()


def _stacked_transistor(router: Router, kind: str, at: Array, facing: int) -> tuple[Array, Array]:
    """Return its upper and lower pin."""
    chance, flip = router.chance, -1 if kind[0] == "p" else 1
    shape = _placed(router, kind, at, np.diag([-facing, flip]))
    captions = router.drawing.captions
    if (
        router.drawing.snug
        and captions
        and np.array_equal(captions[-1].around, shape.bounds())
        and chance.random() < 0.4
    ):
        name, size = captions.pop().lines[0][:4].rstrip("_'= "), chance.uniform(0.2, 0.3)  # in the hollow of the symbol
        shape.labels.append(
            (name, (at[0] - facing * chance.uniform(-0.1, 0.1) - facing * 0.25 * size * len(name), at[1]), size)
        )
    control = np.array(shape.pins.get("gate") or shape.pins["base"])
    router.open_port(control, (facing, 0))
    if "body" in shape.pins:
        router.open_port(shape.pins["body"], (-facing, 0))
    elif chance.random() < 0.15:
        router.open_port(shape.run_through(control, (-facing, 0)), (-facing, 0))
    channel = [np.array(shape.pins[pin]) for pin in ("drain", "source", "collector", "emitter") if pin in shape.pins]
    upper, lower = sorted(channel, key=lambda pin: pin[1])
    return np.array([at[0], upper[1]]), np.array([at[0], lower[1]])


def stacks(drawing: Drawing) -> None:
    """Columns of transistors between two rails, as in a figure of an integrated circuit."""
    chance, loose = drawing.chance, drawing.chance.uniform(0, 0.8) + 0.6 * drawing.by_hand
    xs = np.cumsum([0] + [chance.uniform(1.9, 2.9) + loose for _ in range(chance.choice((1, 2, 3, 3, 4, 5)))])
    ys = np.cumsum([chance.uniform(1.3, 2) + loose for _ in range(chance.randint(2, 4))]) - 0.4
    height, kinds = ys[-1] + 1 + loose, chance.choice((("pmos", "nmos"),) * 3 + (("pnp", "npn"),))
    router, railed = _router(drawing, xs[-1], height, _IN_STACKS), [chance.random() < share for share in (0.85, 0.6)]
    for y in np.array([0, height])[railed]:
        overhang = chance.choice((0, 0, 0.5))
        router.lay((-overhang, y), (xs[-1] + overhang, y))
        drawing.heavy_rows += [y] * (chance.random() < 0.3)
    for x in xs:
        first, last = (0, len(ys)) if chance.random() < 0.6 else sorted(chance.sample(range(len(ys) + 1), 2))
        spans, facing = [], chance.choice((1, -1))
        for row in range(first, last):
            centre, roll = np.array([x, ys[row]]), chance.random()
            if roll < 0.68 or (not spans and row == last - 1):
                kind = kinds[row / (len(ys) - 1) + chance.gauss(0, 0.3) > 0.5]
                spans.append(_stacked_transistor(router, kind, centre, facing * chance.choice((1, 1, 1, -1))))
            elif roll < 0.82:
                spans.append((centre - (0, 0.65), centre + (0, 0.65)))
                router.add_part(*spans[-1])
                router.reserve(np.concatenate([centre - (0.4, 0.6), centre + (0.4, 0.6)]))
        for (_, lower), (upper, _) in zip(spans, spans[1:], strict=False):
            router.lay(lower, upper)
        for side, pin, outermost in ((0, spans[0][0], first == 0), (1, spans[-1][1], last == len(ys))):
            if outermost and railed[side]:
                router.lay(pin, (x, side * height))
            elif outermost:
                _end(router, pin, (0, 2 * side - 1))
            else:
                router.open_port(pin, (0, 2 * side - 1))
    _wire_up(router, 0.12, 0.08)


def chips(drawing: Drawing) -> None:
    """Chips, amplifiers or gates in a row."""
    chance, roll = drawing.chance, drawing.chance.random()
    kinds = {"ic": 1.0} if roll < 0.5 else _GATES if roll < 0.62 else DEVICES | {"opamp": 50, "amplifier": 15}
    count, pitch = (1, 7.0) if roll < 0.5 else (chance.randint(1, 3), chance.uniform(3.6, 4.6))
    width, height = count * pitch + 1, chance.uniform(6.5, 8.5) - 1.5 * (roll >= 0.5)
    router = _router(drawing, width, height, TWO_PIN | {"resistor": 90, "capacitor": 40})
    for y in (0, height):
        router.lay((0, y), (width, y))
    add_two_pin(drawing, (0, 0), (0, height), TWO_PIN | {"battery": 50, "voltage_source": 50})
    router.reserve(np.array([-0.5, 0.2, 0.5, height - 0.2]))
    for index in range(count):
        at = np.array([1 + (index + 0.5) * pitch, height / 2 + chance.uniform(-0.6, 0.6)])
        kind = pick(kinds, chance)
        shape = _placed(router, kind, at, np.diag([1, 1 if kind == "ic" else chance.choice((1, -1))]))
        for pin in shape.pins.values():
            router.open_port(pin, shape.outwards(pin), 0.2)
    if chance.random() < 0.6:
        _end(router, np.array([chance.uniform(0.5, width), height]), (0, 1))
    _wire_up(router, 0.7, 0.12)


def bridge(drawing: Drawing) -> None:
    """A diamond of diodes or resistors, fed at top and bottom, with a meter across it or a load beside it."""
    chance, (across, down) = drawing.chance, (drawing.chance.uniform(1.5, 2.6) for _ in "xy")
    down, rectifies = float(np.clip(down, 0.75 * across, 1.3 * across)), chance.random() < 0.55
    top, right, bottom, left = corners = np.array([[0, -down], [across, 0], [0, down], [-across, 0]])
    arms = {"diode": 1.0} if rectifies else {"resistor": 12, "variable_resistor": 1, "capacitor": 1, "inductor": 1}
    for start, end in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        add_two_pin(drawing, start, end, arms)
    x, y = -across - chance.uniform(1.8, 2.8), down + chance.uniform(0.3, 0.8)
    drawing.wire(top, (0, -y), (x, -y))
    drawing.wire(bottom, (0, y), (x, y))
    add_two_pin(drawing, (x, -y), (x, y), {"ac_voltage_source": 6 * rectifies + 1, "battery": 3, "voltage_source": 2})
    if rectifies or across < 1.8:
        near, low = -across - 0.5, y + 0.7
        drawing.wire(left, (near, 0), (near, y - 0.3))
        (drawing.hop if drawing.hops or not drawing.dotted else drawing.wire)((near, y - 0.3), (near, y + 0.3))
        drawing.wire((near, y + 0.3), (near, low), (across + 1.5, low))
        drawing.wire(right, (across + 1.5, 0))
        add_two_pin(drawing, (across + 1.5, 0), (across + 1.5, low), TWO_PIN | {"resistor": 100})
    else:
        add_two_pin(drawing, left, right, {"ammeter": 2, "voltmeter": 2, "resistor": 2})
    for corner in corners if drawing.dotted else ():
        drawing.dot(corner)
