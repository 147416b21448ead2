"""Measures that need a page's boxes: its written labels, and the pairs of its symbols that share a net."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import combinations

from networkx.utils import UnionFind

from ...tools.circuit import Circuit
from ...tools.parser.arrays import Box
from ...tools.parser.detection import shared_area
from ..matching import matched
from .references import Symbol, Text
from .verdicts import Pairs


def misread_labels(truths: Iterable[Text], read: Sequence[tuple[str, Box]]) -> list[str]:
    """Those that are not found and read exactly. Spaces do not count, and u is µ."""

    def spelt(text: str) -> str:
        return text.replace(" ", "").replace("µ", "u")

    return [
        true.text
        for true in truths
        if true.text and spelt(true.text) not in [spelt(text) for text, box in read if shared_area(box, true.box) > 0.5]
    ]


def _pairs(nets: Iterable[Iterable[Hashable]]) -> set[frozenset[Hashable]]:
    return {frozenset(pair) for net in nets for pair in combinations(set(net), 2)}


def part_pairs(circuit: Circuit, symbols: Sequence[Symbol], true_nets: Sequence[Sequence[int]]) -> Pairs:
    """The nets take a switch for a plain wire, so one that is rightly read is taken so too.

    Any other part that matches no symbol on the nets makes false pairs.
    """
    wired = sorted({index for net in true_nets for index in net})
    found = matched(circuit, [symbols[index].box for index in wired])
    index_of = {part.name: wired[place] for place, part in found.items()}
    switches = matched(circuit, [symbol.box for symbol in symbols if symbol.label == "switch"]).values()
    switches, joined, nets = [part for part in switches if "switch" in part.kind], UnionFind(), defaultdict(list)
    for switch in switches:
        joined.union(*switch.nets)
    for part in (part for part in circuit.parts if part not in switches):
        for net in part.nets:
            nets[joined[net]].append(index_of.get(part.name, part.name))
    read, truth = _pairs(nets.values()), _pairs(true_nets)
    return Pairs(right=len(read & truth), false=len(read - truth), missed=len(truth - read))
