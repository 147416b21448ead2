"""Join the nets that labels and bars name, then settle every open link."""

from collections import defaultdict
from itertools import compress

from scipy.special import logit

from ..circuit.names import is_ground, is_supply, plain
from .attachment import NetLabel
from .detection import Sheet
from .links import Link, weighed
from .tracing import Tracing
from .views import UNIT


def _bars(tracing: Tracing, way: int) -> list[int]:
    """The stems of the short level bars that end a wire: the supply above (-1), or ground below (1)."""
    free, stems = {end.path for end in tracing.unclaimed_ends}, []
    tees = [meeting for meeting in tracing.skeleton.meetings if len(meeting.arms) == 3]
    for meeting in compress(tees, tracing.clear_of_symbols([tee.centre for tee in tees]) >= 0.1):
        wings = [a for a in meeting.arms if a.path in free and abs(a.heading[0]) > 0.9 and len(a.points) < 0.7 * UNIT]
        stems += [arm.path for arm in meeting.arms if len(wings) == 2 and arm.heading[1] * way < -0.9]
    return stems


def _odds(label: NetLabel) -> float:
    """That a label joins its wire to the others of that name. Beside a wire, a letter may be just a note."""
    belief = sum(chance for text, chance in label.label.spellings.items() if plain(text) == plain(label.name))
    if label.at_terminal:
        return 8 if is_supply(label.name) or is_ground(label.name) else 2 + float(logit(min(max(belief, 0.05), 0.99)))
    is_legible = len(label.name) > 1 and belief > 1.2 / len(label.name)  # long words seldom agree by chance
    return 0.5 if is_legible and label.apart < 0.25 and not label.may_be_a_current else -1.5


def settle_links(sheet: Sheet, tracing: Tracing, labels: list[NetLabel]) -> None:
    named = {tracing.joined[label.path] for label in labels}
    supply, ground = ([stem for stem in _bars(tracing, way) if tracing.joined[stem] not in named] for way in (-1, 1))
    tracing.sure.union(*supply)
    tracing.sure.union("ground", *ground, *(t.path for t in labels if is_ground(t.name) and t.at_terminal))
    by_name = defaultdict(list)
    for label in sorted(labels, key=_odds, reverse=True):
        by_name[plain(label.name)].append(label)
    for first, *others in by_name.values():
        tracing.links += [Link((first.path, t.path), _odds(t), t.label.mark.centre, "label") for t in others]
    terminals = [tracing.skeleton.nearest_path(mark.centre)[0] for mark in sheet.marks["terminal"]]
    supplies = supply + [
        t.path
        for t in labels
        if t.at_terminal and is_supply(t.name) and plain(t.name)[1:3] not in ("ss", "ee") and t.volts != 0
    ]
    fed = ["ground", *supply, *terminals, *(label.path for label in labels if label.at_terminal)]
    tracing.links = weighed(tracing.links, tracing.sure, tracing.symbols, fed, supplies)
    tracing.rejoin()
