"""Choose the analysis that a query needs."""

from collections.abc import Callable
from dataclasses import replace

from ...tools.circuit import Circuit
from ...tools.circuit.values import engineering
from ...tools.spice.sources import is_linear, is_signal, with_input
from ...tools.topology import is_source
from ..memory import Upload
from ..targets import Target, Unclear
from ..toolbox import Finding
from . import ac, dc, ports, timed
from .query import Query

Measurer = Callable[[Upload, Query], Finding]
_BY_QUANTITY: dict[str, Measurer] = {
    quantity: measurer
    for measurer, quantities in {
        dc.region: "region",
        ports.resistance: "resistance",
        ports.equivalent: "thevenin open_voltage norton best_load best_power",
        ports.impedance: "impedance reactance",
        ports.storage: "capacitance inductance",
        ac.gain: "gain phase",
        ac.band: "cutoff bandwidth resonance quality",
        timed.time_constant: "time_constant",
        timed.oscillation: "frequency period",
    }.items()
    for quantity in quantities.split()
}


def has_only_signals(circuit: Circuit) -> bool:
    """Then the DC answer is zero, and not what anyone means."""
    sources = list(filter(is_source, circuit.parts))
    sines = (p.waveform.shape == "sin" and not p.waveform.arguments[0] if p.waveform else is_signal(p) for p in sources)
    return bool(sources) and not circuit.rails and all(sines) and not any(part.value for part in sources)


def _stored(upload: Upload, query: Query) -> Finding:
    stores = [part for part in upload.circuit.parts if part.family in ("capacitor", "inductor")]
    part = query.of.whole(upload.circuit) if query.of else stores[0] if len(stores) == 1 else None
    if part not in stores or not part or (query.quantity == "charge" and part.family != "capacitor"):
        raise Unclear(f"Which {'capacitor' if query.quantity == 'charge' else 'capacitor or inductor'} do you mean?")
    if part.value is None:
        raise Unclear(f"I need the value of {part.name}.")
    quantity = "voltage" if part.family == "capacitor" else "current"
    if query.statistic == "when" and query.quantity == "energy":
        level, share = query.level and abs(2 * query.level / part.value) ** 0.5, query.share and abs(query.share) ** 0.5
        query = query.changed(level=level, share=share)
    elif query.statistic == "when":
        query = query.changed(level=query.level and query.level / part.value)
    found = measured(upload, query.changed(quantity=quantity, of=Target(part.name)))
    if query.statistic == "when" or not isinstance(state := found.value, float):
        return found
    value, unit = (part.value * abs(state), "C") if query.quantity == "charge" else (part.value * state**2 / 2, "J")
    return replace(
        found, value=value, unit=unit, text=f"{engineering(value, unit)} is stored in {part.name}. {found.text}"
    )


def _for_signal(circuit: Circuit, query: Query) -> Measurer:
    """For a voltage, a current or a power."""
    has_waves, is_alternating = any(part.waveform for part in circuit.parts), has_only_signals(circuit)
    is_instant = query.seconds is not None or query.time_constants is not None or query.statistic == "when"
    if (
        is_instant
        or (query.quantity, query.statistic, bool(query.hertz)) == ("power", "peak", False)
        and has_waves
        or (query.is_timed and (query.switches or query.step is not None))
    ):
        return timed.over_time
    if query.hertz or query.statistic == "ac" or (is_alternating and is_linear(circuit) and query.statistic != "mean"):
        return ac.phasor
    if is_alternating or query.statistic in ("peak", "ripple") or (query.statistic and has_waves):
        return timed.over_time
    return {"voltage": dc.voltage, "current": dc.current, "power": dc.power}[query.quantity]


def is_at_dc(circuit: Circuit, query: Query) -> bool:
    """Then one simulation serves every part."""
    return query.quantity not in _BY_QUANTITY and not (
        query.hertz or query.statistic or query.is_timed or has_only_signals(circuit)
    )


def measured(upload: Upload, query: Query) -> Finding:
    if query.quantity in ("energy", "charge"):
        return _stored(upload, query)
    if query.quantity == "resistance" and query.hertz:
        return ports.impedance(upload, query.changed(quantity="impedance"))
    if query.step is not None and not query.is_timed and query.quantity in ("voltage", "current", "power"):
        circuit, source = with_input(upload.circuit, query.source and query.source.part)  # long after the step
        return measured(Upload(circuit.with_value(source.name, query.step)), query.changed(step=None, before=None))
    return (_BY_QUANTITY.get(query.quantity) or _for_signal(upload.circuit, query))(upload, query)
