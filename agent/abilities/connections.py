"""Tools for how parts are wired."""

from dataclasses import replace
from typing import Literal

from ...tools import topology
from ...tools.circuit import GROUND, Circuit
from ...tools.circuit.model import Topic
from ...tools.circuit.names import listed, natural_order, some
from ..targets import Sort, Target, Unclear, net_words, sentence
from ..toolbox import Bench, Finding, tool
from .inventory import Give, given_as

_WIRING: tuple[Topic, ...] = ("wiring", "presence", "name")
_ANY = Sort()


def _involving(*targets: Target) -> list[str]:
    return list(dict.fromkeys(target.part for target in targets if target.part))


def _nets(circuit: Circuit, target: Target) -> list[str]:
    if target.net == GROUND and GROUND not in circuit.nets:
        raise Unclear("No net is marked as ground in this circuit. Which net do you mean?")
    return target.nets(circuit)


def _rests_on(*targets: Target, sort: Sort = _ANY) -> tuple[Topic, ...]:
    has_pins = any(target.pin for target in targets)
    return (*_WIRING, "polarity", "kind") if has_pins else (*_WIRING, "kind") if sort.kinds else _WIRING


@tool
def list_nets(bench: Bench, of: Target | None = None) -> Finding:
    """All the nets, or those that a part or pin is on."""
    if of is None:
        return Finding(nets := list(bench.circuit.nets), f"The nets are {some(nets)}.", rests_on=_WIRING, local=False)
    nets = of.nets(bench.circuit)
    return Finding(nets, f"{of} is on {listed(map(net_words, nets))}.", "", _involving(of), nets, _rests_on(of))


@tool
def connected(bench: Bench, targets: list[Target], each_to_first: bool = False) -> Finding:
    """Whether two or more parts, pins or nets all share a net; or whether each shares one with the first."""
    if len(targets) < 2:
        raise Unclear("Connected to what? Name both ends.")
    circuit, (first, *others) = bench.circuit, targets
    if each_to_first:
        found = [connected(bench, [first, other]) for other in others]
        holds, claims = all(f.value for f in found), " ".join(f.text.partition(", ")[2] for f in found)
        return replace(found[0], value=holds, text=f"{'Yes' if holds else 'No'}. {claims}", parts=_involving(*targets))
    shared = [net for net in _nets(circuit, first) if all(net in _nets(circuit, other) for other in others)]
    claim = f"{first} is {'not ' * (not shared)}connected to {others[0]}"
    if len(others) > 1:
        claim = f"{listed(map(str, targets))} {'all meet' if shared else 'do not all share a net'}"
    if shared and all(target.part for target in targets):
        only_rails = all(topology.is_rail(circuit, net) for net in shared)
        claim += f", {'but only ' * only_rails}at {listed(map(net_words, shared))}"
    elif not shared and len(others) == 1 and (way := topology.path(circuit, *(t.nets(circuit) for t in targets))):
        claim += f". The shortest way between them goes through {listed(way)}"
    nets = shared or [net for target in targets if not target.is_whole_part for net in target.nets(circuit)]
    text = f"{'Yes' if shared else 'No'}, {claim}."
    return Finding(bool(shared), text, parts=_involving(*targets), nets=nets, rests_on=_rests_on(*targets))


@tool
def neighbours(bench: Bench, of: Target, sort: Sort = _ANY, give: Give = "names", others: bool = False) -> Finding:
    """The parts that share a net with a part, pin or net; with `others`, those that do not."""
    circuit = bench.circuit
    fitting = [part.name for part in circuit.parts if sort.holds(part) and part.name != of.part]
    nets, wanted = [net for net in _nets(circuit, of) if net not in sort.without_nets], set(fitting)
    on_net = {net: [name for name in topology.parts_on(circuit, net) if name in wanted] for net in nets}
    names = list(dict.fromkeys(name for found in on_net.values() for name in found))
    groups = [f"{some(found)}{f' (at {net_words(net)})' * bool(of.part)}" for net, found in on_net.items() if found]
    text = sentence(f"{of} is connected to {', and to '.join(groups) or f'no {sort.noun}'}.")
    if others:
        names = sorted(wanted - set(names), key=natural_order)
        text = sentence(
            f"{of} is not connected to {some(names)}." if names else f"{of} is connected to every {sort.noun}."
        )
    lead = {"count": f"{len(names)}. ", "any": "Yes. " if names else "No. ", "names": ""}[give]
    return Finding(given_as(names, give), lead + text, "", _involving(of) + names, nets, _rests_on(of, sort=sort))


