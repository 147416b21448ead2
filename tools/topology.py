"""Questions about how parts are wired, on networkx. Parts and nets are given by name."""

from collections import defaultdict
from collections.abc import Collection, Iterable

import networkx as nx

from .circuit import GROUND, KINDS, Circuit, Part
from .circuit.names import is_supply


def is_rail(circuit: Circuit, net: str) -> bool:
    """Ground or a supply: sharing only such a net says little."""
    return net == GROUND or net in circuit.rails or is_supply(net)


def is_source(part: Part) -> bool:
    return KINDS[part.kind].spice in "VI"


def unset_supplies(circuit: Circuit) -> list[str]:
    """Nets such as VCC that stand for a supply of unknown voltage.

    On a picture that is any such label that no drawn source feeds. A netlist has its sources written out, so
    there a name means nothing more, unless there is no source at all.
    """
    fed = {net for part in circuit.parts if part.family == "voltage_source" for net in terminals(part)}
    drawn = set(circuit.net_labels.values()) if any(map(is_source, circuit.parts)) else circuit.nets
    return [net for net in circuit.nets if net in drawn and is_supply(net) and net not in fed | circuit.rails.keys()]


def _fed_nets(circuit: Circuit) -> set[str]:
    """The nets where current enters from supplies that are not drawn as parts."""
    supplies = {*circuit.rails, *unset_supplies(circuit)}
    return supplies | {GROUND} if supplies or any(part.kind == "opamp" for part in circuit.parts) else set()


def reference_net(circuit: Circuit) -> str:
    """The net to take as 0 V: ground, or where none is marked, the likeliest."""
    if GROUND in circuit.nets or circuit.rails or any(part.kind == "opamp" for part in circuit.parts):
        return GROUND
    named = [net for net in circuit.nets if "gnd" in net.lower() or net.lower() in ("com", "vss")]
    sources = [p.pins["n"] for p in circuit.parts if p.family == "voltage_source"]
    tails = [p.pins["tail"] for p in circuit.parts if p.family == "current_source"]
    return next(iter(named + sources + tails + list(circuit.nets)), GROUND)


def terminals(part: Part) -> list[str]:
    """The nets of the pins that carry current, which those that only sense a voltage do not."""
    return part.nets[:2] if "control+" in part.pins or "sense1" in part.pins else part.nets


def graph_of(circuit: Circuit) -> nx.Graph:
    """Bipartite: nodes are ("part", name) and ("net", name)."""
    return nx.Graph((("part", part.name), ("net", net)) for part in circuit.parts for net in terminals(part))


def parts_of_kind(circuit: Circuit, kinds: Collection[str]) -> list[str]:
    return [part.name for part in circuit.parts if part.is_of(kinds)]


def parts_on(circuit: Circuit, *nets: str) -> list[str]:
    return list(dict.fromkeys(pin.part for net in nets for pin in circuit.nets.get(net, [])))


def neighbours(circuit: Circuit, name: str) -> list[str]:
    return [other for other in parts_on(circuit, *circuit.by_name[name].nets) if other != name]


def shared_nets(circuit: Circuit, first: str, second: str) -> list[str]:
    """Two parts are connected when this is not empty."""
    theirs = circuit.by_name[second].nets
    return [net for net in dict.fromkeys(circuit.by_name[first].nets) if net in theirs]


def between(circuit: Circuit, first_net: str, second_net: str) -> list[str]:
    return [
        name
        for name in parts_on(circuit, first_net)
        if {first_net, second_net} <= set(terminals(circuit.by_name[name]))
    ]


def in_parallel(circuit: Circuit, name: str) -> list[str]:
    """The two-terminal parts across the same two nets."""
    nets = terminals(circuit.by_name[name])
    if len(nets) != 2 or nets[0] == nets[1]:
        return []
    return [p for p in between(circuit, *nets) if p != name and len(terminals(circuit.by_name[p])) == 2]


def in_series(circuit: Circuit, name: str) -> list[str]:
    """The two-terminal parts that must carry the same current, along the chain that holds this part."""
    chain, frontier, fed = {name: None}, [name], _fed_nets(circuit)
    while frontier:
        nets = terminals(circuit.by_name[frontier.pop()])
        for net in nets if len(nets) == 2 else []:
            members = [p for p in parts_on(circuit, net) if net in terminals(circuit.by_name[p])]
            if len(members) == 2 and net not in fed:
                fresh = [p for p in members if p not in chain and len(set(terminals(circuit.by_name[p]))) == 2]
                chain |= dict.fromkeys(p for p in fresh if len(terminals(circuit.by_name[p])) == 2)
                frontier += [p for p in fresh if p in chain]
    return list(chain)[1:]


def path(circuit: Circuit, start_nets: Iterable[str], end_nets: Iterable[str]) -> list[str] | None:
    """The fewest parts that lead from one set of nets to the other, avoiding ground and rails if it can."""
    graph = graph_of(circuit)
    graph.add_edges_from(("start", ("net", net)) for net in start_nets)
    graph.add_edges_from(("end", ("net", net)) for net in end_nets)

    rails = [("net", net) for net in circuit.nets if is_rail(circuit, net)]
    nx.set_edge_attributes(graph, dict.fromkeys(graph.edges(rails), len(graph)), "cost")
    try:
        return [node[1] for node in nx.shortest_path(graph, "start", "end", "cost") if node[0] == "part"]
    except (nx.NetworkXNoPath, nx.NodeNotFound):
        return None


def branches(circuit: Circuit) -> nx.MultiGraph:
    """Nets as nodes and a branch for each two-terminal part; a part with n terminals has n - 1."""
    graph = nx.MultiGraph()
    for part in circuit.parts:
        nets = terminals(part)
        pairs = [nets[:2], nets[2:]] if part.kind == "transformer" else [(net, nets[-1]) for net in nets[:-1]]
        graph.add_edges_from((a, b, {"part": part.name}) for a, b in pairs)
    return graph


def count_loops(circuit: Circuit) -> int:
    """Independent loops, which for a flat drawing is its meshes. A rail is a source from ground."""
    graph = branches(circuit)
    graph.add_edges_from((net, GROUND) for net in _fed_nets(circuit) - {GROUND})
    return graph.number_of_edges() - len(graph) + nx.number_connected_components(graph)


def count_kinds(circuit: Circuit) -> dict[str, list[str]]:
    """The parts of each family, the commonest first."""
    families = defaultdict(list)
    for part in circuit.parts:
        families[part.family].append(part.name)
    return dict(sorted(families.items(), key=lambda item: -len(item[1])))
