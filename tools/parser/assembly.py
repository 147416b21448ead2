"""Put symbols, nets and labels together as a Circuit, in the original picture's pixels."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.controls import with_controls
from ..circuit.model import Marked
from ..circuit.names import natural_order, plain, unused
from .arrays import Array
from .attachment import Attachment
from .chips import Chip
from .detection import Sheet
from .grammar import Meaning
from .marked import MarkedCurrent, MarkedVoltage
from .switches import drawn_closed
from .symbols import Symbol
from .tracing import Tracing
from .views import UNIT

Placer = Callable[[Array], list[tuple[int, int]]]
"""From the sheet's points to the original picture's."""


@dataclass(frozen=True)
class Reading:
    """All that was made out. The dicts are by symbol number."""

    sheet: Sheet
    tracing: Tracing
    attachment: Attachment
    names: dict[int, str]
    chips: dict[int, Chip]
    marks: list[MarkedCurrent | MarkedVoltage]
    left_out: list[Symbol]

    def roles(self, number: int) -> dict[str, str]:
        """From a symbol's traced pins to its part's."""
        own = {pin: pin for pin in self.tracing.symbols[number].pins if pin != "through"}
        return self.chips[number].pins if number in self.chips else own


def part_names(tracing: Tracing, attachment: Attachment) -> dict[int, str]:
    """By symbol number, in reading order. A repeated label gets a suffix; a missing one, a free number."""
    symbols = tracing.symbols
    order = sorted(
        (number for number, symbol in enumerate(symbols) if symbol.kind != "ground"),
        key=lambda number: (round(symbols[number].mark.centre[0] / UNIT), symbols[number].mark.centre[1]),
    )
    written = {number: found.meaning.name or "" for number, found in attachment.names.items()}
    taken, given, names = set(map(plain, written.values())), set(), {}
    for number in order:
        name = written.get(number) or unused(KINDS[symbols[number].kind].prefix, taken)
        names[number] = unused(f"{name}#", taken, 2) if plain(name) in given else name
        taken.add(plain(names[number]))
        given.add(plain(names[number]))
    return names


def _net_names(tracing: Tracing, attachment: Attachment, numbers: list[int]) -> dict[Hashable, str]:
    joined = tracing.joined
    names = {joined["ground"]: GROUND}
    taken = {GROUND}
    for label in sorted(attachment.nets, key=lambda label: not label.at_terminal):
        if joined[label.path] not in names and plain(label.name) not in taken and not label.may_be_a_current:
            names[joined[label.path]] = label.name
            taken.add(plain(label.name))
    for number in numbers:
        for pin in tracing.symbols[number].pins:
            if joined[number, pin] not in names:
                names[joined[number, pin]] = unused("n", taken)
                taken.add(names[joined[number, pin]])
    return names


def _part(reading: Reading, number: int, nets: dict[Hashable, str], on_original: Placer) -> Part:
    symbol, attachment, chip = reading.tracing.symbols[number], reading.attachment, reading.chips.get(number)
    called = reading.roles(number)
    kind, name = chip.kind if chip else symbol.kind, reading.names[number]
    written = attachment.values[number].meaning if number in attachment.values else Meaning(0)
    parameters = dict(written.parameters)
    if "switch" in kind and not written.text and (closed := drawn_closed(reading.sheet, symbol)) is not None:
        parameters["closed"] = float(closed)
    unwired = {pin: f"{name}_{pin}" for pin in KINDS[kind].pins}
    xs, ys = zip(*on_original(np.array(symbol.mark.box)), strict=True)
    return Part(
        name=name,
        label=attachment.names[number].meaning.name if number in attachment.names else None,
        kind=kind,
        value=written.value,
        text=(chip and chip.model) or written.text,
        model=(chip and chip.model) or written.model,
        waveform=written.waveform,
        parameters=parameters,
        pins=unwired | {role: nets[reading.tracing.joined[number, pin]] for pin, role in called.items()},
        pin_points={role: on_original(symbol.pins[pin])[0] for pin, role in called.items()},
        box=(min(xs), min(ys), max(xs), max(ys)),
    )


def _marks(reading: Reading, nets: dict[Hashable, str]) -> Iterator[Marked]:
    for mark in reading.marks:
        if isinstance(mark, MarkedCurrent):
            if mark.into[0] in reading.names and mark.into[0] not in reading.chips and mark.into[1] != "through":
                yield Marked(name=mark.name, into=(reading.names[mark.into[0]], mark.into[1]))
        else:
            high, low = (nets.get(reading.tracing.joined[end]) for end in mark.across)
            yield from [Marked(name=mark.name, across=(high, low))] if high and low else []


def assemble(reading: Reading, on_original: Placer) -> Circuit:
    tracing, attachment = reading.tracing, reading.attachment
    joined, nets = tracing.joined, _net_names(tracing, attachment, list(reading.names))
    parts = [_part(reading, number, nets, on_original) for number in reading.names]
    wires = defaultdict(list)
    for index, path in enumerate(tracing.skeleton.paths):
        if joined[index] in nets and len(path) > 2:
            wires[nets[joined[index]]].append(on_original(cv2.approxPolyDP(path.astype(np.float32), 1.2, False)))
    labels = [
        (label, nets[joined[label.path]])
        for label in attachment.nets
        if joined[label.path] in nets and not label.may_be_a_current
    ]
    circuit = Circuit(
        parts=tuple(sorted(parts, key=lambda part: natural_order(part.name))),
        wires=wires,
        net_labels={label.name: net for label, net in labels},
        rails={net: label.volts for label, net in labels if label.volts is not None and net != GROUND},
        marks=tuple(_marks(reading, nets)),
    )
    return with_controls(circuit)