@tool
def between(bench: Bench, first: Target, second: Target, sort: Sort = _ANY, give: Give = "names") -> Finding:
    """The parts that lie directly between two nets, pins or parts."""
    circuit, ends = bench.circuit, _involving(first, second)
    mine, theirs = _nets(circuit, first), _nets(circuit, second)
    if GROUND in mine and len(mine) > 1 and GROUND not in theirs:  # what is grounded has just one end to leave by
        mine = [net for net in mine if net != GROUND]
    elif GROUND in theirs and len(theirs) > 1 and GROUND not in mine:
        theirs = [net for net in theirs if net != GROUND]
    found = dict.fromkeys(name for a in mine for b in theirs if a != b for name in topology.between(circuit, a, b))
    names = [name for name in found if name not in ends and sort.holds(circuit.by_name[name])]
    text = f"Directly between {first} and {second} there {'are' if len(names) > 1 else 'is'} {some(names)}."
    return Finding(given_as(names, give), text, "", names + ends, mine + theirs, _rests_on(first, second, sort=sort))


def _partners(circuit: Circuit, how: str, name: str) -> list[str]:
    return (topology.in_series if how == "series" else topology.in_parallel)(circuit, name)


def _groups(circuit: Circuit, how: str, sort: Sort) -> list[list[str]]:
    groups, seen = [], set()
    for part in filter(sort.holds, circuit.parts):
        if part.name not in seen:
            groups.append(
                [part.name, *(n for n in _partners(circuit, how, part.name) if sort.holds(circuit.by_name[n]))]
            )
            seen |= set(groups[-1])
    return [group for group in groups if len(group) > 1]


@tool
def arranged(
    bench: Bench,
    how: Literal["series", "parallel", "either"],
    of: list[Target],
    sort: Sort = _ANY,
    give: Give = "names",
) -> Finding:
    """For several parts, whether they are in series or parallel; for one, what is so with it; for none, all."""
    circuit, parts = bench.circuit, [target.whole(bench.circuit).name for target in of]
    if len(parts) > 1:
        ways = [way for way in ("series", "parallel") if set(parts[1:]) <= set(_partners(circuit, way, parts[0]))]
        value = (ways or ["neither"])[0] if how == "either" else how in ways
        text = f"{listed(parts)} are in {' and in '.join(ways) or 'neither series nor parallel'}."
        return Finding(
            value, text if how == "either" else f"{'Yes' if value else 'No'}, {text}", "", parts, [], _WIRING
        )
    if how == "either":
        raise Unclear("Which parts do you mean? Name at least two.")
    if parts:
        names = [name for name in _partners(circuit, how, parts[0]) if sort.holds(circuit.by_name[name])]
        text = f"{parts[0]} is in {how} with {some(names)}."
    else:
        groups = _groups(circuit, how, sort)
        names, text = sum(groups, []), f"In {how}: {'; '.join(map(some, groups[:30])) or 'nothing'}."
    return Finding(given_as(names, give), text, parts=parts + names, rests_on=_WIRING, local=bool(parts))


@tool
def find_path(bench: Bench, first: Target, second: Target, give: Give = "names") -> Finding:
    """The fewest parts that lead from one place to another."""
    route = topology.path(bench.circuit, _nets(bench.circuit, first), _nets(bench.circuit, second))
    text = f"From {first} to {second} the path goes through {listed(route or [])}."
    if not route:
        text = f"No path leads from {first} to {second}." if route is None else f"{first} and {second} share a net."
    value = route is not None if give == "any" else given_as(route or [], give)
    return Finding(value, text, parts=_involving(first, second) + (route or []), rests_on=_WIRING, local=False)
