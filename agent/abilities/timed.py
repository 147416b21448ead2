"""Measure over time."""

import math

import numpy as np

from ...tools import spice, topology
from ...tools.circuit import Circuit
from ...tools.circuit.values import engineering
from ...tools.errors import CannotSimulate
from ...tools.spice.sources import is_linear, with_input
from ..memory import Upload
from ..targets import Target, Unclear
from ..toolbox import Finding
from .dc import power_finding
from .query import Query, current_probe, only_source, probe_of, simulated, two_terminal, words_for

_STATISTICS = {"peak": "the peak of", "rms": "the RMS value of", "mean": "the mean of", "ripple": "the swing of"}


def _stores(circuit: Circuit) -> list[str]:
    return [part.name for part in circuit.parts if part.family in ("capacitor", "inductor")]


def curve_of(circuit: Circuit, query: Query, probe: spice.Probe, stop: float | None = None) -> spice.Curve:
    if query.switches and query.step is not None:
        raise Unclear("I can switch or step at t = 0, but not both. Give the source's value as a change instead.")
    if query.switches:
        return spice.switching(circuit, probe, query.switches, stop)
    if query.step is None and query.before is None:
        return spice.transient(circuit, probe, stop)
    stepped = query.source if query.source and (query.quantity != "current" or query.source.is_whole_part) else None
    feeders = [name for net in stepped.nets(circuit) for name in topology.parts_on(circuit, net)] if stepped else []
    sources = [
        name for name in [stepped and stepped.part, *feeders] if name and topology.is_source(circuit.by_name[name])
    ]
    source = with_input(circuit, next(iter(sources), None))[1]
    before = source.value if query.before is None and query.step == 0 else query.before  # it is switched off
    return spice.step_response(circuit, probe, next(iter(sources), None), before or 0, query.step, stop)


def _tau(circuit: Circuit, query: Query) -> tuple[float, str, tuple[str, ...]]:
    for name, closes in query.switches.items():
        circuit = circuit.with_switch(name, closes)
    stores = _stores(circuit)
    if not stores:
        raise CannotSimulate("This circuit has no capacitor or inductor, so it has no time constant.")
    named = query.of.part if query.of and query.of.part in stores else None
    part = circuit.by_name[named or stores[0]]
    if len(stores) == 1 and part.value and is_linear(circuit):
        ohms = spice.resistance(circuit, part.nets[0], part.nets[1], (part.name,))
        if not 0 < ohms < math.inf:
            raise CannotSimulate(
                f"{part.name} sees {'an open' if ohms > 0 else 'a short'} circuit, so it has no time constant."
            )
        tau = ohms * part.value if part.family == "capacitor" else part.value / ohms
        return tau, f": {part.name} sees {engineering(ohms, 'Ω')}", ()
    probe = spice.Voltage(*part.nets[:2]) if part.family == "capacitor" else spice.Current(part.name)
    curve = curve_of(circuit, query.changed(switches={}), probe)
    return curve.time_constant, "", curve.assumptions


def time_constant(upload: Upload, query: Query) -> Finding:
    tau, why, assumptions = _tau(upload.circuit, query)
    return simulated(tau, "s", f"{engineering(tau, 's')} is the time constant{why}.", query, assumptions)


def oscillation(upload: Upload, query: Query) -> Finding:
    circuit = upload.circuit
    curve = curve_of(circuit, query, probe := probe_of(circuit, query))
    if not curve.period:
        raise CannotSimulate(f"I find that {words_for(circuit, probe)} does not oscillate.")
    value, unit = (curve.period, "s") if query.quantity == "period" else (1 / curve.period, "Hz")
    value, unit = (2 * math.pi * value, "rad/s") if query.radians and unit == "Hz" else (value, unit)
    text = f"{engineering(value, unit)} is the {query.quantity} of {words_for(circuit, probe).rstrip(',')}."
    return simulated(value, unit, text, query, curve.assumptions)


def _moment(circuit: Circuit, query: Query) -> float | None:
    return query.seconds if query.time_constants is None else query.time_constants * _tau(circuit, query)[0]


def _power(circuit: Circuit, query: Query) -> Finding:
    part, moment = two_terminal(circuit, query.of or Target(only_source(circuit).name)), _moment(circuit, query)
    probes = spice.Voltage(*part.nets[:2]), spice.Current(part.name)
    volts = curve_of(circuit, query, probes[0], moment or None)
    amps = curve_of(circuit, query, probes[1], float(volts.x[-1]))
    watts = spice.Curve(probes[0], volts.x, volts.y * np.interp(volts.x, amps.x, amps.y), (), volts.period)
    if query.statistic not in (None, "peak", "mean"):
        raise Unclear("I can give a power's peak, its mean, or its value at a time. Which would you like?")
    if moment is None:
        found, when = (watts.peak, ", at its peak") if query.statistic == "peak" else (watts.mean, ", on average")
    else:
        found, when = watts.at(moment), f" at {engineering(moment, 's')}"
    value, text = power_finding(found, part.name, query if query.of else query.changed(sense=None), when)
    return simulated(value, "W", text, query, volts.assumptions)


def _level(curve: spice.Curve, query: Query, is_signed: bool) -> float:
    if query.share is not None and query.from_share is not None:
        if abs(curve.final - curve.y[0]) < 0.05 * np.ptp(curve.y):  # a pulse train ends where it began
            return float(curve.y[0] + query.share * (max(curve.y - curve.y[0], key=abs)))
        return float(curve.y[0] + query.share * (curve.final - curve.y[0]))
    if query.share is not None:  # of the final value on the way up, and of the first on the way down
        return query.share * float(max(curve.y[0], curve.final, key=abs))
    if query.level is None:
        raise Unclear("Which level should it reach?")
    return query.level if is_signed else math.copysign(query.level, curve.peak)


def over_time(upload: Upload, query: Query) -> Finding:
    circuit = upload.circuit
    if query.quantity == "power":
        return _power(circuit, query)
    if query.of is None and query.statistic == "when" and len(stores := _stores(circuit)) == 1:
        query = query.changed(of=Target(stores[0]))
    probe, moment = probe_of(circuit, query), _moment(circuit, query)
    is_signed = (
        current_probe(circuit, query)[1] if query.quantity == "current" else not (query.of and query.of.is_whole_part)
    )
    curve, what = curve_of(circuit, query, probe, moment or None), words_for(circuit, probe)
    if query.statistic == "when":
        seconds = curve.reaches(level := _level(curve, query, is_signed))
        text = f"{engineering(seconds, 's')} is when {what} reaches {engineering(level, probe.unit)}."
        if query.from_share and query.share:
            seconds = abs(seconds - curve.reaches(_level(curve, query.changed(share=query.from_share), is_signed)))
            span = f"from {query.from_share:.0%} to {query.share:.0%}"
            text = f"{engineering(seconds, 's')} is the time that {what} takes {span}."
        return simulated(seconds, "s", text, query, curve.assumptions)
    if moment is not None:
        value, words = curve.at(moment), f"{what} at {engineering(moment, 's') if moment else 't = 0+'}"
    else:
        statistic, steady = query.statistic or "mean", curve.steady if curve.driven_period else curve
        values = {"peak": steady.peak, "rms": curve.rms, "mean": curve.mean, "ripple": float(np.ptp(curve.steady.y))}
        value, words = values[statistic], f"{_STATISTICS[statistic]} {what.rstrip(',')}"
    text = f"{engineering(value, probe.unit)} is {words}."
    return simulated(value if is_signed else abs(value), probe.unit, text, query, curve.assumptions)
