"""Put symbols, nets and labels together as a Circuit, in the original picture's pixels."""

from collections import defaultdict
from collections.abc import Callable, Hashable

import cv2
import numpy as np

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.names import is_ground, natural_order, plain, unused
from .arrays import Array
from .attachment import Attachment
from .grammar import Meaning
from .tracing import Tracing
from .views import UNIT


def _supply_bars(tracing: Tracing) -> list[int]:
    """The stems of the short bars that hang a part from the positive supply."""
    free, stems = {end.path for end in tracing.unclaimed_ends}, []
    for meeting in tracing.skeleton.meetings:
        wings = [
            arm
            for arm in meeting.arms
            if arm.path in free and abs(arm.heading[0]) > 0.9 and len(arm.points) < 0.7 * UNIT
        ]
        down = [arm for arm in meeting.arms if arm.heading[1] > 0.9]
        if len(meeting.arms) == 3 and len(wings) == 2 and down:
            stems.append(down[0].path)
    return stems


def join_labelled_nets(tracing: Tracing, attachment: Attachment) -> None:
    """Besides terminals, a label joins a wire that reaches only gates: nothing else would drive it."""
    joined = tracing.joined
    driven = {joined[n, pin] for n, s in enumerate(tracing.symbols) for pin in s.pins if pin not in ("gate", "through")}
    named = {joined[label.path] for label in attachment.nets}
    joined.union(*(stem for stem in _supply_bars(tracing) if joined[stem] not in named))
    seeking = {plain(label.name) for label in attachment.nets if joined[label.path] not in driven}
    for label in attachment.nets:
        if label.at_terminal or plain(label.name) in seeking:
            joined.union(label.path, "ground" if is_ground(label.name) else f"label {plain(label.name)}")


def part_names(tracing: Tracing, attachment: Attachment) -> dict[int, str]:
    """By symbol number, in reading order. A repeated label gets a suffix; a missing one, a free number."""
    symbols = tracing.symbols
    order = sorted(
        (number for number, symbol in enumerate(symbols) if symbol.kind != "ground"),
        key=lambda number: (round(symbols[number].mark.centre[0] / UNIT), symbols[number].mark.centre[1]),
    )
    written = {number: found.meaning.name or "" for number, found in attachment.names.items()}
    taken, names = set(map(plain, written.values())), {}
    for number in order:
        name = written.get(number) or unused(KINDS[symbols[number].kind].prefix, taken)
        names[number] = unused(f"{name}#", taken, 2) if plain(name) in map(plain, names.values()) else name
        taken.add(plain(names[number]))
    return names


def _net_names(tracing: Tracing, attachment: Attachment, numbers: list[int]) -> dict[Hashable, str]:
    joined = tracing.joined
    names = {joined["ground"]: GROUND}
    taken = {GROUND}
    for label in sorted(attachment.nets, key=lambda label: not label.at_terminal):
        if joined[label.path] not in names and plain(label.name) not in taken:
            names[joined[label.path]] = label.name
            taken.add(plain(label.name))
    for number in numbers:
        for pin in tracing.symbols[number].pins:
            if joined[number, pin] not in names:
                names[joined[number, pin]] = unused("n", taken)
                taken.add(names[joined[number, pin]])
    return names


def assemble(
    tracing: Tracing,
    attachment: Attachment,
    names: dict[int, str],
    on_original: Callable[[Array], list[tuple[int, int]]],
) -> Circuit:
    joined, nets = tracing.joined, _net_names(tracing, attachment, list(names))
    parts = []
    for number, name in names.items():
        symbol = tracing.symbols[number]
        pins = {pin: at for pin, at in symbol.pins.items() if pin != "through"}
        written = attachment.values[number].meaning if number in attachment.values else Meaning(0)
        xs, ys = zip(*on_original(np.array(symbol.mark.box)), strict=True)
        parts.append(
            Part(
                name=name,
                label=attachment.names[number].meaning.name if number in attachment.names else None,
                kind=symbol.kind,
                value=written.value,
                text=written.text,
                model=written.model,
                waveform=written.waveform,
                parameters=dict(written.parameters),
                pins={pin: nets[joined[number, pin]] for pin in pins},
                pin_points={pin: on_original(at)[0] for pin, at in pins.items()},
                box=(min(xs), min(ys), max(xs), max(ys)),
            )
        )
    wires = defaultdict(list)
    for index, path in enumerate(tracing.skeleton.paths):
        if joined[index] in nets and len(path) > 2:
            wires[nets[joined[index]]].append(on_original(cv2.approxPolyDP(path.astype(np.float32), 1.2, False)))
    labels = [(label, nets[joined[label.path]]) for label in attachment.nets if joined[label.path] in nets]
    return Circuit(
        parts=tuple(sorted(parts, key=lambda part: natural_order(part.name))),
        wires=wires,
        net_labels={label.name: net for label, net in labels},
        rails={net: label.volts for label, net in labels if label.volts is not None and net != GROUND},
    )
