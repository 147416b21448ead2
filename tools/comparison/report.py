"""Say how two circuits differ, in as few circuit terms as will do.

Order, net names and the swap of symmetric pins do not count. Parts pair by their written names, unless
pairing them by structure explains the two circuits with fewer differences.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from typing import Literal

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.model import Frozen
from ..circuit.names import listed, plain
from .exact import exact_pairing
from .growth import Growth
from .mending import mended_pairing
from .sides import Pairing, Side, sides

_EFFORT = 3000  # parts, summed over retries: small circuits get many, large ones none
_MOST_MENDED = 6
Change = Literal["added", "removed", "kind", "value", "reversed", "pin_moved", "ground", "rail"]


class Difference(Frozen):
    change: Change
    first: str | None = None
    """The part's name in the first circuit."""
    second: str | None = None
    message: str


class Diff(Frozen):
    differences: tuple[Difference, ...]
    pairs: dict[str, str]
    """From the first circuit's part names to the second's."""

    @property
    def same(self) -> bool:
        return not self.differences


def _net_map(first: Side, second: Side, pairing: Pairing) -> dict[str, str]:
    """The pairing of nets that leaves the most pins in place."""
    votes: dict[tuple[str, str], float] = {(GROUND, GROUND): 1.1} if first.ground else {}
    for a, b in pairing.items():
        as_written = {(x, y) for role, x in first.pins[a] for other, y in second.pins[b] if role == other}
        either_way = len(first.pins[a]) == 2 or not as_written  # a two-pin part may have been turned round
        for nets in {(x, y) for _, x in first.pins[a] for _, y in second.pins[b]} if either_way else as_written:
            votes[nets] = votes.get(nets, 0.001 * (nets[0] == nets[1])) + (1 if nets in as_written else 0.6)
    mine, theirs = ({net: i for i, net in enumerate(side.on_net)} for side in (first, second))
    unpaired = np.arange(len(mine))  # a column of its own for each row, so that a full matching exists
    rows = np.concatenate([[mine[a] for a, _ in votes], unpaired]).astype(np.int32)
    columns = np.concatenate([[theirs[b] for _, b in votes], unpaired + len(theirs)]).astype(np.int32)
    weights = np.concatenate([np.round(1000 * np.array(list(votes.values()))), 0 * unpaired]) + 1
    table = csr_array((weights, (rows, columns)), shape=(len(mine), len(theirs) + len(mine)))
    names, others = list(mine), list(theirs)
    matched = zip(*min_weight_full_bipartite_matching(table, maximize=True), strict=True)
    return {names[row]: others[column] for row, column in matched if column < len(others)}


def _fact_change(first: Side, second: Side, a: int, b: int) -> str | None:
    mine, theirs = dict(first.facts[a]), dict(second.facts[b])
    models = first.parts[a].model, second.parts[b].model
    if all(models) and (first.parts[a].box or second.parts[b].box):
        mine["model"], theirs["model"] = (str(model).upper() for model in models)
    changed = [key for key in mine | theirs if mine.get(key) != theirs.get(key)]
    if not changed:
        return None
    if changed == ["value"]:
        return f"is {mine.get('value', 'none')} in the first, but {theirs.get('value', 'none')} in the second"
    old, new = (
        listed(f"{key}={facts[key]}" if key in facts else f"no “{key}”" for key in changed) for facts in (mine, theirs)
    )
    return f"has {old} in the first, but {new} in the second"


def _place(side: Side, net: str, part: int) -> str:
    others = list(dict.fromkeys(side.parts[p].name for _, p in side.on_net[net][:4] if p != part))[:3]
    return "ground" if net == GROUND else f"net {net} (with {listed(others)})"


def _wiring_changes(first: Side, second: Side, a: int, b: int, nets: dict[str, str]) -> Iterator[tuple[Change, str]]:
    mine, theirs = [(role, nets.get(net, "")) for role, net in first.pins[a]], list(second.pins[b])
    if Counter(role for role, _ in mine) != Counter(role for role, _ in theirs) and len(mine) == len(theirs):
        mine, theirs = ([("", net) for _, net in pins] for pins in (mine, theirs))  # one side marks no polarity
    extra = (first.parts[a].pins.keys() ^ second.parts[b].pins.keys()) & {"body", "v+", "v-"}
    both_written = not (first.parts[a].box or second.parts[b].box)
    if both_written and first.kinds[a] == second.kinds[b] and extra:
        yield "pin_moved", f"has its {listed(sorted(extra))} wired apart in only one of the two"
    moved = []
    for pin, wiring in zip(first.parts[a].pin_order, mine, strict=True):
        if wiring in theirs:
            theirs.remove(wiring)
        else:
            moved.append((pin, *wiring))
    if len(moved) == 2 and Counter(net for _, _, net in moved) == Counter(net for _, net in theirs):
        yield "reversed", f"has its {moved[0][0]} and {moved[1][0]} pins the other way round in the second"
        return
    for pin, role, _ in moved:
        old = _place(first, first.parts[a].pins[pin], a)
        new = next((wiring for wiring in theirs if wiring[0] == role), None)
        if new:
            theirs.remove(new)
            end = "one end" if role in ("end", "") else f"its {pin} pin"
            yield (
                "pin_moved",
                f"has {end} on {old} in the first, but on {_place(second, new[1], b)} in the second",
            )


def _coupling_changes(mine: Part, theirs: Part, pairs: dict[str, str]) -> Iterator[tuple[Change, str]]:
    """Each pair of coils is told of once, and not at all where one of them is added or removed."""
    for name, partner in pairs.items() if mine.couplings or theirs.couplings else ():
        old, new = mine.couplings.get(name, 0), theirs.couplings.get(partner, 0)
        if name > mine.name and abs(old - new) > 1e-9:
            yield "value", f"is coupled to {name} by {old:.9g} in the first, but by {new:.9g} in the second"


