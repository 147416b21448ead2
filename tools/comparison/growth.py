"""Pair the parts of two circuits that differ: start from likely pairs, and spread along the nets."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cache
from itertools import combinations, islice, product

from .sides import Pairing, Side, Wiring

_DEPTH = 4
_CROWDED = 2500  # a pair of nets with more pairs of pins than this says nothing about any one of them
_GOOD_FIT, _LEAST_FIT = 5, 1.5
Colours = list[list[int]]
"""For each part, its colour at each depth: kind, then value too, then ever more of its surroundings."""


def colours(first: Side, second: Side) -> tuple[Colours, Colours]:
    palette: dict[Hashable, int] = {}

    def colour(key: Hashable) -> int:
        return palette.setdefault(key, len(palette))

    def of(side: Side) -> Colours:
        rounds = [[colour(part.family) for part in side.parts], [colour(look) for look in side.looks]]
        for _ in range(_DEPTH):
            last = rounds[-1]
            # Ground touches nearly everything, and would spread one edit over the whole circuit at once.
            nets = {
                net: -1 if net == side.ground else colour(tuple(sorted([(role, last[p]) for role, p in pins])))
                for net, pins in side.on_net.items()
            }
            rounds.append(
                [colour((c, *sorted([(r, nets[n]) for r, n in pins]))) for c, pins in zip(last, side.pins, strict=True)]
            )
        return [list(depths) for depths in zip(*rounds, strict=True)]

    return of(first), of(second)


def _likely_pairs(mine: Colours, theirs: Colours) -> Iterator[tuple[int, int]]:
    """Pairs that look alike: those alike to the greatest depth first, and of those the rarest."""
    for depth in reversed(range(_DEPTH + 2)):
        groups: dict[int, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, parts in enumerate((mine, theirs)):
            for part, colour in enumerate(parts):
                groups[colour[depth]][side].append(part)
        for left, right in sorted(groups.values(), key=lambda group: len(group[0]) * len(group[1])):
            yield from (product(left, right) if len(left) * len(right) < _CROWDED else zip(left, right, strict=False))


def _alignments(mine: Wiring, theirs: Wiring) -> list[list[tuple[str, str]]]:
    """The ways that two parts' nets may correspond, the way that keeps their roles first."""
    nets, others = [net for _, net in mine], [net for _, net in theirs]
    ways = [list(zip(nets, others, strict=False))]
    if len(nets) == len(others) > 1:
        roles = [role for role, _ in mine]
        for i, j in combinations(range(len(nets)), 2):
            if len(nets) == 2 or roles[i] == roles[j]:
                turned = list(others)
                turned[i], turned[j] = others[j], others[i]
                ways.append(list(zip(nets, turned, strict=True)))
    return ways


class Growth:
    def __init__(self, first: Side, second: Side) -> None:
        self.first, self.second, self.looks = first, second, colours(first, second)
        self._company = [
            {net: Counter((role, looks[part][1]) for role, part in pins) for net, pins in side.on_net.items()}
            for side, looks in zip((first, second), self.looks, strict=True)
        ]
        self._unlike = cache(self._unlike_company)
        self._start()

    def _start(self) -> None:
        self.pairing: Pairing = {}
        self.taken: set[int] = set()
        self.nets = {self.first.ground: self.first.ground} if self.first.ground else {}
        self.taken_nets = set(self.nets)
        self.offers: list[tuple[float, int, int]] = []

    def _unlike_company(self, net: str, other: str) -> int:
        """How many pins would have to come or go for the two nets to hold the same things."""
        mine, theirs = self._company[0][net], self._company[1][other]
        return sum(abs(mine[key] - theirs[key]) for key in mine.keys() | theirs.keys())

    def _net_fit(self, net: str, other: str) -> float:
        if net in self.nets or other in self.taken_nets:
            return 3 if self.nets.get(net) == other else -2
        return 1.5 - 0.75 * min(self._unlike(net, other), 4)

    def _fit(self, a: int, b: int) -> tuple[float, list[tuple[str, str]]]:
        likeness = sum(x == y for x, y in zip(self.looks[0][a], self.looks[1][b], strict=True))
        mine, theirs = self.first.pins[a], self.second.pins[b]
        turning = float(len(mine) == 2 and mine[0][0] != mine[1][0])
        ways = [
            (sum(self._net_fit(*nets) for nets in way) - turning * (n > 0), way)
            for n, way in enumerate(_alignments(mine, theirs))
        ]
        fit, way = max(ways, key=lambda option: option[0])
        return likeness + fit - 3 * abs(len(mine) - len(theirs)), way

    def _offer(self, mine: Iterable[int], theirs: Iterable[int]) -> None:
        left, right = [a for a in mine if a not in self.pairing], [b for b in theirs if b not in self.taken]
        for a, b in product(left, right) if len(left) * len(right) < _CROWDED else ():
            if (fit := self._fit(a, b)[0]) >= _LEAST_FIT:
                heapq.heappush(self.offers, (-fit, a, b))

    def _pair(self, a: int, b: int) -> None:
        self.pairing[a] = b
        self.taken.add(b)
        for net, other in self._fit(a, b)[1]:
            if net not in self.nets and other not in self.taken_nets and self._unlike(net, other) <= 4:
                self.nets[net] = other
                self.taken_nets.add(other)
                self._offer((p for _, p in self.first.on_net[net]), (p for _, p in self.second.on_net[other]))

    def _spread(self, least_fit: float) -> None:
        while self.offers and -self.offers[0][0] >= least_fit:
            promised, a, b = heapq.heappop(self.offers)
            if a not in self.pairing and b not in self.taken:
                if (fit := self._fit(a, b)[0]) >= -promised:
                    self._pair(a, b)
                else:
                    heapq.heappush(self.offers, (-fit, a, b))

    def likely_seeds(self, most: int) -> list[tuple[int, int]]:
        self._start()
        pairs = dict.fromkeys(islice(_likely_pairs(*self.looks), 10 * most + 1))
        return sorted(pairs, key=lambda pair: -self._fit(*pair)[0])[:most]

    def grown_from(self, seeds: Pairing) -> Pairing:
        self._start()
        self.pairing, self.taken = dict(seeds), set(seeds.values())
        for a, b in seeds.items():
            self._pair(a, b)
        self._spread(_GOOD_FIT)
        for a, b in _likely_pairs(*self.looks):
            if len(self.pairing) == min(len(self.first.parts), len(self.second.parts)):
                break
            if a not in self.pairing and b not in self.taken and self._fit(a, b)[0] >= _GOOD_FIT:
                self._pair(a, b)
                self._spread(_GOOD_FIT)
        self._offer(range(len(self.first.parts)), range(len(self.second.parts)))
        self._spread(_LEAST_FIT)
        return self.pairing
