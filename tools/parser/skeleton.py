"""Thin a wire mask into a graph of paths that run between junctions and free ends."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from skimage.morphology import skeletonize

from .arrays import Array, holes_of, pieces_of
from .views import UNIT

_SQUARE = np.ones((3, 3), np.uint8)
_SPUR = 0.2 * UNIT
_SAME_MEETING, _LONGEST_LINK = 0.25 * UNIT, 0.6 * UNIT


@dataclass(frozen=True)
class Arm:
    """One end of a path."""

    path: int
    points: Array
    """The whole path, as (x, y), starting at this end."""

    @cached_property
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

    @property
    def in_order(self) -> list[Arm]:
        """The arms, going round."""
        return sorted(self.arms, key=lambda arm: np.arctan2(*(arm.points[0] + 6 * arm.heading - self.centre)))

    @property
    def runs_straight_through(self) -> bool:
        """Whether there are four arms, and each carries on into the one opposite."""
        arms = self.in_order
        return len(arms) == 4 and bool(max(arms[0].heading @ arms[2].heading, arms[1].heading @ arms[3].heading) < -0.7)


@dataclass(frozen=True)
class Skeleton:
    paths: list[Array]
    meetings: list[Meeting]
    free_ends: list[Arm]

    @cached_property
    def points(self) -> Array:
        """Those of every path, and one far away so that there is always a nearest."""
        return np.vstack([*self.paths, np.full((1, 2), -1e4)])

    @cached_property
    def path_of(self) -> Array:
        return np.repeat(np.arange(len(self.paths) + 1), [*map(len, self.paths), 1])

    @cached_property
    def is_ruled(self) -> bool:
        """Whether the wires are dead level or upright, as only a computer draws them."""
        steps = np.abs(self.points[12:] - self.points[:-12])[self.path_of[12:] == self.path_of[:-12]]
        return bool(len(steps) and (steps.min(axis=1) == 0).mean() > 0.7)

    def nearest_path(self, at: Array) -> tuple[int, float]:
        distances = np.hypot(*(self.points - at).T)
        return int(self.path_of[distances.argmin()]), float(distances.min())

    def far_end(self, path: int, tip: Array) -> Array:
        """Where the wire that leaves `path` at `tip` ends or forks."""
        for _ in self.meetings:
            for arms in (meeting.arms for meeting in self.meetings if len(meeting.arms) == 2):
                onwards = [arm for arm in arms if arm.path != path or (arm.points[0] != tip).any()]
                if len(onwards) == 1:
                    path, tip = onwards[0].path, onwards[0].points[-1]
                    break
            else:
                break
        return tip


def _without_pinholes(mask: Array) -> Array:
    """Terminal rings and gaps in dots would each thin into a loop."""
    holes = [hole for hole in holes_of(mask) if max(cv2.boundingRect(hole)[2:]) < 0.27 * UNIT]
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


def merged(meetings: list[Meeting]) -> Meeting:
    """As one meeting, with the paths between them inside it."""
    uses = Counter(arm.path for meeting in meetings for arm in meeting.arms)
    arms = [arm for meeting in meetings for arm in meeting.arms if uses[arm.path] == 1]
    inner = [path for meeting in meetings for path in meeting.inner_paths] + [p for p in uses if uses[p] > 1]
    return Meeting(np.mean([meeting.centre for meeting in meetings], axis=0), arms, inner)


def _as_crossings(meetings: dict[int, Meeting], links: list[tuple[int, int, int]]) -> list[Meeting]:
    """Thinning turns an X into two Ys with a short link; the more acute the X, the longer the link."""
    crossings = []
    for length, first, last in sorted(links):
        pair = [meetings[fork] for fork in {first, last} if fork in meetings and len(meetings[fork].arms) == 3]
        if len(pair) == 2:
            whole = merged(pair)
            slanted = whole.runs_straight_through and min(np.abs(arm.heading).min() for arm in whole.arms) > 0.2
            if length < _SAME_MEETING or slanted:
                crossings.append(whole)
                del meetings[first], meetings[last]
    return crossings + list(meetings.values())


def thin_out(mask: Array) -> Skeleton:
    thin = skeletonize(_without_pinholes(mask)).astype(np.uint8)
    forks = (_neighbours(thin) > 2).astype(np.uint8)
    fork_at, _, centres = pieces_of(cv2.dilate(forks, _SQUARE))
    meetings = {fork: Meeting(centres[fork] + 0.5, [], []) for fork in range(1, len(centres))}
    paths, free_ends, links = [], [], []
    for path in _paths(thin - forks):
        first, last = (int(fork_at[y, x]) for x, y in path[[0, -1]])
        is_short = len(path) < _SPUR
        if is_short and not (first or last):
            continue  # a speck
        index = len(paths)
        paths.append(path + 0.5)
        if is_short and (first == last or not (first and last)):
            meetings[first or last].inner_paths.append(index)
            continue
        links += [(len(path), first, last)] * bool(first and last and len(path) < _LONGEST_LINK)
        for fork, points in ((first, paths[-1]), (last, paths[-1][::-1])):
            (meetings[fork].arms if fork else free_ends).append(Arm(index, points))
    free_ends += [meeting.arms[0] for meeting in meetings.values() if len(meeting.arms) == 1]
    return Skeleton(paths, _as_crossings(meetings, links), free_ends)


def with_stubs(skeleton: Skeleton, pins: list[tuple[Array, Array]]) -> Skeleton:
    """Give back its fourth arm to a crossing so near a pin that the arm was rubbed out with the symbol.

    `pins` are places, each with the way that its wire leaves.
    """
    tees = [meeting for meeting in skeleton.meetings if len(meeting.arms) == 3]
    centres = np.reshape([tee.centre for tee in tees], (-1, 2))
    paths, ends, meetings = list(skeleton.paths), list(skeleton.free_ends), {id(m): m for m in skeleton.meetings}
    for at, way in pins:
        ahead, aside = (centres - at) @ way, np.abs((centres - at) @ (way[1], -way[0]))
        for index in np.nonzero((ahead > -0.1 * UNIT) & (ahead < 0.4 * UNIT) & (aside < 0.13 * UNIT))[0][:1]:
            tee = tees[index]
            along = sorted(arm.heading @ way for arm in tee.arms)
            if along[0] > -0.4 and along[1] < 0.4 and along[2] > 0.85:
                paths.append(np.linspace(tee.centre - 2 * way, tee.centre - max(ahead[index], 4) * way, 6))
                ends.append(Arm(len(paths) - 1, paths[-1][::-1]))
                meetings[id(tee)] = Meeting(tee.centre, [*tee.arms, Arm(len(paths) - 1, paths[-1])], tee.inner_paths)
    return Skeleton(paths, list(meetings.values()), ends)
