"""Transistors, amplifiers, gates and other symbols with many pins, and grounds. Inputs are on the left."""

from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from . import labels
from .page import Point
from .shapes import Shape, arrow_head, minus, plus
from .strokes import arc, line, rectangle
from .two_pin_symbols import Form, coil, diode

_FLIP = np.array([1, -1])


def bipolar(kind: str, chance: Random, by_hand: bool) -> Shape:
    bar, height = -chance.uniform(0.3, 0.5), chance.uniform(0.26, 0.38)
    root, reach = chance.uniform(0, 0.17), chance.uniform(0.3, 0.45)
    end, start = reach + 0.12, bar - chance.uniform(0.15, 0.3)
    shape = Shape({"collector": (0, -end), "emitter": (0, end)})
    leg = line(bar, root, 0, reach, 0, end)
    shape.add(leg, leg * _FLIP, minus(bar, 0, height, True))
    if not by_hand and chance.random() < 0.4:
        shape.add(rectangle(bar - 0.04, -height, bar, height), filled=True)
    size, filled = chance.uniform(0.17, 0.27), chance.random() < (0.3 if by_hand else 0.8)
    tail, tip = (leg[1], leg[0]) if kind == "pnp" else (leg[0], leg[1])
    shape.add(arrow_head(tail, tail + (tip - tail) * chance.uniform(0.7, 1), size), filled=filled)
    if chance.random() < 0.45:
        shape.add(arc(bar * 0.55, 0, end - 0.04, end - 0.04))
        start = min(start, bar * 0.55 - end + 0.04)
    if kind == "phototransistor":
        for y in (-0.15, 0.15):
            shape.arrow((start - 0.35, y - 0.25), (start, y), 0.14, filled)
    else:
        shape.add(line(start, 0, bar, 0)).pins["base"] = (start, 0)
    return shape


def _pointing(start: Point, end: Point, forwards: bool, size: float) -> Array:
    return arrow_head(start, end, size) if forwards else arrow_head(end, start, size)


def field_effect(kind: str, chance: Random, by_hand: bool) -> Shape:
    bar, reach, gap = -chance.uniform(0.28, 0.48), chance.uniform(0.2, 0.33), chance.uniform(0.08, 0.14)
    end, start, is_n, roll = reach + 0.2, bar - 0.4, kind[0] == "n", chance.random()
    size, filled = chance.uniform(0.17, 0.24), chance.random() < (0.3 if by_hand else 0.85)
    gate_y = reach * (chance.random() < 0.4 and (roll > 0.5 or "jfet" in kind))
    shape = Shape({"drain": (0, -end), "source": (0, end), "gate": (start, gate_y)})
    leg = line(bar, reach, 0, reach, 0, end)
    shape.add(leg, leg * _FLIP)
    if roll > 0.65 and "mos" in kind:
        shape.add(*(minus(bar, y, reach * 0.33, True) for y in (-reach, 0, reach)))
    else:
        shape.add(minus(bar, 0, reach + chance.uniform(0, 0.12), True))
    if "jfet" in kind:
        ends = (start + 0.08, gate_y), (bar, gate_y)
        shape.add(line(start, gate_y, bar, gate_y))
        shape.add(_pointing(*ends, is_n, size), filled=filled)
    else:
        bubble = 0.16 * (roll < 0.18 and not is_n)
        shape.add(minus(bar - gap, 0, reach, True), line(start, gate_y, bar - gap - bubble, gate_y))
        if bubble:
            shape.add(arc(bar - gap - 0.08, 0, 0.08, 0.08))
        elif roll > 0.5:
            shape.add(_pointing((-0.04, 0), (bar, 0), is_n, size), filled=filled)
            if roll < 0.58:
                shape.add(line(bar, 0, 0.12, 0)).pins["body"] = (0.12, 0)
            else:
                shape.add(line(bar, 0, 0, 0, 0, reach))
        elif roll >= 0.18:
            shape.add(_pointing((bar, reach), (0, reach), is_n, size), filled=filled)
    if roll > 0.88 and "mos" in kind:
        way = -0.08 if is_n else 0.08
        shape.add(line(0, -reach, 0.2, -reach, 0.2, reach, 0, reach), minus(0.2, way, 0.09))
        shape.add(line(0.11, -way, 0.29, -way, 0.2, way, 0.11, -way), filled=True)
    if roll > 0.58 and chance.random() < 0.55:
        shape.add(arc(bar / 2, 0, end + 0.03, end + 0.03))
    return shape


def amplifier(kind: str, chance: Random, by_hand: bool) -> Shape:
    half = chance.uniform(0.35, 0.6) if kind in ("amplifier", "not") else chance.uniform(0.6, 1)
    height = half * chance.uniform(0.85, 1.15)
    shape = Shape({"out": (half, 0)}).add(line(-half, -height, half, 0, -half, height, -half, -height))
    if kind in ("amplifier", "not"):
        shape.pins["in"] = (-half, 0)
        if kind == "not":
            shape.add(arc(half + 0.08, 0, 0.08, 0.08)).pins["out"] = (half + 0.16, 0)
        return shape
    y, sign = height * chance.uniform(0.35, 0.55), chance.uniform(0.07, 0.12)
    shape.pins |= {"in+": (-half, y), "in-": (-half, -y)}
    shape.add(*plus(0.22 - half, y, sign), minus(0.22 - half, -y, sign, chance.random() < 0.15))
    if kind == "diff_amplifier":
        del shape.pins["out"]
        shape.pins |= {"out+": (half, -y), "out-": (half, y)}
        shape.add(*(line(half - 2 * half * y / height, at, half, at) for at in (-y, y)))
        return shape.add(*plus(-0.2 * half, -0.6 * y, 0.07), minus(-0.2 * half, 0.6 * y, 0.07))
    if chance.random() < 0.35:
        shape.pins |= {"v+": (0, -height), "v-": (0, height)}
        shape.add(line(0, -height, 0, -height / 2), line(0, height, 0, height / 2))
    if chance.random() < 0.25:
        shape.letters.append((chance.choice(("A", "A_1", "U1", "741")), (-0.1 * half, 0), 0.25))
    return shape


