"""Pair two circuits that are a few edits apart, by undoing the edits until they are the same.

In a mesh or a ladder nearly every part looks like every other, so spreading outwards from one pair goes astray.
But an edit stands out there: it gives the parts and nets around it colours that the other circuit lacks. So edits
are tried at those places, and those that bring the two circuits' counts of colours closest are followed up.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice, permutations
from random import Random
from typing import NamedTuple

import numpy as np

from ..circuit.names import unused
from .exact import exact_pairing
from .sides import Pairing, Side, Wiring

_DEPTH = 4
_SUSPECT_PARTS, _SUSPECT_NETS, _SUSPECT_LOOKS = 24, 14, 3
_MOST_TRIALS, _MOST_PROOFS, _BRANCHES = 60, 8, 3  # for each edit undone
_EFFORT = 12_000  # parts, summed over extra steps: small circuits get many, large ones none


class _Edit(NamedTuple):
    """What a part becomes. With no pins it is gone, and a number past the last is a new part."""

    part: int
    look: Hashable
    pins: Wiring


def _mixed(numbers: np.ndarray) -> np.ndarray:
    """A hash, so that a sum of them stands for a set."""
    numbers = (numbers + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    numbers = (numbers ^ (numbers >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
    return numbers ^ (numbers >> np.uint64(32))


def _sums(places: np.ndarray, numbers: np.ndarray, size: int) -> np.ndarray:
    totals = np.zeros(size, np.uint64)
    np.add.at(totals, places, _mixed(numbers))
    return totals


class _Draft:
    """One circuit, as edited so far. `codes` numbers the looks and roles of both."""

    def __init__(self, side: Side, codes: dict[Hashable, int]) -> None:
        self.side, self.codes = side, codes
        self.spare_net = unused("spare", side.on_net)
        self.nets = {net: n for n, net in enumerate(dict.fromkeys([side.ground, *side.on_net, self.spare_net]))}
        self.table = self._rows(
            [_Edit(part, *each) for part, each in enumerate(zip(side.looks, side.pins, strict=True))]
        )
        self.company = {net: sum(self.mark(role, side.looks[p]) for role, p in on) for net, on in side.on_net.items()}

    def mark(self, role: str, look: Hashable) -> int:
        return self.codes.setdefault((role, look), len(self.codes) + 1) ** 7 % (2**61 - 1)

    def _rows(self, parts: list[_Edit]) -> np.ndarray:
        """A row for each pin: its part, its net, and its mark."""
        rows = [(part, self.nets[net], self.mark(role, look)) for part, look, pins in parts for role, net in pins]
        return np.array(rows, np.int64).reshape(-1, 3)

    def colours(self, edit: _Edit | None = None) -> np.ndarray:
        """A row for each depth, and a column for each part and then each net. Zero is for what is not there."""
        table = np.concatenate([self.table[self.table[:, 0] != edit.part], self._rows([edit])]) if edit else self.table
        parts, nets, marks = table[:, 0], table[:, 1], table[:, 2].astype(np.uint64)
        part_colours, rows = _sums(parts, marks, len(self.side.pins) + 1), []
        for _ in range(_DEPTH):
            net_colours = _sums(nets, part_colours[parts] + marks, len(self.nets))
            net_colours[0] = 1  # ground touches nearly everything, and would spread one edit everywhere
            rows.append(np.concatenate([part_colours, net_colours]))
            part_colours = _sums(parts, net_colours[nets] + marks, len(part_colours))
        return np.array(rows)

    @cached_property
    def palette(self) -> np.ndarray:
        return np.sort(self.colours(), axis=None)

    def edited(self, edit: _Edit) -> Side:
        looks, pins, here = list(self.side.looks), list(self.side.pins), slice(edit.part, edit.part + 1)
        looks[here], pins[here] = [edit.look], [edit.pins]
        return replace(self.side, looks=looks, pins=pins)


def _uses(palette: np.ndarray, colours: np.ndarray) -> np.ndarray:
    return np.searchsorted(palette, colours, "right") - np.searchsorted(palette, colours)


def _distance(colours: np.ndarray, other: _Draft) -> int:
    """How many colours, over all depths, have no partner."""
    distinct, uses = np.unique(colours[colours != 0], return_counts=True)
    return int(
        uses.sum() + np.count_nonzero(other.palette) - 2 * np.minimum(uses, _uses(other.palette, distinct)).sum()
    )


def _suspects(draft: _Draft, other: _Draft) -> tuple[list[int], list[str]]:
    """The parts and nets whose colours are rare, and rarer still in the other circuit; the likeliest first.

    The spare net is always among them, so that a pin can be cut loose.
    """
    colours, first_net = draft.colours(), len(draft.side.pins) + 1
    mine, theirs = _uses(draft.palette, colours), _uses(other.palette, colours)
    suspicion = 0.5 ** np.arange(_DEPTH) @ ((mine - theirs).clip(0) / mine**1.5 * (colours != 0))
    parts = np.argsort(-suspicion[: first_net - 1], kind="stable")[:_SUSPECT_PARTS].tolist()
    suspicion[first_net] = np.inf  # ground, whose colour never changes
    names, ranked = list(draft.nets), np.argsort(-suspicion[first_net:], kind="stable")[:_SUSPECT_NETS]
    return parts, [*dict.fromkeys(net for n in (*ranked, -1) if (net := names[n]) is not None)]


def _edits(draft: _Draft, other: _Draft) -> Iterator[_Edit]:
    side, (parts, nets) = draft.side, _suspects(draft, other)
    lacking = [look for look in Counter(other.side.looks) - Counter(side.looks) if look is not None][:_SUSPECT_LOOKS]
    roles = {look: [role for role, _ in other.side.pins[other.side.looks.index(look)]] for look in lacking}
    for look in lacking:
        for ends in permutations(nets, 2) if len(roles[look]) == 2 else ():
            yield _Edit(len(side.pins), look, list(zip(roles[look], ends, strict=True)))
    for part in parts:
        look, pins = side.looks[part], side.pins[part]
        yield _Edit(part, None, [])
        for new in (new for new in lacking if len(roles[new]) == len(pins)):
            yield _Edit(part, new, [(role, net) for role, (_, net) in zip(roles[new], pins, strict=True)])
        for at, (role, old) in enumerate(pins):
            yield from (_Edit(part, look, [*pins[:at], (role, net), *pins[at + 1 :]]) for net in nets if net != old)
            for later in range(at + 1, len(pins)):
                turned = list(pins)
                turned[at], turned[later] = (role, pins[later][1]), (pins[later][0], old)
                yield _Edit(part, look, turned)


def _nearby_change(draft: _Draft, edit: _Edit, excess: Counter[int]) -> int:
    """What the edit does to the distance, as judged quickly from just the pins on each net."""
    side, company, moves = draft.side, {}, Counter[int]()
    before = [_Edit(edit.part, side.looks[edit.part], side.pins[edit.part])] if edit.part < len(side.pins) else []
    for sign, (_, look, pins) in [*((-1, old) for old in before), (1, edit)]:
        for role, net in pins:
            company[net] = company.get(net, draft.company.get(net, 0)) + sign * draft.mark(role, look)
    for net, marks in company.items():
        moves[draft.company.get(net, 0)] -= 1
        moves[marks] += 1
    return sum(abs(excess[marks] + move) - abs(excess[marks]) for marks, move in moves.items() if marks)


def _is_within_reach(both: tuple[Side, Side], excess: Counter[int], most_edits: int) -> bool:
    """An edit changes two nets in each circuit, or more if it adds, removes or replaces a part with more pins."""
    mine, theirs = (Counter(zip(side.looks, map(len, side.pins), strict=True)) for side in both)
    further = sum(max(0, pins - 2) for _, pins in ((mine - theirs) + (theirs - mine)).elements())
    return sum(map(abs, excess.values())) <= 2 * (2 * most_edits + further)


def _trials(draft: _Draft, other: _Draft, excess: Counter[int]) -> list[tuple[int, _Edit]]:
    """The promising edits, each with the distance that it leaves; the best first."""
    distinct = {(edit.part, edit.look, *sorted(edit.pins)): edit for edit in _edits(draft, other)}
    promising = sorted(distinct.values(), key=lambda edit: _nearby_change(draft, edit, excess))[:_MOST_TRIALS]
    return sorted(((_distance(draft.colours(edit), other), edit) for edit in promising), key=lambda trial: trial[0])


def _proof(*both: Side) -> Pairing | None:
    """The pairing of two circuits, if the edits have made them the same. Parts that are gone pair with blanks."""
    size = max(len(side.pins) for side in both)
    first, second = (
        replace(side, looks=[*side.looks, *[None] * size][:size], pins=[*side.pins, *[[]] * size][:size], ties=[])
        for side in both
    )
    if (pairing := exact_pairing(first, second, Random(0))) is None:
        return None
    return {a: b for a, b in pairing.items() if first.pins[a] and a < len(first.parts) and b < len(second.parts)}


def _attempts(draft: _Draft, other: _Draft, most_edits: int) -> Iterator[Pairing | None]:
    """A depth-first search that yields at each costly step, so that its caller can bound the effort."""
    excess = Counter(draft.company.values())
    excess.subtract(other.company.values())
    yield None
    if not _is_within_reach((draft.side, other.side), excess, most_edits):
        return
    distance, trials = _distance(draft.colours(), other), _trials(draft, other, excess)
    for left, edit in trials[:_MOST_PROOFS]:
        if left == 0:  # colours see only so far, so two rings pass for one
            yield _proof(draft.edited(edit), other.side)
    for left, edit in trials[:_BRANCHES] if most_edits > 1 else ():
        if 0 < left < distance:
            yield from _attempts(_Draft(draft.edited(edit), draft.codes), other, most_edits - 1)


def mended_pairing(first: Side, second: Side, most_edits: int) -> Pairing | None:
    """None where no more than `most_edits` were found to make them the same."""
    codes: dict[Hashable, int] = {}
    drafts = [_Draft(first, codes), _Draft(second, codes)]
    steps = most_edits + 4 + _EFFORT // (len(first.parts) + 400)
    # Edits break symmetry, so the circuit with more colours is likelier to be the one where they can be seen.
    for draft, other in permutations(sorted(drafts, key=lambda each: -len(np.unique(each.palette)))):
        if pairing := next(filter(None, islice(_attempts(draft, other, most_edits), steps)), None):
            return pairing if draft.side is first else {a: b for b, a in pairing.items()}
    return None
