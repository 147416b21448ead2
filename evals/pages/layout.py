"""Random circuits on an uneven grid: two-pin parts on its edges, devices on its nodes."""

from collections import defaultdict
from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from . import labels
from .annotations import annotate
from .drawing import Drawing, Spot
from .shapes import Shape
from .strokes import rotation

Node = tuple[int, int]
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))
_TWO_PIN = {
    "resistor": 30, "capacitor": 10, "inductor": 8, "voltage_source": 7, "battery": 6, "current_source": 5,
    "diode": 5, "polarized_capacitor": 4, "ac_voltage_source": 4, "switch": 5, "led": 3, "zener": 3,
    "dependent_voltage_source": 3, "dependent_current_source": 3, "lamp": 2.5, "ammeter": 1.5, "voltmeter": 1.5,
    "variable_resistor": 2, "ac_current_source": 1, "fuse": 1, "motor": 1, "crystal": 0.7, "speaker": 0.8,
    "variable_capacitor": 0.8, "photoresistor": 0.8, "varistor": 0.6, "microphone": 0.5, "diac": 0.5,
}  # fmt: skip
_DEVICES = {
    "npn": 10, "pnp": 7, "nmos": 7, "pmos": 6, "njfet": 2, "pjfet": 1.5, "opamp": 7, "transformer": 3,
    "potentiometer": 3, "spdt_switch": 2, "ic": 3, "amplifier": 1, "diff_amplifier": 1, "thyristor": 1.2,
    "triac": 1, "phototransistor": 0.8, "relay": 0.7, "optocoupler": 0.7, "not": 1,
} | dict.fromkeys(("and", "or", "xor", "nand", "nor"), 0.9)  # fmt: skip
_LETTERS = {
    "R": "resistor potentiometer", "C": "capacitor", "L": "inductor", "V": "voltage battery", "I": "current",
    "D": "diode zener led", "Q": "npn pnp", "M": "mos jfet", "S": "switch",
}  # fmt: skip


def _pick(weights: dict[str, float], chance: Random) -> str:
    return chance.choices(list(weights), list(weights.values()))[0]


