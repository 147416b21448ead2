"""Figures with 95% intervals. Most are ratios of sums over pictures, and the pictures are what is sampled."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

RESAMPLES = 2000
_Z = 1.959963984540054
Key = tuple[str, str]
"""A table's title, and a row's name."""


@dataclass(frozen=True)
class Figure:
    value: float
    low: float | None = None
    high: float | None = None
    of: int | None = None
    """How many items it rests on."""


Tables = dict[str, dict[str, Figure]]


class Share(NamedTuple):
    """What one item adds to a ratio."""

    key: Key
    top: float
    bottom: float = 1


def f1(expected: Iterable[object], given: Iterable[object]) -> float:
    expected, given = set(expected), set(given)
    return 2 * len(expected & given) / (len(expected) + len(given)) if expected or given else 1.0


def wilson(right: int, of: int) -> Figure:
    """In percent."""
    middle, spread = right + _Z**2 / 2, _Z * math.sqrt(right * (of - right) / of + _Z**2 / 4)
    low, high = (100 * (middle + side * spread) / (of + _Z**2) for side in (-1, 1))
    return Figure(100 * right / of, low if right else 0.0, high if right < of else 100.0, of)


@dataclass(frozen=True)
class Tally:
    keys: Sequence[Key]
    sums: np.ndarray
    """(pictures, 2 × keys): the tops, then the bottoms."""
    items: Counter[Key]
    averages: Mapping[Key, Sequence[Key]] = field(default_factory=dict)
    """Those of `keys` that are the mean of others, and exist only where all those do."""

    @classmethod
    def of(cls, keys: Sequence[Key], by_picture: Iterable[tuple[int, Iterable[Share]]]) -> "Tally":
        places, items = {key: place for place, key in enumerate(keys)}, Counter[Key]()
        sums = defaultdict(lambda: np.zeros(2 * len(keys)))
        for picture, shares in by_picture:
            row = sums[picture]
            for key, top, bottom in shares:
                row[places[key]] += top
                row[places[key] + len(keys)] += bottom
                items[key] += 1
        return cls(keys, np.array([sums.pop(picture) for picture in sorted(sums)]), items)

    def estimates(self) -> np.ndarray:
        """(1 + RESAMPLES, keys): the ratios as they are, then in each resample. NaN where there is none."""
        sums = self.sums
        chance, size = np.random.default_rng(0), len(sums)
        drawn = (np.bincount(chance.integers(size, size=size), minlength=size) @ sums for _ in range(RESAMPLES))
        tops, bottoms = np.hsplit(np.array([sums.sum(axis=0), *drawn]), 2)
        ratios = tops / np.where(bottoms > 0, bottoms, np.nan)
        for key, others in self.averages.items():
            ratios[:, self.keys.index(key)] = ratios[:, list(map(self.keys.index, others))].mean(axis=1)
        return ratios

    def tables(self, less: "Tally | None" = None) -> Tables:
        """With `less`, a tally of the same pictures, the differences: both are resampled alike, and so paired."""
        estimates, tables = self.estimates() - (less.estimates() if less else 0), defaultdict(dict)
        for (title, name), column in zip(self.keys, estimates.T, strict=True):
            if not np.isnan(column[0]):
                low, high = np.nanpercentile(column[1:], (2.5, 97.5)).tolist()
                tables[title][name] = Figure(float(column[0]), low, high, self.items.get((title, name)))
        return dict(tables)
