"""Check a reading as an engineer would, and say what else it might have been.

Where a network or the link weighing gives a chance for the other reading, a doubt is raised above WORTH_A_MENTION.
`evals/calibration.py` measures how well those chances hold.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import compress

import numpy as np
from scipy.special import expit

from ..circuit import GROUND, KINDS, Circuit, Doubt
from ..circuit.model import Pin, Topic
from ..circuit.names import listed, plain
from ..circuit.values import read_written
from .arrays import Array
from .assembly import Reading
from .attachment import Attached
from .detection import Mark, gap
from .grammar import as_net_label
from .links import Link, with_links
from .symbol_kinds import CLASSES
from .symbols import Symbol
from .views import UNIT

WORTH_A_MENTION = 0.1
_SHARPNESS = 1.5  # the readers' chances are too modest as they come
_LINK_WORDS = {
    "crossing": ("Two wires near {} are", "join", "only cross"),
    "gap": ("Two wires that all but touch near {} are", "join", "stay apart"),
    "label": ("A wire near {} and another with the same label are", "be one net", "be separate nets"),
}
_UNMARKED = ("ac_voltage_source", "ammeter", "voltmeter")
# Confusing two of these changes nothing that an answer rests on.
_ALIKE = [{"voltage_source", "battery"}, {"capacitor", "polarized_capacitor"}]


def _doubt(name: str, about: Topic, message: str, chance: float | None = None) -> Doubt:
    return Doubt(message=message, parts=(name,), about=about, chance=chance and round(min(chance, 0.99), 2))


def _placed(doubt: Doubt, at: Array) -> Doubt:
    """In the sheet's pixels."""
    return doubt.changed(at=at.round().tolist())


def _about_symbol(symbol: Symbol, name: str) -> Iterator[Doubt]:
    noun, alike = KINDS[symbol.kind].noun, next((kinds for kinds in _ALIKE if symbol.kind in kinds), {symbol.kind})
    if symbol.presence < 0.55:
        yield _doubt(name, "presence", f"{name} ({noun}) may not be a part at all.")
    if (chance := 1 - sum(map(symbol.chance_of, alike))) > WORTH_A_MENTION:
        rival = max((kind for kind in CLASSES[1:] if kind not in alike), key=symbol.chance_of)
        yield _doubt(name, "kind", f"{name} is read as {noun}, but may be {_noun(rival)}.", chance)
    if (chance := 1 / (1 + symbol.role_odds)) > WORTH_A_MENTION and symbol.kind not in _UNMARKED:
        yield _doubt(name, "polarity", f"{name} may be the other way round.", chance)


def _noun(kind: str) -> str:
    return KINDS[kind].noun if kind in KINDS else kind


def _about_text(found: Attached, name: str, about: Topic) -> Iterator[Doubt]:
    beliefs: dict[object, float] = defaultdict(float)
    shown: dict[object, str] = {}
    for belief, meaning in found.readings:
        text = (meaning.name if about == "name" else meaning.text) or ""
        key = plain(text) if about == "name" or meaning.value is None else meaning.value
        beliefs[key] += belief
        shown.setdefault(key, text)
    first, *others = beliefs
    total = sum(belief**_SHARPNESS for belief in beliefs.values())
    beliefs = {key: belief**_SHARPNESS / total for key, belief in beliefs.items()}
    if (chance := 1 - beliefs[first]) > WORTH_A_MENTION:
        rivals = [shown[key] for key in sorted(others, key=lambda key: -beliefs[key])[:2] if beliefs[key] > chance / 4]
        words = (
            f"may be {listed([shown[first], *rivals], 'or')}"
            if rivals
            else f"is read as {shown[first]}, but is unclear"
        )
        yield _doubt(name, about, f"{name}'s {about} {words}.", chance)
    elif found.support < 0.15:
        yield _doubt(
            name, about, f"{name}'s {about} is read as {shown[first]}, but looks more like {found.label.text}."
        )
    elif about == "value" and found.meaning.misfit > 1.2:
        yield _doubt(name, about, f"The label {shown[first]} beside {name} has the unit of another kind of part.")


