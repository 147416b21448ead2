"""Rule checks, and the DC structure that they and the simulator share."""

from dataclasses import dataclass
from typing import Literal

import networkx as nx
from networkx.utils import UnionFind

from .circuit import GROUND, KINDS, Circuit, Part
from .circuit.kinds import MOSFETS
from .circuit.names import is_supply, listed
from .topology import parts_on, terminals, unset_supplies

Rule = Literal["dangling_pin", "shorted_part", "no_ground", "no_dc_path", "source_loop"]


@dataclass(frozen=True)
class Finding:
    rule: Rule
    message: str
    parts: tuple[str, ...] = ()


def _conducting(part: Part, at_dc: bool) -> list[list[str]]:
    """Groups of nets that the part ties together."""
    nets = terminals(part)
    is_open = part.family == "switch" and part.parameters.get("closed") == 0
    follows_itself = part.family == "current_source" and {*part.nets[2:], GROUND} >= set(nets) and len(part.pins) > 2
    if part.parameters.get("rpar") or follows_itself and (part.behaviour or set(part.nets[2:]) == set(nets)):
        return [nets]
    if part.family == "current_source" or part.kind == "voltmeter" or is_open:
        return []
    if part.family == "capacitor" and at_dc:
        return []
    if part.kind in MOSFETS:
        return [[net for pin, net in part.pins.items() if pin != "gate"]]
    if part.kind == "opamp":
        return [[part.pins["out"], GROUND]]
    if part.kind == "ne555":
        return [[net for pin, net in part.pins.items() if pin not in ("trigger", "threshold")]]
    return [nets[:2], nets[2:]] if part.kind == "transformer" else [nets]


def islands(circuit: Circuit, at_dc: bool = True) -> list[list[str]]:
    """The groups of nets that have no path to ground, so that nothing fixes their voltage."""
    joined = UnionFind()
    joined.union(GROUND, *circuit.rails)
    for part in circuit.parts:
        for nets in _conducting(part, at_dc):
            joined.union(*nets)
    groups: dict[object, list[str]] = {}
    for net in circuit.nets:
        groups.setdefault(joined[net], []).append(net)
    return [nets for root, nets in groups.items() if root != joined[GROUND]]


def _stiff_branches(part: Part, at_dc: bool) -> list[list[str]]:
    """The pairs of nets between which the part fixes the voltage."""
    if part.parameters.get("rser"):
        return []
    if part.kind == "transformer":
        return [part.nets[:2]] * at_dc  # the secondary is always given a little resistance
    if part.kind == "opamp":
        return [[part.pins["out"], GROUND]]
    is_closed = (
        part.family == "switch" and part.parameters.get("closed") or part.value == 0 and KINDS[part.kind].spice == "R"
    )
    is_short = is_closed or part.kind in ("ammeter", "fuse") or (at_dc and part.kind == "inductor")
    return [part.nets[:2]] if is_short or part.family == "voltage_source" else []


def stiff_loops(circuit: Circuit, at_dc: bool = True) -> list[list[str]]:
    """Loops with no resistance, each as the names of its parts and rails."""
    tree, joined, loops = nx.Graph(), UnionFind(), []
    edges = [(net, [net, GROUND]) for net in circuit.rails]
    edges += [(part.name, nets) for part in circuit.parts for nets in _stiff_branches(part, at_dc)]
    for name, (a, b) in edges:
        if joined[a] != joined[b]:
            joined.union(a, b)
            tree.add_edge(a, b, name=name)
        else:
            route = nx.shortest_path(tree, a, b) if a != b else []
            loops.append([*(tree.edges[step]["name"] for step in nx.utils.pairwise(route)), name])
    return loops


def drives(circuit: Circuit, name: str) -> bool:
    part = circuit.by_name.get(name)
    return part is None or part.family in ("voltage_source", "opamp")


def check(circuit: Circuit) -> list[Finding]:
    findings, labelled = [], set(circuit.net_labels.values()) | circuit.rails.keys() | {GROUND}
    for net, pins in circuit.nets.items():
        if len(pins) == 1 and net not in labelled and not is_supply(net):
            part, pin = pins[0]
            symmetric = any(pin in group for group in KINDS[circuit.by_name[part].kind].swappable)
            where = f"One end of {part}" if symmetric else f"{part}'s {pin} pin"
            findings.append(Finding("dangling_pin", f"{where} is connected to nothing.", (part,)))
    for part in circuit.parts:
        if len(part.pins) > 1 and len(set(terminals(part))) == 1:
            findings.append(Finding("shorted_part", f"{part.name} is shorted out.", (part.name,)))
    if GROUND not in circuit.nets and not circuit.rails:
        findings.append(Finding("no_ground", "No net is marked as ground."))
    else:
        for nets in islands(circuit):
            if set(nets).isdisjoint(unset_supplies(circuit)):
                parts = tuple(parts_on(circuit, *nets))
                message = f"Net {listed(nets)} (at {listed(parts)}) has no DC path to ground."
                findings.append(Finding("no_dc_path", message, parts))
    for loop in stiff_loops(circuit):
        if len(loop) > 1 and any(drives(circuit, name) for name in loop):
            findings.append(Finding("source_loop", f"{listed(loop)} form a loop with no resistance.", tuple(loop)))
    return findings
