"""Write labels as ink, one glyph at a time, from fonts, pen strokes or cut-out handwriting.

In a label, `_` starts a subscript that runs to the end of the word, and `'` is a gap that is not a space.
"""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...tools.parser.arrays import Array
from ...tools.parser.ink import resized
from . import handwriting
from .strokes import draw, line, rubbery

CAP_HEIGHT = 28


@dataclass(frozen=True)
class Glyph:
    ink: Array
    rise: float
    """From the baseline up to the glyph's top."""


@dataclass(frozen=True)
class Fonts:
    """With no fonts, Pillow's own font and the pen alphabet write everything."""

    printed: list[Path] = field(default_factory=list)
    handwritten: list[Path] = field(default_factory=list)
    cut_outs: dict[str, list[Glyph]] = field(default_factory=dict)
    digits: dict[str, list[Glyph]] = field(default_factory=dict)
    """Written by many more people than the cut-outs were."""

    @classmethod
    def in_folder(cls, folder: Path) -> "Fonts":
        return cls(sorted(folder.glob("print/*")), sorted(folder.glob("hand/*")))


def transcript(label: str) -> str:
    return re.sub("[_']", "", label)


def trimmed(canvas: Array, baseline: float) -> Glyph:
    x, y, width, height = cv2.boundingRect((canvas > 30).astype(np.uint8))
    return Glyph(canvas[y : y + max(height, 1), x : x + max(width, 1)].copy(), baseline - y)


@cache
def _font(path: Path | None) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(path, 100) if path else ImageFont.load_default(100)
    assert isinstance(font, ImageFont.FreeTypeFont)
    return font.font_variant(size=100 * CAP_HEIGHT / -font.getbbox("H", anchor="ls")[1])


@cache
def _font_glyph(path: Path | None, character: str) -> Glyph | None:
    canvases = [Image.new("L", (96, 96)) for _ in range(2)]
    for canvas, text in zip(canvases, (character, "\uffff"), strict=True):
        ImageDraw.Draw(canvas).text((20, 64), text, 255, _font(path), anchor="ls")
    glyph = trimmed(np.asarray(canvases[0]), 64)
    return glyph if glyph.ink.any() and canvases[0] != canvases[1] else None


def _pen_glyph(character: str, chance: Random, width: float, jitter: float) -> Glyph:
    canvas = np.zeros((64, 64), np.uint8)
    for stroke in handwriting.pen_strokes(character, chance, jitter):
        draw(canvas, stroke * CAP_HEIGHT / 10 + 10, width)
    return trimmed(canvas, CAP_HEIGHT + 10)


class Writer:
    """One font or one person's hand."""

    def __init__(self, fonts: Fonts, chance: Random, by_hand: bool) -> None:
        self.chance, self.by_hand, self.fonts = chance, by_hand, fonts
        paths = fonts.handwritten if by_hand else fonts.printed
        self.font = chance.choice(paths) if paths else None
        self.source = chance.choice(("font", "font", "pen", "pen", "cut-outs")) if by_hand else "font"
        self.borrowed = fonts.digits if by_hand and chance.random() < 0.5 else {}
        self.subscript_font = chance.choice(paths) if paths and not by_hand and chance.random() < 0.3 else self.font
        self.pen_width = chance.choice((1, 2, 2))
        self.boldness = chance.choice((1, 1, 1, 2, 2, 3)) if by_hand else 1
        self.joins_up = by_hand and chance.random() < 0.12
        self.gap = chance.uniform(-1.5, 8) if by_hand else chance.uniform(0.8, 5)
        self.slant = chance.gauss(0.08, 0.17) if by_hand else 0
        self.stretch = chance.uniform(0.55, 1.45) if by_hand else chance.uniform(0.85, 1.1)
        self.subscript_size, self.subscript_drop = (
            chance.uniform(0.55, 0.8 + 0.1 * by_hand),
            chance.uniform(1, 9 + 7 * by_hand),
        )

    def _glyph(self, character: str, font: Path | None) -> Glyph | None:
        chance = self.chance
        if character in self.borrowed:
            return chance.choice(self.borrowed[character])
        special = self.by_hand and character in "Ωµ"
        if character in self.fonts.cut_outs and (self.source == "cut-outs" or (special and chance.random() < 0.5)):
            return chance.choice(self.fonts.cut_outs[character])
        pen_knows = character in handwriting.CHARACTERS
        if not (pen_knows and (self.source != "font" or special)):
            others = [] if self.by_hand else chance.sample(self.fonts.printed, min(8, len(self.fonts.printed)))
            for path in (font, *others, None):
                if glyph := _font_glyph(path, character):
                    return glyph
        return _pen_glyph(character, chance, self.pen_width, 0.45 * self.by_hand) if pen_knows else None

    def write(self, label: str) -> Array:
        """Tightly cropped ink, with capitals about CAP_HEIGHT pixels high."""
        chance, baseline = self.chance, 56
        canvas = np.zeros((96, 100 + 80 * len(label)), np.uint8)
        x, lowered, pen = 40.0, False, None
        for character in label:
            lowered = character == "_" or (lowered and character.isalnum())
            glyph = (
                None if character in " _'" else self._glyph(character, self.subscript_font if lowered else self.font)
            )
            if glyph is None:
                x += {" ": chance.uniform(11, 20), "'": chance.uniform(4, 11 + 10 * self.by_hand)}.get(character, 0)
                continue
            size = self.subscript_size if lowered else 1
            drop = self.subscript_drop if lowered else 0
            if self.by_hand:
                size, drop = size * chance.uniform(0.82, 1.18), drop + chance.gauss(0, 1.6)
                size *= chance.uniform(0.65, 1.1) if character in "Ωk" else 1
            ink = resized(glyph.ink, size)
            top = max(0, round(baseline + drop - glyph.rise * size))
            spot = canvas[top : top + ink.shape[0], int(x) : int(x) + ink.shape[1]]
            np.maximum(spot, ink[: spot.shape[0], : spot.shape[1]], out=spot)
            if self.joins_up and pen and character.isalnum() and chance.random() < 0.5:
                draw(canvas, line(*pen, int(x), top + ink[:, :3].max(axis=1).argmax()), 1, chance.uniform(120, 255))
            pen = (int(x) + ink.shape[1], top + ink[:, -3:].max(axis=1).argmax()) if character.isalnum() else None
            x += ink.shape[1] + self.gap * size + chance.gauss(0, 1.5 if self.by_hand else 0.4)
        tilt = chance.gauss(0, 0.09) if self.by_hand else 0
        shear = np.array([[self.stretch, -self.slant, 40], [tilt, 1, 20 - tilt * x / 2]])
        ink = trimmed(cv2.warpAffine(canvas, shear, (int(x * self.stretch) + 100, 136)), 0).ink
        if self.by_hand:
            ink = cv2.dilate(np.pad(ink, 6), np.ones((self.boldness,) * 2, np.uint8))
            ink = trimmed(rubbery(ink, chance, chance.uniform(0.3, 1.5), 14), 0).ink
        return ink
