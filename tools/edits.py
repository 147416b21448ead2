"""Changes to a circuit, as data, so that they can be supposed, kept, stored and undone."""

from typing import Literal

from pydantic import ConfigDict

from .circuit import GROUND, KINDS, Circuit, Part
from .circuit.kinds import TRANSISTORS
from .circuit.model import Frozen, Pin, Topic
from .circuit.names import plain, unused
from .circuit.values import engineering
from .errors import InvalidEdit

Action = Literal[
    "set", "scale", "charge", "remove", "short", "flip", "open", "close", "retype", "rename", "add", "insert",
    "join", "detach",
]  # fmt: skip
_REVERSIBLE = ("in+", "in-"), ("collector", "emitter"), ("drain", "source"), ("s1", "s2")


class Edit(Frozen):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    action: Action
    """`charge` sets a starting voltage or current. `insert` adds a part in series with `part`."""
    part: str = ""
    value: float | None = None
    """In SI units; for `scale`, the factor."""
    text: str = ""
    """The kind for `retype`, `add` and `insert`; the new name for `rename`."""
    nets: tuple[str, ...] = ()
    """Those to `join`, or that an added part goes between; or the rail to `set`."""
    pins: tuple[Pin, ...] = ()
    """Those to `detach` from their net, together."""


def _settled(circuit: Circuit, name: str, about: Topic) -> Circuit:
    return circuit.changed(doubts=[d for d in circuit.doubts if (d.about, d.parts) != (about, (name,))])


def _joined(circuit: Circuit, nets: list[str]) -> Circuit:
    """The names that go stay on as labels."""
    kept = GROUND if GROUND in nets else next((net for net in nets if net in circuit.rails), nets[0])
    new = dict.fromkeys(nets, kept)
    if len({circuit.rails.get(net, 0) for net in nets if net in circuit.rails or net == GROUND}) > 1:
        raise InvalidEdit("That would short a supply.")
    wires = {net: paths for net, paths in circuit.wires.items() if net not in new}
    return circuit.changed(
        parts=[p.changed(pins={pin: new.get(net, net) for pin, net in p.pins.items()}) for p in circuit.parts],
        net_labels={label: new.get(net, net) for label, net in circuit.net_labels.items()} | new,
        rails={net: volts for net, volts in circuit.rails.items() if new.get(net, net) == net},
        wires=wires | {kept: [path for net in new for path in circuit.wires.get(net, [])]},
    )


def _detached(circuit: Circuit, pins: tuple[Pin, ...]) -> tuple[Circuit, str]:
    net = unused("n", {plain(name) for name in [*circuit.nets, *circuit.net_labels]})
    for name, pin in pins:
        part = circuit.part(name)
        if pin not in part.pins:
            raise InvalidEdit(f"{part.name} has no {pin} pin.")
        circuit = circuit.with_part(part.changed(pins=part.pins | {pin: net}))
    return circuit, net


def _added(circuit: Circuit, edit: Edit, nets: list[str]) -> tuple[Circuit, str]:
    if edit.text not in KINDS or len(KINDS[edit.text].pins) != len(nets):
        raise InvalidEdit("I can add only a part with two pins, between two nets.")
    circuit = circuit.with_added(edit.text, nets, None)
    name = circuit.parts[-1].name
    return circuit if edit.value is None else circuit.with_value(name, edit.value), name


def _is_all_signal(part: Part) -> bool:
    return part.kind.startswith("ac_") or bool(part.parameters.get("ac") and not part.value)


def size_of(part: Part) -> float | None:
    """The figure that `set` and `scale` change: a signal source's amplitude, or else the value."""
    if part.waveform and part.waveform.shape == "sin":
        return part.waveform.arguments[1]
    return part.parameters.get("ac") if _is_all_signal(part) else part.value


def _with_value(circuit: Circuit, part: Part, value: float) -> Circuit:
    """A sine's value is its amplitude."""
    if (wave := part.waveform) and wave.shape == "sin":
        arguments = wave.arguments[0], value, *wave.arguments[2:]
        return circuit.with_part(part.changed(waveform=wave.changed(arguments=arguments), text=None))
    if _is_all_signal(part):
        return circuit.with_parameters(part.name, ac=value)
    return circuit.with_value(part.name, value)


def _retyped(part: Part, kind: str) -> Part:
    if kind not in KINDS or len(KINDS[kind].pins) != len(KINDS[part.kind].pins):
        raise InvalidEdit(f"{part.name} cannot become that kind of part: the number of pins differs.")
    called = dict(zip(KINDS[part.kind].pins, KINDS[kind].pins, strict=True))
    called |= {pin: pin for pin in part.pins if pin in KINDS[kind].optional_pins or not KINDS[kind].pins}
    kept = part.value if KINDS[kind].unit == KINDS[part.kind].unit else None
    return Part(
        name=part.name, label=part.label, kind=kind, box=part.box, value=kept, text=part.text if kept else None,
        pins={new: part.pins[old] for old, new in called.items()},
        pin_points={new: part.pin_points[old] for old, new in called.items() if old in part.pin_points},
    )  # fmt: skip


