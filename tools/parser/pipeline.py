"""Read a picture as a Circuit: ink, marks, symbols, nets, labels, doubts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from hashlib import sha256

import numpy as np

from ..circuit import Circuit
from ..errors import NoCircuitSeen
from .arrays import Array
from .assembly import Reading, assemble, part_names
from .attachment import attach
from .chips import read_chip
from .detection import Sheet, detect, shared_area
from .doubts import find_doubts
from .hypotheses import settle
from .ink import ink_of
from .marked import read_marks
from .net_labels import settle_links
from .picture import Picture
from .symbols import SURE, Symbol, classify
from .text import Label, quarter_turns_to_upright, read_labels
from .tracing import Tracing

OnStage = Callable[[str, object], None]
"""Is told each stage's name and product, as it ends."""
_KEPT: ContextVar[dict[object, Circuit] | None] = ContextVar("kept readings", default=None)


def _is_a_circuit(tracing: Tracing) -> bool:
    """Any busy picture has a corner that passes for a symbol, so a lone one must be beyond doubt."""
    loose, symbols = {number for number, _ in tracing.loose_pins}, tracing.symbols
    sure = [s for number, s in enumerate(symbols) if s.presence > SURE and number not in loose and len(s.pins) > 1]
    if len(symbols) == 1:
        return any(symbol.mark.score > 0.7 and symbol.chance_of(symbol.kind) > 0.9 for symbol in sure)
    return len(sure) > 0.3 * sum(symbol.kind != "ground" for symbol in symbols)


def _on_original(picture: Picture, sheet: Sheet, turns: int, points: Array) -> list[tuple[int, int]]:
    (xs, ys), (height, width) = (np.reshape(points, (-1, 2)) / sheet.zoom + sheet.origin).T, picture.rgb.shape[:2]
    unturned = {0: (xs, ys), 1: (width - ys, xs), 2: (width - xs, height - ys), 3: (ys, height - xs)}[turns]
    return [(int(x), int(y)) for x, y in (np.column_stack(unturned) / picture.zoom).round().clip(0)]


def _with_text(sheet: Sheet, tracing: Tracing, labels: list[Label], candidates: list[Symbol]) -> Reading:
    chips = {n: read_chip(symbol, labels) for n, symbol in enumerate(tracing.symbols) if symbol.kind == "ic"}
    labels = [label for label in labels if all(label is not used for chip in chips.values() for used in chip.used)]
    attachment = attach(sheet, tracing, labels)
    marks = read_marks(sheet, tracing, attachment.left_over + [net.label for net in attachment.nets])
    used = {id(mark.label) for mark in marks}
    attachment.nets = [n for n in attachment.nets if id(n.label) not in used or (n.at_terminal and n.name[0] in "vV")]
    settle_links(sheet, tracing, attachment.nets)
    left_out = [s for s in candidates if all(shared_area(s.mark.box, kept.mark.box) < 0.6 for kept in tracing.symbols)]
    return Reading(sheet, tracing, attachment, part_names(tracing, attachment), chips, marks, left_out)


def read_in_stages(picture: Picture, name: str, on_stage: OnStage) -> Circuit:
    on_stage("ink", ink := ink_of(picture.rgb))
    sheet = detect(ink)
    if turns := quarter_turns_to_upright(sheet) if sheet else 0:
        sheet = detect(np.ascontiguousarray(np.rot90(ink, turns)))
    on_stage("detection", on_original := sheet and partial(_on_original, picture, sheet, turns))
    on_stage("symbols", candidates := classify(sheet) if sheet else [])
    nothing = NoCircuitSeen(f"{name} does not show a circuit schematic that I can make out.")
    if not (sheet and on_original) or sum(symbol.presence > SURE for symbol in candidates) <= 0.15 * len(candidates):
        raise nothing
    on_stage("text", labels := read_labels(sheet, candidates))
    on_stage("wires", tracing := settle(sheet, candidates, labels))
    if not _is_a_circuit(tracing):
        raise nothing
    on_stage("attachment", reading := _with_text(sheet, tracing, labels, candidates))
    circuit = assemble(reading, on_original)
    doubts = [d.changed(at=on_original(np.array(d.at))[0]) if d.at else d for d in find_doubts(reading, circuit)]
    on_stage("assembly", circuit := circuit.changed(doubts=doubts))
    return circuit


@contextmanager
def readings_kept() -> Iterator[None]:
    """Within this, the same pixels are read only once."""
    token = _KEPT.set({})
    try:
        yield
    finally:
        _KEPT.reset(token)


def read_picture(picture: Picture, name: str = "The picture") -> Circuit:
    read = partial(read_in_stages, picture, name, lambda _stage, _product: None)
    if (kept := _KEPT.get()) is None:
        return read()
    if (key := (picture.rgb.shape, picture.zoom, sha256(picture.rgb.tobytes()).digest())) not in kept:
        kept[key] = read()
    return kept[key]
