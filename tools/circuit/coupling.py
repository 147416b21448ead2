"""Coupled coils. Two that are coupled only to each other are a transformer; more stay inductors."""

from collections.abc import Iterator

import networkx as nx
import numpy as np

from .kinds import KINDS
from .model import Circuit, Part


def wound(name: str, primary: Part, secondary: Part) -> Part:
    """The transformer whose `coils` these are."""
    figures = {"l1": primary.value, "l2": secondary.value, "k": primary.couplings[secondary.name]}
    return Part(
        name=name,
        label=name,
        kind="transformer",
        pins=dict(zip(KINDS["transformer"].pins, primary.nets + secondary.nets, strict=True)),
        parameters=primary.parameters | {f"{key}2": value for key, value in secondary.parameters.items()} | figures,
        windings=(primary.name, secondary.name),
    )


def coupled_pairs(circuit: Circuit) -> Iterator[tuple[str, str, float]]:
    """Each pair of inductors once, with its coefficient."""
    coils, seen = {part.name: part for part in circuit.parts if part.kind == "inductor"}, set()
    for name, coil in coils.items():
        for other, coefficient in coil.couplings.items():
            if other in coils and other != name and (other, name) not in seen:
                seen.add((name, other))
                yield name, other, coefficient


def impossibly_coupled(circuit: Circuit) -> list[str]:
    """A group of coils that could store negative energy, if there is one."""
    graph = nx.Graph()
    graph.add_weighted_edges_from(coupled_pairs(circuit))
    for names in map(sorted, nx.connected_components(graph)):
        if np.linalg.eigvalsh(nx.to_numpy_array(graph, names) + np.eye(len(names))).min() < -1e-9:
            return names
    return []
