"""Measure in the sinusoidal steady state."""

import cmath
import math
from contextlib import suppress

import numpy as np

from ...tools import spice, topology
from ...tools.circuit import Circuit, waveforms
from ...tools.circuit.values import engineering
from ...tools.errors import CannotSimulate, MissingValue
from ...tools.spice.sources import with_input
from ..answer import Plot, Result
from ..memory import Upload
from ..targets import Target, Unclear, sentence
from ..toolbox import Finding
from .dc import power_finding
from .query import Query, one_net, only_source, probe_of, simulated, two_terminal, words_for


def _has_reactance(circuit: Circuit) -> bool:
    return any(part.family in ("capacitor", "inductor", "transformer") and part.value for part in circuit.parts)


def drawn_hertz(circuit: Circuit) -> float:
    """The sources' own frequency. Where no part needs one, any will do."""
    periods = {waveforms.period(p.waveform) for p in circuit.parts if p.waveform and p.waveform.shape == "sin"}
    if len(periods) == 1 and (period := periods.pop()):
        return 1 / period
    if _has_reactance(circuit):
        raise MissingValue("I need the frequency.", [])
    return 1.0


def _input(circuit: Circuit, query: Query) -> tuple[str | None, str | None]:
    """The source that drives a response, and the net that it is compared with if that is not the source's own."""
    if not query.source or (query.source.is_whole_part and topology.is_source(query.source.whole(circuit))):
        return query.source and query.source.part, None
    net = one_net(circuit, query.source)
    feeders = [name for name in topology.parts_on(circuit, net) if circuit.by_name[name].family == "voltage_source"]
    return (feeders[0], None) if len(feeders) == 1 and circuit.by_name[feeders[0]].nets[0] == net else (None, net)


def _response(circuit: Circuit, query: Query) -> spice.Response:
    return spice.frequency_response(circuit, probe_of(circuit, query), _input(circuit, query)[0])


def _angle(value: complex, query: Query) -> tuple[float, str, str]:
    degrees = round(math.degrees(cmath.phase(value)), 6) + 0.0
    return (
        (math.radians(degrees), "rad", f"{math.radians(degrees):.4g} rad")
        if query.radians
        else (degrees, "deg", f"{degrees:.4g}°")
    )


