"""The topological logic mask, and the order and pooling of patches that follow from it (equations 4 to 6)."""

from math import dist

import cv2
import numpy as np
import torch
from skimage.graph import MCP
from torch import Tensor
from torch.nn import functional

from ...evals.tasks import Question
from ...tools.circuit import Circuit
from ...tools.parser.arrays import Array

SIDE = 128


def logic_mask(root: Array, wires: Array, reached: list[Array]) -> Array:
    """From (H, W) boolean regions: 0 elsewhere, 1 on the root, 2 to 3 along the wires, and over 3 on each part reached.

    Wires that only a ground or a label joins to the root come last.
    """
    mask, wires = np.zeros(root.shape, np.float32), wires & ~root
    if wires.any() and root.any():
        steps = MCP(np.where(root, 0.0, np.where(wires, 1.0, -1.0))).find_costs(np.argwhere(root)[:1])[0][wires]
        steps[np.isinf(steps)] = steps[np.isfinite(steps)].max(initial=0) + 1
        mask[wires] = 2 + steps / steps.max()
    for rank, region in enumerate(reached, 1):
        mask[region] = 3 + rank / (len(reached) + 1)
    mask[root] = 1
    return mask


def mask_for(question: Question, circuit: Circuit, size: tuple[int, int]) -> Array:
    """(SIDE, SIDE), over a picture of this width and height. A count of none looks at every part.

    The nearest part comes first. The paper draws their order at random, which no model can learn to foresee.
    """
    scale = SIDE / np.array(size)

    def region(name: str | None) -> Array:
        inside = np.zeros((SIDE, SIDE), bool)
        if name and (box := circuit.by_name[name].box):
            (left, top), (right, bottom) = (np.reshape(box, (2, 2)) * scale).astype(int).clip(1, SIDE - 1)
            inside[top - 1 : bottom + 2, left - 1 : right + 2] = True  # a traced wire may stop just short of its pin
        return inside

    wires = np.zeros((SIDE, SIDE), np.uint8)
    for net in circuit.by_name[question.root].nets if question.root and question.reached else ():
        cv2.polylines(wires, [(path * scale).astype(np.int32) for path in circuit.wires.get(net, [])], False, 1, 2)
    reached = question.reached or (() if question.root else circuit.by_name)
    corners = {part.name: part.box[:2] for part in circuit.parts if part.box}
    start = corners.get(question.root or "", (0, 0))
    nearest_first = sorted(reached, key=lambda name: dist(corners.get(name, start), start))
    return logic_mask(region(question.root), wires > 0, [region(name) for name in nearest_first])


def patch_order(mask: Array, grid: tuple[int, int], ordered: bool = True) -> Tensor:
    """The numbers of the patches that the mask touches, by their greatest value, or else row by row."""
    greatest = functional.adaptive_max_pool2d(torch.from_numpy(mask)[None], grid).flatten()
    touched = greatest.nonzero()[:, 0]
    return touched[greatest[touched].argsort(stable=True)] if ordered else touched


def pooled(sequence: Tensor, size: int) -> Tensor:
    """(V, d) to (size, d)."""
    return functional.adaptive_avg_pool1d(sequence.T, size).T
