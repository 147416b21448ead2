"""Give each detected symbol its kind and its pins."""

import math
from dataclasses import dataclass, replace
from itertools import permutations

import cv2
import numpy as np
from scipy.special import expit, softmax

from ... import weights
from ..circuit.kinds import FETS, KINDS, TRANSISTORS
from .arrays import Array, Box, holes_of, window
from .detection import Mark, Sheet, shared_area
from .symbol_kinds import CLASSES, MAP_OF_PIN
from .views import PIN_MAPS, STRIDE, SYMBOL_SIDE, UNIT, brightened, symbol_frame, warped

SURE = 0.8
"""The presence above which a symbol is taken for granted."""
_FAMILIES = np.array([KINDS[name].family if name in KINDS else name for name in CLASSES])
_WAYS = [(swapped, turns) for turns in range(4) for swapped in (False, True)]
_MOST_UNSURE = 8
_STEPS = np.arange(3)
_SAME_FAMILY = _FAMILIES[:, None] == _FAMILIES


@dataclass(frozen=True)
class Symbol:
    """In the sheet's pixels."""

    mark: Mark
    chances: Array
    """Over CLASSES."""
    maps: Array
    """(PIN_MAPS, H, W) chances, over the symbol's view."""
    kind: str
    pins: dict[str, Array]
    role_odds: float = np.inf
    """How much likelier these pin roles are than the next best."""

    @property
    def presence(self) -> float:
        """Both networks' belief that something is here. Seen alone, a plain box is much like a loop of wire, so
        the page network's say counts for more where it is sure."""
        against = self.chances[0] * np.interp(self.mark.score, (0.5, 0.7), (1, 0.6))
        return float(min(1, self.mark.score / 0.5) ** 0.7 * (1 - against))

    @property
    def likeliest_kind(self) -> str:
        """The likeliest kind of the likeliest family."""
        family = _SAME_FAMILY[(_SAME_FAMILY @ self.chances)[1:].argmax() + 1]
        return CLASSES[int((self.chances * family).argmax())]

    @property
    def is_diagonal(self) -> bool:
        has_two = len(self.pins) == 2 and self.kind in KINDS and KINDS[self.kind].pins
        span = np.ptp(list(self.pins.values()), axis=0) if has_two else np.array([0, 1])
        return bool(span.min() > 0.4 * span.max())

    def outwards(self, pin: Array) -> Array:
        offset = pin - self.mark.centre
        if self.is_diagonal:
            return offset / (np.hypot(*offset) + 1e-9)
        axis = np.abs(offset / self.mark.size).argmax()
        if self.kind in TRANSISTORS:  # the channel's pins sit in corners, but leave along the channel
            first, control, second = (self.pins[role] for role in KINDS[self.kind].pins)
            along = np.abs(first - second).argmax()
            axis = along if pin is first or pin is second else 1 - along if pin is control else axis
        return np.eye(2)[axis] * np.copysign(1, offset[axis])

    def chance_of(self, kind: str) -> float:
        return float(self.chances[CLASSES.index(kind)] / (1 - self.chances[0] + 1e-9))

    def as_kind(self, kind: str) -> "Symbol":
        if kind == self.kind:
            return self
        pins, odds = _pins(kind, self.maps)
        to_sheet = cv2.invertAffineTransform(symbol_frame(self.mark.box, UNIT))
        return replace(self, kind=kind, pins={p: to_sheet @ (*at, 1) for p, at in pins.items()}, role_odds=odds)


def _lead_peaks(lead: Array, most: int) -> list[tuple[int, int]]:
    """The strongest separate cells, as (y, x)."""
    rest, peaks = lead * np.where(lead == cv2.dilate(lead, np.ones((3, 3), np.uint8)), 1, 0.05), []
    for _ in range(most):
        y, x = divmod(int(rest.argmax()), rest.shape[1])
        peaks.append((y, x))
        rest[max(0, y - 2) : y + 3, max(0, x - 2) : x + 3] = -1
    return peaks


