"""Array types shared by the parser, the page generator and training."""

from typing import Any

import cv2
import numpy as np
import numpy.typing as npt

Array = npt.NDArray[Any]
Box = tuple[float, float, float, float]
"""Left, top, right, bottom in pixels; y grows downwards."""


def pieces_of(mask: Array) -> tuple[Array, Array, Array]:
    """Each pixel's piece (0 is the background), and each piece's (x, y, width, height, area) and centre."""
    _, pieces, stats, centres = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return pieces, stats, centres


def holes_of(mask: Array) -> list[Array]:
    """The outline of each area that the mask encloses."""
    contours, nesting = cv2.findContours(mask.astype(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    return [contour for at, contour in enumerate(contours) if nesting[0, at, 3] >= 0]


def hysteresis(weak: Array, strong: Array, least: int = 1) -> Array:
    """The pieces of `weak` that hold at least `least` pixels of `strong`, as 0 and 1."""
    pieces, stats, _ = pieces_of(weak)
    kept = np.bincount(pieces[strong & weak], minlength=len(stats)) >= least
    return kept[pieces].astype(np.uint8)


def window(box: Box | Array, grow: float = 0) -> tuple[slice, slice]:
    """The rows and columns that a box covers."""
    left, top, right, bottom = (max(0, round(edge)) for edge in np.add(box, (-grow, -grow, grow, grow)))
    return slice(top, bottom), slice(left, right)
