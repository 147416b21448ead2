"""Precision, recall and F1 over the pairs of parts that share a net.

python -m wiresight.evals.pairs FOLDER, where FOLDER holds pages.jsonl. A page's `nets` are lists of places in its
`symbols`. Those lists take a switch for a plain wire, so one that is rightly read is taken so too. Any other part that
matches no symbol on the nets makes false pairs.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import combinations
from pathlib import Path

from networkx.utils import UnionFind

from ..tools.circuit import Circuit
from ..tools.errors import UnreadableInput
from ..tools.parser.pipeline import parse_picture
from .matching import matched


def _pairs(nets: Iterable[Iterable[Hashable]]) -> set[frozenset[Hashable]]:
    return {frozenset(pair) for net in nets for pair in combinations(set(net), 2)}


def pair_counts(circuit: Circuit, page: dict) -> tuple[int, int, int]:
    """The pairs that are right, that were read, and that are there."""
    wired = sorted({index for net in page["nets"] for index in net})
    found = matched(circuit, [page["symbols"][index]["box"] for index in wired])
    index_of = {part.name: wired[place] for place, part in found.items()}
    switches = matched(circuit, [symbol["box"] for symbol in page["symbols"] if symbol["label"] == "switch"]).values()
    switches, joined, nets = [part for part in switches if "switch" in part.kind], UnionFind(), defaultdict(list)
    for switch in switches:
        joined.union(*switch.nets)
    for part in (part for part in circuit.parts if part not in switches):
        for net in part.nets:
            nets[joined[net]].append(index_of.get(part.name, part.name))
    read = _pairs(nets.values())
    truth = _pairs(page["nets"])
    return len(read & truth), len(read), len(truth)


def _counts(folder: Path, page: dict) -> tuple[int, int, int]:
    try:
        return pair_counts(parse_picture(folder / page["image"]), page)
    except UnreadableInput:
        return pair_counts(Circuit(parts=()), page)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    pages = map(json.loads, (folder / "pages.jsonl").read_text(encoding="utf-8").splitlines())
    right, read, there = map(sum, zip(*(_counts(folder, page) for page in pages if "nets" in page), strict=True))
    print(f"precision {right / read:.3f}, recall {right / there:.3f}, F1 {2 * right / (read + there):.3f}")
