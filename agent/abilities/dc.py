"""Measure at the DC operating point."""

from dataclasses import replace

from ...tools.circuit.values import engineering
from ...tools.topology import terminals
from ..answer import Value
from ..memory import Upload
from ..targets import Target, Unclear, flow_words, net_words, sentence
from ..toolbox import Finding
from .query import Query, current_probe, only_source, simulated, voltage_probe


def _found(upload: Upload, query: Query, value: Value, unit: str, text: str) -> Finding:
    assumptions = upload.circuit.notes + upload.operating_point.assumptions
    if any(part.family in ("capacitor", "inductor") for part in upload.circuit.parts):
        assumptions += ("This is the DC steady state: capacitors are open and inductors are shorts.",)
    return simulated(value, unit, sentence(text), query, assumptions)


def voltage(upload: Upload, query: Query) -> Finding:
    probe, point, of = voltage_probe(upload.circuit, query), upload.operating_point, query.of
    volts = point.measure(probe)
    if of and of.is_whole_part and not query.to:
        higher = f", with {net_words(probe.net if volts > 0 else probe.reference)} the higher side" * bool(volts)
        value = volts if of.whole(upload.circuit).family == "voltage_source" else abs(volts)
        text = f"{engineering(abs(volts), 'V')} is across {of}{higher}."
    else:
        against = query.to or net_words(point.reference)
        value, text = volts, f"{of or net_words(probe.net)} is at {engineering(volts, 'V')}, relative to {against}."
    return replace(_found(upload, query, value, "V", text), nets=[probe.net, probe.reference])


def current(upload: Upload, query: Query) -> Finding:
    """Its size, or its signed value where the question gave a direction."""
    probe, is_directed = current_probe(upload.circuit, query)
    part, amps = upload.circuit.part(probe.part), upload.operating_point.measure(probe)
    way = f"{'into' if amps >= 0 else 'out of'} {Target(part.name, probe.pin)}"
    if len(terminals(part)) == 2:
        way = flow_words(part, (amps > 0) == (probe.pin == part.pin_order[0]))
    text = f"{engineering(abs(amps), 'A')} flows {way}." if amps else f"No current flows through {part.name}."
    text = f"{engineering(amps, 'A')}, in the direction asked. {text}" if is_directed and amps < 0 else text
    return _found(upload, query.changed(of=Target(part.name)), amps if is_directed else abs(amps), "A", text)


def power_finding(watts: float, name: str, query: Query, when: str = "") -> tuple[float, str]:
    """A part that does the opposite of the query's `sense` gives a negative value."""
    value = {"absorbed": watts, "delivered": -watts, None: abs(watts)}[query.sense]
    return value, f"{engineering(abs(watts), 'W')} is {'delivered' if watts < 0 else 'absorbed'} by {name}{when}."


def power(upload: Upload, query: Query) -> Finding:
    name = (query.of.whole(upload.circuit) if query.of else only_source(upload.circuit)).name
    is_total = query.of is None  # what the circuit absorbs is what its source delivers
    value, text = power_finding(
        upload.operating_point.power(name), name, query.changed(sense=None) if is_total else query
    )
    return _found(upload, query.changed(of=Target(name)), value, "W", text)


def region(upload: Upload, query: Query) -> Finding:
    names = [p.name for p in upload.circuit.parts if p.pin_order[0] in ("collector", "drain")]
    if not query.of and len(names) != 1:
        raise Unclear("Which transistor do you mean?")
    name = query.of.whole(upload.circuit).name if query.of else names[0]
    found = upload.operating_point.region(name)
    return _found(upload, query.changed(of=Target(name)), found, "", f"{name} is in the {found} region.")
