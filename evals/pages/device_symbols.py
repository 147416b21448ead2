"""Transistors, amplifiers, gates and other symbols with many pins, and grounds. Inputs are on the left."""

from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from .page import Point
from .shapes import Shape, arrow_head, minus, plus
from .strokes import arc, line, rectangle, resampled, rounded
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
    bar, reach, gap = -chance.uniform(0.22, 0.48), chance.uniform(0.2, 0.36), chance.uniform(0.07, 0.15)
    end, start, is_n, roll = reach + 0.2, bar - 0.48, kind[0] == "n", chance.random()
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
        is_heavy = not by_hand and roll < 0.65 and chance.random() < 0.4
        bubble = chance.uniform(0.11, 0.3) * (not is_n and (roll < 0.18 or (roll < 0.5 and chance.random() < 0.1)))
        is_between = roll < 0.18 and chance.random() < 0.3  # the bubble sits between the bars
        gap, bubble = (max(bubble, gap) if is_between else gap), bubble * (not is_between)
        shape.add(minus(bar - gap, 0, reach, True), line(start, gate_y, bar - gap - bubble, gate_y))
        if is_between and not is_n:
            shape.add(arc(bar - gap / 2, 0, gap / 2, gap * chance.uniform(0.5, 0.7)))
        if bubble:
            shape.add(arc(bar - gap - bubble / 2, 0, bubble / 2, bubble / 2), filled=is_heavy and size < 0.185)
        if is_heavy:
            shape.add(*(rectangle(x - 0.022, -reach, x + 0.022, reach) for x in (bar, bar - gap)), filled=True)
        if roll > 0.5:
            ends = (chance.uniform(-0.08, 0.02), 0), (bar + chance.uniform(0, 0.06), 0)
            shape.add(_pointing(*ends, is_n, size * chance.uniform(0.8, 1.3)), filled=filled)
            if roll < 0.58 or 0.65 < roll < 0.7:
                shape.add(line(bar, 0, 0.12, 0)).pins["body"] = (0.12, 0)
            else:
                shape.add(line(bar, 0, 0, 0, 0, reach))
        elif roll >= 0.18:
            shape.add(_pointing((bar, reach), (0, reach), is_n, size), filled=filled)
    if roll > 0.88 and "mos" in kind:
        way = -0.08 if is_n else 0.08
        shape.add(line(0, -reach, 0.2, -reach, 0.2, reach, 0, reach), minus(0.2, way, 0.09))
        shape.add(line(0.11, -way, 0.29, -way, 0.2, way, 0.11, -way), filled=True)
    if roll > 0.7 and chance.random() < 0.5:
        shape.add(arc(bar / 2, 0, end + 0.03, end + 0.03))
    return shape


def amplifier(kind: str, chance: Random, by_hand: bool) -> Shape:
    half = chance.uniform(0.35, 0.6) if kind == "not" else chance.uniform(0.4 if kind == "amplifier" else 0.6, 1.2)
    half *= chance.uniform(1, 1.5) if kind != "not" and chance.random() < 0.25 else 1
    height = half * chance.uniform(0.75, 1.15)
    height *= chance.uniform(0.55, 1) if kind == "amplifier" else 1
    blunt = height * chance.uniform(0.3, 0.6) * (chance.random() < {"amplifier": 0.4, "opamp": 0.08}.get(kind, 0))
    shape = Shape({"out": (half, 0)})
    shape.add(line(-half, -height, half, -blunt, half, blunt, -half, height, -half, -height))
    if kind != "not" and half > 0.6 and chance.random() < (0.7 if kind == "amplifier" else 0.3):
        name = chance.choice(("A", "A_1", "U1", "741", "AMP", "OTA", "G_m1", "-g_m2", "+g_m", "-A_2", "LM358"))
        shape.labels.append((name, (-0.15 * half * (not blunt), 0), min(0.35, 1.3 * half / len(name))))
    if kind in ("amplifier", "not"):
        shape.pins["in"] = (-half, 0)
        if kind == "not":
            shape.add(arc(half + 0.08, 0, 0.08, 0.08)).pins["out"] = (half + 0.16, 0)
        return shape
    y, sign = height * chance.uniform(0.3, 0.62), chance.uniform(0.07, 0.14)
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
    return shape


def gate(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, height = chance.uniform(0.45, 0.65), chance.uniform(0.38, 0.52)
    shape = Shape({"in1": (-half, -height / 2), "in2": (-half, height / 2), "out": (half, 0)})
    if not by_hand and chance.random() < 0.2:
        shape.add(rectangle(-half, -height - 0.15, half, height + 0.15))
        shape.letters.append(("&" if "and" in kind else "=1" if kind == "xor" else "≥1", (0, -0.2), 0.35))
    elif "and" in kind:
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
    half, apart = chance.uniform(0.45, 1), chance.uniform(0.3, 0.58)
    shape = Shape({"p1": (-apart, -half), "p2": (-apart, half), "s1": (apart, -half), "s2": (apart, half)})
    winding = coil(chance, half)[:, ::-1] + (apart, 0)
    other = coil(chance, half)[:, ::-1] + (apart, 0) if by_hand else winding
    shape.add(winding, other * (-1, 1) if chance.random() < 0.85 else other - (2 * apart, 0))
    if chance.random() < 0.3:
        shape.add(*(arc(x * (apart + 0.15), 0.15 - half, 0.04, 0.04) for x in (1, -1)), filled=True)
    if chance.random() < 0.75:
        shape.add(minus(-0.05, 0, half, True), minus(0.05, 0, half, True))
    return shape


def boxed(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, height = chance.uniform(0.7, 1.1), chance.uniform(0.55, 0.85)
    y, x = height * chance.uniform(0.55, 0.75), 0.55 * half
    shape = Shape({str(number): at for number, at in enumerate(((-half, -y), (-half, y), (half, y), (half, -y)), 1)})
    shape.add(*(line(side, at, side * 0.55, at) for side, at in shape.pins.values()))
    if kind == "optocoupler" or chance.random() < 0.6:
        outline = rectangle(-half, -height, half, height)
        shape.add(rounded(resampled(outline, 0.6)) if chance.random() < 0.25 else outline)
    if kind == "optocoupler":
        light = diode("diode", chance, by_hand).mapped(np.array([[0, 0.6], [0.6, 0]]), np.array([-x, 0]))
        eye = bipolar("phototransistor", chance, by_hand).mapped(np.eye(2) * 0.65, np.array([x, 0]))
        shape.add(*light.fills, *eye.fills, filled=True).add(*light.strokes, *eye.strokes)
        return shape.add(*(line(a, b * y, a, b * 0.25) for a in (x, -x) for b in (1, -1)))
    if chance.random() < 0.5:
        shape.add(coil(chance, y)[:, ::-1] * (-1, 1) - (x, 0), *(minus(a - x, 0, y, True) for a in (0.38, 0.46)))
    else:
        shape.add(rectangle(-x - 0.28, -0.16, 0.28 - x, 0.16), line(-x - 0.1, 0.16, 0.1 - x, -0.16))
        shape.add(line(-x, -y, -x, -0.16), line(-x, y, -x, 0.16))
        shape.add(*(minus(a, 0, 0.04) for a in np.arange(0.38 - x, x - 0.2, 0.17)))
    return shape.add(line(x, y, x, 0.25, x - 0.25, -0.25), line(x, -y, x, -0.25))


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
    boxed: "relay optocoupler",
    ground: "ground antenna",
}
FORMS = {kind: form for form, kinds in _KINDS.items() for kind in kinds.split()}
