"""Train the page network: heat maps and boxes of marks, and the wire mask."""

from collections import defaultdict
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, logsigmoid

from ..evals.pages.page import UNKNOWN, WIRE, Page
from ..evals.pages.strokes import rotation
from ..tools.parser.arrays import Array, Box
from ..tools.parser.detection import shared_area
from ..tools.parser.views import ARROWS, MARKS, STRIDE, UNIT, warped
from .loop import Recipe
from .networks import PageNetwork
from .wear import about, any_orientation, worn

_SIDE, _BATCH = 192, 14
_CELLS = _SIDE // STRIDE
_SHARES = {
    "generated": 48, "ci2n": 26, "exercises": 7, "sketches": 6, "photos": 3.5, "cghd": 6, "ci2n-crossings": 2.5,
    "loops": 1,
}  # fmt: skip
_CENTRES = np.arange(_CELLS, dtype=np.float32) + 0.5


def _moved(boxes: list[Box], to_view: Array) -> Array:
    """(N, 4) boxes in cells. A turned box is taken between its hull and its inscribed ellipse's."""
    corners = np.array(boxes, float).reshape(-1, 2, 2)
    centres = corners.mean(axis=1) @ to_view[:, :2].T + to_view[:, 2]
    halves, linear = (corners[:, 1] - corners[:, 0]) / 2, to_view[:, :2]
    halves = 0.3 * halves @ np.abs(linear).T + 0.7 * np.sqrt(halves**2 @ (linear**2).T)
    moved = np.hstack([centres - halves, centres + halves]) / STRIDE
    return moved[(moved[:, 2:] > 0).all(axis=1) & (moved[:, :2] < _CELLS).all(axis=1)]


def _cells(box: Array) -> tuple[slice, slice]:
    return slice(max(0, int(box[1])), int(box[3]) + 1), slice(max(0, int(box[0])), int(box[2]) + 1)


def _view(page: Page, chance: Random) -> Array:
    unit = UNIT * 2 ** (chance.uniform(-1.1, 1.3) if chance.random() < 0.16 else chance.gauss(0.1, 0.27))
    tilt = chance.gauss(0, 3) * (chance.random() < 0.3)
    linear = rotation(tilt) * (chance.uniform(0.87, 1.15), 1) * unit / page.unit
    if chance.random() < 0.45:
        linear = any_orientation(chance) @ linear
    size, reach = np.array(page.ink.shape[::-1]), _SIDE * 0.42 * page.unit / unit
    centre = size * (chance.random(), chance.random())
    if page.symbols and chance.random() < 0.7:
        centre = np.array(chance.choice(page.symbols).box[:2]) + [chance.gauss(0, reach / 2) for _ in "xy"]
    centre = centre.clip(np.minimum(reach, size / 2), np.maximum(size - reach, size / 2))
    return about(linear, centre, np.full(2, _SIDE / 2))


def _texts(page: Page) -> list[Box]:
    known = [text.box for text in page.texts]
    if page.name.startswith("cghd/"):
        return known
    if page.stock_texts:  # the transcribed boxes of printed pages are the looser ones
        known, others = page.maybe_texts, known
    else:
        others = page.maybe_texts
    return known + [box for box in others if not any(shared_area(box, other) for other in known)]


