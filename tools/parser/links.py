"""Settle the joins that the ink leaves open, by which choice makes the sounder circuit.

A link is a join that may or may not be there: a crossing, a gap, a repeated label. People seldom draw a part
shorted out or a gate that nothing drives, so such faults count against the choice that causes them.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from networkx.utils import UnionFind

from .arrays import Array
from .symbols import Symbol

_SENSING = frozenset({"gate", "base", "in+", "in-", "in", "in1", "in2"})
_CHANNELS = ("drain", "source"), ("collector", "emitter"), ("in+", "in-"), ("p1", "p2"), ("s1", "s2")
_SHORTED, _UNDRIVEN, _DANGLING, _SUPPLY_SHORT = 4.0, 3.5, 2.0, 7.0
_MOST_WEIGHED = 60


@dataclass(frozen=True)
class Link:
    ends: tuple[Hashable, Hashable]
    odds: float
    """Log odds that the ends join."""
    at: Array
    form: Literal["crossing", "gap", "label"]


def with_links(sure: UnionFind, links: Iterable[Link]) -> UnionFind:
    """The sure joins, and those of the links that are likelier than not."""
    return _nets([*sure.to_sets(), *(link.ends for link in links if link.odds > 0)])


def _nets(groups: Iterable[Iterable[Hashable]]) -> UnionFind:
    nets = UnionFind()
    for group in groups:
        nets.union(*group)
    return nets


def _is_undriven(pins: list[str]) -> bool:
    """A base needs a steady current, which a capacitor cannot give it. Nor do capacitors drive one another."""
    rest = [pin for pin in pins if pin != "plate"]
    return _SENSING.issuperset(rest) and (rest == pins or "base" in rest or not rest)


class _Faults:
    """Scores a choice of links, on the nets that the sure joins make."""

    def __init__(
        self, sure: UnionFind, symbols: list[Symbol], fed: Iterable[Hashable], supplies: Iterable[Hashable]
    ) -> None:
        self.pins: dict[Hashable, list[str]] = defaultdict(list)
        self.pairs = []
        for number, symbol in enumerate(symbols):
            for pin in symbol.pins.keys() - {"through"}:
                self.pins[sure[number, pin]].append("plate" if "capacitor" in symbol.kind else pin)
            pairs = [tuple(symbol.pins)] if len(symbol.pins) == 2 else [p for p in _CHANNELS if p[0] in symbol.pins]
            self.pairs += [(sure[number, first], sure[number, second]) for first, second in pairs]
        self.fed, self.supplies, self.ground = (
            {sure[key] for key in fed},
            {sure[key] for key in supplies},
            sure["ground"],
        )

    def cost(self, nets: UnionFind) -> float:
        pins, fed = defaultdict(list), {nets[key] for key in self.fed}
        for key, own in self.pins.items():
            pins[nets[key]] += own
        loose = (
            own
            for net, own in pins.items()
            if net not in fed or (len(own) > 1 and set(own) == {"plate"} and net != nets[self.ground])
        )
        return (
            _SHORTED * sum(nets[first] == nets[second] for first, second in self.pairs)
            + sum(_UNDRIVEN if _is_undriven(own) else _DANGLING * (len(own) == 1) for own in loose)
            + _SUPPLY_SHORT * (nets[self.ground] in {nets[key] for key in self.supplies})
        )


def weighed(
    links: list[Link], sure: UnionFind, symbols: list[Symbol], fed: Iterable[Hashable], supplies: Iterable[Hashable]
) -> list[Link]:
    """The links with their odds given all the others. One that cannot change any connection gets infinite odds.

    `fed` are the wires that end in a terminal or a label, and `supplies` those labelled as a supply.
    """
    faults = _Faults(sure, symbols, fed, supplies)
    by_odds = sorted(links, key=lambda link: link.odds)  # of two between the same wires, the likelier speaks for both
    links = list({frozenset(sure[end] for end in link.ends): link for link in by_odds}.values())
    ends = [(sure[link.ends[0]], sure[link.ends[1]]) for link in links]
    odds = [link.odds for link in links]
    open_ones = sorted(range(len(links)), key=lambda index: abs(odds[index]))[:_MOST_WEIGHED]

    def given_the_rest(index: int) -> float:
        nets = _nets(pair for other, pair in enumerate(ends) if other != index and odds[other] > 0)
        sides, pinned = {nets[end] for end in ends[index]}, {nets[key] for key in [*faults.pins, *faults.fed]}
        if len(sides) == 1:
            return links[index].odds * 1e3
        apart = faults.cost(nets)
        nets.union(*sides)
        shift = apart - faults.cost(nets)
        return (links[index].odds + shift) * (1 if shift or sides <= pinned else 1e3)

    for _ in range(2):
        before = [chance > 0 for chance in odds]
        for index in open_ones:
            odds[index] = given_the_rest(index)
        if before == [chance > 0 for chance in odds]:
            break
    return [replace(link, odds=chance) for link, chance in zip(links, odds, strict=True)]
