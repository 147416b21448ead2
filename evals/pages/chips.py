"""Integrated circuits: a box with its part number, and names or numbers at its pins."""

from random import Random

import numpy as np

from . import labels
from .shapes import Shape
from .strokes import arc, line, rectangle

_TIMER = {
    "gnd": "GND Gnd GND", "trigger": "TRIG TR Trigger", "out": "OUT Q Output", "reset": "RST R Reset",
    "control": "CTRL CV Control", "threshold": "THR THR Threshold", "discharge": "DIS DIS Discharge",
    "vcc": "VCC V_CC Vcc",
}  # fmt: skip
_REGULATOR = {"in": "IN VI Vin", "gnd": "GND GND ADJ", "out": "OUT VO Vout"}
_SIGNALS = "CLK D Q EN RST A B Y CS SDA SCL TX RX IN OUT FB SW VDD VSS GND VCC D0 D1 D2 Q0 Q1 A0 A1 PB0 PB1 J K"


def _pinout(chance: Random) -> tuple[str, dict[str, str], list[list[str]]]:
    """The part number, each pin's written name, and the pins on the left, right, top and bottom."""
    roll, form = chance.random(), chance.randrange(3)
    if roll < 0.45:
        left = chance.sample(["discharge", "threshold", "trigger"], 3)
        usual = [left, ["out"], chance.sample(["reset", "vcc"], 2), chance.sample(["gnd", "control"], 2)]
        packaged = [list(_TIMER)[:4], list(_TIMER)[:3:-1], [], []]
        names = {pin: forms.split()[form] for pin, forms in _TIMER.items()}
        return chance.choice(("NE555", "555", "LM555")), names, packaged if roll < 0.12 else usual
    if roll < 0.7:
        names = {pin: forms.split()[form] for pin, forms in _REGULATOR.items()}
        title = "LM317" if form == 2 else chance.choice(("7805", "LM7805", "7812", "L7809", "AMS1117"))
        return title, names, [["in"], ["out"], [], ["gnd"]]
    counts = chance.randint(1, 6), chance.randint(1, 6), chance.randint(0, 1), chance.randint(0, 1)
    names = {name: name for name in chance.sample(_SIGNALS.split(), sum(counts))}
    pins = iter(names)
    return labels.value("U", chance), names, [[next(pins) for _ in range(count)] for count in counts]


def chip(kind: str, chance: Random, by_hand: bool) -> Shape:
    title, names, sides = _pinout(chance)
    named, size = chance.random() < 0.6, chance.uniform(0.18, 0.26) + 0.06 * by_hand
    numbered, inside = not named or chance.random() < 0.5, not named and chance.random() < 0.5
    longest = max(map(len, names.values())) if named else 1
    half = np.array(
        [chance.uniform(0.5, 0.9) + 0.62 * size * longest, max(map(len, sides)) * chance.uniform(0.27, 0.4)]
    )
    half[1] = min(2, half[1] + 0.25 + 0.3 * bool(sides[2]))
    shape = Shape({}).add(rectangle(-half[0], -half[1], half[0], half[1]))
    if not sides[2] and chance.random() < 0.15:
        shape.add(arc(0, -half[1], 0.15, 0.15, 0, 180))
    shape.labels.append((title, (0, chance.uniform(-0.4, 0) * half[1]), size * chance.uniform(1, 1.3)))
    for pins, way in zip(sides, np.array([[-1, 0], [1, 0], [0, -1], [0, 1]]), strict=True):
        beside = np.abs(way[::-1])
        for pin, place in zip(pins, np.linspace(-1, 1, len(pins) + 2)[1:-1], strict=True):
            at = (way + beside * place * 1.1) * half
            shape.pins[pin] = at[0], at[1]
            shape.beside.append(line(*at, *(at + 0.02 * way)))
            depth = 0.08 + size * (0.38 * len(names[pin]) * named + 0.4 * (not named) if way[0] else 0.5)
            if named:
                shape.labels.append((names[pin], tuple(at - depth * way), size))
            if numbered:
                spot = at - depth * way if inside else at + 0.22 * way - beside * (0.08 + size / 2)
                shape.labels.append((str(list(names).index(pin) + 1), tuple(spot), size))
    return shape
