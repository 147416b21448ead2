"""Train the text reader on generated labels, real ones, and new strings of real handwritten glyphs."""

import re
from collections import defaultdict
from random import Random

import cv2
import numpy as np
import torch
from torch import Tensor

from ..evals.pages import labels
from ..evals.pages.lettering import CAP_HEIGHT, Fonts, Glyph, Writer, transcript, trimmed
from ..evals.pages.page import Page, Text
from ..evals.pages.strokes import draw, line
from ..tools.parser.arrays import Array, pieces_of, window
from ..tools.parser.ink import resized
from ..tools.parser.views import ALPHABET, TEXT_HEIGHT, TURNED, text_view, warped
from .loop import Recipe
from .networks import TextNetwork
from .wear import about, worn

Sample = tuple[Array, str]
_BATCH_PIXELS = 3600
_WIDTHS = (44, 60, 76, 100, 140, 200, 320)
# The stock reader's unchecked output is used only where it has a form that it is seldom wrong about.
_TRUSTED = re.compile(
    r"[RCLQMDTUVI][1-9]\d?|[RC][A-Z]\d?|[vi]\d\(t\)|V(DD|SS|CC|EE|in|out|cc|dd)|GND"
    r"|[+-]?\d+(\.\d+)?([kKM]?Ω|[kK]\d?|[µunpm]?[FHVA]|[unp])|[12]N\d{4}A?"
)
_PEN_HEIGHTS = dict.fromkeys("mnuscov", 0.65) | {".": 0.1, "Ω": 0.85, "µ": 1, "°": 0.3, "+": 0.6}


def _overlap(a: tuple[float, ...], b: tuple[float, ...]) -> float:
    shared = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return shared / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - shared)


def transcribed(page: Page) -> list[Text]:
    found = [text for text in page.texts if text.text and set(text.text) <= set(ALPHABET)]
    for stock in page.stock_texts:
        text = (stock.text or "").replace(" ", "").replace("μ", "µ")
        box = max(page.maybe_texts, key=lambda box: _overlap(box, stock.box), default=None)
        if not box or not _TRUSTED.fullmatch(text) or any(_overlap(box, t.box) > 0.3 for t in page.texts):
            continue
        width, stock_width = box[2] - box[0], stock.box[2] - stock.box[0]
        if _overlap(box, stock.box) > 0.3 and abs(stock_width - width) < 0.75 * (box[3] - box[1]) < width:
            found.append(Text(box, text))
    return found


def cut_out_glyphs(pages: list[Page]) -> dict[str, list[Glyph]]:
    """Single handwritten characters, from labels that have just as many strokes as characters."""
    glyphs = defaultdict(list)
    for page in pages:
        for label in page.texts if page.name.startswith(("sketches/", "photos/")) else []:
            ink = page.ink[window(label.box)]
            pieces, stats, _ = pieces_of(ink > 60)
            if len(stats) - 1 != len(label.text or "") or not re.fullmatch(r"[\dΩµmkFHVAR.]{2,}", label.text or ""):
                continue
            for character, piece in zip(label.text or "", 1 + np.argsort(stats[1:, 0]), strict=True):
                height = CAP_HEIGHT * _PEN_HEIGHTS.get(character, 1)
                if character != "." and stats[piece, 3] / len(ink) > 0.4 and stats[piece, 2] < 2.5 * len(ink):
                    own = ink * cv2.dilate((pieces == piece).astype(np.uint8), np.ones((3, 3), np.uint8))
                    shape = trimmed(resized(own, height / stats[piece, 3]), 0).ink
                    glyphs[character].append(Glyph(shape[:, :60], height - 6 * (character == "µ")))
    return {character: found for character, found in glyphs.items() if len(found) > 15}


