"""Read a picture as a Circuit: ink, marks, symbols, nets, labels, doubts."""

from pathlib import Path

from ..circuit import Circuit
from ..errors import UnreadableInput
from .assembly import assemble, join_labelled_nets, part_names
from .attachment import attach
from .detection import detect
from .doubts import find_doubts
from .hypotheses import settle
from .ink import ink_of
from .picture import Picture, open_picture
from .symbols import SURE, classify
from .text import read_labels
from .tracing import Tracing


def _is_a_circuit(tracing: Tracing) -> bool:
    """Any busy picture has a corner that passes for a symbol, so a lone one must be beyond doubt."""
    loose, symbols = {number for number, _ in tracing.loose_pins}, tracing.symbols
    sure = [s for number, s in enumerate(symbols) if s.presence > SURE and number not in loose and len(s.pins) > 1]
    if len(symbols) == 1:
        return any(symbol.mark.score > 0.7 and symbol.chance_of(symbol.kind) > 0.9 for symbol in sure)
    return len(sure) > 0.3 * sum(symbol.kind != "ground" for symbol in symbols)


def read_picture(picture: Picture, name: str = "The picture") -> Circuit:
    sheet = detect(ink_of(picture.rgb))
    candidates = classify(sheet) if sheet else []
    nothing = UnreadableInput(f"{name} does not show a circuit schematic that I can make out.")
    if not sheet or sum(symbol.presence > SURE for symbol in candidates) <= 0.15 * len(candidates):
        raise nothing
    labels = read_labels(sheet, candidates)
    tracing = settle(sheet, candidates, labels)
    if not _is_a_circuit(tracing):
        raise nothing
    attachment = attach(sheet, tracing, labels)
    join_labelled_nets(tracing, attachment)
    names = part_names(tracing, attachment)
    left_out = [symbol for symbol in candidates if all(symbol.mark is not kept.mark for kept in tracing.symbols)]
    doubts = find_doubts(sheet, tracing, attachment, names, left_out)
    return assemble(sheet, tracing, attachment, names, picture.zoom).changed(doubts=doubts)


def parse_picture(path: Path) -> Circuit:
    return read_picture(open_picture(path), path.name)
