"""Cheap changes made to every training crop, so that no two epochs see the same ink."""

from functools import cache
from random import Random

import cv2
import numpy as np

from ..evals.pages.paper import ruling
from ..evals.pages.strokes import rotation
from ..tools.parser.arrays import Array

_GRAIN = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 2, (768, 768)).astype(np.float32), (0, 0), 0.7)


@cache
def _ruled(seed: int) -> Array:
    chance = Random(seed)
    form, tilt = chance.choice(("lines", "squares")), chance.gauss(0, 3) + chance.choice((0, 0, 0, 90))
    lines = ruling(chance, (512, 512), chance.uniform(9, 40), form, tilt, chance.gauss(0, 0.02))
    return cv2.GaussianBlur(lines, (0, 0), chance.uniform(0.4, 0.8))


def worn(ink: Array, chance: Random) -> Array:
    """Vary stroke weight, focus, contrast and grain, and sometimes rule the paper."""
    height, width = ink.shape
    roll = chance.random()
    if roll < 0.12:
        bolder = cv2.dilate(ink, np.ones((3, 3), np.uint8))
        ink = cv2.addWeighted(ink, 0.5, bolder, chance.uniform(0.3, 0.7), 0)
    elif roll < 0.3:
        ink = cv2.GaussianBlur(ink, (0, 0), chance.uniform(0.4, 0.9))
    gain = chance.uniform(0.55, 1.2) * 255 / max(int(ink.max()), 130)
    levels = (np.arange(256, dtype=np.float32) / 255) ** chance.uniform(0.75, 1.4) * 255 * gain
    view = cv2.LUT(ink, levels)
    if chance.random() < 0.1:
        top, left = chance.randint(0, 512 - height), chance.randint(0, 512 - width)
        lines = _ruled(chance.randrange(48))[top : top + height, left : left + width]
        view = np.maximum(view, lines * np.float32(chance.uniform(0.1, 0.45) * view.max() / 255))
    if chance.random() < 0.35:
        top, left = chance.randint(0, 768 - height), chance.randint(0, 768 - width)
        grain = _GRAIN[top : top + height, left : left + width]
        view += grain * (chance.uniform(0, 10) + view * chance.uniform(0, 0.25))
    return view.clip(0, 255).astype(np.uint8)


def any_orientation(chance: Random) -> Array:
    """One of the square's eight symmetries."""
    return rotation(90 * chance.randrange(4)).round() * (chance.choice((1, -1)), 1)


def about(linear: Array, source: Array, target: Array) -> Array:
    """The (2, 3) map that applies `linear` and takes `source` to `target`."""
    return np.column_stack([linear, target - linear @ source])
