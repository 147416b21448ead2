"""Polylines: building them, and making them look drawn by hand. Points are (N, 2), y downwards."""

from random import Random

import cv2
import numpy as np

from ...tools.parser.arrays import Array

_SUBPIXEL_BITS = 4


def line(*coordinates: float) -> Array:
    return np.array(coordinates, float).reshape(-1, 2)


def arc(x: float, y: float, rx: float, ry: float, start: float = 0, end: float = 360) -> Array:
    angles = np.radians(np.linspace(start, end, max(5, int(abs(end - start) / 14))))
    return np.column_stack([x + rx * np.cos(angles), y + ry * np.sin(angles)])


def rectangle(left: float, top: float, right: float, bottom: float) -> Array:
    return line(left, top, right, top, right, bottom, left, bottom, left, top)


def rotation(degrees: float) -> Array:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, -sin], [sin, cos]])


def resampled(points: Array, step: float) -> Array:
    """The same path with its corners kept and no segment longer than `step`."""
    counts = np.ceil(np.hypot(*np.diff(points, axis=0).T) / step).astype(int).clip(1)
    at = np.concatenate([i + np.arange(n) / n for i, n in enumerate(counts)] + [[len(counts)]])
    return np.column_stack([np.interp(at, np.arange(len(points)), axis) for axis in points.T])


def rounded(points: Array, passes: int = 2) -> Array:
    """Chaikin's corner cutting."""
    for _ in range(passes):
        cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.vstack([points[:1], cuts.reshape(-1, 2), points[-1:]])
    return points


def wobbled(points: Array, chance: Random, amount: float, wavelength: float) -> Array:
    """Push the path about smoothly, by about `amount`."""
    points = resampled(points, wavelength / 5)
    travelled = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()]) / wavelength
    waves = np.array([[chance.uniform(1, 6), chance.uniform(0, 7)] for _ in range(4)])
    sway = np.sin(travelled[:, None] * waves[:, 0] + waves[:, 1])
    return points + amount * (sway[:, :2] + sway[:, 2:]) / 2


def rubbery(ink: Array, chance: Random, amount: float, wavelength: float) -> Array:
    """Push a picture about smoothly, by about `amount` pixels."""
    height, width = ink.shape[:2]
    cells = int(height / wavelength) + 2, int(width / wavelength) + 2, 2
    coarse = np.random.default_rng(chance.getrandbits(32)).standard_normal(cells, np.float32) * amount
    sway = cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC)
    return cv2.remap(ink, sway, None, cv2.INTER_LINEAR | cv2.WARP_RELATIVE_MAP)  # pyright: ignore


def draw(canvas: Array, points: Array, width: float, shade: float = 255, fill: bool = False) -> None:
    fixed = [np.round((points - 0.5) * 2**_SUBPIXEL_BITS).astype(np.int32)]
    if fill:
        cv2.fillPoly(canvas, fixed, (shade,), cv2.LINE_AA, _SUBPIXEL_BITS)
    cv2.polylines(canvas, fixed, False, (shade,), max(1, round(width)), cv2.LINE_AA, _SUBPIXEL_BITS)