class _Layout:
    def __init__(self, drawing: Drawing) -> None:
        self.drawing, self.chance = drawing, drawing.chance
        chance = self.chance
        self.device_share = chance.choice((0, 0, 0.15, 0.3, 0.45))
        pitch = chance.uniform(2.7, 3.6) if self.device_share else chance.uniform(1.9, 3.8)
        counts = chance.randint(2, 5), chance.randint(2, 4)
        xs, ys = (np.cumsum([pitch * chance.uniform(0.9, 1.3) for _ in range(n)]) for n in counts)
        self.places = {(i, j): np.array([x, y]) for i, x in enumerate(xs) for j, y in enumerate(ys)}
        self.ports: dict[Node, dict[Node, Array]] = {}
        self.arms: dict[Node, list[Node]] = defaultdict(list)
        self.dotted = chance.random() < (0.35 if drawing.by_hand else 0.75)
        self.hops = chance.random() < 0.35
        self.labelled = chance.choice((0.3, 0.9, 1, 1))

    def lines(self, kind: str) -> list[str]:
        letter = next((key for key, words in _LETTERS.items() if any(w in kind for w in words.split())), "U")
        return labels.part_lines(letter, self.chance) if self.chance.random() < self.labelled else []

    def end_off(self, at: Spot, way: Spot, reach: float) -> None:
        chance, end = self.chance, at + np.multiply(way, reach)
        self.drawing.wire(at, end)
        if chance.random() < (0.7 if way[1] > 0 else 0.08):
            self.drawing.ground(end, way)
        elif chance.random() < 0.03:
            self.drawing.place("antenna", end, np.array([[way[0], -way[1]], [way[1], way[0]]]))
        else:
            forms = ("ring", "ring", "dot", "bare", *(("bar", "bar", "arrow") if way[1] < 0 else ("flag",)))
            name = labels.net_name(chance) if chance.random() < 0.85 else None
            self.drawing.terminal(end, way, name, chance.choice(forms))

    def add_device(self, node: Node) -> None:
        chance, centre, kind = self.chance, self.places[node], _pick(_DEVICES, self.chance)
        linear = rotation(chance.choice((0, 0, 0, 180, 180, 90, 270))).round() * (1, chance.choice((1, -1)))
        shape = self.drawing.place(kind, centre, linear, *self.lines(kind))
        self.ports[node] = {}
        for pin in shape.pins.values():
            way = _outwards(shape, pin)
            if way in self.ports[node] or len(shape.pins) > 6:
                self.end_off(np.array(pin), way, chance.uniform(0.3, 0.5))
                continue
            self.ports[node][way] = pin + np.multiply(way, 0.22 if kind == "potentiometer" else 0.12)
            self.drawing.wire(pin, self.ports[node][way])
        if kind == "potentiometer" and chance.random() < 0.4:  # wired as a rheostat
            wiper = self.ports[node].pop(_outwards(shape, shape.pins["wiper"]))
            end = self.ports[node][_outwards(shape, shape.pins["a"])]
            self.drawing.wire(wiper, wiper + end - centre, end)
        if kind in ("nmos", "pmos", "npn", "pnp") and "body" not in shape.pins and chance.random() < 0.12:
            control = np.array(shape.pins.get("gate") or shape.pins["base"])
            back = _outwards(shape, control)
            way = -back[0], -back[1]
            far = control + np.multiply(way, np.ptp(shape.bounds().reshape(2, 2) @ way) + 0.05)
            shape.add(np.array([control, far])).pins["through"] = far[0], far[1]
            self.ports[node][way] = far

    def add_edge(self, node: Node, way: Node) -> None:
        chance, other, back = self.chance, (node[0] + way[0], node[1] + way[1]), (-way[0], -way[1])
        ends = (node, way), (other, back)
        if other not in self.places or any(n in self.ports and w not in self.ports[n] for n, w in ends):
            return
        if chance.random() < 0.13:
            return
        start, end = (
            self.ports[n].pop(w) if n in self.ports else self.places[n] + np.multiply(w, 0.3) for n, w in ends
        )
        self.arms[node].append(way)
        self.arms[other].append(back)
        length = (end - start) @ way
        bend = start + np.multiply(way, 0.15 if node in self.ports else length - 0.15)
        jog = end - start - np.multiply(way, length)
        if np.abs(jog).max() > 1e-6:
            self.drawing.wire(start, bend, bend + jog)
            if node in self.ports:
                start = bend + jog
            else:
                self.drawing.wire(bend + jog, end)
                return
        self.add_branch(start, end, 0.62)

    def add_branch(self, start: Array, end: Array, part_share: float) -> None:
        chance, length = self.chance, np.hypot(*(end - start))
        if length < 1.35 or chance.random() > part_share:
            return self.drawing.wire(start, end)
        if length > 2.9 and chance.random() < 0.25:
            self.add_branch(start, (start + end) / 2, 1)
            return self.add_branch((start + end) / 2, end, 1)
        kind, slack = _pick(_TWO_PIN, chance), max(0, 0.5 - 0.85 / length) / 2
        first, second = chance.sample([start, end], 2)
        self.drawing.part(kind, first, second, *self.lines(kind), along=0.5 + chance.uniform(-slack, slack))
        return None

    def add_diagonals(self, node: Node) -> None:
        corners = [(node[0] + i, node[1] + j) for i, j in ((0, 0), (1, 1), (1, 0), (0, 1))]
        if any(c not in self.places or c in self.ports for c in corners) or self.chance.random() > 0.1:
            return
        pairs = self.chance.choice(([corners[:2]], [corners[2:]], [corners[:2], corners[2:]]))
        for a, b in pairs:
            self.add_branch(self.places[a], self.places[b], 0.85 * (len(pairs) == 1))
            self.arms[a].append((0, 0))
            self.arms[b].append((0, 0))

    def finish_node(self, node: Node) -> None:
        chance, drawing, centre, arms = self.chance, self.drawing, self.places[node], self.arms[node]
        free = [way for way in _WAYS if way not in arms]
        if free and arms and chance.random() < (1 if len(arms) == 1 else 0.17):
            way = (0, 1) if (0, 1) in free and chance.random() < 0.5 else chance.choice(free)
            self.end_off(centre + np.multiply(way, 0.3), way, chance.uniform(0.05, 0.6))
            arms.append(way)
        tips = {way: centre + np.multiply(way, 0.3) for way in arms}
        if set(arms) == set(_WAYS) and (self.dotted or self.hops) and chance.random() < 0.55:
            over, under = chance.sample([_WAYS[::2], _WAYS[1::2]], 2)
            (drawing.hop if self.hops else drawing.wire)(*(tips[way] for way in over))
            return drawing.wire(*(tips[way] for way in under))
        for tip in tips.values():
            drawing.wire(centre, tip)
        if self.dotted and (len(arms) > 2 or (arms and chance.random() < 0.08)):
            drawing.dot(centre)
        return None


def _outwards(shape: Shape, pin: Spot) -> Node:
    left, top, right, bottom = shape.bounds()
    gaps = right - pin[0], bottom - pin[1] - 0.03, pin[0] - left, pin[1] - top - 0.03
    return _WAYS[int(np.argmin(gaps))]


def random_drawing(chance: Random, by_hand: bool) -> Drawing:
    layout = _Layout(Drawing(chance, by_hand))
    for node in layout.places:
        if chance.random() < layout.device_share:
            layout.add_device(node)
    for node in layout.places:
        layout.add_edge(node, (1, 0))
        layout.add_edge(node, (0, 1))
        layout.add_diagonals(node)
    for node in layout.places:
        if node not in layout.ports:
            layout.finish_node(node)
        for way, port in layout.ports.get(node, {}).items():
            layout.end_off(port, way, chance.uniform(0.15, 0.7))
    if layout.drawing.wires:
        annotate(layout.drawing)
    return layout.drawing
