"""Read each label, keeping its few likeliest spellings so that a part's kind can choose among them.

Two readers must agree. Our own is quick, and finds which way up a label lies. The other stands on a stock
recogniser's features, and knows more hands.
"""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.special import softmax

from ... import weights
from .arrays import Array
from .detection import Mark, Sheet
from .label_boxes import label_boxes
from .symbols import SURE, Symbol
from .views import ALPHABET, TEXT_WIDTH_STEP, TURNED, padded_batch, text_view

_BEAM = 10
_WIDENED = 1.3  # narrow handwriting has too few columns a character otherwise
_STOCK_SHARE = 0.6
_UNSEEN = 0.003  # the chance given to a spelling that one reader does not offer
_UNIT = re.compile(r"[kKmµunpM]?[ΩFHVA]\.?|[kK]")


@dataclass(frozen=True)
class Label:
    mark: Mark
    spellings: dict[str, float]
    """Each with its chance, likeliest first."""

    @property
    def text(self) -> str:
        return next(iter(self.spellings))


def spellings(frames: Array) -> dict[str, float]:
    """CTC beam search over (frames, classes) chances."""
    beam = {("", 0): 1.0}
    is_blank = frames[:, 0] > 0.998
    for frame in frames[~(is_blank & np.append(True, is_blank[:-1]))]:  # one of a run of blanks will do
        codes = np.nonzero(frame > 0.003)[0]
        grown: dict[tuple[str, int], float] = defaultdict(float)
        for code, chance in zip(codes.tolist(), frame[codes].tolist(), strict=True):
            for (text, last), so_far in beam.items():
                grown[text if code in (0, last) else text + ALPHABET[code - 1], code] += so_far * chance
        likeliest = sorted(grown.items(), key=lambda item: -item[1])[: 2 * _BEAM]
        beam = {state: chance for state, chance in likeliest if chance > 1e-3 * likeliest[0][1]}
    totals: dict[str, float] = defaultdict(float)
    for (text, _), chance in beam.items():
        totals[text.strip()] += chance
    return dict(sorted(totals.items(), key=lambda item: -item[1])[:_BEAM])


