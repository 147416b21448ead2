"""Model-labelled additions to the real sets, kept in `labels/` by page and box.

symbols.tsv gives a fine kind and a side (U, D, L, R or ?): that of the + pin, arrow head or cathode, or
those of a transistor's base and then its emitter. texts.tsv gives transcripts.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..evals.pages.page import Page, Symbol, Text
from ..tools.parser.arrays import Box

_SIDES = {"U": (0, -1), "D": (0, 1), "L": (-1, 0), "R": (1, 0)}


def _rows(name: str, pages: dict[str, Page]) -> Iterator[tuple[Page, Box, list[str]]]:
    for line in (Path(__file__).parent / "labels" / name).read_text(encoding="utf-8").splitlines():
        page_name, box, *fields = line.split("\t")
        if page := pages.get(page_name):
            left, top, right, bottom = (float(v) * page.zoom for v in box.split())
            yield page, (left, top, right, bottom), fields


def _roles(kind: str) -> tuple[str, ...]:
    if kind in ("npn", "pnp"):
        return "base", "emitter", "collector"
    if kind in ("diode", "zener", "led"):
        return "cathode", "anode"
    return ("head", "tail") if "current" in kind else ("p", "n")


def _relabel(symbol: Symbol, kind: str, sides: str) -> None:
    points, roles = list(symbol.pins.values()) or list(symbol.leads), _roles(kind)
    symbol.kinds, symbol.leads, symbol.pins = (kind,), list(points), {}
    if "?" in sides or len(points) != len(roles):
        return
    if np.ptp(np.array(points) @ _SIDES[sides[0]]) < 0.3 * np.ptp(points, axis=0).max():
        return  # the side named is not along the leads
    for role, side in zip(roles, sides, strict=False):
        symbol.pins[role] = points.pop(int(np.argmax(np.array(points) @ _SIDES[side])))
    symbol.pins[roles[-1]] = points[0]


def apply(pages: list[Page]) -> None:
    by_name = {page.name: page for page in pages}
    for page, box, (kind, sides) in _rows("symbols.tsv", by_name):
        _relabel(min(page.symbols, key=lambda symbol: np.abs(np.subtract(symbol.box, box)).sum()), kind, sides)
    for page, box, (text,) in _rows("texts.tsv", by_name):
        page.texts.append(Text(box, text))
