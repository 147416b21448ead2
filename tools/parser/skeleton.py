"""Thin a wire mask into a graph of paths that run between junctions and free ends."""

from collections import defaultdict
from dataclasses import dataclass

import cv2
import numpy as np
from networkx.utils import UnionFind
from skimage.morphology import skeletonize

from .arrays import Array, pieces_of
from .views import UNIT

_SQUARE = np.ones((3, 3), np.uint8)
_SPUR = 0.2 * UNIT
_SAME_MEETING = 0.25 * UNIT


@dataclass(frozen=True)
class Arm:
    """One end of a path."""

    path: int
    points: Array
    """The whole path, as (x, y), starting at this end."""

    @property
    def heading(self) -> Array:
        """The unit vector from this end into the path."""
        step = self.points[min(len(self.points) - 1, round(0.4 * UNIT))] - self.points[0]
        return step / (np.hypot(*step) + 1e-9)


@dataclass(frozen=True)
class Meeting:
    centre: Array
    arms: list[Arm]
    inner_paths: list[int]
    """Stubs and links too short to count as arms."""


@dataclass(frozen=True)
class Skeleton:
    paths: list[Array]
    meetings: list[Meeting]
    free_ends: list[Arm]


def _without_pinholes(mask: Array) -> Array:
    """Terminal rings and gaps in dots would each thin into a loop."""
    contours, nesting = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    holes = [c for i, c in enumerate(contours) if nesting[0, i, 3] >= 0 and max(cv2.boundingRect(c)[2:]) < 0.27 * UNIT]
    return cv2.drawContours(mask.copy(), holes, -1, (1,), cv2.FILLED)


def _neighbours(thin: Array) -> Array:
    return (cv2.boxFilter(thin, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT) - thin) * thin


def _paths(thin: Array) -> list[Array]:
    """The outline of a one-pixel line runs there and back, so half of it is the line in order."""
    is_end, paths = _neighbours(thin) == 1, []
    contours, nesting = cv2.findContours(thin, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    for index, contour in enumerate(contours):
        points = contour[:, 0]
        ends = np.nonzero(is_end[points[:, 1], points[:, 0]])[0]
        if nesting[0, index, 3] < 0:
            paths.append(points[ends[0] : ends[-1] + 1] if len(ends) > 1 else points)
    return paths


def thin_out(mask: Array) -> Skeleton:
    thin = skeletonize(_without_pinholes(mask)).astype(np.uint8)
    forks = (_neighbours(thin) > 2).astype(np.uint8)
    fork_at, _, centres = pieces_of(cv2.dilate(forks, _SQUARE))
    paths = _paths(thin - forks)
    tips = [[int(fork_at[y, x]) for x, y in path[[0, -1]]] for path in paths]
    together = UnionFind()
    for path, (first, last) in zip(paths, tips, strict=True):
        if first and last and len(path) < _SAME_MEETING:
            together.union(first, last)
    arms, inner, free_ends = defaultdict(list), defaultdict(list), []
    for index, (path, ends) in enumerate(zip(paths, tips, strict=True)):
        if any(ends) and len(path) < (_SAME_MEETING if all(ends) else _SPUR):
            inner[together[max(ends)]].append(index)
            continue
        for fork, points in zip(ends, (path, path[::-1]), strict=True):
            (arms[together[fork]] if fork else free_ends).append(Arm(index, points + 0.5))
    meetings = []
    for group in together.to_sets():
        root = together[next(iter(group))]
        meetings.append(Meeting(centres[list(group)].mean(axis=0) + 0.5, arms[root], inner[root]))
        free_ends += arms[root] if len(arms[root]) == 1 else []
    return Skeleton([path + 0.5 for path in paths], meetings, free_ends)
