"""Pair two circuits that are the same but for names, by partition refinement.

Ties are broken by chance and never revisited, so symmetry cannot make it hang. A wrong guess, which only
very regular graphs allow, gives None; the caller may try again with other chances.
"""

from collections import defaultdict
from collections.abc import Hashable
from random import Random

from .sides import Pairing, Side


class _Partition:
    """Cells of alike parts and nets. Each holds one set of nodes for each circuit."""

    def __init__(self, both: tuple[Side, Side]) -> None:
        self.links: list[list[tuple[str, int]]] = []
        self.side_of: list[int] = []
        self.starts: list[int] = []
        looks: list[Hashable] = []
        for index, side in enumerate(both):
            start = len(self.links)
            nets = {net: start + len(side.pins) + n for n, net in enumerate(side.on_net)}
            self.links += [[(role, nets[net]) for role, net in pins] for pins in side.pins]
            self.links += [[(role, start + part) for role, part in pins] for pins in side.on_net.values()]
            for part, role, other in side.ties:
                self.links[start + part].append((role, start + other))
                self.links[start + other].append((f"tied by {role}", start + part))
            looks += [*side.looks, *(net == side.ground for net in nets)]
            self.side_of += [index] * (len(self.links) - start)
            self.starts.append(start)
        groups = defaultdict(list)
        for node, look in enumerate(looks):
            groups[look].append(node)
        self.cells: list[tuple[set[int], set[int]]] = [(set(), set())]
        self.cell_of = [0] * len(looks)
        self.waiting: set[int] = set()
        self.balanced = True
        for nodes in groups.values():
            self.split_off(nodes)

    def split_off(self, nodes: list[int]) -> None:
        old, new = self.cells[self.cell_of[nodes[0]]], (set(), set())
        for node in nodes:
            old[self.side_of[node]].discard(node)
            new[self.side_of[node]].add(node)
            self.cell_of[node] = len(self.cells)
        self.waiting.add(len(self.cells))
        self.cells.append(new)
        self.balanced &= len(new[0]) == len(new[1])

    def refine(self) -> None:
        while self.waiting and self.balanced:
            touched = defaultdict(list)
            for half in self.cells[self.waiting.pop()]:
                for node in half:
                    for role, other in self.links[node]:
                        touched[other].append(role)
            groups: dict[int, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(list))
            for node, roles in touched.items():
                groups[self.cell_of[node]][tuple(sorted(roles))].append(node)
            for cell, by_roles in groups.items():
                pieces = sorted(by_roles.values(), key=len)
                all_touched = sum(map(len, pieces)) == 2 * len(self.cells[cell][0])
                for nodes in pieces[:-1] if all_touched else pieces:
                    self.split_off(nodes)


def exact_pairing(first: Side, second: Side, chance: Random) -> Pairing | None:
    partition = _Partition((first, second))
    partition.refine()
    pairing = {}
    for part in range(len(first.pins)):
        if not partition.balanced:
            return None
        rivals = partition.cells[partition.cell_of[part]][1]
        if len(rivals) == 1:
            [partner] = rivals
        else:
            partner = chance.choice(sorted(rivals)) if len(rivals) < 100 else rivals.pop()
            partition.split_off([part, partner])
            partition.refine()
        pairing[part] = partner - partition.starts[1]
    return pairing if partition.balanced else None