def _sample(page: Page, texts: list[Box], chance: Random) -> list[Array]:
    to_view = _view(page, chance)
    ink = worn(warped(page.ink, to_view, _SIDE, _SIDE), chance)
    shifted = to_view + np.column_stack([np.zeros((2, 2)), (to_view[:, :2].sum(axis=1) - 1) / 2])
    wires = cv2.warpAffine(page.wires, shifted, (_SIDE, _SIDE), flags=cv2.INTER_NEAREST)
    heat, counted = np.zeros((2, len(MARKS), _CELLS, _CELLS), np.float32)
    distances, weights = (
        np.ones((2, 4, _CELLS, _CELLS), np.float32),
        np.zeros((2, _CELLS, _CELLS), np.float32),
    )
    known = wires[2::STRIDE, 2::STRIDE] != UNKNOWN
    boxes = page.marks | {"symbol": [symbol.box for symbol in page.symbols], "text": texts}
    for (x, y), way in page.arrows:
        seen = to_view[:, :2] @ way
        boxes.setdefault(max(ARROWS, key=lambda name: seen @ ARROWS[name]), []).append((x - 2, y - 2, x + 2, y + 2))
    for index, mark in enumerate(MARKS):
        counted[index] = mark in page.labelled
        if mark == "text" and mark not in page.labelled:
            counted[index] = known * 0.4 * bool(page.symbols)
            for box in _moved(page.marks.get("unsure text", []), to_view):
                counted[index][_cells(box)] = 0
        elif mark == "symbol" and page.name.startswith("exercises/"):
            counted[index] = known
        elif mark == "plus":  # a symbol's own signs are not labelled
            for box in _moved(boxes["symbol"], to_view):
                counted[index][_cells(box + (-2, -2, 2, 2))] = 0
        for box in _moved(boxes.get(mark, []), to_view):
            centre, size = (box[:2] + box[2:]) / 2, box[2:] - box[:2]
            if (centre < 0.5).any() or (centre > _CELLS - 0.5).any():
                counted[index][_cells(box)] = 0
                continue
            spread = (size / 6).clip(0.6) if index < 2 else (0.8, 0.8)
            across, down = (np.exp(-((_CENTRES - c) ** 2) / (2 * s**2)) for c, s in zip(centre, spread, strict=True))
            bump = np.outer(down / down.max(), across / across.max())
            if index < 2:
                own = (bump > 0.3) & (bump > heat[index])
                ys, xs = np.nonzero(own)
                gaps = xs + 0.5 - box[0], ys + 0.5 - box[1], box[2] - xs - 0.5, box[3] - ys - 0.5
                distances[index][:, own] = np.clip(gaps, 0.2, None)
                weights[index][own] = bump[own] / max(bump[own].sum(), 1)
            np.maximum(heat[index], bump, out=heat[index])
    return [ink[None], heat, counted, distances, weights, wires[None]]


def focal_loss(logits: Tensor, heat: Tensor, counted: Tensor) -> Tensor:
    """CenterNet's loss, a sum over cells. `counted` weighs the cells that are not peaks."""
    chance = logits.sigmoid()
    missed = -((1 - chance) ** 2) * logsigmoid(logits)
    invented = -(chance**2) * (1 - heat) ** 4 * logsigmoid(-logits) * counted
    return torch.where(heat == 1, missed, invented)


def _losses(
    given: tuple[Tensor, ...],
    heat: Tensor,
    counted: Tensor,
    distances: Tensor,
    weights: Tensor,
    wires: Tensor,
) -> dict[str, Tensor]:
    by_mark = focal_loss(given[0], heat, counted).sum((0, 2, 3)) / (4 * len(heat))
    owned = weights > 0
    guess = given[1].unflatten(1, (2, 4)).movedim(2, -1)[owned].clamp(max=5).exp()
    truth = distances.movedim(2, -1)[owned]

    def area(sides: Tensor) -> Tensor:
        return (sides[:, 0] + sides[:, 2]) * (sides[:, 1] + sides[:, 3])

    shared = area(torch.minimum(guess, truth))
    overlap = shared / (area(guess) + area(truth) - shared)
    is_wire = (wires == WIRE).float()
    return {
        "symbol": 1.5 * by_mark[0],
        "text": 0.8 * by_mark[1],
        "marks": 0.6 * by_mark[2:5].sum(),
        "signs": 0.4 * by_mark[5:].sum(),
        "box": 2 * (-overlap.log() * weights[owned]).sum() / (weights.sum() + 1),
        "wire": 18 * binary_cross_entropy_with_logits(given[2], is_wire, (wires != UNKNOWN) * (1 + 2 * is_wire)),
    }


def recipe(pages: list[Page]) -> Recipe:
    by_set = defaultdict(list)
    for page in pages:
        by_set[page.name.split("/")[0]].append((page, _texts(page)))
    groups = [by_set[name] for name in _SHARES if name in by_set]
    shares = [share for name, share in _SHARES.items() if name in by_set]

    def batch(chance: Random) -> list[Array]:
        samples = [
            _sample(page, texts, chance) for page, texts in map(chance.choice, chance.choices(groups, shares, k=_BATCH))
        ]
        return [np.stack(column) for column in zip(*samples, strict=True)]

    return Recipe(PageNetwork(), batch, _losses)