def _place(lead: Array, peak: tuple[int, int]) -> Array:
    top, left = max(0, peak[0] - 1), max(0, peak[1] - 1)
    window = lead[top : peak[0] + 2, left : peak[1] + 2] ** 2 + 1e-9
    x, y = (sums @ _STEPS[: len(sums)] for sums in (window.sum(axis=0), window.sum(axis=1)))
    return (np.array([x, y]) / window.sum() + (left + 0.5, top + 0.5)) * STRIDE


def _pins(kind: str, maps: Array) -> tuple[dict[str, Array], float]:
    """Match the kind's pins to the peaks of the lead map. Places are in the symbol's view."""
    roles, lead = KINDS[kind].pins if kind in KINDS else ("port",), maps[0]
    if not roles:
        return {}, np.inf
    peaks = _lead_peaks(lead, len(roles) + 2)
    around = [maps[:, max(0, y - 1) : y + 2, max(0, x - 1) : x + 2].max(axis=(1, 2)).tolist() for y, x in peaks]
    near = {
        name: dict(zip(peaks, row, strict=True)) for name, row in zip(PIN_MAPS, zip(*around, strict=True), strict=True)
    }
    fit = [[float(lead[at]) * (near[MAP_OF_PIN.get(role, "lead")][at] + 0.01) for at in peaks] for role in roles]
    scores = {
        order: math.prod(row[at] for row, at in zip(fit, order, strict=True))
        for order in permutations(range(len(peaks)), len(roles))
    }
    best = max(scores, key=lambda order: scores[order])
    marked = [i for i, role in enumerate(roles) if role in MAP_OF_PIN and not (kind in FETS and role != "gate")]
    rivals = [s for order, s in scores.items() if set(order) == set(best) and any(order[i] != best[i] for i in marked)]
    pins = {role: _place(lead, peaks[at]) for role, at in zip(roles, best, strict=True)}
    spare = [peak for at, peak in enumerate(peaks) if at not in best and lead[peak] > 0.25]
    if kind == "opamp":
        supplies = sorted((_place(lead, peak) for peak in spare), key=lambda at: at[1])
        pins |= dict(
            zip(
                ("v+", "v-") if len(supplies) > 1 else ["v+" if at[1] < SYMBOL_SIDE / 2 else "v-" for at in supplies],
                supplies,
                strict=True,
            )
        )
    elif kind in TRANSISTORS and spare:
        is_body = kind.endswith("mos") and near["extra"][spare[0]] > near["through"][spare[0]]
        # It leaves on the side away from the gate, wherever along its lead the peak lies.
        first, control, second = (pins[role] for role in roles)
        place, across = _place(lead, spare[0]), np.abs(first - second).argmin()
        side = np.sign(first[across] - control[across])
        place[across] = side * max(side * place[across], side * first[across] + 2)
        if is_body or abs(place - control)[1 - across] < 0.25 * abs(first - second)[1 - across]:
            pins["body" if is_body else "through"] = place
    elif kind == "transformer":
        points = list(pins.values())  # a winding's two ends lie further apart than the windings do
        pins = windings(points, int(np.ptp(points, axis=0).argmin()))
    return pins, scores[best] / (max(rivals) + 1e-12) if rivals else np.inf


def windings(points: list[Array], across: int) -> dict[str, Array]:
    points = sorted(points, key=lambda at: at[across])
    ordered = [at for pair in (points[:2], points[2:]) for at in sorted(pair, key=lambda at: at[1 - across])]
    return dict(zip(KINDS["transformer"].pins, ordered, strict=True))


def _views(sheet: Sheet, boxes: list[Box]) -> Array:
    frames = (symbol_frame(sheet.on_ink(box), UNIT / sheet.zoom) for box in boxes)
    return brightened(np.stack([warped(sheet.ink, frame, SYMBOL_SIDE, SYMBOL_SIDE) for frame in frames]))


