"""Wire ends that no pin took. Strokes stop short, and printed wires are broken to let another pass."""

import numpy as np

from .arrays import Array, window
from .detection import Sheet
from .links import Link
from .skeleton import Arm, Skeleton
from .views import UNIT

_GAP = 0.45 * UNIT
_GAP_IN_LINE = 1.3 * UNIT


def reach_costs(start: Array, heading: Array, points: Array) -> Array:
    """Distance, with steps sideways or backwards counting extra."""
    steps = points - start
    ahead, aside = steps @ heading, np.abs(steps @ (heading[1], -heading[0]))
    return np.hypot(ahead, aside) + 0.7 * aside + (-ahead - 0.15 * UNIT).clip(0)


def _is_inked(sheet: Sheet, start: Array, end: Array) -> bool:
    """Whether an unbroken stroke runs straight between the points."""
    spots = np.linspace(start, end, int(np.hypot(*(end - start)) / 1.5) + 2)
    return all(sheet.view[window(np.tile(spot, 2), 1)].max(initial=0) > 30 for spot in spots)


def _in_line(sheet: Sheet, skeleton: Skeleton, end: Arm, others: list[Arm]) -> Link | None:
    tip, heading = end.points[0], -end.heading
    facing = [
        (cost, other)
        for other in others
        if other.path != end.path and heading @ other.heading > 0.85
        if abs((other.points[0] - tip) @ (heading[1], -heading[0])) < 0.2 * UNIT
        if (cost := reach_costs(tip, heading, other.points[:1])[0]) < 6 * _GAP_IN_LINE
    ]
    if not facing:
        return None
    cost, other = min(facing, key=lambda pair: pair[0])
    odds = 6 if _is_inked(sheet, tip, other.points[0]) else 5 * (1 - cost / _GAP_IN_LINE) + 1
    middle, reach = (tip + other.points[0]) / 2, np.hypot(*(tip - other.points[0])) / 2
    if odds < 6 and skeleton.is_ruled and reach > 4 and skeleton.nearest_path(middle)[1] > reach - 2:
        odds -= 4  # nothing passes through the break
    return Link((end.path, other.path), odds, tip, "gap") if odds > -3 else None


def bridge_gaps(sheet: Sheet, skeleton: Skeleton, ends: list[Arm], stray: set[int]) -> dict[int, Link]:
    """A link for each end that may go on, by its place in `ends`. `stray` paths are short and reach no pin."""
    links = {}
    for index, end in enumerate(ends):
        tip, heading = end.points[0], -end.heading
        costs = reach_costs(tip, heading, skeleton.points)
        costs[(skeleton.path_of == end.path) | ((skeleton.points - tip) @ heading < -1)] = np.inf
        nearest, terminal = costs.argmin(), sheet.score_near("terminal", tip, 0.35 * UNIT)
        # A bare end that all but touches another wire is a break, however like a terminal it looks.
        if terminal > (0.75 if costs[nearest] < _GAP else 0.4):
            continue
        if link := _in_line(sheet, skeleton, end, [other for other in ends if not {end.path, other.path} <= stray]):
            links[index] = link
        elif costs[nearest] < 1.6 * _GAP and len(end.points) > 0.3 * UNIT and end.path not in stray:
            odds = 6 * (1 - costs[nearest] / _GAP) + (-1.5 if skeleton.is_ruled else 0.7)
            odds += 4 * _is_inked(sheet, tip, skeleton.points[nearest])
            links[index] = Link((end.path, int(skeleton.path_of[nearest])), float(odds), tip, "gap")
    return links
