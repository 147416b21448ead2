"""Wire up placed symbols by random walks: a wire leaves a pin, turns a corner or two, and ends on another wire."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from ...tools.parser.arrays import Array
from .drawing import Drawing, Spot
from .shapes import Way

_TOUCH = 1e-6


class Router:
    """Keeps upright segments until `finish`, which knows where they meet and so can add dots and hops."""

    def __init__(self, drawing: Drawing, frame: Array, add_part: Callable[[Array, Array], None]) -> None:
        self.drawing, self.chance, self.frame, self.add_part = drawing, drawing.chance, frame, add_part
        self.clearance = self.chance.uniform(0.35, 0.5) if drawing.by_hand else self.chance.uniform(0.22, 0.4)
        self.segments, self.boxes = np.zeros((0, 2, 2)), np.zeros((0, 2, 2))
        self.ports: list[tuple[Array, Way]] = []

    def lay(self, start: Spot, end: Spot) -> None:
        if np.abs(np.subtract(end, start)).max() > _TOUCH:
            self.segments = np.concatenate([self.segments, [np.sort(np.array([start, end]), axis=0)]])

    def reserve(self, box: Array) -> None:
        self.boxes = np.concatenate([self.boxes, box.reshape(1, 2, 2)])

    def open_port(self, pin: Spot, way: Way, reach: float = 0.12) -> None:
        tip = pin + np.multiply(way, reach)
        self.lay(pin, tip)
        self.ports.append((tip, way))

    def is_free(self, box: Array) -> bool:
        taken = np.concatenate([self.segments, self.boxes])
        return not ((taken[:, 0] < box[2:]) & (taken[:, 1] > box[:2])).all(axis=1).any()

    def cast(self, start: Array, way: Way) -> tuple[list[float], float]:
        """How far ahead lie the wires that may be met or crossed, and the first thing that may not."""
        axis, things = int(way[0] == 0), np.concatenate([self.segments, self.boxes]) - start
        along, across = np.sort(things[:, :, axis] * way[axis], axis=1), things[:, :, 1 - axis]
        room = np.where(np.arange(len(things)) < len(self.segments), self.clearance, 0.1)
        in_the_way = (along[:, 1] > 0.01) & (across[:, 0] < room) & (across[:, 1] > -room)
        square_on = (along[:, 1] - along[:, 0] < _TOUCH) & (across[:, 0] < -0.15) & (across[:, 1] > 0.15)
        edge = ((self.frame.reshape(2, 2) - start)[:, axis] * way[axis]).max()
        limit = float(along[in_the_way & ~square_on, 0].min(initial=edge))
        return sorted(d for d in along[in_the_way & square_on, 0].tolist() if d < limit + _TOUCH), limit

    def _lay_with_part(self, start: Array, end: Array, part_share: float) -> None:
        length, roll = np.abs(end - start).max(), self.chance.random()
        if length > 1.7 and roll < part_share:
            way = (end - start) / length
            middle = start + way * self.chance.uniform(0.85, length - 0.85)
            reach = 0.55 + 0.22 * np.abs(way)
            if self.is_free(box := np.concatenate([middle - reach, middle + reach])):
                self.add_part(middle - 0.8 * way, middle + 0.8 * way)
                self.reserve(box)
                self.lay(start, middle - 0.8 * way)
                start = middle + 0.8 * way
        self.lay(start, end)

    def _facing_port(self, start: Array, way: Way, limit: float) -> Array | None:
        for index, (tip, facing) in enumerate(self.ports):
            if np.dot(facing, way) < 0 and np.abs(start + np.multiply(way, limit) - tip).max() < _TOUCH:
                return self.ports.pop(index)[0]
        return None

    def _route(self, start: Array, way: Way, legs: int) -> list[Array] | None:
        chance, corners = self.chance, [start]
        for leg in range(legs):
            hits, limit = self.cast(corners[-1], way)
            if not leg and chance.random() < 0.8 and (tip := self._facing_port(start, way, limit)) is not None:
                return [start, tip]
            if hits and chance.random() < (1 if leg == legs - 1 else 0.35 + 0.2 * leg):
                return [*corners, corners[-1] + np.multiply(way, chance.choice(hits[:3]))]
            step = chance.uniform(0.1 if not leg else self.clearance + 0.2, chance.choice((0.9, 0.9, 3)))
            if step > limit - self.clearance or any(abs(step - hit) < self.clearance for hit in hits):
                return None
            corners.append(corners[-1] + np.multiply(way, step))
            way = chance.choice(((way[1], way[0]), (-way[1], -way[0])))
        return None

    def walk(self, start: Array, way: Way, part_share: float, legs: int = 3) -> bool:
        """Whether a way to another wire was found."""
        corners = next(filter(None, (self._route(start, way, legs) for _ in range(10))), [])
        for first, second in zip(corners, corners[1:], strict=False):
            self._lay_with_part(first, second, part_share)
        return bool(corners)

    def branch(self, part_share: float) -> None:
        """Walk from somewhere along a wire, or on from where one ends on another."""
        start, end = self.segments[self.chance.randrange(len(self.segments))]
        axis, side = int(start[0] == end[0]), self.chance.choice((1, -1))
        if end[axis] - start[axis] > 0.6:
            at = start + np.eye(2)[axis] * self.chance.uniform(0.3, end[axis] - start[axis] - 0.3)
            ends = self.segments.reshape(-1, 2)
            ends = ends[(np.abs(ends - at).max(axis=1) < 0.6) & (np.abs(ends - at)[:, 1 - axis] < _TOUCH)]
            at = ends[0] if len(ends) and self.drawing.dotted else at
            self.walk(at, (side, 0) if axis else (0, side), part_share, legs=2)

    def _over_crossings(self, start: Array, end: Array, others: Array) -> None:
        axis = int(start[0] == end[0])
        spans = (others[:, 0, 1 - axis] < start[1 - axis] - 0.01) & (others[:, 1, 1 - axis] > start[1 - axis] + 0.01)
        way = np.eye(2)[axis]
        for place in sorted(others[spans, 0, axis]):
            if start[axis] + 0.1 < place < end[axis] - 0.1:
                reach = min(self.drawing.hop_radius, 0.9 * (place - start[axis]), 0.9 * (end[axis] - place))
                middle = start + way * (place - start[axis])
                self.drawing.wire(start, middle - reach * way)
                self.drawing.hop(middle - reach * way, start := middle + reach * way)
        self.drawing.wire(start, end)

    def finish(self) -> None:
        drawing, upright = self.drawing, self.segments[:, 0, 0] == self.segments[:, 1, 0]
        hopper = self.chance.random() < 0.3
        for (start, end), is_upright in zip(self.segments, upright, strict=True):
            if drawing.hops and is_upright == hopper:
                self._over_crossings(start, end, self.segments[upright != hopper])
            else:
                drawing.wire(start, end)
        for spot, ends in Counter(map(tuple, self.segments.reshape(-1, 2).round(6).tolist())).items():
            touching = ((self.segments[:, 0] <= np.add(spot, 1e-5)) & (self.segments[:, 1] >= np.add(spot, -1e-5))).all(
                1
            )
            if drawing.dotted and 2 * touching.sum() - ends > 2:
                drawing.dot(np.array(spot))