def _looked_at(views: Array, ways: list[tuple[bool, int]]) -> tuple[Array, Array]:
    """The mean logits and pin maps over some of a square's symmetries: a transposition or none, then turns."""
    shown = [np.rot90(views.swapaxes(1, 2) if swapped else views, turns, (1, 2)) for swapped, turns in ways]
    logits, maps = (np.split(output, len(ways)) for output in weights.run("symbol", np.concatenate(shown)))
    unturned = ((swapped, np.rot90(own, -turns, (2, 3))) for (swapped, turns), own in zip(ways, maps, strict=True))
    return np.mean(logits, axis=0), np.mean([expit(m.swapaxes(2, 3) if swapped else m) for swapped, m in unturned], 0)


def with_rays(sheet: Sheet, symbol: Symbol, lettering: list[Mark]) -> Symbol:
    """A diode's box may leave out the rays that make it an LED, so look too at a side that has loose ink."""
    across = np.eye(2)[np.ptp(list(symbol.pins.values()), axis=0).argmin()] * 0.6 * symbol.mark.size.max()
    boxes = [tuple(np.add(symbol.mark.box, side)) for side in ((*-across, 0, 0), (0, 0, *across))]
    loose = sheet.off_wires.copy()
    for mark in (symbol.mark, *lettering):
        loose[window(mark.box, 2)] = False
    if not (boxes := [box for box in boxes if loose[window(box)].mean() > 0.015]):
        return symbol
    led, chances = CLASSES.index("led"), symbol.chances.copy()
    share = softmax(_looked_at(_views(sheet, boxes), _WAYS[:2])[0], axis=1)[:, led].max() ** 2
    chances[[led, CLASSES.index("diode")]] += np.array([1, -1]) * share * chances[CLASSES.index("diode")]
    weighed = replace(symbol, chances=chances)
    return weighed.as_kind(weighed.likeliest_kind)


def _on_outline(sheet: Sheet, symbol: Symbol) -> Symbol:
    """A large box is placed only roughly, but a chip's outline shows exactly where its pins are."""
    for hole in holes_of(sheet.view > 50):
        left, top, width, height = cv2.boundingRect(hole)
        box, area = (left - 2, top - 2, left + width + 2, top + height + 2), width * height
        is_alike = 0.4 < area / symbol.mark.size.prod() < 2 and shared_area(box, symbol.mark.box) > 0.75
        if is_alike and cv2.contourArea(cv2.convexHull(hole)) > 0.85 * area:
            return replace(symbol, mark=Mark(box, symbol.mark.score))
    return symbol


def classify(sheet: Sheet) -> list[Symbol]:
    """Likeliest first, and with the unlikely ones too. An unsure one is looked at every way round."""
    marks = sheet.marks["symbol"]
    if not marks:
        return []
    views = _views(sheet, [mark.box for mark in marks])
    logits, maps = _looked_at(views, _WAYS[:2])
    chances = softmax(logits, axis=1)
    unsure = np.nonzero((chances.max(axis=1) < 0.93) & (chances[:, 0] < 0.8))[0][:_MOST_UNSURE]
    if len(unsure):
        for whole, more in zip((logits, maps), _looked_at(views[unsure], _WAYS[2:]), strict=True):
            whole[unsure] = (whole[unsure] + 3 * more) / 4
        chances = softmax(logits, axis=1)
    found = [Symbol(m, c, p, "", {}) for m, c, p in zip(marks, chances, maps, strict=True)]
    kept: list[Symbol] = []
    for symbol in sorted(found, key=lambda symbol: -symbol.presence):
        room = 0.5 if symbol.mark.score > 0.4 else 0.25
        if symbol.presence > 0.1 and all(shared_area(symbol.mark.box, k.mark.box) < room for k in kept):
            kept.append(symbol.as_kind(symbol.likeliest_kind))
    return [_on_outline(sheet, symbol) if symbol.kind == "ic" else symbol for symbol in kept]
