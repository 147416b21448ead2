"""Give each detected symbol its kind and its pins."""

from dataclasses import dataclass, replace
from itertools import permutations

import cv2
import numpy as np
from scipy.special import expit, softmax

from ... import weights
from ..circuit.kinds import FETS, KINDS, TRANSISTORS
from .arrays import Array
from .detection import Mark, Sheet, shared_area
from .symbol_kinds import CLASSES, MAP_OF_PIN
from .views import PIN_MAPS, STRIDE, SYMBOL_SIDE, UNIT, symbol_frame, warped

SURE = 0.8
"""The presence above which a symbol is taken for granted."""
_FAMILIES = np.array([KINDS[name].family if name in KINDS else name for name in CLASSES])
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
        """Both networks' belief that something is here."""
        return float(min(1, self.mark.score / 0.5) ** 0.7 * (1 - self.chances[0]))

    @property
    def likeliest_kind(self) -> str:
        """The likeliest kind of the likeliest family."""
        family = _SAME_FAMILY[(_SAME_FAMILY @ self.chances)[1:].argmax() + 1]
        return CLASSES[int((self.chances * family).argmax())]

    def chance_of(self, kind: str) -> float:
        return float(self.chances[CLASSES.index(kind)] / (1 - self.chances[0] + 1e-9))

    def as_kind(self, kind: str) -> "Symbol":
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
    ys, xs = np.indices(window.shape)
    return (np.array([np.average(xs, weights=window) + left, np.average(ys, weights=window) + top]) + 0.5) * STRIDE


def _pins(kind: str, maps: Array) -> tuple[dict[str, Array], float]:
    """Match the kind's pins to the peaks of the lead map. Places are in the symbol's view."""
    roles, lead = KINDS[kind].pins if kind in KINDS else ("port",), maps[0]
    if not roles:
        return {}, np.inf
    peaks = _lead_peaks(lead, len(roles) + 2)
    near = {name: cv2.dilate(maps[i], np.ones((3, 3), np.uint8)) for i, name in enumerate(PIN_MAPS)}
    fit = [[lead[peak] * (near[MAP_OF_PIN.get(role, "lead")][peak] + 0.01) for peak in peaks] for role in roles]
    scores = {
        order: float(np.prod([row[at] for row, at in zip(fit, order, strict=True)]))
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
        pins["body" if is_body else "through"] = place
    elif kind == "transformer":
        pins = _windings(list(pins.values()))
    return pins, scores[best] / (max(rivals) + 1e-12) if rivals else np.inf


def _windings(points: list[Array]) -> dict[str, Array]:
    """A winding's two ends lie further apart than the windings do."""
    across = int(np.ptp(points, axis=0).argmin())
    points = sorted(points, key=lambda at: at[across])
    ordered = [at for pair in (points[:2], points[2:]) for at in sorted(pair, key=lambda at: at[1 - across])]
    return dict(zip(KINDS["transformer"].pins, ordered, strict=True))


def classify(sheet: Sheet) -> list[Symbol]:
    """Likeliest first, and with the unlikely ones too. Each is looked at as drawn and transposed."""
    marks = sheet.marks["symbol"]
    if not marks:
        return []
    views = np.stack(
        [
            warped(sheet.ink, symbol_frame(sheet.on_ink(m.box), UNIT / sheet.zoom), SYMBOL_SIDE, SYMBOL_SIDE)
            for m in marks
        ]
    )
    views = (views * (255 / views.max(axis=(1, 2), keepdims=True).clip(130))).astype(np.uint8)
    logits, maps = weights.run("symbol", np.concatenate([views, views.transpose(0, 2, 1)]))
    chances = softmax(logits, axis=1).reshape(2, len(marks), -1).mean(axis=0)
    maps = (expit(maps[: len(marks)]) + expit(maps[len(marks) :]).transpose(0, 1, 3, 2)) / 2
    found = [Symbol(m, c, p, "", {}) for m, c, p in zip(marks, chances, maps, strict=True)]
    kept: list[Symbol] = []
    for symbol in sorted(found, key=lambda symbol: -symbol.presence):
        if symbol.presence > 0.1 and all(shared_area(symbol.mark.box, k.mark.box) < 0.5 for k in kept):
            kept.append(symbol.as_kind(symbol.likeliest_kind))
    return kept
