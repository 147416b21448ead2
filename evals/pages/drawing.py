"""A schematic as geometry, in units of one symbol's length."""

from dataclasses import dataclass, field
from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from . import chips, device_symbols, two_pin_symbols
from .page import Point
from .shapes import Shape, arrow_head, minus, plus
from .strokes import arc, line, rectangle, rotation

FORMS = two_pin_symbols.FORMS | device_symbols.FORMS | {"ic": chips.chip}
Spot = Point | Array


@dataclass(frozen=True)
class Caption:
    """Lines of text, to be set beside `around` on the first side that has room."""

    lines: list[str]
    around: Array
    sides: str = "RLUD"
    careless: bool = False
    """Whether it may lie across wires, as EDA tools let it."""
    framed: bool = False
    symbol: int | None = None
    """The number of the symbol that it names."""
    terminal: Array | None = None
    """Or the end of the wire that it names."""


@dataclass
class Drawing:
    chance: Random
    by_hand: bool = False
    symbols: list[tuple[str, Shape]] = field(default_factory=list)
    wires: list[Array] = field(default_factory=list)
    marks: list[tuple[str, Shape]] = field(default_factory=list)
    notes: list[Shape] = field(default_factory=list)
    """Ink that is no part of the circuit: arrows, dashed boxes and the like."""
    captions: list[Caption] = field(default_factory=list)
    pluses: list[Array] = field(default_factory=list)
    arrows: list[tuple[Array, Array]] = field(default_factory=list)
    """The heads of the notes that mark currents, and the ways that they point."""
    panels: list[Array] = field(default_factory=list)
    """Shaded areas behind the circuit."""
    heavy_rows: list[float] = field(default_factory=list)
    """The heights of the rails that are drawn bold."""

    def __post_init__(self) -> None:
        self._style = self.chance.random()
        self.careless = self.chance.random() < 0.25
        self.dot_radius = self.chance.uniform(0.055, 0.12)
        habits = Random(self._style)
        self.dotted = habits.random() < (0.35 if self.by_hand else 0.7)
        self.hops = habits.random() < (0.3 if self.dotted else 0.6)
        self.hop_radius = habits.uniform(0.14, 0.36) if self.by_hand else habits.uniform(0.09, 0.22)
        self.labelled = habits.choice((0.3, 0.9, 1, 1))
        self.snug = habits.random() < 0.4

    def wire(self, *points: Spot) -> None:
        self.wires.append(np.array(points, float))

    def shape(self, kind: str) -> Shape:
        """Print draws every symbol of a kind alike; a hand never does."""
        if not self.by_hand:
            return FORMS[kind](kind, Random(f"{self._style} {FORMS[kind].__name__}"), False)
        chance = self.chance
        stretch = np.diag([chance.uniform(0.8, 1.3), chance.uniform(0.8, 1.2)])
        return FORMS[kind](kind, chance, True).mapped(stretch + [[0, chance.gauss(0, 0.1)], [0, 0]], np.zeros(2))

    def place(self, kind: str, at: Spot, linear: Array, *lines: str, sides: str = "RLUD") -> Shape:
        shape = self.shape(kind).mapped(linear, np.array(at, float))
        self.symbols.append((kind, shape))
        if lines:
            self.captions.append(
                Caption(list(lines), shape.bounds(), sides, self.careless, symbol=len(self.symbols) - 1)
            )
        return shape

    def part(self, kind: str, start: Spot, end: Spot, *lines: str, along: float = 0.5) -> Shape:
        """A two-pin part and its leads, with its first pin towards `start`."""
        step = np.subtract(end, start)
        linear = rotation(np.degrees(np.arctan2(step[1], step[0]))) * (1, self.chance.choice((1, -1)))
        sides = self.chance.choice(("UD", "UD", "DU") if abs(step[0]) > abs(step[1]) else ("RL", "RL", "LR"))
        shape = self.place(kind, start + step * along, linear, *lines, sides=sides)
        first, second = list(shape.pins.values())[:2]
        self.wire(start, first)
        self.wire(second, end)
        return shape

    def mark_current(self, path: Array, size: float, filled: bool) -> None:
        """An arrow along `path`."""
        way = (path[-1] - path[-2]) / np.hypot(*(path[-1] - path[-2]))
        self.notes.append(Shape({}).add(path).add(arrow_head(path[-2], path[-1], size), filled=filled))
        self.arrows.append((path[-1] - way * size / 2, way))

    def mark_voltage(self, high: Array, low: Array, size: float = 0.1) -> None:
        self.notes.append(Shape({}).add(*plus(high[0], high[1], size), minus(low[0], low[1], size)))
        self.pluses.append(high)

    def ground(self, at: Spot, direction: Spot = (0, 1)) -> None:
        self.place("ground", at, np.array([[direction[0], -direction[1]], [direction[1], direction[0]]]))

    def dot(self, at: Spot) -> None:
        x, y, radius = float(at[0]), float(at[1]), self.dot_radius
        square = not self.by_hand and self._style < 0.12
        blob = rectangle(x - radius, y - radius, x + radius, y + radius) if square else arc(x, y, radius, radius)
        self.marks.append(("dot", Shape({}).add(blob, filled=True)))

    def hop(self, start: Spot, end: Spot) -> None:
        """A wire that arches over whatever passes its middle."""
        middle, step = np.add(start, end) / 2, np.subtract(end, start)
        radius = min(self.hop_radius, np.hypot(*step) / 2)
        arch = arc(0, 0, radius, radius * self.chance.uniform(0.85, 1.35), 180, 360)
        if self._style > 0.9:
            arch = radius * line(-1, 0, -0.4, -1, 0.4, -1, 1, 0)
        arch = arch * (1, self.chance.choice((1, 1, -1)))
        arch = arch @ rotation(np.degrees(np.arctan2(step[1], step[0]))).T + middle
        self.wires.append(np.vstack([start, arch, end]))
        self.marks.append(("hop", Shape({}, beside=[arch])))

    def terminal(self, at: Spot, direction: Spot, name: str | None, form: str = "ring") -> None:
        """The end of a wire: a `ring`, `dot`, `bar`, `arrow`, `flag` or `bare`."""
        shape = Shape({}, beside=[line(0, 0, 0, 0)])
        if form in ("ring", "dot"):
            radius = 0.06 + 0.1 * self._style * (form == "ring") + 0.03 * self.chance.random()
            shape.add(arc(radius, 0, radius, radius), filled=form == "dot")
        elif form == "bar":
            shape.add(rectangle(0, -0.3, 0.05 * (self._style > 0.6), 0.3), filled=True)
        elif form == "arrow":
            shape.add(line(0, 0, 0.2, 0), line(0, -0.13, 0.22, 0, 0, 0.13), filled=self._style > 0.5)
            shape.add(*[line(0, -0.13, 0, 0.13)] * (self._style < 0.2))
        elif form == "flag":
            tag = line(0, 0, 0.12, -0.12, 0.45, -0.12, 0.45, 0.12, 0.12, 0.12, 0, 0)
            shape.add(tag if self._style < 0.5 else (0.45, 0) - tag, filled=0.4 < self._style < 0.6)
        linear = np.array([[direction[0], -direction[1]], [direction[1], direction[0]]], float)
        self.marks.append(("terminal", shape.mapped(linear, np.array(at, float))))
        if name:
            tip = at + np.multiply(direction, 0.3 if form == "flag" else 0.1)
            side = "RL"[int(direction[0] < 0)] if direction[0] else "DU"[int(direction[1] < 0)]
            reach, framed = 0.15 * (form != "bare"), form == "bare" and self._style > 0.75
            around = np.concatenate([tip - reach, tip + reach])
            self.captions.append(Caption([name], around, side + "URLD", framed=framed, terminal=np.array(at, float)))