def _nearest(reading: Reading, mark: Mark | Array) -> tuple[str, float]:
    mark = mark if isinstance(mark, Mark) else Mark((*mark, *mark), 0)
    marks = [reading.tracing.symbols[number].mark for number in reading.names]
    gaps = gap(mark, np.array([m.centre for m in marks]), np.array([m.size for m in marks]))
    return list(reading.names.values())[gaps.argmin()], float(gaps.min())


def _about_link(reading: Reading, link: Link) -> Iterator[Doubt]:
    tracing = reading.tracing
    apart = with_links(tracing.sure, [other for other in tracing.links if other is not link])
    pins = [(number, pin, role) for number in reading.names for pin, role in reading.roles(number).items()]
    sides = [
        tuple(Pin(reading.names[n], role) for n, pin, role in pins if apart[n, pin] == apart[end]) for end in link.ends
    ]
    # Parting two sides gives the second a new net, so the first is the one with ground or a rail.
    named = {apart["ground"], *(apart[label.path] for label in reading.attachment.nets if label.volts is not None)}
    if any(sides):
        subject, *ways = _LINK_WORDS[link.form]
        read, other = ways if link.odds > 0 else ways[::-1]
        yield Doubt(
            message=f"{subject.format(_nearest(reading, link.at)[0])} read to {read}, but may {other}.",
            parts=tuple(dict.fromkeys(pin.part for side in sides for pin in side)),
            chance=round(float(expit(-abs(link.odds))), 2),
            at=link.at.round().tolist(),
            sides=tuple(sides[:: -1 if apart[link.ends[1]] in named else 1]) * all(sides),
        )


def _about_wiring(reading: Reading) -> Iterator[Doubt]:
    tracing, names, joined = reading.tracing, reading.names, reading.tracing.joined
    for number, pin in tracing.loose_pins:
        if number in names:
            yield _doubt(
                names[number],
                "wiring",
                f"No wire was found at {names[number]}'s {pin} pin, so a connection may be missing.",
            )
    for number, name in names.items():
        pins = tracing.symbols[number].pins
        if len(pins) > 1 and len({joined[number, pin] for pin in pins}) == 1:
            yield _doubt(name, "wiring", f"{name} reads as shorted out; its wires may not really join.")
    for link in tracing.links:
        yield from _about_link(reading, link) if expit(-abs(link.odds)) > WORTH_A_MENTION else ()
    uses = tracing.pins_by_net()
    texts = [label.label.mark for label in reading.attachment.nets] + [mark.label.mark for mark in reading.marks]
    for end in tracing.loose_ends:
        tip, net = end.points[0], joined[end.path]
        is_meant = reading.sheet.score_near("terminal", tip, 0.5 * UNIT) or any(gap(text, tip) < 0.8 for text in texts)
        if len(end.points) > (0.4 if uses[net] == 1 else 0.9) * UNIT and not is_meant:
            parts = tuple(
                name for n, name in names.items() if any(joined[n, p] == net for p in tracing.symbols[n].pins)
            )
            message = f"A wire near {_nearest(reading, tip)[0]} ends in nothing; a part or a join may have been missed."
            yield from [_placed(Doubt(message=message, parts=parts, about="presence"), tip)] * bool(parts)


def _about_extra_leads(reading: Reading) -> Iterator[Doubt]:
    """A wire that runs into a symbol but is none of its pins: a centre tap, or a gate's third input."""
    tracing, joined = reading.tracing, reading.tracing.joined
    pinned = tracing.pins_by_net()
    ends = [end for end in tracing.unclaimed_ends if len(end.points) > 0.6 * UNIT and joined[end.path] in pinned]
    tips = np.reshape([end.points[0] for end in ends], (-1, 2))
    for number, name in reading.names.items():
        symbol = tracing.symbols[number]
        arriving = {joined[end.path] for end in compress(ends, gap(symbol.mark, tips) == 0)}
        if arriving - {joined[number, pin] for pin in symbol.pins}:
            yield _doubt(name, "wiring", f"A wire reaches {name} that fits none of its pins, and is left out.")


