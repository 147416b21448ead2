"""What the layouts share: which parts to draw, their labels, and how a wire ends."""

from collections.abc import Mapping
from random import Random

import numpy as np

from . import labels
from .drawing import Drawing, Spot

TWO_PIN = {
    "resistor": 26, "capacitor": 10, "inductor": 8, "voltage_source": 7, "battery": 8, "current_source": 5,
    "diode": 7, "polarized_capacitor": 4, "ac_voltage_source": 4, "switch": 6, "led": 4, "zener": 3,
    "dependent_voltage_source": 3, "dependent_current_source": 3, "lamp": 4, "ammeter": 3, "voltmeter": 3,
    "variable_resistor": 3, "ac_current_source": 1, "fuse": 1, "motor": 1, "crystal": 0.7, "speaker": 0.8,
    "variable_capacitor": 0.8, "photoresistor": 0.8, "varistor": 0.6, "microphone": 0.5, "diac": 0.5,
}  # fmt: skip
DEVICES = {
    "npn": 10, "pnp": 7, "nmos": 4, "pmos": 4, "njfet": 2, "pjfet": 1.5, "opamp": 8, "transformer": 4,
    "potentiometer": 5, "spdt_switch": 2, "amplifier": 1.5, "diff_amplifier": 1, "thyristor": 1.2,
    "triac": 1, "phototransistor": 0.8, "relay": 0.9, "optocoupler": 0.9, "not": 1,
} | dict.fromkeys(("and", "or", "xor", "nand", "nor"), 0.9)  # fmt: skip
_LETTERS = {
    "R": "resistor potentiometer", "C": "capacitor", "L": "inductor", "E": "dependent", "V": "voltage battery",
    "I": "current", "D": "diode zener led", "Q": "npn pnp", "M": "mos jfet", "S": "switch", "X": "lamp meter motor",
}  # fmt: skip


def pick(weights: Mapping[str, float], chance: Random) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]


def lines_for(kind: str, drawing: Drawing) -> list[str]:
    letter = next((key for key, words in _LETTERS.items() if any(w in kind for w in words.split())), "U")
    return labels.part_lines(letter, drawing.chance) if drawing.chance.random() < drawing.labelled else []


def add_two_pin(drawing: Drawing, start: Spot, end: Spot, kinds: Mapping[str, float], along: float = 0.5) -> None:
    kind = pick(kinds, drawing.chance)
    first, second = drawing.chance.sample([np.array(start, float), np.array(end, float)], 2)
    drawing.part(kind, first, second, *lines_for(kind, drawing), along=along)


def end_off(drawing: Drawing, end: Spot, way: Spot) -> None:
    chance = drawing.chance
    if chance.random() < (0.7 if way[1] > 0 else 0.06):
        drawing.ground(end, way)
    elif chance.random() < 0.025:
        drawing.place("antenna", end, np.array([[way[0], -way[1]], [way[1], way[0]]]))
    else:
        forms = ("ring", "ring", "dot", "bare", *(("bar", "bar", "arrow") if way[1] else ("flag", "bare")))
        drawing.terminal(end, way, labels.net_name(chance) if chance.random() < 0.85 else None, chance.choice(forms))
