"""Real handwritten characters, for the generator to string into new labels."""

import re
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from skimage.morphology import skeletonize

from ..evals.pages.lettering import CAP_HEIGHT, Glyph, trimmed
from ..evals.pages.page import Page
from ..tools.parser.arrays import pieces_of, window
from ..tools.parser.ink import resized

_PEN_HEIGHTS = dict.fromkeys("mnuscov", 0.65) | {".": 0.1, "Ω": 0.85, "µ": 1, "°": 0.3, "+": 0.6}
_DIGITS = 16_000


def cut_out_glyphs(pages: list[Page]) -> dict[str, list[Glyph]]:
    """Single handwritten characters, from labels that have just as many strokes as characters."""
    glyphs = defaultdict(list)
    for page in pages:
        for label in page.texts if page.name.startswith(("sketches/", "photos/", "cghd/")) else []:
            ink = page.ink[window(label.box)]
            pieces, stats, _ = pieces_of(ink > 60)
            if len(stats) - 1 != len(label.text or "") or not re.fullmatch(
                r"[\dΩµmkKFHVARCLQDnup.]{2,}", label.text or ""
            ):
                continue
            for character, piece in zip(label.text or "", 1 + np.argsort(stats[1:, 0]), strict=True):
                height = CAP_HEIGHT * _PEN_HEIGHTS.get(character, 1)
                if character != "." and stats[piece, 3] / len(ink) > 0.4 and stats[piece, 2] < 2.5 * len(ink):
                    own = ink * cv2.dilate((pieces == piece).astype(np.uint8), np.ones((3, 3), np.uint8))
                    shape = trimmed(resized(own, height / stats[piece, 3]), 0).ink
                    glyphs[character].append(Glyph(shape[:, :60], height - 6 * (character == "µ")))
    return {character: found for character, found in glyphs.items() if len(found) > 15}


def mnist_digits(folder: Path) -> dict[str, list[Glyph]]:
    """Thinned, since MNIST's strokes are far bolder than a pen's on a schematic."""
    pictures = np.fromfile(folder / "train-images-idx3-ubyte", np.uint8, offset=16).reshape(-1, 28, 28)
    digits = np.fromfile(folder / "train-labels-idx1-ubyte", np.uint8, offset=8)
    glyphs, nib = defaultdict(list), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (4, 4))
    for picture, digit in zip(pictures[:_DIGITS], digits, strict=False):
        stroke = cv2.dilate(skeletonize(resized(picture, 3) > 140).astype(np.uint8) * 255, nib)
        ink = trimmed(resized(stroke, CAP_HEIGHT / 56), 0).ink
        glyphs[str(digit)].append(Glyph(ink, (CAP_HEIGHT + len(ink)) / 2))
    return dict(glyphs)
