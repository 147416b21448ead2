"""What the networks take and give: the contract between training and inference."""

from collections.abc import Sequence

import cv2
import numpy as np

from .arrays import Array, Box

UNIT = 30
"""The page network works best where the median symbol's longer side has this many pixels."""
STRIDE = 4
ARROWS = {"right": (1, 0), "down": (0, 1), "left": (-1, 0), "up": (0, -1)}
MARKS = ("symbol", "text", "dot", "hop", "terminal", "plus", *ARROWS)
"""The page network's heat maps, in order. `plus` and the arrow heads are those of marked voltages and currents."""

SYMBOL_SIDE = 64
SYMBOL_FILL = 0.7
PIN_MAPS = ("lead", "first", "second", "control", "extra", "through")
"""`lead` marks every pin; `through` is where a gate or base line leaves on the far side."""

MEETING_SIDE = 32
"""A meeting's view covers one symbol's length."""
MEETINGS = ("dot", "hop", "plain")

TEXT_HEIGHT = 32
TEXT_MAX_WIDTH, TEXT_WIDTH_STEP = 320, 16
_TEXT_MARGINS = 20  # wide enough to show a character that the box clips
TURNED = "¿"
"""What the text reader gives for a label that is not upright."""
ALPHABET = " 0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZΩµβπω∠°.,+-=/()*:~<>" + TURNED
"""Class 0 of the text reader is CTC's blank; class n is ALPHABET[n - 1]."""


def warped(ink: Array, to_view: Array, width: int, height: int) -> Array:
    """Apply a (2, 3) affine map, averaging when it shrinks so that thin strokes survive."""
    zoom = np.sqrt(abs(np.linalg.det(to_view[:, :2])))
    over = int(min(6, np.ceil(0.75 / zoom)))
    matrix = to_view * over
    matrix[:, 2] += (matrix[:, :2].sum(axis=1) - 1) / 2  # OpenCV's pixel centres are whole numbers
    view = cv2.warpAffine(ink, matrix, (width * over, height * over))
    return view if over == 1 else cv2.resize(view, (width, height), interpolation=cv2.INTER_AREA)


def brightened(views: Array) -> Array:
    """(N, H, W) views, each with its strongest stroke at full strength unless it is very faint."""
    return (views * (255 / views.max(axis=(1, 2), keepdims=True).clip(130))).astype(np.uint8)


def symbol_frame(box: Box, unit: float) -> Array:
    """The (2, 3) map from the page to a symbol's view.

    Long boxes are partly squared up. Small ones stay small, or a terminal's ring would pass for a source.
    """
    size = np.array([box[2] - box[0], box[3] - box[1]], float).clip(2)
    size = size.clip(0.7 * unit) if size.max() < 0.7 * unit else size
    zoom = SYMBOL_SIDE * SYMBOL_FILL / np.sqrt(size * size.max())
    centre = np.array([box[0] + box[2], box[1] + box[3]]) / 2
    return np.column_stack([np.diag(zoom), SYMBOL_SIDE / 2 - centre * zoom])


def text_view(ink: Array, box: Box, quarter_turns: int = 0, stretch: float = 1) -> Array:
    """A label at the reader's height, turned anticlockwise, as (TEXT_HEIGHT, W) uint8."""
    width, height = max(box[2] - box[0], 2), max(box[3] - box[1], 2)
    across, along = (width, height) if quarter_turns % 2 else (height, width)
    zoom = min(
        TEXT_HEIGHT * 0.78 / max(across, min(along * 0.7, 12)), (TEXT_MAX_WIDTH - _TEXT_MARGINS) / (along * stretch)
    )
    view_width = int(along * zoom * stretch) + _TEXT_MARGINS
    cos, sin = ((1, 0), (0, 1), (-1, 0), (0, -1))[quarter_turns % 4]
    linear = zoom * np.array([[cos * stretch, sin * stretch], [-sin, cos]], float)
    shift = np.array([view_width, TEXT_HEIGHT]) / 2 - linear @ [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2]
    view = warped(ink, np.column_stack([linear, shift]), view_width, TEXT_HEIGHT)
    return cv2.convertScaleAbs(view, alpha=255 / max(int(view.max()), 60))


def padded_batch(views: Sequence[Array]) -> Array:
    width = -(-max(view.shape[1] for view in views) // TEXT_WIDTH_STEP) * TEXT_WIDTH_STEP
    return np.stack([np.pad(view, ((0, 0), (0, width - view.shape[1]))) for view in views])
