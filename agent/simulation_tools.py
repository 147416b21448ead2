"""Tools that give numbers from the DC operating point, and that set the values it needs."""

from ..tools.circuit import GROUND, KINDS, Part
from ..tools.circuit.kinds import BIPOLARS, FETS
from ..tools.circuit.values import Quantity, engineering
from ..tools.topology import terminals
from .answer import Value
from .mentions import Unclear
from .targets import Target, flow_words, net_words, sentence
from .toolbox import Finding, Upload


def _simulated(upload: Upload, value: Value, unit: str, text: str, parts: list[str], nets: list[str]) -> Finding:
    assumptions = upload.circuit.notes + upload.operating_point.assumptions
    if any(part.family in ("capacitor", "inductor") for part in upload.circuit.parts):
        assumptions += ("This is the DC steady state: capacitors are open and inductors are shorts.",)
    return Finding(
        value,
        text,
        unit,
        parts,
        nets,
        ("presence", "kind", "value", "polarity", "wiring"),
        False,
        assumptions,
    )


def _two_terminal(upload: Upload, name: str, example: str) -> Part:
    part = upload.circuit.by_name[name]
    if len(terminals(part)) != 2:
        raise Unclear(
            f"{name} has more than two pins. Which do you mean? Try “{example} {name}'s {part.pin_order[0]}”."
        )
    return part


def voltage(uploads: list[Upload], at: Target, reference: Target | None = None) -> Finding:
    upload = uploads[-1]
    circuit = upload.circuit
    if reference is None and at.is_whole_part:
        part = _two_terminal(upload, at.part or "", "the voltage at")
        first, second = part.nets[:2]
        volts = upload.operating_point.voltage(first, second)
        higher = f", with {net_words(first if volts > 0 else second)} the higher side" if volts else ""
        return _simulated(
            upload,
            abs(volts),
            "V",
            f"{engineering(abs(volts), 'V')} is across {part.name}{higher}.",
            [part.name],
            [first, second],
        )
    if at.is_whole_part or (reference and reference.is_whole_part):
        raise Unclear("Between which two nets or pins do you want the voltage?")
    [net], point = at.nets(circuit), upload.operating_point
    other = reference.nets(circuit)[0] if reference else GROUND
    against = reference or net_words(point.reference)
    volts = point.voltage(net, other)
    parts = [target.part for target in (at, reference) if target and target.part]
    return _simulated(
        upload,
        volts,
        "V",
        sentence(f"{at} is at {engineering(volts, 'V')}, relative to {against}."),
        parts,
        [net, other],
    )


def current(uploads: list[Upload], through: Target, start: Target | None = None) -> Finding:
    """The size of the current, or with `start` its signed value away from that net."""
    upload = uploads[-1]
    if through.part is None:
        raise Unclear(sentence(f"{through} has no single current. Through which part do you want it?"))
    part = upload.circuit.by_name[through.part]
    if through.pin:
        amps = upload.operating_point.current(part.name, through.pin)
        text = f"{engineering(abs(amps), 'A')} flows {'into' if amps >= 0 else 'out of'} {through}."
        return _simulated(upload, abs(amps), "A", text, [part.name], [])
    if part.kind not in BIPOLARS | FETS:
        _two_terminal(upload, part.name, "the current at")
    else:
        return current(uploads, Target(part.name, part.pin_order[0]))
    amps = upload.operating_point.current(part.name)
    text = (
        f"{engineering(abs(amps), 'A')} flows {flow_words(part, amps > 0)}."
        if amps
        else f"No current flows through {part.name}."
    )
    if start is None:
        return _simulated(upload, abs(amps), "A", text, [part.name], [])
    [net] = start.nets(upload.circuit)
    if net not in part.nets[:2]:
        raise Unclear(f"{part.name} does not touch {start}. Which way do you mean?")
    signed = amps if net == part.nets[0] else -amps
    return _simulated(upload, signed, "A", f"{engineering(signed, 'A')} from {start}: {text}", [part.name], [net])


def power(uploads: list[Upload], part: str, sense: str = "either") -> Finding:
    """`sense` is "absorbed", "delivered" or "either"; a part that does the opposite gives a negative value."""
    watts = uploads[-1].operating_point.power(part)
    value = {"absorbed": watts, "delivered": -watts, "either": abs(watts)}[sense]
    text = f"{engineering(abs(watts), 'W')} is {'delivered' if watts < 0 else 'absorbed'} by {part}."
    return _simulated(uploads[-1], value, "W", text, [part], [])


def region(uploads: list[Upload], part: str, guess: str | None = None) -> Finding:
    found = uploads[-1].operating_point.region(part)
    text = f"{part} is in the {found} region."
    if guess is None:
        return _simulated(uploads[-1], found, "", text, [part], [])
    return _simulated(uploads[-1], found == guess, "", f"{'Yes' if found == guess else 'No'}, {text}", [part], [])


def set_value(uploads: list[Upload], target: Target, quantity: Quantity) -> Finding:
    circuit, name = uploads[-1].circuit, target.part or ""
    if target.is_whole_part:
        edited, unit = circuit.with_value(name, quantity.value), KINDS[circuit.by_name[name].kind].unit
    else:
        edited, unit = circuit.with_rail(target.nets(circuit)[0], quantity.value), "V"
    if quantity.unit not in ("", unit):
        raise Unclear(f"I cannot set {target} to {engineering(*quantity)}: it takes {unit or 'a plain number'}.")
    text = f"Noted: {target} is {engineering(quantity.value, unit, 6)}."
    return Finding(None, text, parts=[name] * target.is_whole_part, edited=edited)


def set_switch(uploads: list[Upload], part: str, closed: bool) -> Finding:
    edited = uploads[-1].circuit.with_switch(part, closed)
    return Finding(None, f"Noted: {part} is {'closed' if closed else 'open'}.", parts=[part], edited=edited)
