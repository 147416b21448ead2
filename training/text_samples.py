"""Labels as the text reader sees them: loosely or too tightly boxed, and crowded by wires and symbols."""

from collections import Counter
from random import Random

import cv2
import numpy as np

from ..evals.pages import labels
from ..evals.pages.lettering import Fonts, Writer, transcript
from ..evals.pages.page import Page, Text
from ..evals.pages.strokes import arc, draw, line, rubbery
from ..tools.parser.arrays import Array, Box
from ..tools.parser.detection import shared_area
from ..tools.parser.ink import resized
from ..tools.parser.views import ALPHABET, TEXT_HEIGHT, TURNED, text_view, warped
from .wear import about, worn

Sample = tuple[Array, str]
_PADDING = 44
_MOST_USES = 80  # of one text that only the stock reader vouches for


def _sample(ink: Array, box: Box, text: str, chance: Random) -> Sample:
    height = box[3] - box[1]
    sideways = [chance.gauss(0.04, 0.1) if chance.random() < 0.8 else chance.uniform(-0.35, 0.45) for _ in "lr"]
    left, right = (max(slip * height, -0.2 * (box[2] - box[0])) for slip in sideways)
    up, down = (chance.gauss(0.04, 0.07) * height for _ in "ud")
    loose = box[0] - left, box[1] - up, box[2] + right, box[3] + down
    if chance.random() < 0.035 and len(text) > 1 and not set(text) <= set("0689IHNSOo.-+"):
        return text_view(ink, loose, chance.choice((1, 2, 2, 3))), TURNED
    view = text_view(ink, loose, 0, chance.uniform(0.95, 1.45))
    linear = np.array([[1, chance.gauss(0, 0.08)], [chance.gauss(0, 1.5 / view.shape[1]), 1]])
    middle = np.array(view.shape[::-1]) / 2
    return worn(warped(view, about(linear, middle, middle), view.shape[1], TEXT_HEIGHT), chance), text


def _crowd(ink: Array, chance: Random) -> None:
    """Draw a wire, a zigzag or a source's circle beside the label."""
    height, width = ink.shape
    gap, roll = chance.uniform(-2, 14), chance.random()
    x = chance.choice((_PADDING - gap, width - _PADDING + gap))
    y, out = chance.choice((_PADDING - gap * 0.6, height - _PADDING + gap * 0.6)), np.sign(x - width / 2)
    teeth = np.arange(12) % 2 * chance.uniform(8, 25)
    if roll < 0.3:
        stroke = line(x, 0, x + chance.gauss(0, 3), height)
    elif roll < 0.55:
        stroke = line(0, y, width, y + chance.gauss(0, 3))
    elif roll < 0.7:
        stroke = np.column_stack([x + out * teeth, np.linspace(0, height, 12)])
    elif roll < 0.85:
        stroke = np.column_stack([np.linspace(0, width, 12), y + np.sign(y - height / 2) * teeth])
    else:
        stroke = arc(x + out * 35, height / 2 + chance.gauss(0, 15), 35, 35)
    draw(ink, stroke, chance.uniform(1, 3), chance.uniform(110, 255))


def generated(fonts: Fonts, seed: int) -> Sample:
    chance = Random(seed)
    label, writer = labels.any_label(chance), Writer(fonts, chance, chance.random() < 0.72)
    ink = np.pad(writer.write(label), _PADDING)
    height, width = ink.shape
    for _ in range(chance.choice((0, 0, 1, 1, 2))):
        _crowd(ink, chance)
    zoom = chance.uniform(0.36 if writer.by_hand else 0.25, 0.9)
    ink = resized(ink, zoom)
    if chance.random() < 0.4:
        coded = cv2.imencode(".jpg", ink, (cv2.IMWRITE_JPEG_QUALITY, chance.randint(25, 80)))[1]
        ink = np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))
    box = _PADDING * zoom, _PADDING * zoom, (width - _PADDING) * zoom, (height - _PADDING) * zoom
    return _sample(ink, box, transcript(label), chance)


def on_generated_page(page: Page, chance: Random) -> list[Sample]:
    """A few of its legible, level labels, and now and then a spot with no text."""
    level = [
        text
        for text in page.texts
        if text.box[3] - text.box[1] >= 10
        and (len(text.text or "") == 1 or text.box[2] - text.box[0] > text.box[3] - text.box[1])
        if set(text.text or "") <= set(ALPHABET) and len(text.text or "") < 14
    ]
    found = [_sample(page.ink, t.box, t.text or "", chance) for t in chance.sample(level, min(5, len(level)))]
    if page.symbols and chance.random() < 0.3:
        x, y = np.array(chance.choice(page.symbols).box[:2]) + [chance.gauss(0, page.unit) for _ in "xy"]
        box = x, y, x + page.unit * chance.uniform(0.3, 0.9), y + page.unit * chance.uniform(0.3, 0.5)
        if not any(shared_area(box, text.box) for text in page.texts):
            found.append(_sample(page.ink, box, "", chance))
    return found


def _real(page: Page, text: Text, chance: Random, bend: float) -> Sample:
    margin = round(text.box[3] - text.box[1])
    left, top, right, bottom = (max(0, round(v)) for v in text.box)
    x, y, width, height = cv2.boundingRect((page.ink[top:bottom, left:right] > 60).astype(np.uint8))
    corner = max(0, left - margin), max(0, top - margin)
    ink = rubbery(
        page.ink[corner[1] : bottom + margin, corner[0] : right + margin], chance, bend * margin, margin / 2 + 1
    )
    x, y = x + left - corner[0], y + top - corner[1]
    return _sample(ink, (x, y, x + width, y + height), text.text or "", chance)


def on_real_pages(pages: list[Page], chance: Random) -> list[Sample]:
    """Handwriting is scarce, so each of its labels is used several times, bent differently."""
    samples, uses = [], Counter()
    for page in pages:
        printed = page.name.startswith(("ci2n", "exercises"))
        copies = 2 if printed else 2 if page.name.startswith("sketches/") else 5
        for text in page.texts:
            if text.text and set(text.text) <= set(ALPHABET):
                samples += [_real(page, text, chance, 0 if printed else 0.035) for _ in range(copies)]
        for text in page.stock_texts:
            uses[text.text] += 1
            if uses[text.text] < _MOST_USES and not any(shared_area(text.box, t.box) > 0.3 for t in page.texts):
                samples.append(_real(page, text, chance, 0))
    return samples
