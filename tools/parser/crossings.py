"""Decide whether wires that meet join or only cross.

Four arms join at a dot and cross at a hop. With neither, the drawing's own habits decide: one that dots its
T junctions would have dotted this too, and one that hops elsewhere would have hopped. With no habit to go
by, a network of passive parts joins, and a transistor circuit's routing crosses.
"""

import math

import numpy as np
from scipy.special import logit, softmax

from ... import weights
from ..circuit.kinds import FETS, TRANSISTORS
from .arrays import Array
from .detection import Sheet
from .links import Link
from .skeleton import Arm, Meeting, Skeleton
from .symbol_kinds import AMPLIFIERS
from .views import MEETING_SIDE, MEETINGS, UNIT, brightened, warped


def _looks(sheet: Sheet, meetings: list[Meeting]) -> Array:
    """(meetings, MEETINGS) chances, from the ink at full resolution."""
    zoom = MEETING_SIDE / UNIT
    frames = (np.column_stack([np.eye(2) * zoom * sheet.zoom, MEETING_SIDE / 2 - m.centre * zoom]) for m in meetings)
    views = brightened(np.stack([warped(sheet.ink, frame, MEETING_SIDE, MEETING_SIDE) for frame in frames]))
    logits = weights.run("meeting", np.concatenate([views, views.transpose(0, 2, 1)[:, ::-1]]))[0]
    return softmax(logits.reshape(2, -1, len(MEETINGS)).mean(axis=0), axis=1)


def _leads_nowhere(skeleton: Skeleton, arm: Arm, leads: dict[int, str]) -> bool:
    """Whether all that lies beyond is small and holds no pin, like a bar, an arrow head or a flag."""
    reached, fresh = {arm.path}, {arm.path}
    meetings = [m for m in skeleton.meetings if all(own is not arm for own in m.arms)]
    while fresh and len(reached) < 8:
        fresh = {a.path for m in meetings if any(b.path in fresh for b in m.arms) for a in m.arms} - reached
        reached |= fresh
    points = np.vstack([skeleton.paths[path] for path in reached])
    return not fresh and not reached & leads.keys() and np.abs(points - arm.points[0]).max() < 2 * UNIT


def _is_staggered(arms: list[Arm]) -> bool:
    """Two tees, one to each side and a little apart, thin into what looks like a cross."""
    for first, second in (arms[::2], arms[1::2]):
        if min(len(first.points), len(second.points)) > 0.6 * UNIT:
            near, far = (np.abs(first.points[at] - second.points[at]).min() for at in (UNIT // 3, UNIT // 2))
            if near == far > 0.13 * UNIT:
                return True
    return False


def judge_meetings(
    skeleton: Skeleton, sheet: Sheet, kinds: list[str], leads: dict[int, str]
) -> tuple[list[list[int]], list[Link]]:
    """The groups of paths that surely join, and a link between the two wires of each crossing.

    `leads` gives, for each path that ends at a pin, the kind of that symbol.
    """
    meetings = skeleton.meetings
    groups = [[arm.path for arm in m.arms] + m.inner_paths for m in meetings if len(m.arms) != 4]
    forks = [meeting for meeting in meetings if len(meeting.arms) in (3, 4)]
    four_ways = np.array([len(meeting.arms) == 4 for meeting in forks])
    if not four_ways.any():
        return groups, []
    dots, hops, plains = _looks(sheet, forks).T
    # A pen leaves a blot where two strokes touch, so only a sure dot shows a habit.
    dotted_share = (dots[~four_ways] > (0.6 if skeleton.is_ruled else 0.93)).sum() / ((~four_ways).sum() + 0.5)
    is_routed = sum(1.5 if kind in {*FETS, *AMPLIFIERS, "ic"} else kind in TRANSISTORS for kind in kinds) >= 2
    links, centres = [], np.array([fork.centre for fork in forks])
    for index in np.nonzero(four_ways)[0]:
        meeting = forks[index]
        arms = meeting.in_order
        seen = sheet.score_near("hop", meeting.centre, 0.4 * UNIT)
        dot, hop, plain = np.array(
            [
                dots[index] * (1 + 20 * sheet.score_near("dot", meeting.centre, 0.2 * UNIT) ** 2),
                hops[index] * ((1 if skeleton.is_ruled else 0.1) + 60 * seen**2),
                plains[index],
            ]
        )
        slants = np.array([np.abs(arm.heading).min() > 0.25 for arm in arms])
        is_slanted = (slants[:2] & slants[2:]).any()
        could_cross = meeting.runs_straight_through or (is_slanted and skeleton.is_ruled)
        if hop < dot + plain and (not could_cross or (skeleton.is_ruled and not slants.any() and _is_staggered(arms))):
            groups.append([arm.path for arm in arms] + meeting.inner_paths)
            continue
        ends = [leads.get(arm.path) for arm in arms]
        if_plain = 3 - 7 * dotted_share - 5.5 * is_routed
        if_plain -= 4 * is_slanted  # diagonals cross-couple
        if_plain += (2 if is_routed else 3.5) * (hops[four_ways] > 0.9).any() + 2 * all(ends) * (not is_routed)
        # Nobody crosses a rail only to end just beyond it in a ground or a supply.
        stubs = [arm for arm in arms if len(arm.points) < 1.3 * UNIT and abs(arm.heading[1]) > 0.5]
        if any(leads.get(arm.path) == "ground" or _leads_nowhere(skeleton, arm, leads) for arm in stubs):
            if_plain += 5.5
        if skeleton.is_ruled and not is_slanted and (slants[:2] != slants[2:]).any():
            if_plain += 5  # the tail of a label's bubble, or one ray of a star
        joins = (0.998 * dot + 0.002 * hop + plain / (1 + math.exp(-if_plain))) / (dot + hop + plain)
        groups += [[arm.path for arm in arms[::2]] + meeting.inner_paths, [arm.path for arm in arms[1::2]]]
        is_crowded = (np.hypot(*(centres - meeting.centre).T) < 0.3 * UNIT).sum() > 1
        odds = max(float(logit(joins)), -2) if is_crowded and plain > hop else float(logit(joins))
        links.append(Link((arms[0].path, arms[1].path), odds, meeting.centre, "crossing"))
    return groups, links