def generated_sample(fonts: Fonts, seed: int) -> Sample:
    chance = Random(seed)
    label = labels.any_label(chance)
    writer = Writer(fonts, chance, chance.random() < 0.55)
    ink = np.pad(writer.write(label), 30)
    height, width = ink.shape
    for _ in range(chance.choice((0, 0, 1, 2))):  # wires and neighbours crowd real labels
        x = chance.choice((chance.uniform(16, 30), width - chance.uniform(16, 30)))
        y = chance.choice((chance.uniform(20, 32), height - chance.uniform(20, 32)))
        stroke = line(x, 0, x + chance.gauss(0, 3), height) if chance.random() < 0.5 else line(0, y, width, y)
        draw(ink, stroke, chance.uniform(1, 3), chance.uniform(70, 255))
    zoom = chance.uniform(0.36 if writer.by_hand else 0.25, 0.9)
    ink = resized(ink, zoom)
    if chance.random() < 0.4:
        coded = cv2.imencode(".jpg", ink, (cv2.IMWRITE_JPEG_QUALITY, chance.randint(25, 80)))[1]
        ink = np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE))
    box = 30 * zoom, 30 * zoom, (width - 30) * zoom, (height - 30) * zoom
    text = transcript(label)
    if chance.random() < 0.04 and len(text) > 1 and not set(text) <= set("0689IHNSOo.-+"):
        return text_view(ink, box, chance.choice((1, 2, 2, 3))), TURNED
    return text_view(ink, box), text


def _real_sample(page: Page, text: Text) -> Sample:
    left, top, right, bottom = (max(0, round(v)) for v in text.box)
    x, y, width, height = cv2.boundingRect((page.ink[top:bottom, left:right] > 60).astype(np.uint8))
    return text_view(page.ink, (left + x, top + y, left + x + width, top + y + height)), text.text or ""


def _jittered(view: Array, width: int, chance: Random) -> Array:
    stretch = min(chance.uniform(0.85, 1.45), width / view.shape[1])
    tilt = chance.gauss(0, 1.5 / view.shape[1])
    linear = np.array([[stretch, chance.gauss(0, 0.1)], [tilt, chance.uniform(0.8, 1.15)]])
    target = np.array([view.shape[1] * stretch / 2 + chance.uniform(-2, 2), 16 + chance.gauss(0, 1.2)])
    return worn(warped(view, about(linear, np.array(view.shape[::-1]) / 2, target), width, TEXT_HEIGHT), chance)


def _losses(logits: Tensor, codes: Tensor, lengths: Tensor) -> dict[str, Tensor]:
    frames = torch.full_like(lengths, logits.shape[1])
    chances = logits.log_softmax(2).transpose(0, 1)
    return {"ctc": torch.nn.functional.ctc_loss(chances, codes, frames, lengths, zero_infinity=True)}


def recipe(real: list[Page], generated: list[Sample]) -> Recipe:
    samples = list(generated)
    uses: dict[str, int] = defaultdict(int)
    for page in real:
        for text in transcribed(page):
            uses[text.text or ""] += 1
            if text in page.texts:
                samples += [_real_sample(page, text)] * (len(generated) // 30_000 + 1)
            elif uses[text.text or ""] < 120:
                samples.append(_real_sample(page, text))
    by_width = defaultdict(list)
    for sample in samples:
        by_width[next((w for w in _WIDTHS if w >= 1.12 * sample[0].shape[1]), _WIDTHS[-1])].append(sample)
    shares = [len(group) * width**0.7 for width, group in by_width.items()]

    def batch(chance: Random) -> list[Array]:
        width = chance.choices(list(by_width), shares)[0]
        chosen = chance.choices(by_width[width], k=_BATCH_PIXELS // width)
        return [
            np.stack([_jittered(view, width, chance) for view, _ in chosen])[:, None],
            np.array([ALPHABET.index(character) + 1 for _, text in chosen for character in text]),
            np.array([len(text) for _, text in chosen]),
        ]

    return Recipe(TextNetwork(), batch, _losses)
