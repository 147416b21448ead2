"""Train the symbol network: a symbol's fine kind and its pins, at any rotation or mirroring."""

from collections import Counter
from random import Random

import numpy as np
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..evals.pages.page import UNKNOWN, WIRE, Page, Symbol
from ..evals.pages.strokes import rotation, rubbery
from ..tools.circuit.kinds import KINDS, TRANSISTORS
from ..tools.parser.arrays import Array, Box
from ..tools.parser.detection import read_at, shared_area
from ..tools.parser.symbol_kinds import CLASSES, MAP_OF_PIN
from ..tools.parser.views import PIN_MAPS, STRIDE, SYMBOL_SIDE, UNIT, symbol_frame, warped
from .loop import Recipe
from .networks import SymbolNetwork
from .wear import any_orientation, worn

_BATCH = 64
_CELLS = SYMBOL_SIDE // STRIDE
_CENTRES = (np.arange(_CELLS, dtype=np.float32) + 0.5) * STRIDE
_SET_WEIGHTS = {"generated": 1, "ci2n": 1, "exercises": 1.2, "cghd": 4, "photos": 4, "photospice": 3}
_KIND_WEIGHTS = {"resistor": 0.45, "ground": 0.5, "inductor": 0.6} | dict.fromkeys(TRANSISTORS, 1.8)


def _pins(page: Page, symbol: Symbol) -> tuple[list[tuple[str, Array]], bool, bool]:
    """The pins as (role, point), and whether their places and their roles can be trusted."""
    pins = [(role, np.array(point)) for role, point in symbol.pins.items()]
    if page.name.startswith("generated/"):
        return pins, True, True
    wanted = ("port",) if symbol.kinds == ("ground",) else KINDS[symbol.kinds[0]].pins
    if not wanted or not set(wanted) <= symbol.pins.keys():
        return [("", np.array(point)) for point in symbol.leads], 0 < len(wanted) == len(symbol.leads), False
    if symbol.source_label.endswith("-cross"):
        control = np.array(symbol.pins.get("gate") or symbol.pins["base"])
        centre = np.add(symbol.box[:2], symbol.box[2:]) / 2
        axis = np.abs(control - centre).argmax()
        control[axis] = 2 * centre[axis] - control[axis]
        pins.append(("through", control))
    complete = not symbol.source_label.endswith("-bulk") or "body" in symbol.pins
    # A coarse "capacitor" may be polarised, and ci2n does not mark an op-amp's supply pins.
    complete &= symbol.kinds != ("opamp",) or len(symbol.leads) <= 3
    return pins, complete, complete and not (symbol.kinds[0] == "capacitor" and len(symbol.kinds) > 1)


def _not_a_symbol(page: Page, chance: Random) -> Symbol | None:
    """A box on a label, a junction or a stretch of wire."""
    spots = [text.box for text in page.texts] + [box for boxes in page.marks.values() for box in boxes]
    spots += [(*at, *at) for at, _ in page.arrows]
    box = np.array(chance.choice(spots), float) if spots else np.zeros(4)
    if not spots or chance.random() < 0.5:
        ys, xs = np.nonzero((page.ink[::4, ::4] > 90) | (page.wires[::4, ::4] == WIRE))
        if not len(ys):
            return None
        at = chance.randrange(len(ys))
        box = np.array([xs[at], ys[at]] * 2) * 4.0
    grow = np.array([chance.uniform(0.12, 0.55) for _ in "xy"]) * page.unit - (box[2:] - box[:2]) / 2
    left, top, right, bottom = box + np.concatenate([-grow.clip(0), grow.clip(0)])
    if any(s.box[0] < right and left < s.box[2] and s.box[1] < bottom and top < s.box[3] for s in page.symbols):
        return None
    inside = page.wires[max(0, int(top)) : int(bottom), max(0, int(left)) : int(right)]
    return None if (inside == UNKNOWN).any() else Symbol(("nothing",), (left, top, right, bottom), {})


