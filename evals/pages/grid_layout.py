"""Random circuits on an uneven grid: two-pin parts on its edges, devices on its nodes."""

from collections import defaultdict

import numpy as np

from ...tools.parser.arrays import Array
from .drawing import Drawing, Spot
from .parts import DEVICES, TWO_PIN, add_two_pin, end_off, lines_for, pick
from .strokes import rotation

Node = tuple[int, int]
_WAYS = ((1, 0), (0, 1), (-1, 0), (0, -1))


class _Layout:
    def __init__(self, drawing: Drawing) -> None:
        self.drawing, self.chance = drawing, drawing.chance
        chance = self.chance
        self.device_share = chance.choice((0, 0, 0, 0.15, 0.3, 0.45))
        pitch = chance.uniform(2.7, 3.6) if self.device_share else chance.uniform(1.7, 3.8)
        counts = chance.randint(2, 5), chance.randint(2, 4)
        xs, ys = (np.cumsum([pitch * chance.uniform(0.9, 1.3) for _ in range(n)]) for n in counts)
        self.places = {(i, j): np.array([x, y]) for i, x in enumerate(xs) for j, y in enumerate(ys)}
        self.ports: dict[Node, dict[Node, Array]] = {}
        self.arms: dict[Node, list[Node]] = defaultdict(list)

    def end_off(self, at: Spot, way: Spot, reach: float) -> None:
        self.drawing.wire(at, end := at + np.multiply(way, reach))
        end_off(self.drawing, end, way)

    def add_device(self, node: Node) -> None:
        chance, centre, kind = self.chance, self.places[node], pick(DEVICES, self.chance)
        linear = rotation(chance.choice((0, 0, 0, 180, 180, 90, 270))).round() * (1, chance.choice((1, -1)))
        shape = self.drawing.place(kind, centre, linear, *lines_for(kind, self.drawing))
        self.ports[node] = {}
        for pin in shape.pins.values():
            way = shape.outwards(pin)
            if way in self.ports[node] or len(shape.pins) > 6:
                self.end_off(np.array(pin), way, chance.uniform(0.3, 0.5))
                continue
            self.ports[node][way] = pin + np.multiply(way, 0.22 if kind == "potentiometer" else 0.12)
            self.drawing.wire(pin, self.ports[node][way])
        if kind == "potentiometer" and chance.random() < 0.4:  # wired as a rheostat
            wiper = self.ports[node].pop(shape.outwards(shape.pins["wiper"]))
            end = self.ports[node][shape.outwards(shape.pins["a"])]
            self.drawing.wire(wiper, wiper + end - centre, end)
        if kind in ("nmos", "pmos", "npn", "pnp") and "body" not in shape.pins and chance.random() < 0.12:
            control = np.array(shape.pins.get("gate") or shape.pins["base"])
            back = shape.outwards(control)
            way = -back[0], -back[1]
            self.ports[node][way] = shape.run_through(control, way)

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
        slack = max(0, 0.5 - 0.85 / length) / 2
        return add_two_pin(self.drawing, start, end, TWO_PIN, 0.5 + chance.uniform(-slack, slack))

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
        if set(arms) == set(_WAYS) and (drawing.dotted or drawing.hops) and chance.random() < 0.6:
            over, under = chance.sample([_WAYS[::2], _WAYS[1::2]], 2)
            (drawing.hop if drawing.hops else drawing.wire)(*(tips[way] for way in over))
            return drawing.wire(*(tips[way] for way in under))
        for tip in tips.values():
            drawing.wire(centre, tip)
        if drawing.dotted and (len(arms) > 2 or (arms and chance.random() < 0.08)):
            drawing.dot(centre)
        return None


def grid(drawing: Drawing) -> None:
    layout, chance = _Layout(drawing), drawing.chance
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