def _part_changes(
    first: Side, second: Side, a: int, b: int, pairs: dict[str, str], nets: dict[str, str]
) -> Iterator[tuple[Change, str]]:
    mine, theirs = first.parts[a], second.parts[b]
    if first.kinds[a] != second.kinds[b]:
        yield "kind", f"is {KINDS[mine.kind].noun} in the first, but {KINDS[theirs.kind].noun} in the second"
    elif change := _fact_change(first, second, a, b):
        yield "value", change
    if len(mine.followed) == len(theirs.followed):
        for old, new in zip(mine.followed, theirs.followed, strict=True):
            if pairs.get(old, old) != new:
                yield "pin_moved", f"follows the current through {old} in the first, but through {new} in the second"
    yield from _coupling_changes(mine, theirs, pairs)
    yield from _wiring_changes(first, second, a, b, nets)


def _explain(circuits: tuple[Circuit, Circuit], first: Side, second: Side, pairing: Pairing) -> Diff:
    nets = _net_map(first, second, pairing)
    pairs = {first.parts[a].name: second.parts[b].name for a, b in sorted(pairing.items())}
    found = []
    for a, b in sorted(pairing.items()):
        one, other = first.parts[a].name, second.parts[b].name
        name = one if one == other else f"{one} ({other} in the second)"
        for change, text in _part_changes(first, second, a, b, pairs, nets):
            found.append(Difference(change=change, first=one, second=other, message=f"{name} {text}."))
    partners = set(pairs.values())
    for part in first.parts:
        if part.name not in pairs:
            message = f"{part.name} ({KINDS[part.kind].noun}) is only in the first."
            found.append(Difference(change="removed", first=part.name, message=message))
    for part in second.parts:
        if part.name not in partners:
            message = f"{part.name} ({KINDS[part.kind].noun}) is only in the second."
            found.append(Difference(change="added", second=part.name, message=message))
    if first.ground and nets.get(GROUND) != GROUND:
        found.append(Difference(change="ground", message="Ground is on another net in the second."))
    for net, other in nets.items():
        old, new = circuits[0].rails.get(net), circuits[1].rails.get(other)
        if old is not None and new is not None and old != new:
            message = f"The rail {net} is at {old:g} V in the first, but {new:g} V in the second."
            found.append(Difference(change="rail", message=message))
    return Diff(differences=tuple(found), pairs=pairs)


def _by_label(first: Side, second: Side) -> Pairing:
    def unique(side: Side) -> dict[str, int]:
        labels = [plain(part.label or "") for part in side.parts]
        uses = Counter(labels)
        return {label: number for number, label in enumerate(labels) if label and uses[label] == 1}

    theirs = unique(second)
    return {number: theirs[label] for label, number in unique(first).items() if label in theirs}


def _pairings(first: Side, second: Side) -> Iterator[tuple[Pairing, int]]:
    """Pairings to try, each with the number of differences at which to look no further."""
    named, retries = _by_label(first, second), _EFFORT // (len(first.parts) + len(second.parts) + 10)
    if len(named) == min(len(first.parts), len(second.parts)):
        yield named, 0
    for seed in range(1 + retries // 4 if Counter(first.looks) == Counter(second.looks) else 0):
        if exact := exact_pairing(first, second, Random(seed)):
            yield exact, 0
    if len(named) == min(len(first.parts), len(second.parts)):
        yield named, 1
    if len(first.parts) == len(second.parts):  # perhaps only values or kinds differ
        blind = (replace(side, looks=[None] * len(side.parts)) for side in (first, second))
        if same_wiring := exact_pairing(*blind, chance=Random(0)):
            yield same_wiring, 1
    growth = Growth(first, second)
    if named:
        yield growth.grown_from(named), 1
    for a, b in growth.likely_seeds(1 + retries // 3):
        yield growth.grown_from({a: b}), 1
    yield growth.grown_from({}), 1


def _shortest(first: Circuit, second: Circuit) -> Diff:
    both = sides(first, second)
    tried: list[tuple[Pairing, Diff]] = []
    for pairing, good_enough in _pairings(*both):
        if all(pairing != earlier for earlier, _ in tried):
            tried.append((pairing, _explain((first, second), *both, pairing)))
        if any(len(result.differences) <= good_enough for _, result in tried):
            break
    results = [result for _, result in tried]
    mine, theirs = (Counter(side.looks) for side in both)
    fewest = max(1, (mine - theirs).total(), (theirs - mine).total())
    worth_finding = min(_MOST_MENDED, *(len(result.differences) - 1 for result in results))
    if fewest <= worth_finding and (mended := mended_pairing(*both, worth_finding)):
        results.append(_explain((first, second), *both, mended))
    return min(results, key=lambda result: len(result.differences))


def diff(first: Circuit, second: Circuit) -> Diff:
    """Between netlists a transformer is compared coil by coil, since nothing makes one of them the primary."""
    if any(part.box or (part.kind == "transformer" and not part.coils) for part in (*first.parts, *second.parts)):
        return _shortest(first, second)
    found = _shortest(first.unwound(), second.unwound())
    mine, theirs = ({coil.name: p.name for p in circuit.parts for coil in p.coils} for circuit in (first, second))
    if not (mine or theirs):
        return found
    differences = (
        each.changed(first=mine.get(each.first or "", each.first), second=theirs.get(each.second or "", each.second))
        for each in found.differences
    )
    return Diff(
        differences=tuple(differences), pairs={mine.get(a, a): theirs.get(b, b) for a, b in found.pairs.items()}
    )
