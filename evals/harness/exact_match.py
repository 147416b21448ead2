"""Whether a reading is its reference, but for the order of parts and the names of nets.

The diff's own matcher pairs equals. Here the likeness runs one way: a reference with no value fits any value. So the
search is over nets, narrowing what each may be; once they are fixed, pairing the parts is a bipartite matching.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...tools.circuit import GROUND, Circuit, Part
from .likeness import role

Domains = dict[str, set[str]]
"""For each of the reference's nets, the reading's nets that it may be."""


@dataclass(frozen=True)
class Match:
    """From the reference's names to the reading's."""

    parts: dict[str, str]
    nets: dict[str, str]


@dataclass(frozen=True)
class _Option:
    """A part that was read, as one of the reference's. Wiring is (role, net) pairs."""

    place: int
    wanted: list[tuple[str, str]]
    offered: list[tuple[str, str]]

    def nets_as(self, wanted_role: str) -> set[str]:
        return {net for own_role, net in self.offered if own_role == wanted_role}

    def is_open(self, domains: Domains) -> bool:
        if any(domains[net].isdisjoint(self.nets_as(pin)) for pin, net in self.wanted):
            return False
        settled = Counter((pin, *domains[net]) for pin, net in self.wanted if len(domains[net]) == 1)
        return not settled - Counter(self.offered)


def _narrowed(options: list[list[_Option]], domains: Domains) -> tuple[list[list[_Option]], Domains] | None:
    options, domains, size = list(options), dict(domains), None
    while size != (size := sum(map(len, domains.values()))):
        for place, before in enumerate(options):
            options[place] = left = [option for option in before if option.is_open(domains)]
            if not left:
                return None
            for pin, net in left[0].wanted:
                domains[net] = domains[net] & set().union(*(option.nets_as(pin) for option in left))
        taken = [net for nets in domains.values() if len(nets) == 1 for net in nets]
        if len(taken) > len(set(taken)):
            return None
        domains = {net: nets.difference(taken) if len(nets) > 1 else nets for net, nets in domains.items()}
    return options, domains


def _pairing(options: list[list[_Option]]) -> list[int] | None:
    fits = np.zeros((len(options), len(options)), bool)
    for row, each in enumerate(options):
        fits[row, [option.place for option in each]] = True
    rows, columns = linear_sum_assignment(fits, maximize=True)
    return columns.tolist() if fits[rows, columns].all() else None


def _search(options: list[list[_Option]], domains: Domains) -> tuple[list[int], Domains] | None:
    if not (narrowed := _narrowed(options, domains)) or (pairing := _pairing(narrowed[0])) is None:
        return None
    options, domains = narrowed
    if not (unsettled := [net for net, nets in domains.items() if len(nets) > 1]):
        return pairing, domains
    net = min(unsettled, key=lambda net: len(domains[net]))
    return next(filter(None, (_search(options, domains | {net: {other}}) for other in sorted(domains[net]))), None)


def _looks(circuit: Circuit) -> dict[str, Counter[str]]:
    return {net: Counter(circuit.by_name[pin.part].family for pin in pins) for net, pins in circuit.nets.items()}


def exact_match(
    reference: Circuit, reading: Circuit, signed: bool, fits: Callable[[Part, Part], bool] = lambda *_: True
) -> Match | None:
    """Families, nets and pins' roles must agree, and each pair of parts must fit. `signed` adds polarity and ground."""
    if len(reference.parts) != len(reading.parts) or len(reference.nets) != len(reading.nets):
        return None

    def wiring(true: Part, part: Part) -> list[tuple[str, str]]:
        return [(role(true, pin, signed), net) for pin, net in part.pins.items()]

    options = [
        [
            _Option(place, wiring(true, true), wiring(true, read))
            for place, read in enumerate(reading.parts)
            if (true.family, len(true.pins)) == (read.family, len(read.pins)) and fits(true, read)
        ]
        for true in reference.parts
    ]
    theirs = _looks(reading)
    domains = {net: {other for other in theirs if theirs[other] == look} for net, look in _looks(reference).items()}
    if signed and GROUND in domains:
        domains[GROUND] &= {GROUND}
    if not (found := _search(options, domains)):
        return None
    parts = {true.name: reading.parts[place].name for true, place in zip(reference.parts, found[0], strict=True)}
    return Match(parts, {net: other for net, (other,) in found[1].items()})
