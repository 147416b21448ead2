"""The building blocks of symbols. A symbol is about 1 long and centred on the origin."""

from dataclasses import dataclass, field

import numpy as np

from ...tools.parser.arrays import Array
from .page import Point
from .strokes import line, rotation

Way = tuple[int, int]


@dataclass
class Shape:
    pins: dict[str, Point]
    strokes: list[Array] = field(default_factory=list)
    fills: list[Array] = field(default_factory=list)
    beside: list[Array] = field(default_factory=list)
    """Strokes that stay outside the symbol's box, such as a + sign."""
    letters: list[tuple[str, Point, float]] = field(default_factory=list)
    """Upright text inside the symbol: the text, its centre and its height."""
    labels: list[tuple[str, Point, float]] = field(default_factory=list)
    """Like `letters`, but to be read as text: a chip's number, a pin's name."""

    def add(self, *strokes: Array, filled: bool = False) -> "Shape":
        (self.fills if filled else self.strokes).extend(strokes)
        return self

    def arrow(self, tail: Point, tip: Point, size: float, filled: bool) -> "Shape":
        return self.add(line(*tail, *tip)).add(arrow_head(tail, tip, size), filled=filled)

    def mapped(self, linear: Array, shift: Array) -> "Shape":
        def point(at: Point) -> Point:
            x, y = linear @ at + shift
            return x, y

        def paths(group: list[Array]) -> list[Array]:
            return [points @ linear.T + shift for points in group]

        return Shape(
            {role: point(at) for role, at in self.pins.items()},
            paths(self.strokes),
            paths(self.fills),
            paths(self.beside),
            [(text, point(at), height) for text, at, height in self.letters],
            [(text, point(at), height) for text, at, height in self.labels],
        )

    def bounds(self) -> Array:
        points = np.vstack([*self.strokes, *self.fills])
        return np.concatenate([points.min(axis=0), points.max(axis=0)])

    def outwards(self, pin: Point | Array) -> Way:
        left, top, right, bottom = self.bounds()
        gaps = right - pin[0], bottom - pin[1] - 0.03, pin[0] - left, pin[1] - top - 0.03
        return ((1, 0), (0, 1), (-1, 0), (0, -1))[int(np.argmin(gaps))]

    def run_through(self, control: Array, way: Way) -> Array:
        """Carry a gate or base line on through the symbol, and return where it comes out."""
        far = control + np.multiply(way, np.ptp(self.bounds().reshape(2, 2) @ way) + 0.05)
        self.add(np.array([control, far])).pins["through"] = far[0], far[1]
        return far


def arrow_head(tail: Point | Array, tip: Point | Array, size: float) -> Array:
    back = np.subtract(tail, tip)
    back = back * size / np.hypot(*back)
    return np.array([tip + rotation(26) @ back, tip, tip + rotation(-26) @ back])


def minus(x: float, y: float, size: float, upright: bool = False) -> Array:
    return line(x, y - size, x, y + size) if upright else line(x - size, y, x + size, y)


def plus(x: float, y: float, size: float) -> list[Array]:
    return [minus(x, y, size), minus(x, y, size, upright=True)]