def read_views(views: list[Array], network: str = "text") -> list[dict[str, float]]:
    by_width = defaultdict(list)
    for index, view in enumerate(views):
        by_width[-(-view.shape[1] // TEXT_WIDTH_STEP)].append(index)
    found = {}
    for indices in by_width.values():
        batch = padded_batch([views[i] for i in indices])
        found |= zip(indices, map(spellings, softmax(weights.run(network, batch)[0], axis=2)), strict=True)
    return [found[index] for index in range(len(views))]


def _legibility(found: dict[str, float]) -> float:
    text, chance = next(iter(found.items()))
    return 0 if TURNED in text else chance * min(len(text), 3) ** 0.5


def _upright(sheet: Sheet, marks: list[Mark]) -> list[tuple[dict[str, float], int]]:
    """Each box read the way up that reads best, and the quarter turns to that."""
    boxes = [sheet.on_ink(mark.box) for mark in marks]
    found = [(spelt, 0) for spelt in read_views([text_view(sheet.ink, box, 0, _WIDENED) for box in boxes])]
    again = [
        (index, turns)
        for index, (mark, (upright, _)) in enumerate(zip(marks, found, strict=True))
        if upright.get(TURNED, 0) > 0.2 or mark.size[1] > 1.8 * mark.size[0]
        for turns in ((3, 1) if mark.size[1] > mark.size[0] else (2,))
    ]
    turned = read_views([text_view(sheet.ink, boxes[index], turns, _WIDENED) for index, turns in again])
    for (index, turns), other in zip(again, turned, strict=True):
        found[index] = max(found[index], (other, turns), key=lambda way: _legibility(way[0]) * (0.7 if way[1] else 1))
    return found


def _agreed(own: dict[str, float], stock: dict[str, float]) -> dict[str, float]:
    """The geometric mean, which keeps only what both find possible, scaled up as far as both were sure."""
    means = {
        text: (stock.get(text, 0) + _UNSEEN) ** _STOCK_SHARE * (own.get(text, 0) + _UNSEEN) ** (1 - _STOCK_SHARE)
        for text in stock | own
    }
    scale = max(sum(own.values()), sum(stock.values())) / (sum(means.values()) + _UNSEEN)
    ordered = sorted(means.items(), key=lambda item: -item[1])
    return {text: mean * scale for text, mean in ordered if text and TURNED not in text}


def _read(sheet: Sheet, boxes: list[tuple[Mark, Mark]]) -> list[dict[str, float]]:
    """From each label's box as detected and as grown. Where they differ much, the grown one counts for more."""
    first = _upright(sheet, [grown for _, grown in boxes])

    def views(which: int, stretch: float) -> list[Array]:
        placed = zip(boxes, first, strict=True)
        return [text_view(sheet.ink, sheet.on_ink(both[which].box), turns, stretch) for both, (_, turns) in placed]

    found = []
    rows = zip(boxes, first, read_views(views(0, 1.05)), read_views(views(1, _WIDENED), "text-stock"), strict=True)
    for (plain, grown), (as_grown, _), as_plain, stock in rows:
        grew = grown.size[0] - plain.size[0] > 0.25 * plain.size[1]
        found.append(_agreed(_mixed(as_grown, as_plain, 0.85 if grew else 0.5), stock))
    return found


def quarter_turns_to_upright(sheet: Sheet) -> int:
    """Anticlockwise, for a page that was photographed sideways or upside down."""
    marks = [mark for mark in sheet.marks["text"] if mark.score > 0.4][:12]

    @cache
    def legibility(turns: int) -> float:
        views = [text_view(sheet.ink, sheet.on_ink(mark.box), turns, _WIDENED) for mark in marks]
        return sum(map(_legibility, read_views(views))) * (1 if turns else 1.5)

    is_sideways = sum(mark.size[1] > mark.size[0] for mark in marks) > len(marks) / 2
    if len(marks) < 2 or legibility(0) > 1.5 * len(marks):
        return 0
    return max((0, 1, 3) if is_sideways else (0, 2), key=legibility)


def _mixed(first: dict[str, float], second: dict[str, float], share_of_first: float) -> dict[str, float]:
    chances = {t: share_of_first * first.get(t, 0) + (1 - share_of_first) * second.get(t, 0) for t in first | second}
    return dict(sorted(chances.items(), key=lambda item: -item[1]))


def _carries_on(first: Label, second: Label) -> bool:
    """Whether the second is the rest of the first: `15` `kΩ`, or `R1 =` `2k`."""
    (_, top, right, bottom), (left, next_top, _, next_bottom) = first.mark.box, second.mark.box
    height, apart = max(bottom - top, next_bottom - next_top), left - right
    if abs(top + bottom - next_top - next_bottom) > 1.1 * height or not -0.6 * height < apart < 1.2 * height:
        return False
    is_unit = _UNIT.fullmatch(second.text) and re.search(r"[\d)t°][kmµM]?$", first.text)
    split_number = re.fullmatch(r"[\d.]+", first.text) and second.text[0].isdigit() and apart < 0.35 * height
    split_number = split_number or (first.text.rstrip(".").isdigit() and re.match(r"\.\d", second.text))
    return bool(is_unit or split_number or first.text.endswith("=") or second.text.startswith("="))


def _rejoined(sheet: Sheet, labels: list[Label]) -> list[Label]:
    joined: list[Label] = []
    reach = 2.4 * max((label.mark.size[1] for label in labels), default=0)
    for label in sorted(labels, key=lambda label: label.mark.box[0]):
        leftmost = label.mark.box[0] - reach
        near = (at for at, earlier in enumerate(joined) if earlier.mark.box[2] > leftmost)
        at = next((at for at in near if _carries_on(joined[at], label)), None)
        if at is not None:
            start = joined.pop(at)
            corners = np.reshape([start.mark.box, label.mark.box], (-1, 2))
            whole = Mark((*corners.min(axis=0), *corners.max(axis=0)), start.mark.score)
            glued = {start.text + label.text: start.spellings[start.text] * label.spellings[label.text]}
            label = Label(whole, _mixed(_read(sheet, [(whole, whole)])[0], glued, 0.8))
        joined.append(label)
    return joined


def _parted(label: Label) -> list[Label]:
    """The names of two parts that face one another may touch: `P5P6`."""
    if not (names := re.fullmatch(r"(([A-Z]{1,2})\d\d?) ?(\2\d\d?)", label.text)):
        return [label]
    (left, top, right, bottom), chance = label.mark.box, label.spellings[label.text]
    cut = left + (right - left) * len(names[1]) / len(label.text)
    halves = (names[1], (left, top, cut, bottom)), (names[3], (cut, top, right, bottom))
    return [Label(Mark(box, label.mark.score), {text: chance}) for text, box in halves]


def read_labels(sheet: Sheet, symbols: list[Symbol]) -> list[Label]:
    boxes = label_boxes(sheet, [symbol for symbol in symbols if symbol.presence > SURE])
    read = zip(boxes, _read(sheet, boxes), strict=True)
    labels = [Label(grown, spelt) for (_, grown), spelt in read if sum(spelt.values()) > 0.1]
    return [half for label in _rejoined(sheet, labels) for half in _parted(label)]
