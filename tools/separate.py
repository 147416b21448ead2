"""Tell apart the circuits that share one picture."""

import re
from collections.abc import Sequence
from itertools import combinations

import cv2
import networkx as nx
import numpy as np

from .circuit import GROUND, Circuit, Part
from .circuit.names import plain

_CELLS_A_SYMBOL = 12
_LEAST_PARTS = 2


def _islands(circuit: Circuit) -> tuple[np.ndarray, float]:
    """A coarse map that numbers each patch of touching wires and symbols, and its scale."""
    boxes = np.array([part.box for part in circuit.parts])
    paths = [np.array(path) for paths in circuit.wires.values() for path in paths]
    extent = np.concatenate([boxes[:, 2:], *paths]).max(axis=0)
    scale = min(_CELLS_A_SYMBOL / max(1, np.median((boxes[:, 2:] - boxes[:, :2]).max(axis=1))), 1000 / extent.max())
    drawn = np.zeros((extent[::-1] * scale).astype(int) + 1, np.uint8)
    for left, top, right, bottom in (boxes * scale).astype(int):
        drawn[top : bottom + 1, left : right + 1] = 1
    cv2.polylines(drawn, [(path * scale).astype(np.int32) for path in paths], False, 1)
    return cv2.connectedComponents(cv2.dilate(drawn, np.ones((5, 5), np.uint8)))[1], float(scale)


def _belong_together(first: Sequence[Part], second: Sequence[Part]) -> bool:
    """Labels join the pieces of one schematic. Two exercises also share labels, but each has its own R1."""
    links, labels = [], []
    for parts in (first, second):
        nets = {("net", net) for part in parts for net in part.nets if net != GROUND}
        links.append(nets | {("part", name) for part in parts for name in (part.name, *part.followed)})
        labels.append({plain(part.label) for part in parts if part.label})
    return bool(links[0] & links[1]) and not labels[0] & labels[1]


def _alone(circuit: Circuit, parts: list[Part], wires: dict[str, list[list[tuple[int, int]]]]) -> Circuit:
    names, nets = {part.name for part in parts}, {net for part in parts for net in part.nets}
    alone = circuit.changed(
        parts=parts,
        wires={net: paths for net, paths in wires.items() if paths},
        doubts=[doubt for doubt in circuit.doubts if not doubt.parts or not names.isdisjoint(doubt.parts)],
        rails={net: volts for net, volts in circuit.rails.items() if net in nets},
        net_labels={label: net for label, net in circuit.net_labels.items() if net in nets},
        marks=[m for m in circuit.marks if (m.into[0] in names if m.into else nets >= set(m.across or ()))],
    )
    for part in parts:  # "R1#2" was a second R1 only beside the other circuit
        written = part.name.partition("#")[0]
        if written not in alone.by_name and not any(part.name in other.followed for other in parts):
            alone, suffixed = alone.renamed(part.name, written), re.compile(re.escape(part.name) + r"(?!\d)")
            doubts = [d.changed(message=written.join(suffixed.split(d.message))) for d in alone.doubts]
            alone = alone.changed(doubts=doubts)
    return alone


def separate_circuits(circuit: Circuit) -> list[Circuit]:
    """Of a circuit read from a picture, in reading order; just itself, unless there are several."""
    if len(circuit.parts) < 2 * _LEAST_PARTS:
        return [circuit]
    (islands, scale), on_island = _islands(circuit), {}

    def island_at(point: Sequence[int]) -> int:
        return islands[int(point[1] * scale), int(point[0] * scale)]

    for part in circuit.parts:
        on_island.setdefault(island_at(part.box or (0, 0)), []).append(part)
    linked = nx.Graph((island, island) for island in on_island)
    linked.add_edges_from((a, b) for a, b in combinations(on_island, 2) if _belong_together(on_island[a], on_island[b]))
    found = []
    for group in nx.connected_components(linked):
        names = {part.name for island in group for part in on_island[island]}
        if len(names) >= _LEAST_PARTS:
            wires = {net: [p for p in paths if island_at(p[0]) in group] for net, paths in circuit.wires.items()}
            rows, columns = np.nonzero(np.isin(islands, list(group)))
            parts = [part for part in circuit.parts if part.name in names]
            found.append((rows.min(), rows.max(), columns.min(), parts, wires))
    if len(found) < 2:
        return [circuit]
    # Those that stand side by side are one row, whichever of them reaches higher.
    found = sorted(found, key=lambda each: (min(top for top, bottom, *_ in found if bottom >= each[0]), each[2]))
    return [_alone(circuit, parts, wires) for *_, parts, wires in found]