def gate(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, height = chance.uniform(0.45, 0.65), chance.uniform(0.38, 0.52)
    shape = Shape({"in1": (-half, -height / 2), "in2": (-half, height / 2), "out": (half, 0)})
    if "and" in kind:
        shape.add(np.vstack([(-half, -height), arc(0, 0, half, height, -90, 90), (-half, height), (-half, -height)]))
    else:
        side = line(-half, height, -0.1, height * 0.95, half * 0.55, height * 0.6, half, 0)
        back = arc(-half, 0, 0.2, height, -90, 90)
        shape.add(side, side * _FLIP, back, *[back - (0.14, 0)] * (kind == "xor"))
        shape.add(*(line(-half, y, 0.17 - half, y) for y in (-height / 2, height / 2)))
    if kind[0] == "n":
        shape.add(arc(half + 0.08, 0, 0.08, 0.08)).pins["out"] = (half + 0.16, 0)
    return shape


def transformer(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, apart = chance.uniform(0.45, 0.8), chance.uniform(0.38, 0.52)
    shape = Shape({"p1": (-apart, -half), "p2": (-apart, half), "s1": (apart, -half), "s2": (apart, half)})
    winding = coil(chance, half)[:, ::-1] + (apart, 0)
    shape.add(winding, winding * (-1, 1))
    if chance.random() < 0.75:
        shape.add(minus(-0.05, 0, half, True), minus(0.05, 0, half, True))
    return shape


def boxed(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, height = chance.uniform(0.6, 1.1), chance.uniform(0.55, 1.1)
    rows = np.linspace(-height, height, (chance.randint(1, 4) if kind == "ic" else 2) + 2)[1:-1]
    spots = [(x, y) for x in (-half, half) for y in rows]
    shape = Shape({}).add(rectangle(-half, -height, half, height))
    if kind == "ic":
        spots += [(0, y) for y in (-height, height) if chance.random() < 0.6]
        shape.letters.append((labels.value("U", chance), (0, 0), 0.24))
        shape.letters += [(str(chance.randint(1, 8)), (x * 0.82, y * 0.85), 0.16) for x, y in spots if y]
    else:
        y, upright = rows[1], np.array([[0, 0.6], [0.6, 0]])
        shape.add(*(line(x, at, x * 0.55, at) for x, at in spots))
        if kind == "relay":
            shape.add(coil(chance, y)[:, ::-1] - (0.55 * half, 0), line(0.55 * half, y, 0.3 * half, -0.6 * y))
        else:
            light = diode("diode", chance, by_hand).mapped(upright, np.array([-0.55 * half, 0]))
            eye = bipolar("phototransistor", chance, by_hand).mapped(np.eye(2) / 2, np.array([0.55 * half, 0]))
            shape.add(*light.strokes, *light.fills, *eye.strokes, *eye.fills)
    shape.pins = {str(number): spot for number, spot in enumerate(spots, 1)}
    return shape


def ground(kind: str, chance: Random, by_hand: bool) -> Shape:
    """Like every one-pin symbol, it hangs to the right of its pin."""
    width, roll = chance.uniform(0.2, 0.42), chance.random()
    shape = Shape({"port": (0, 0)}).add(line(0, 0, 0.1, 0))
    if kind == "antenna":
        return shape.add(line(0.6, -width, 0.1, 0, 0.6, width), line(0, 0, 0.6, 0), minus(0.6, 0, width, True))
    shape.add(minus(0.1, 0, width, True))
    if roll < 0.65:
        bars, step = chance.choice((2, 3, 3, 3, 3, 4)), chance.uniform(0.08, 0.17)
        taper = (chance.uniform(0.3, 1) if by_hand else 1) / (bars - 0.4)
        return shape.add(*(minus(0.1 + i * step, 0, width * (1 - i * taper), True) for i in range(1, bars)))
    if roll < 0.88:
        return shape.add(line(0.1, -width, 0.1 + width * chance.uniform(0.9, 1.4), 0, 0.1, width), filled=roll > 0.84)
    return shape.add(*(line(0.1, y, 0.32, y - 0.14) for y in np.linspace(-width, width, chance.randint(3, 4))))


_KINDS: dict[Form, str] = {
    bipolar: "npn pnp phototransistor",
    field_effect: "nmos pmos njfet pjfet",
    amplifier: "opamp amplifier diff_amplifier not",
    gate: "and or xor nand nor",
    transformer: "transformer",
    boxed: "ic relay optocoupler",
    ground: "ground antenna",
}
FORMS = {kind: form for form, kinds in _KINDS.items() for kind in kinds.split()}