def false_alarms(page: Page) -> list[Box]:
    """Where the shipped page network half sees a symbol that is not there. Its sure finds may be unlabelled."""
    if "symbol" not in page.labelled or page.name.startswith(("photospice/", "exercises/")):
        return []
    sheet = read_at(page.ink, UNIT / page.unit, np.zeros(2))
    boxes = [sheet.on_ink(mark.box) for mark in sheet.marks["symbol"] if mark.score < 0.6]
    return [box for box in boxes if all(shared_area(box, symbol.box) < 0.25 for symbol in page.symbols)]


def _sample(page: Page, symbol: Symbol, chance: Random) -> list[Array]:
    roll = chance.random()
    tilt = chance.uniform(-45, 45) if roll < 0.06 else chance.gauss(0, 4) * (roll < 0.45)
    linear = any_orientation(chance) @ rotation(tilt)
    half = np.sqrt((linear**2) @ (np.subtract(symbol.box[2:], symbol.box[:2]) / 2) ** 2)
    centre = linear @ np.add(symbol.box[:2], symbol.box[2:]) / 2
    noise = np.array([chance.gauss(0, 0.08) for _ in range(4)]) * np.tile(half + half.max(), 2) * 0.7
    left, top, right, bottom = np.concatenate([centre - half, centre + half]) + noise
    frame = symbol_frame((left, top, right, bottom), page.unit * chance.uniform(0.8, 1.25))
    to_view = np.column_stack([frame[:, :2] @ linear, frame[:, 2]])
    maps, counted = np.zeros((len(PIN_MAPS), _CELLS, _CELLS), np.float32), np.zeros(len(PIN_MAPS), np.float32)
    if symbol.kinds != ("nothing",):
        pins, counted[0], counted[1:] = _pins(page, symbol)
        for role, point in pins:
            x, y = to_view @ (*point, 1)
            bump = np.outer(np.exp(-((_CENTRES - y) ** 2) / 32), np.exp(-((_CENTRES - x) ** 2) / 32))
            for index in (0, PIN_MAPS.index(MAP_OF_PIN.get(role, "lead"))):
                np.maximum(maps[index], bump, out=maps[index])
    ink = warped(page.ink, to_view, SYMBOL_SIDE, SYMBOL_SIDE)
    ink = worn(rubbery(ink, chance, chance.uniform(0.4, 1.5), 18) if chance.random() < 0.3 else ink, chance)
    return [ink[None], np.array([kind in symbol.kinds for kind in CLASSES]), maps, counted]


def _losses(given: tuple[Tensor, Tensor], allowed: Tensor, maps: Tensor, counted: Tensor) -> dict[str, Tensor]:
    chances = given[0].log_softmax(1)
    kind = -chances.masked_fill(~allowed, -1e4).logsumexp(1).mean()
    pins = binary_cross_entropy_with_logits(given[1], maps, counted[:, :, None, None])
    return {"kind": kind, "smooth": -0.02 * chances.mean(), "pins": 60 * pins}


def recipe(pages: list[Page], alarms: list[list[Box]]) -> Recipe:
    symbols = [(page, symbol) for page in pages for symbol in page.symbols]
    symbols += [(p, Symbol(("nothing",), box, {})) for p, boxes in zip(pages, alarms, strict=False) for box in boxes]
    groups = [(page.name.split("/")[0], symbol.kinds) for page, symbol in symbols]
    sizes = Counter(groups)
    weights = np.cumsum(
        [_SET_WEIGHTS.get(g[0], 2) * _KIND_WEIGHTS.get(g[1][0], 1) * (sizes[g] + 100) ** -0.4 for g in groups]
    ).tolist()
    with_all_symbols = [page for page in pages if "symbol" in page.labelled and "photospice" not in page.name]

    def batch(chance: Random) -> list[Array]:
        chosen = chance.choices(symbols, cum_weights=weights, k=_BATCH)
        for slot, page in enumerate(chance.choices(with_all_symbols, k=_BATCH // 10)):
            if other := _not_a_symbol(page, chance):
                chosen[slot] = page, other
        return [np.stack(column) for column in zip(*(_sample(*pair, chance) for pair in chosen), strict=True)]

    return Recipe(SymbolNetwork(len(CLASSES)), batch, _losses)