def _about_rails(reading: Reading, circuit: Circuit) -> Iterator[Doubt]:
    first_volts = {GROUND: 0.0}
    for label in reading.attachment.nets:
        net = circuit.net_labels.get(label.name)
        if label.volts is None or net not in circuit.nets:
            continue
        parts, spelt = tuple(dict.fromkeys(pin.part for pin in circuit.nets[net])), label.label.spellings
        if first_volts.setdefault(net, label.volts) != label.volts:
            yield Doubt(message=f"The {label.name} rail reads as joined to another supply or to ground.", parts=parts)
        volts = {text: (as_net_label(text) or ("", None))[1] for text in spelt}
        rivals = [text for text in spelt if volts[text] not in (None, label.volts)]
        if rivals and spelt[rivals[0]] > 2 * WORTH_A_MENTION:
            yield Doubt(message=f"The rail {label.name} may read {rivals[0]}.", parts=parts, about="value")


def _about_controls(circuit: Circuit) -> Iterator[Doubt]:
    marked = {mark.across for mark in circuit.marks}
    for part in circuit.parts:
        if "control+" in part.pins and (part.pins["control+"], part.pins["control-"]) not in marked:
            message = (
                f"{part.name} is read to follow net {part.pins['control+']} against ground; I found no + or − sign."
            )
            yield _doubt(part.name, "polarity", message)


def _about_leftovers(reading: Reading) -> Iterator[Doubt]:
    for symbol in reading.left_out:
        near, distance = _nearest(reading, symbol.mark)
        ends = [end.points[0] for end in reading.tracing.unclaimed_ends if len(end.points) > 0.4 * UNIT]
        is_wired = len(ends) and gap(symbol.mark, np.array(ends)).min() < 0.3
        if symbol.presence > (0.25 if is_wired else 0.5 + (symbol.kind == "ground")) and distance < 3:
            message = f"There may be another symbol ({_noun(symbol.kind)}) near {near}."
            yield _placed(_doubt(near, "presence", message), symbol.mark.centre)
    for label in reading.attachment.left_over:
        (near, distance), quantity = _nearest(reading, label.mark), read_written(label.text)
        if quantity and quantity.unit in ("Ω", "F", "H") and distance < 3 and label.spellings[label.text] > 0.3:
            message = f"The label {label.text} near {near} fits no part; one may have been missed."
            yield _placed(_doubt(near, "presence", message), label.mark.centre)
    for number, chip in reading.chips.items():
        if chip.unread:
            name = reading.names[number]
            yield _doubt(
                name,
                "kind",
                f"{name} seems to be a 555 timer, but I cannot tell which pin is {listed(chip.unread, 'or')}.",
            )


def find_doubts(reading: Reading, circuit: Circuit) -> tuple[Doubt, ...]:
    doubts, attachment = [*_about_wiring(reading), *_about_extra_leads(reading)], reading.attachment
    doubts += [*_about_rails(reading, circuit), *_about_controls(circuit)]
    for number, name in reading.names.items():
        doubts += _about_symbol(reading.tracing.symbols[number], name)
        doubts += _about_text(attachment.names[number], name, "name") if number in attachment.names else []
        if value := attachment.values.get(number):
            doubts += _about_text(value, name, "value")
            if (value.meaning.text or "").isdigit() and number not in attachment.names and len(attachment.names) > 1:
                doubts.append(_doubt(name, "value", f"{name}'s value {value.meaning.text} may be a misread name."))
    return tuple({doubt.message: doubt for doubt in [*doubts, *_about_leftovers(reading)]}.values())
