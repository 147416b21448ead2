"""Measure what the circuit looks like from two of its nets."""

import cmath
import math

from ...tools import spice, topology
from ...tools.circuit import GROUND, Circuit
from ...tools.circuit.names import listed, plain
from ...tools.circuit.values import engineering
from ...tools.errors import CannotSimulate
from ..answer import Result
from ..landmarks import load_of, output_net
from ..memory import Upload
from ..targets import Target, Unclear, net_words
from ..toolbox import Finding
from .ac import drawn_hertz
from .query import Query, across, one_net, only_source, simulated, two_terminal

Port = tuple[str, str, tuple[str, ...]]
"""Two nets, and the parts to take out."""
_LOOKING_IN = "resistance", "impedance", "reactance", "capacitance", "inductance"


def _unnamed_port(circuit: Circuit, query: Query) -> Query:
    terminals = {plain(label): net for label, net in circuit.net_labels.items()}
    if {"a", "b"} <= terminals.keys():
        return query.changed(of=Target(net=terminals["a"]), to=Target(net=terminals["b"]))
    if query.quantity in _LOOKING_IN:
        return query.changed(seen=Target(only_source(circuit).name))
    load = load_of(circuit)
    return query.changed(seen=Target(load.name)) if load else query.changed(of=Target(net=output_net(circuit)))


def port_of(circuit: Circuit, query: Query) -> Port:
    query = query if query.of or query.seen else _unnamed_port(circuit, query)
    of, seen = query.of, query.seen
    if of and of.is_whole_part and not query.to:
        of, seen = None, seen or of
    if seen and not seen.is_whole_part:
        of, seen = of or seen, None
    if not of:
        part = two_terminal(circuit, seen or Target())
        first, second = part.nets[1::-1] if part.family == "current_source" else across(part)
        alike = [
            n
            for n in topology.in_parallel(circuit, part.name)
            if circuit.by_name[n].family == part.family == "capacitor"
        ]
        return first, second, (part.name, *alike)
    first, second = one_net(circuit, of), one_net(circuit, query.to) if query.to else GROUND
    if first == second:
        raise Unclear("Both ends are the same net. Between which two do you mean?")
    beside = [circuit.by_name[name] for name in topology.between(circuit, first, second)]
    drivers = [part.name for part in beside if topology.is_source(part) and part.family == "voltage_source"]
    looks_in = query.quantity in _LOOKING_IN  # a source across the port would short it
    return first, second, tuple(dict.fromkeys([*([seen.part or ""] if seen else []), *(drivers * looks_in)]))


def _place(port: Port) -> str:
    return (
        f"between {net_words(port[0])} and {net_words(port[1])}{f', with {listed(port[2])} taken out' * bool(port[2])}"
    )


def resistance(upload: Upload, query: Query) -> Finding:
    port = port_of(upload.circuit, query)
    if math.isinf(ohms := spice.resistance(upload.circuit, *port)):
        return simulated("open", "", f"It is an open circuit {_place(port)}.", query, ())
    zeroed = any(topology.is_source(part) and part.name not in port[2] for part in upload.circuit.parts)
    notes = ("Independent sources are set to zero.",) * zeroed
    return simulated(ohms, "Ω", f"{engineering(ohms, 'Ω')} is the resistance {_place(port)}.", query, notes)


def equivalent(upload: Upload, query: Query) -> Finding:
    port = port_of(upload.circuit, query)
    found = spice.thevenin(upload.circuit, *port)
    ohms = Result(value=found.resistance, unit="Ω", text=engineering(found.resistance, "Ω"))
    if query.quantity in ("thevenin", "open_voltage"):
        value, unit, words = found.voltage, "V", f"in series with {ohms.text} is the Thévenin equivalent"
    elif query.quantity == "norton":
        value, unit, words = found.norton_current, "A", f"in parallel with {ohms.text} is the Norton equivalent"
    elif query.quantity == "best_power":
        value, unit, words = found.most_power, "W", f"is the most power, taken by a load of {ohms.text}"
    else:
        value, unit, words = found.resistance, "Ω", f"takes the most power, {engineering(found.most_power, 'W')},"
    text = f"{engineering(value, unit)} {words} {_place(port)}."
    return simulated(value, unit, text, query, found.assumptions, *[ohms] * (unit != "Ω"))


def storage(upload: Upload, query: Query) -> Finding:
    """The one capacitor or inductor that the port looks like at any frequency."""
    port, is_capacitance = port_of(upload.circuit, query), query.quantity == "capacitance"
    sizes = []
    for hertz in (1e2, 1e5):
        ohms = spice.impedance(upload.circuit, hertz, *port)
        sizes.append((1 / ohms if is_capacitance and ohms else ohms) / (2j * math.pi * hertz))
    value, unit = sizes[1].real, "F" if is_capacitance else "H"
    if not (value > 0 and all(cmath.isclose(size, value, rel_tol=2e-3) for size in sizes)):
        raise CannotSimulate(f"It is no pure {query.quantity} {_place(port)}. Ask for the impedance at a frequency.")
    return simulated(value, unit, f"{engineering(value, unit)} is the {query.quantity} {_place(port)}.", query, ())


def _own_impedance(circuit: Circuit, query: Query, of: Target) -> complex:
    part = of.whole(circuit)
    if part.family == "resistor" and part.value:
        return part.value
    if ohms := part.parameters.get("reactance"):
        return ohms * (1j if part.family == "inductor" else -1j)
    return spice.impedance(Circuit(parts=(part,)), query.hertz or drawn_hertz(circuit), part.nets[0], part.nets[1])


def impedance(upload: Upload, query: Query) -> Finding:
    circuit, of = upload.circuit, query.of
    if of and not query.to and of.is_whole_part and of.whole(circuit).family in ("resistor", "capacitor", "inductor"):
        ohms, assumed, place = _own_impedance(circuit, query, of), (), f"of {of}"
    else:
        port = port_of(circuit, query)
        ohms, assumed = spice.impedance_and_assumptions(circuit, query.hertz or drawn_hertz(circuit), *port)
        place = _place(port)
    if not cmath.isfinite(ohms):
        raise CannotSimulate(f"The impedance {place} is infinite.")
    at = f" at {engineering(query.hertz, 'Hz')}" if query.hertz else ""
    if query.quantity == "reactance":
        sort = "inductive" if ohms.imag > 0 else "capacitive"
        return simulated(
            abs(ohms.imag),
            "Ω",
            f"{engineering(abs(ohms.imag), 'Ω')}, {sort}, is the reactance {place}{at}.",
            query,
            assumed,
        )
    degrees = round(math.degrees(cmath.phase(ohms)), 6)
    real, imaginary = (round(part / abs(ohms or 1), 7) * abs(ohms) for part in (ohms.real, ohms.imag))
    parts = f"{engineering(real, 'Ω')} {'−' if imaginary < 0 else '+'} j{engineering(abs(imaginary), 'Ω')}"
    text = f"{engineering(abs(ohms), 'Ω')} ∠ {degrees:.4g}°, or {parts}, is the impedance {place}{at}."
    return simulated(abs(ohms), "Ω", text, query, assumed, Result(value=degrees, unit="deg", text=f"{degrees:.4g}°"))
