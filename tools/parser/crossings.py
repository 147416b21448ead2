"""Decide whether wires that meet join or only cross.

Four arms join at a dot and cross at a hop. With neither, the drawing's own habits decide: one that dots its
T junctions would have dotted this too, and one that hops elsewhere would have hopped. With no habit to go
by, a network of passive parts joins, and a transistor circuit's routing crosses.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..circuit.kinds import FETS, TRANSISTORS
from .detection import Sheet
from .skeleton import Meeting, merged
from .views import UNIT


@dataclass(frozen=True)
class Verdict:
    meeting: Meeting
    groups: list[list[int]]
    """The paths that join: one group at a junction, two at a crossing."""
    is_sure: bool = True


def _whole_hops(meetings: list[Meeting], sheet: Sheet) -> list[Meeting]:
    """A hop's arch often thins into several forks."""
    for hop in sheet.marks["hop"]:
        near = [meeting for meeting in meetings if math.dist(meeting.centre, hop.centre) < 0.35 * UNIT]
        if len(near) > 1 and hop.score > 0.35 and len((whole := merged(near)).arms) == 4:
            meetings = [meeting for meeting in meetings if all(meeting is not other for other in near)] + [whole]
    return meetings


def judge_meetings(meetings: list[Meeting], sheet: Sheet, kinds: list[str], leads: dict[int, str]) -> list[Verdict]:
    """`leads` gives, for each path that ends at a pin, the kind of that symbol."""
    meetings = _whole_hops(meetings, sheet)
    dots = [sheet.score_near("dot", meeting.centre, 0.22 * UNIT) for meeting in meetings]
    hops = [sheet.score_near("hop", m.centre, 0.35 * UNIT) if len(m.arms) == 4 else 0 for m in meetings]
    at_tees = [dot > 0.4 for dot, meeting in zip(dots, meetings, strict=True) if len(meeting.arms) == 3]
    dotted_share = sum(at_tees) / (len(at_tees) + 0.5)
    is_routed = sum(1.5 if kind in FETS or "amp" in kind else kind in TRANSISTORS for kind in kinds) >= 2
    usual_dot = float(np.median([dot for dot in dots if dot > 0.4] or [0]))
    verdicts = []
    for meeting, dot, hop in zip(meetings, dots, hops, strict=True):
        joined = [[arm.path for arm in meeting.arms] + meeting.inner_paths]
        arms = meeting.in_order
        if not (meeting.runs_straight_through or hop > max(dot + 0.2, 0.4)):
            verdicts.append(Verdict(meeting, joined, len(meeting.arms) < 5 or dot > 0.4))
            continue
        ends = [leads.get(arm.path) for arm in arms]
        # Above zero it crosses.
        odds = 8 * (hop - dot * (dot > 0.3 * usual_dot)) + 4 * dotted_share + 2.5 * is_routed - 1.5
        odds += 3 * (min(np.abs(arm.heading).min() for arm in arms) > 0.3)  # diagonals cross-couple
        odds -= 2.5 * (max(hops) > 0.6 and hop < 0.25) + 2.5 * ("ground" in ends and not is_routed) + 1.2 * all(ends)
        odds -= 2 * (dot > max(0.3, 0.65 * usual_dot)) * dotted_share
        crossed = [[arm.path for arm in arms[start::2]] for start in (0, 1)]
        verdicts.append(Verdict(meeting, crossed if odds > 0 else joined, abs(odds) > 1.4))
    return verdicts