def _flipped(circuit: Circuit, part: Part) -> Circuit:
    """Marks and controls keep their direction on the page."""
    first, second = next((pair for pair in _REVERSIBLE if pair[0] in part.pins), part.pin_order[:2] * 2)[:2]
    other = {first: second, second: first}
    pins, points = ({other.get(pin, pin): at for pin, at in old.items()} for old in (part.pins, part.pin_points))
    marks = [
        m.changed(into=(part.name, other.get(m.into[1], m.into[1]))) if m.into and m.into[0] == part.name else m
        for m in circuit.marks
    ]
    parts = [
        p.changed(value=-p.value) if p.value and p.control and part.name in p.followed else p for p in circuit.parts
    ]
    return circuit.changed(marks=marks, parts=parts).with_part(part.changed(pins=pins, pin_points=points))


def _on_part(circuit: Circuit, edit: Edit, part: Part, keep_place: bool) -> tuple[Circuit, str]:
    name, unit, value = part.name, KINDS[part.kind].unit, edit.value
    match edit.action:
        case "set" | "scale":
            old = size_of(part)
            if value is None or (edit.action == "scale" and old is None):
                raise InvalidEdit(f"I have no value for {name}. What is it?")
            value *= (old or 0) if edit.action == "scale" else 1
            return _with_value(circuit, part, value), f"{name} is {engineering(value, unit, 6)}"
        case "charge":
            if part.family not in ("capacitor", "inductor"):
                raise InvalidEdit(f"{name} stores no energy, so it has no starting state.")
            shown = engineering(value or 0, "V" if part.family == "capacitor" else "A")
            sign = -1 if part.nets[0] == GROUND and part.family == "capacitor" else 1
            return circuit.with_parameters(name, ic=sign * (value or 0)), f"{name} starts at {shown}"
        case "remove" | "short":
            words = f"{name} is {'taken out' if edit.action == 'remove' else 'shorted'}"
            if keep_place and len(part.pins) == 2:
                meter = _retyped(part, "voltmeter" if edit.action == "remove" else "ammeter")
                return circuit.with_part(meter), words
            circuit = _settled(circuit, name, "presence").without(name)
            ends = part.nets[:3:2] if part.kind in TRANSISTORS else part.nets
            return _joined(circuit, ends) if edit.action == "short" else circuit, words
        case "flip":
            return _flipped(_settled(circuit, name, "polarity"), part), f"{name} is turned round"
        case "open" | "close":
            closed = edit.action == "close"
            return circuit.with_switch(name, closed), f"{name} is {'closed' if closed else 'open'}"
        case "retype":
            retyped = _retyped(part, edit.text)
            return _settled(circuit, name, "kind").with_part(retyped), f"{name}'s kind is {KINDS[edit.text].noun}"
        case "rename":
            if not edit.text.isalnum() or plain(edit.text) in {plain(p.name) for p in circuit.parts if p is not part}:
                raise InvalidEdit(f"{edit.text} is not a free name of letters and digits.")
            return _settled(circuit, name, "name").renamed(name, edit.text), f"{name} is now {edit.text}"
        case "insert":
            circuit, middle = _detached(circuit, (Pin(name, part.pin_order[0]),))
            circuit, added = _added(circuit, edit, [part.nets[0], middle])
            return circuit, f"{added} is added in series with {name}"
    raise InvalidEdit(f"To {edit.action}, give nets or pins, and no part.")


def applied(circuit: Circuit, edit: Edit, keep_place: bool = False) -> tuple[Circuit, str]:
    """The changed circuit, and the change in words.

    With `keep_place`, a part that is taken out or shorted stays as a gap or a link, so that it can be measured.
    """
    nets = [circuit.net(net) for net in edit.nets]
    if edit.part:
        return _on_part(circuit, edit, circuit.part(edit.part), keep_place)
    if edit.action == "detach" and edit.pins:
        pins = ", ".join(f"{name}'s {pin} pin" for name, pin in edit.pins)
        circuit, net = _detached(circuit, edit.pins)
        return circuit.changed(
            doubts=[d for d in circuit.doubts if edit.pins not in d.sides]
        ), f"net {net} holds {pins}"
    if edit.action == "join" and len(set(nets)) > 1:
        circuit = _joined(circuit, nets)
        doubts = [
            d
            for d in circuit.doubts
            if not d.sides or {circuit.net_of(s[0]) for s in d.sides} != {circuit.net(nets[0])}
        ]
        return circuit.changed(doubts=doubts), f"nets {' and '.join(nets)} are one"
    if edit.action == "add":
        circuit, added = _added(circuit, edit, nets)
        return circuit, f"{added} is added between nets {' and '.join(nets)}"
    if edit.action in ("set", "scale") and len(nets) == 1 and edit.value is not None:
        if edit.action == "scale" and nets[0] not in circuit.rails:
            raise InvalidEdit(f"I have no voltage for net {nets[0]}. What is it?")
        volts = edit.value * (circuit.rails[nets[0]] if edit.action == "scale" else 1)
        return circuit.with_rail(nets[0], volts), f"net {nets[0]} is {engineering(volts, 'V', 6)}"
    raise InvalidEdit("They are already joined." if edit.action == "join" else "That change names no part or net.")