def _gain_at(circuit: Circuit, query: Query, response: spice.Response) -> tuple[complex, str]:
    """With no frequency: at DC if that passes, or else in the middle of the passband."""
    hertz, sizes = query.hertz, np.abs(response.gains)
    if hertz is None and query.statistic == "peak":
        hertz = response.peak[0] if response.peak else float(response.frequencies[sizes.argmax()])
    if hertz is None and query.quantity == "phase":
        hertz = drawn_hertz(circuit)
    if hertz is None:
        passes_dc = sizes[0] > 0.5 * sizes[10] and sizes[0] > 1e-9
        band = np.nonzero(sizes > 0.99 * sizes.max())[0]
        middle = response.peak[0] if response.peak and not passes_dc else response.frequencies[band[len(band) // 2]]
        hertz = float(response.frequencies[0] if passes_dc else middle)
        where = "" if not _has_reactance(circuit) else " at DC" if passes_dc else " in the passband"
    else:
        where = f" at {engineering(hertz, 'Hz')}" * _has_reactance(circuit)
    gain = response.at(hertz)
    if base := _input(circuit, query)[1]:
        if not (given := spice.frequency_response(circuit, spice.Voltage(base)).at(hertz)):
            raise CannotSimulate(f"No signal reaches net {base}, so there is no gain from it.")
        gain /= given
    return gain, where


def gain(upload: Upload, query: Query) -> Finding:
    response = _response(upload.circuit, query)
    (value, where), output = _gain_at(upload.circuit, query, response), words_for(upload.circuit, response.output)
    angle, angle_unit, angle_text = _angle(value, query)
    if query.quantity == "phase":
        sense = "leads" if angle > 0 else "lags" if angle else "is in phase with"
        return simulated(
            angle, angle_unit, f"{angle_text}: {output} {sense} the input{where}.", query, response.assumptions
        )
    if not value:
        return simulated(
            None if query.db else 0.0, "", sentence(f"{output} gets no signal{where}."), query, response.assumptions
        )
    has_a_sign = where in ("", " at DC", " in the passband") and abs(value.imag) < 0.3 * abs(value.real)
    ratio, db = math.copysign(abs(value), value.real if has_a_sign else 1), 20 * math.log10(abs(value))
    sizes = f"{db:.4g} dB ({ratio:.4g})" if query.db else f"{ratio:.4g} ({db:.4g} dB)"
    text = f"{sizes} is the gain to {output.rstrip(',')}{where}{f', with a phase of {angle_text}' * (not has_a_sign)}."
    phase = Result(value=angle, unit=angle_unit, text=angle_text)
    return simulated(db if query.db else ratio, "dB" * query.db, text, query, response.assumptions, phase)


def _tuned(circuit: Circuit, query: Query) -> spice.Response:
    """A resonance shows truest as a peak: in what a series circuit draws, or in the voltage across a tank."""
    if coil := next((part for part in circuit.parts if part.family == "inductor"), None):
        with suppress(CannotSimulate):
            driven, source = with_input(circuit, _input(circuit, query)[0])
            probe = spice.Current(source.name) if source.family == "voltage_source" else spice.Voltage(*source.nets)
            for tried in (probe, spice.Voltage(*coil.nets)):
                response = spice.frequency_response(driven, tried, source.name)
                if response.peak and len(response.cutoffs) == 2:
                    return response
    return _response(circuit, query)


def band(upload: Upload, query: Query) -> Finding:
    circuit = upload.circuit
    is_tuned = query.quantity in ("resonance", "quality") or (query.quantity == "bandwidth" and not query.of)
    response = _tuned(circuit, query) if is_tuned else _response(circuit, query)
    unit, scale = ("rad/s", 2 * math.pi) if query.radians else ("Hz", 1)
    if query.quantity == "quality":
        if len(response.cutoffs) != 2:
            raise CannotSimulate("The response has no band around a resonance, so I cannot give a Q factor.")
        factor = response.resonance / response.bandwidth
        text = f"{factor:.4g} is the Q factor: the resonant frequency over the bandwidth."
        return simulated(factor, "", text, query, response.assumptions)
    if query.quantity == "cutoff":
        output = words_for(circuit, response.output)
        found = {None: response.cutoffs, "lower": response.cutoffs[:1], "upper": response.cutoffs[-1:]}[query.edge]
        if not found:
            raise CannotSimulate(sentence(f"{output} never falls by 3 dB, so it has no cutoff."))
        words = f"{'is' if len(found) == 1 else 'are'} where {output} is 3 dB down"
    else:
        found = [response.resonance if query.quantity == "resonance" else response.bandwidth]
        words = "is the resonant frequency" if query.quantity == "resonance" else "is the bandwidth, at 3 dB down"
    first, *others = (Result(value=hertz * scale, unit=unit, text=engineering(hertz * scale, unit)) for hertz in found)
    text = f"{' and '.join(result.text for result in (first, *others))} {words}."
    return simulated(first.value, unit, text, query, response.assumptions, *others)


def phasor(upload: Upload, query: Query) -> Finding:
    circuit = upload.circuit
    found = spice.phasors(circuit, query.hertz)
    if query.quantity == "power":
        part = two_terminal(circuit, query.of or Target(only_source(circuit).name))
        volts, amps = found.measure(spice.Voltage(*part.nets[:2])), found.measure(spice.Current(part.name))
        value, text = power_finding(
            (volts * amps.conjugate()).real / 2,
            part.name,
            query if query.of else query.changed(sense=None),
            ", on average",
        )
        return simulated(value, "W", text, query, ("Source amplitudes are peak values.", *found.assumptions))
    if query.quantity not in ("voltage", "current"):
        raise Unclear(f"The {query.quantity} changes through each cycle. At what time do you want it?")
    value = found.measure(probe := probe_of(circuit, query))
    scale, sort = {"rms": (0.5**0.5, "RMS"), "ripple": (2, "peak to peak")}.get(query.statistic or "", (1, "peak"))
    angle, angle_unit, angle_text = _angle(value, query)
    what = words_for(circuit, probe).rstrip(",")
    text = f"{engineering(abs(value) * scale, probe.unit)} {sort} ∠ {angle_text} is {what}."
    phase = Result(value=angle, unit=angle_unit, text=angle_text)
    return simulated(abs(value) * scale, probe.unit, text, query, found.assumptions, phase)


def bode(circuit: Circuit, query: Query, low: float | None, high: float | None) -> tuple[list[Plot], tuple[str, ...]]:
    response = _response(circuit, query)
    shown = (response.frequencies >= (low or 0)) & (response.frequencies <= (high or np.inf))
    hertz, gains = response.frequencies[shown].tolist(), response.gains[shown]
    curves = {
        f"Gain to {response.output} (dB)": 20 * np.log10(np.abs(gains).clip(1e-15)),
        f"Phase of {response.output} (°)": np.degrees(np.unwrap(np.angle(gains))),
    }
    plots = [
        Plot(x_label="Frequency (Hz)", y_label=n, x=hertz, y=y.tolist(), logarithmic_x=True) for n, y in curves.items()
    ]
    return plots, response.assumptions
