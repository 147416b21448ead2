"""Check a reading as an engineer would, and say what else it might have been."""

from collections.abc import Iterator

import numpy as np

from ..circuit import KINDS, Doubt
from ..circuit.names import listed, plain
from ..circuit.values import read_written
from .attachment import Attached, Attachment, gap
from .detection import Mark, Sheet
from .symbol_kinds import CLASSES
from .symbols import Symbol
from .tracing import Tracing
from .views import UNIT

_RIVAL = 0.12  # a second reading with more belief than this is worth a mention
_UNMARKED = ("ac_voltage_source", "ammeter", "voltmeter", "diff_amplifier")


def _about_symbol(symbol: Symbol, name: str) -> Iterator[Doubt]:
    noun = KINDS[symbol.kind].noun
    if symbol.presence < 0.6:
        yield Doubt(message=f"{name} ({noun}) may not be a part at all.", parts=(name,), about="presence")
    rival = max((kind for kind in CLASSES if kind in KINDS and kind != symbol.kind), key=symbol.chance_of)
    same_family = KINDS[rival].family == KINDS[symbol.kind].family
    if symbol.chance_of(rival) > _RIVAL * (2.5 if same_family else 1) or symbol.chance_of(symbol.kind) < 0.5:
        yield Doubt(message=f"{name} is read as {noun}, but may be {KINDS[rival].noun}.", parts=(name,), about="kind")
    if symbol.role_odds < 12 and symbol.kind not in _UNMARKED:
        yield Doubt(message=f"{name} may be the other way round.", parts=(name,), about="polarity")


def _about_text(found: Attached, name: str, is_name: bool) -> Iterator[Doubt]:
    beliefs: dict[object, float] = {}
    shown: dict[object, str] = {}
    for belief, meaning in found.readings:
        text = (meaning.name if is_name else meaning.text) or ""
        key = plain(text) if is_name or meaning.value is None else meaning.value
        beliefs[key] = beliefs.get(key, 0) + belief
        shown.setdefault(key, text)
    first, *others = beliefs
    rivals = [shown[key] for key in others if beliefs[key] > _RIVAL]
    legible = max(found.label.spellings.values()) > 0.3 and beliefs[first] > 0.7
    about = "name" if is_name else "value"
    if rivals:
        message = f"{name}'s {about} may be {listed([shown[first], *rivals], 'or')}."
        yield Doubt(message=message, parts=(name,), about=about)
    elif not legible:
        yield Doubt(
            message=f"{name}'s {about}, read as {shown[first]}, is hard to make out.",
            parts=(name,),
            about=about,
        )
    elif not is_name and found.meaning.misfit > 1.2:
        message = f"The label {shown[first]} beside {name} has the unit of another kind of part."
        yield Doubt(message=message, parts=(name,), about=about)


def _nearest(mark: Mark, tracing: Tracing, names: dict[int, str]) -> tuple[str, float]:
    marks = [tracing.symbols[number].mark for number in names]
    gaps = gap(mark, np.array([m.centre for m in marks]), np.array([m.size for m in marks]))
    return list(names.values())[gaps.argmin()], float(gaps.min())


def _about_wiring(sheet: Sheet, tracing: Tracing, attachment: Attachment, names: dict[int, str]) -> Iterator[Doubt]:
    joined = tracing.joined

    def on_nets(*paths: int) -> tuple[str, ...]:
        nets = {joined[path] for path in paths}
        return tuple(name for n, name in names.items() if any(joined[n, p] in nets for p in tracing.symbols[n].pins))

    for number, pin in tracing.loose_pins:
        if number in names:
            message = f"No wire was found at {names[number]}'s {pin} pin, so a connection may be missing."
            yield Doubt(message=message, parts=(names[number],))
    for number, name in names.items():
        pins = tracing.symbols[number].pins
        if len(pins) > 1 and len({joined[number, pin] for pin in pins}) == 1:
            yield Doubt(message=f"{name} reads as shorted out; its wires may not really join.", parts=(name,))
    for verdict in tracing.unsure_meetings:
        meeting, crosses = verdict.meeting, len(verdict.groups) > 1
        if parts := on_nets(*(arm.path for arm in meeting.arms)):
            near, _ = _nearest(Mark((*meeting.centre, *meeting.centre), 0), tracing, names)
            read, other = ("cross", "join") if crosses else ("join", "only cross")
            yield Doubt(message=f"Two wires near {near} are read to {read}, but may {other}.", parts=parts)
    labelled = {joined[label.path] for label in attachment.nets if label.at_terminal}
    for end in tracing.loose_ends:
        tip = Mark((*end.points[0], *end.points[0]), 0)
        is_terminal = any(gap(tip, m.centre) < 0.4 for m in sheet.marks["terminal"])
        if len(end.points) > 0.5 * UNIT and not is_terminal and joined[end.path] not in labelled:  # noqa: SIM102
            if parts := on_nets(end.path):
                near, _ = _nearest(tip, tracing, names)
                message = f"A wire near {near} ends in nothing; a part or a join may have been missed."
                yield Doubt(message=message, parts=parts, about="presence")


def find_doubts(
    sheet: Sheet, tracing: Tracing, attachment: Attachment, names: dict[int, str], left_out: list[Symbol]
) -> tuple[Doubt, ...]:
    doubts = list(_about_wiring(sheet, tracing, attachment, names))
    for number, name in names.items():
        doubts += _about_symbol(tracing.symbols[number], name)
        for found, is_name in ((attachment.names, True), (attachment.values, False)):
            doubts += _about_text(found[number], name, is_name) if number in found else []
    for symbol in left_out:
        near, distance = _nearest(symbol.mark, tracing, names)
        if symbol.presence > 0.25 and distance < 3:
            noun = KINDS[symbol.kind].noun if symbol.kind in KINDS else symbol.kind
            doubts.append(
                Doubt(
                    message=f"There may be another symbol ({noun}) near {near}.",
                    parts=(near,),
                    about="presence",
                )
            )
    for label in attachment.left_over:
        near, distance = _nearest(label.mark, tracing, names)
        quantity = read_written(label.text)
        if quantity and quantity.unit in ("Ω", "F", "H") and distance < 3:
            message = f"The label {label.text} near {near} fits no part; one may have been missed."
            doubts.append(Doubt(message=message, parts=(near,), about="presence"))
    return tuple(dict.fromkeys(doubts))
