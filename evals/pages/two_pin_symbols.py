"""Symbols with two pins, in ANSI, IEC and EDA forms. They lie along x, with the first pin on the left."""

from collections.abc import Callable
from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from .shapes import Shape, minus, plus
from .strokes import arc, line, rectangle, rounded

Form = Callable[[str, Random, bool], Shape]
"""Draws a kind from a source of choices; the flag says whether a hand draws it."""
_LETTERS = {"ammeter": "A A A A A mA G A_1", "voltmeter": "V V V V V V_1 mV", "motor": "M"}


def _ends(half: float, first: str = "a", second: str = "b", inner: float | None = None) -> Shape:
    shape = Shape({first: (-half, 0), second: (half, 0)})
    return shape if inner is None else shape.add(line(-half, 0, -inner, 0), line(inner, 0, half, 0))


def resistor(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, height = chance.uniform(0.36, 0.7), chance.uniform(0.11, 0.26)
    shape = _ends(half)
    if kind == "varistor" or chance.random() < 0.42:
        shape.add(rectangle(-half, -height, half, height))
    elif chance.random() < 0.04:
        steps = np.repeat(np.linspace(-half, half, chance.choice((4, 6))), 2)
        shape.add(np.column_stack([steps, np.resize((0, -1.6 * height, -1.6 * height, 0), len(steps))]))
    else:
        height *= chance.choice((1, 1, 1, 1.7)) if by_hand else 1  # some hands scribble short and wide
        peaks = chance.choice((4, 5, 6, 6, 6, 7, 8, 9, 10) if by_hand else (5, 6, 6, 6, 7, 8))
        lift = chance.choice((0, 0, height * 0.8)) * by_hand
        xs = (np.arange(peaks) + 0.5) / peaks * 2 * half - half
        zigzag = np.vstack([(-half, 0), np.column_stack([xs, height * (-1) ** np.arange(peaks) - lift]), (half, 0)])
        shape.add(rounded(zigzag, 1) if by_hand and chance.random() < 0.25 else zigzag)
    filled = chance.random() < 0.6
    if kind == "variable_resistor":
        x, y = chance.uniform(0.2, 0.55), chance.uniform(0.35, 0.55)
        if chance.random() < 0.85:
            shape.arrow((-x, y), (x, -y), chance.uniform(0.14, 0.26), filled)
        else:  # a preset
            shape.add(line(-x, y, x, -y), line(x - 0.1, -y - 0.1, x + 0.1, 0.1 - y))
    elif kind == "varistor":
        shape.add(line(-0.55, 0.35, -0.3, 0.35, 0.35, -0.35))
    elif kind == "photoresistor":
        if chance.random() < 0.6:
            shape.add(arc(0, 0, half, half * 0.9))
        for x in (-0.1, 0.2):
            shape.arrow((x - 0.3, -0.85), (x, -0.45), 0.15, filled)
    elif kind == "potentiometer":
        reach, tip = height + chance.uniform(0.2, 0.45), height * chance.uniform(0.6, 1.2)
        reach = tip + 0.16 if chance.random() < 0.3 else reach  # little more than an arrow head
        x = chance.gauss(0, 0.08) * (chance.random() < 0.3)
        shape.arrow((x, -reach), (x, -tip), chance.uniform(0.08, 0.24), filled).pins["wiper"] = (x, -reach)
    return shape


def capacitor(kind: str, chance: Random, by_hand: bool) -> Shape:
    gap, height = chance.uniform(0.06, 0.17), chance.uniform(0.25, 0.48)
    polar = kind == "polarized_capacitor"
    shape = _ends(gap + 0.15, *(("p", "n") if polar else ("a", "b")), inner=gap)
    other, roll = height * chance.uniform(0.88, 1.12) if by_hand else height, chance.random()
    if polar and roll < 0.25:
        shape.add(rectangle(-gap - 0.09, -height, -gap, height))
        shape.add(rectangle(gap, -height, gap + 0.09, height), filled=True)
    elif polar and roll < 0.7:
        shape.add(minus(-gap, 0, height, True), arc(gap + 0.3, 0, 0.3, height * 1.25, 127, 233))
    elif roll > 0.85 and not by_hand:
        shape.add(*(rectangle(x, -height, x + 0.04, height) for x in (-gap - 0.04, gap)), filled=True)
    else:
        shape.add(minus(-gap, 0, height, True), minus(gap, 0, other, True))
    if polar and (roll >= 0.7 or chance.random() < 0.6):
        shape.beside += plus(-gap - chance.uniform(0.16, 0.24), -height * chance.uniform(0.6, 1), 0.08)
    if kind == "variable_capacitor":
        shape.arrow((-0.36, 0.4), (0.4, -0.45), 0.18, chance.random() < 0.6)
    return shape


def coil(chance: Random, half: float) -> Array:
    turns, height = chance.choice((3, 3, 4, 4, 4, 5, 6, 8)), chance.uniform(0.14, 0.3)
    if chance.random() < 0.5:
        step = half / turns
        return np.vstack([arc(-half + (2 * i + 1) * step, 0, step, height, 180, 360) for i in range(turns)])
    angle = np.linspace(0, (2 * turns - 1) * np.pi, 14 * turns)
    xs = angle - chance.uniform(1.8, 3.2) * np.cos(angle)
    ys = -height * np.sin(angle) * np.where(np.sin(angle) < 0, chance.uniform(0.4, 1), 1)
    return np.column_stack([np.interp(xs, (xs[0], xs[-1]), (-half, half)), ys])


def inductor(kind: str, chance: Random, by_hand: bool) -> Shape:
    half = chance.uniform(0.42, 0.7)
    if not by_hand and chance.random() < 0.1:
        return _ends(half).add(rectangle(-half, -0.15, half, 0.15), filled=True)
    shape = _ends(half).add(coil(chance, half))
    return shape.add(minus(0, -0.38, half), minus(0, -0.47, half)) if chance.random() < 0.1 else shape


def battery(kind: str, chance: Random, by_hand: bool) -> Shape:
    plates, step = 2 * chance.choice((1, 1, 1, 2, 2, 2, 3, 4)), chance.uniform(0.11, 0.26)
    places, long = np.arange(plates) * min(step, 1.3 / plates), chance.uniform(0.28, 0.55)
    short, thick = long * chance.uniform(0.3, 0.62), chance.random() < 0.3
    apart = chance.uniform(0.15, 0.4) * (plates > 2 and chance.random() < 0.3)  # cells joined by a line or dashes
    places += np.arange(plates) // 2 * apart * 4 / plates
    inner = places[-1] / 2
    shape = _ends(inner + 0.14, "p", "n", inner)
    for start, end in (places[1:-1] - inner).reshape(-1, 2) if apart else ():
        cuts = np.linspace(start, end, chance.choice((2, 6)))
        shape.add(*(line(a, 0, b, 0) for a, b in cuts.reshape(-1, 2)))
    for plate, x in enumerate(places - inner):
        if plate % 2 and thick:
            shape.add(rectangle(x - 0.02, -short, x + 0.03, short), filled=True)
        else:
            shape.add(minus(x, 0, short if plate % 2 else long, True))
    if chance.random() < 0.5:
        shape.beside += plus(-inner - 0.22, -0.3, 0.08)
        shape.beside += [minus(inner + 0.22, -0.3, 0.08, chance.random() < 0.6)] * chance.randrange(2)
    return shape


def _wave(chance: Random, x: float, size: float) -> Array:
    along = np.linspace(-1, 1, 15)
    swing = np.sin(np.pi * along) * chance.uniform(0.35, 0.9)
    points = np.column_stack([along, np.sign(swing.round(3)) * 0.6 if chance.random() < 0.1 else swing]) * size
    return (points[:, ::-1] if chance.random() < 0.65 else points) + (x, 0)


def source(kind: str, chance: Random, by_hand: bool) -> Shape:
    radius, is_current = chance.uniform(0.4, 0.55), "current" in kind
    shape = _ends(radius, *(("head", "tail") if is_current else ("p", "n")))
    roll, plain = chance.random(), kind in ("voltage_source", "current_source")
    if kind.startswith("dependent"):
        width = radius * chance.uniform(0.65, 1)
        shape.add(line(-radius, 0, 0, -width, radius, 0, 0, width, -radius, 0))
    elif kind == "current_source" and roll < 0.07:
        shape.add(*(arc(x * radius, 0, 0.65 * radius, 0.65 * radius) for x in (-0.35, 0.35)))
        shape.beside += Shape({}).arrow((0.3, -0.55), (-0.3, -0.55), 0.18, False).strokes
        return shape
    else:
        start, width = chance.uniform(0, 360), radius * (chance.uniform(0.65, 1.1) if by_hand else 1)
        shape.add(arc(0, 0, radius, width, start, start + 360 + by_hand * chance.uniform(-10, 35)))
    sign, offset, upright = (
        chance.uniform(0.08, 0.14),
        radius * chance.uniform(0.33, 0.58),
        chance.random() < 0.65,
    )
    sign = min(sign, offset * (0.75 if upright else 0.6))
    if kind.startswith("ac_"):
        marked = is_current or roll < 0.35
        shape.add(_wave(chance, 0.2 * is_current, radius * (0.36 if marked else 0.6)))
        if is_current:
            shape.arrow((0.02, 0), (-0.36, 0), 0.16, not by_hand)
        elif marked:
            shape.add(*plus(-0.7 * radius, 0, 0.06), minus(0.7 * radius, 0, 0.06, upright))
    elif plain and roll < 0.22:
        if is_current or roll < 0.1:
            shape.add(minus(0, 0, radius, is_current))
        elif roll < 0.13:
            shape.add(*(minus(x, 0, 0.45 * radius, True) for x in (-0.07, 0.07)))
        if is_current:
            shape.beside += Shape({}).arrow((-radius, 0), (-radius - 0.22, 0), 0.18, False).strokes
        else:
            out, aside = radius + chance.uniform(0, 0.2), -chance.uniform(0.18, 0.45)
            shape.beside += [*plus(-out, aside, sign), minus(out, aside, sign, upright)]
    elif is_current:
        reach = radius * chance.uniform(0.5, 0.72)
        drift = chance.gauss(0, 0.06) * by_hand
        shape.arrow((reach, -drift), (-reach, drift), chance.uniform(0.15, 0.3), chance.random() < 0.75 - by_hand / 2)
    else:
        drift = chance.gauss(0, 0.05) * by_hand
        shape.add(*plus(drift - offset, drift, sign), minus(drift + offset, -drift, sign, upright))
    return shape


def diode(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, height = chance.uniform(0.18, 0.4), chance.uniform(0.2, 0.4)
    shape = _ends(half + 0.1, "anode", "cathode", half)
    filled, roll = chance.random() < (0.2 if by_hand else 0.55), chance.random()
    shape.add(line(-half, -height, half, 0, -half, height, -half, -height), filled=filled)
    shape.add(minus(half, 0, height, True))
    if roll < 0.2:
        shape.add(minus(0, 0, half))
    if kind == "zener":
        wing = chance.choice((0, 0.08, 0.12))
        shape.add(line(half, -height, half - 0.14, -height - wing))
        shape.add(*[line(half, height, half + 0.14, height + wing)] * (chance.random() < 0.8))
    elif kind == "led":
        ray = np.array([chance.choice((0.25, 0.25, 0.32, -0.2, 0)), -chance.uniform(0.2, 0.4)])
        root = np.array([chance.uniform(-0.2, 0.3), -height - chance.uniform(-0.02, 0.18)])
        kink, size = chance.choice((0, 0, 0, 0.07)), chance.uniform(0.08, 0.16)
        light = Shape({})
        for start in (root, root + (chance.uniform(0.18, 0.28), 0.1 * ray[0])):
            bend = start + ray / 2
            light.add(np.array([start, bend + (kink, 0), bend - (kink, 0)]))
            light.arrow(tuple(bend - (kink, 0)), tuple(start + ray), size, filled)
        # A detector's box often leaves the rays out.
        (shape.beside if chance.random() < 0.25 else shape.strokes).extend(light.strokes + light.fills)
    elif kind == "thyristor":
        shape.add(line(half, 0, half + 0.18, 0.3, half + 0.18, 0.55)).pins["gate"] = (half + 0.18, 0.55)
    elif roll > 0.9:
        for side in (-1, 1):
            shape.add(side * line(0, height, 0.1, height, 0.1, height - 0.08) + (half, 0))
    if kind != "thyristor" and chance.random() < (0.2 if kind == "led" else 0.06):
        shape.add(arc(0, 0, half + 0.2, half + 0.2))
    return shape


def diac(kind: str, chance: Random, by_hand: bool) -> Shape:
    shape, filled = _ends(0.35, inner=0.25), chance.random() < 0.4
    for side in (-1, 1):
        shape.add(minus(0.25 * side, 0, 0.48, True))
        shape.add(side * line(-0.25, 0, 0.25, 0.22, -0.25, 0.44, -0.25, 0), filled=filled)
    if kind == "triac":
        shape.add(line(0.25, 0.25, 0.45, 0.45, 0.45, 0.65)).pins["gate"] = (0.45, 0.65)
    return shape


def switch(kind: str, chance: Random, by_hand: bool) -> Shape:
    half, roll, dot = chance.uniform(0.3, 0.5), chance.random(), chance.choice((0, 0.04, 0.06, 0.08))
    shape, contacts = _ends(half + dot), [(-half, 0.0), (half, 0.0)]
    if kind == "spdt_switch":
        contacts = [(-half, 0), (half, -0.3), (half, 0.3)]
        shape = Shape({"common": (-half - dot, 0), "a": (half + dot, -0.3), "b": (half + dot, 0.3)})
        shape.add(line(-half, 0, half * 0.9, -0.22))
        dot = dot or 0.04
    elif roll < 0.15:
        shape.add(minus(0, -0.2, half), line(0, -0.2, 0, -0.45), minus(0, -0.45, 0.12))
    elif roll < 0.21:  # a plug key
        brackets = arc(0, 0, 0.2, 0.25, 120, 240), arc(0, 0, 0.2, 0.25, -60, 60)
        return _ends(0.32, inner=0.2).add(*brackets).add(*[arc(0, 0, 0.04, 0.04)] * chance.randrange(2), filled=True)
    elif roll < 0.36 and dot:
        shape.add(line(-half, 0, half * chance.uniform(1, 1.2), -dot * chance.uniform(0, 1.1)))
    else:
        shape.add(line(-half, 0, half * chance.uniform(0.6, 1.1), -chance.uniform(0.2, 0.55)))
        if chance.random() < 0.25:
            shape.arrow((-0.15, -0.45), (0.1, 0.25), 0.14, True)
    circles = [arc(x, y, dot, dot) for x, y in contacts if dot]
    return shape.add(*circles, filled=chance.random() < 0.4).add(minus(half + dot, contacts[1][1], 0.02))


def lamp(kind: str, chance: Random, by_hand: bool) -> Shape:
    radius, roll = chance.uniform(0.32, 0.52), chance.random()
    shape, corner = _ends(radius), radius * chance.choice((0.7, 0.7, 0.55))
    if roll < 0.55:
        shape.add(arc(0, 0, radius, radius))
        return shape.add(line(-corner, -corner, corner, corner), line(-corner, corner, corner, -corner))
    lift = radius * chance.choice((0, 0, 0.55))  # a bulb that stands on its wire
    loop = rounded(line(-0.2, 0, 0.15, -0.15, 0.1, -0.4, -0.1, -0.4, -0.15, -0.15, 0.2, 0)) * (radius + lift) * 1.7
    filament = chance.choice((loop, coil(chance, 0.22) - (0, lift), arc(0, 0, 0.2, 0.25 + lift, 180, 360)))
    shape.add(
        arc(0, -lift, radius, radius),
        np.vstack([(-radius, 0), (filament[0, 0], 0), filament, (filament[-1, 0], 0), (radius, 0)]),
    )
    for x, y in arc(0, 0, 1, 1, 215, 325)[::2] if roll > 0.85 else ():
        shape.add(line(x, y, 1.35 * x, 1.35 * y) * (radius + 0.06) - (0, lift))
    return shape


def round_part(kind: str, chance: Random, by_hand: bool) -> Shape:
    radius, roll = chance.uniform(0.34, 0.58), chance.random()
    shape = _ends(radius, *(("p", "n") if kind.endswith("meter") else ("a", "b")))
    start = chance.uniform(0, 360)
    shape.add(arc(0, 0, radius, radius, start, start + 360 + by_hand * chance.uniform(-10, 35)))
    if kind == "microphone":
        return shape.add(minus(0, -radius, radius))
    letters = chance.choice(_LETTERS[kind].split())
    shape.letters.append((letters, (0, 0), radius * chance.uniform(0.75, 1.2) / len(letters) ** 0.4))
    if kind == "motor" and roll < 0.3:
        shape.add(
            *(side * line(radius, -0.12, radius + 0.12, -0.12, radius + 0.12, 0.12, radius, 0.12) for side in (1, -1))
        )
    elif kind != "motor" and roll < 0.3:
        shape.beside += [*plus(-radius - 0.15, -0.3, 0.08), minus(radius + 0.15, -0.3, 0.08)]
    return shape


def fuse(kind: str, chance: Random, by_hand: bool) -> Shape:
    if chance.random() < 0.6:
        return _ends(0.5).add(rectangle(-0.5, -0.16, 0.5, 0.16), minus(0, 0, 0.5))
    return _ends(0.45).add(arc(-0.225, 0, 0.225, 0.2, 180, 360), arc(0.225, 0, 0.225, 0.2, 0, 180))


def crystal(kind: str, chance: Random, by_hand: bool) -> Shape:
    plates = [minus(x, 0, chance.uniform(0.25, 0.35), True) for x in (-0.25, 0.25)]
    return _ends(0.38, inner=0.25).add(*plates, rectangle(-0.12, -0.38, 0.12, 0.38))


def speaker(kind: str, chance: Random, by_hand: bool) -> Shape:
    flare = chance.uniform(0.42, 0.6)
    cone = line(-0.22, -0.14, -flare, -0.5, flare, -0.5, 0.22, -0.14)
    return _ends(0.22).add(rectangle(-0.22, -0.14, 0.22, 0.14), cone)


_KINDS: dict[Form, str] = {
    resistor: "resistor variable_resistor varistor photoresistor potentiometer",
    capacitor: "capacitor polarized_capacitor variable_capacitor",
    source: "voltage_source ac_voltage_source dependent_voltage_source"
    " current_source ac_current_source dependent_current_source",
    diode: "diode zener led thyristor",
    diac: "diac triac",
    switch: "switch spdt_switch",
    round_part: "ammeter voltmeter motor microphone",
} | {form: form.__name__ for form in (inductor, battery, fuse, lamp, crystal, speaker)}
FORMS = {kind: form for form, kinds in _KINDS.items() for kind in kinds.split()}
