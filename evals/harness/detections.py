"""The detector's mean average precision, as COCO defines it."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel

from ...tools.circuit import KINDS
from ...tools.circuit.kinds import BIPOLARS, FETS
from ...tools.parser.arrays import Box

OVERLAPS = np.arange(50, 100, 5) / 100
_RECALLS = np.arange(101) / 100
# Data sets label coarsely, so the classes are families, with one for bipolars and one for FETs.
_CLASS_OF = {name: kind.family for name, kind in KINDS.items()} | dict.fromkeys(BIPOLARS, "bipolar")
_CLASS_OF |= dict.fromkeys(FETS, "fet") | {"spdt_switch": "switch", "potentiometer": "resistor"}
_CLASS_OF |= {
    "ground": "ground", "gnd": "ground", "transistor": "bipolar", "transistor-fet": "fet", "resistor2": "resistor",
    "resistor2_3": "resistor", "voltage": "voltage_source", "ac_source": "voltage_source", "current": "current_source",
    "transistor-photo": "phototransistor", "resistor-photo": "photoresistor", "probe-current": "ammeter",
    "single-end-amp": "opamp", "single-input-single-end-amp": "amplifier", "diff-amp": "diff_amplifier",
}  # fmt: skip


def class_of(label: str) -> str | None:
    """Of a kind, or of a data set's label such as `diode-LED`. None for junctions, terminals and the like."""
    return _CLASS_OF.get(label.lower()) or _CLASS_OF.get(label.lower().partition("-")[0])


class Found(NamedTuple):
    name: str
    box: Box
    score: float


class Detections(BaseModel):
    """One picture's."""

    there: dict[str, int]
    found: list[tuple[str, float, int]]
    """Class, score, and a bit for each of OVERLAPS at which it is a hit."""


def iou(a: Box, b: Box) -> float:
    both = max(0, min(a[2], b[2]) - max(a[0], b[0])) * max(0, min(a[3], b[3]) - max(a[1], b[1]))
    return both and both / ((a[2] - a[0]) * (a[3] - a[1]) + (b[2] - b[0]) * (b[3] - b[1]) - both)


def detections(truths: Sequence[tuple[str, Box]], found: Iterable[Found]) -> Detections:
    """The surest first, each takes the free box of its class that it overlaps most."""
    taken, scored = [set[int]() for _ in OVERLAPS], []
    for name, box, score in sorted(found, key=lambda each: -each.score):
        overlaps = {place: iou(box, true) for place, (label, true) in enumerate(truths) if label == name}
        hits = 0
        for bit, (least, used) in enumerate(zip(OVERLAPS, taken, strict=True)):
            if free := [place for place in overlaps if place not in used and overlaps[place] >= least]:
                used.add(max(free, key=overlaps.__getitem__))
                hits |= 1 << bit
        scored.append((name, round(score, 4), hits))
    return Detections(there=Counter(label for label, _ in truths), found=scored)


def _average_precision(scores: np.ndarray, hits: np.ndarray, there: int) -> float:
    """Equal scores are one point of the curve, so that the pictures' order does not count."""
    order = np.argsort(-scores)
    ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
    right = np.cumsum(hits[order])[ends]
    best_from_here = np.maximum.accumulate(np.append(right / (ends + 1), 0)[::-1])[::-1]
    return float(best_from_here[np.searchsorted(right / there, _RECALLS)].mean())


class Curves:
    def __init__(self) -> None:
        self.there, self._found = Counter[str](), defaultdict(lambda: array("f"))

    def add(self, picture: Detections) -> None:
        self.there.update(picture.there)
        for name, score, hits in picture.found:
            self._found[name].extend((score, hits))

    def mean_precisions(self) -> list[float]:
        """At each of OVERLAPS, over the classes that the references have."""
        table = []
        for name, there in sorted(self.there.items()):
            scores, hits = np.reshape(self._found[name], (-1, 2)).T
            table.append(
                [_average_precision(scores, hits.astype(int) >> bit & 1, there) for bit in range(len(OVERLAPS))]
            )
        return np.mean(table, axis=0).tolist()
