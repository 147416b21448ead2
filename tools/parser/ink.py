"""Turn a picture into ink: 0 for bare paper, 255 for a full stroke, whatever the light or theme.

Training and inference share these functions, so a change here needs retraining.
"""

import cv2
import numpy as np

from .arrays import Array

_PAPER_SIDE = 224  # paper is estimated at this size, where it is smooth and cheap
_PAPER_WINDOW = np.ones((17, 17), np.uint8)  # wider than any filled symbol
_FAINTEST_STROKE = 36  # anything fainter is grain, and must not be stretched into a stroke
_RULED_SHARE = 0.07  # a drawing alone seldom inks this much of a photo


def resized(image: Array, factor: float) -> Array:
    height, width = image.shape[:2]
    size = max(1, round(width * factor)), max(1, round(height * factor))
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)


def _is_light_on_dark(small: Array) -> bool:
    detail = small.astype(np.float32) - cv2.medianBlur(small, 9)
    return bool(np.median(small) < 150 and (detail**3).sum() > 0)


def _against_paper(grey: Array) -> tuple[Array, Array]:
    """The ink, and a small picture of the bare paper."""
    small = resized(cv2.dilate(grey, np.ones((3, 3), np.uint8)), _PAPER_SIDE / max(grey.shape))
    bare = cv2.morphologyEx(small, cv2.MORPH_CLOSE, _PAPER_WINDOW)
    paper = cv2.resize(np.maximum(bare, 48), grey.shape[::-1], interpolation=cv2.INTER_LINEAR)
    return stretched(cv2.divide(cv2.subtract(paper, grey), paper, scale=255)), bare


def _without_ruling(ink: Array, lightest: Array) -> Array:
    """Coloured ruling all but vanishes in the lightest channel. That is used if the pen's strokes do not."""
    usual = ink[::3, ::3]
    if (usual > 50).mean() < _RULED_SHARE:
        return ink
    plain = _against_paper(lightest)[0]
    left, strokes = plain[::3, ::3], usual > 230
    is_cleaner = left.mean() < 0.8 * usual.mean() and strokes.any() and np.percentile(left[strokes], 15) > 120
    return plain if is_cleaner else ink


def ink_of(rgb: Array) -> Array:
    """(H, W, 3) uint8 RGB to (H, W) uint8 ink."""
    red, green, blue = cv2.split(rgb)
    luminance, lightest = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.max(cv2.max(red, green), blue)
    # The extreme channel keeps yellow on white, or blue on black, from fading away.
    if _is_light_on_dark(resized(luminance, _PAPER_SIDE / max(luminance.shape))):
        return _against_paper(255 - cv2.addWeighted(luminance, 0.3, lightest, 0.7, 0))[0]
    ink, paper = _against_paper(cv2.addWeighted(luminance, 0.6, cv2.min(cv2.min(red, green), blue), 0.4, 0))
    is_on_a_screen = np.ptp(np.percentile(paper, (25, 75))) < 2  # where wires may be of any colour
    return ink if is_on_a_screen else _without_ruling(ink, lightest)


def stretched(ink: Array) -> Array:
    """Set the paper's grain to 0 and the strongest strokes to 255."""
    share = np.cumsum(np.bincount(ink[::2, ::2].ravel(), minlength=256))
    floor, top = np.searchsorted(share, (0.5 * share[-1], 0.998 * share[-1]))
    levels = (np.arange(256) - floor) * 255 / max(top - floor, _FAINTEST_STROKE)
    return cv2.LUT(ink, levels.clip(0, 255).astype(np.uint8))
