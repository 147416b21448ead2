"""What a circuit does over time, from t = 0.

Every kind of start is one mechanism: the operating point of the circuit as it was before gives each
capacitor its voltage and each inductor its current.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from ..circuit import Circuit, Part, Waveform, waveforms
from ..circuit.names import listed
from ..circuit.values import engineering
from ..errors import CannotSimulate, MissingValue
from ..topology import is_source
from .curves import Curve
from .operating_point import operating_point
from .preparation import prepare
from .probes import Current, Probe
from .sources import follows_time, is_signal, with_input
from .time_scales import ringing_period, time_scales

_STEPS, _STEPS_A_CYCLE, _MOST_STEPS = 2000, 200, 200_000
_STEPS_UNGUIDED = 50_000  # where an expression in time hides how fast the circuit moves
_CYCLES = 10
_DAMPED_OUT = 10  # time constants
_NUDGE = 1e-6  # volts
_SETTLED = 2e-4  # of the whole swing


def _stores(part: Part) -> bool:
    return part.family in ("capacitor", "inductor")


def _starting_from(circuit: Circuit, before: Circuit) -> Circuit:
    if (
        not before.rails
        and not any(part.behaviour for part in before.parts)
        and all(part.value == 0 for part in before.parts if is_source(part))
    ):
        return circuit
    point = operating_point(before)

    def started(part: Part) -> Part:
        if not _stores(part) or "ic" in part.parameters:
            return part
        try:
            state = point.current(part.name) if part.kind == "inductor" else point.voltage(*part.nets)
        except CannotSimulate:
            return part  # it was cut off, so it starts empty, and the assumptions say so
        return part.changed(parameters=part.parameters | {"ic": state})

    return circuit.changed(parts=[*map(started, circuit.parts)])


def _source_times(waves: list[Waveform]) -> tuple[list[float], list[float]]:
    """The periods of the sources that repeat for ever, and how long each takes to start doing so or to end."""
    periods, lengths = [], []
    for wave in waves:
        arguments, period = waveforms.padded(wave), waveforms.period(wave)
        dies_after = _DAMPED_OUT / arguments[4] if wave.shape == "sin" and arguments[4] > 0 else 0
        lasts = waveforms.burst_length(wave) or dies_after
        periods += [period] if period and not lasts else []
        if period:
            lengths.append(waveforms.delay(wave) + lasts)
        else:
            lengths.append(max(wave.arguments[::2]) if wave.shape == "pwl" else sum(arguments[2:6]))
    return periods, lengths


def _refuse_vague_times(circuit: Circuit, stop: float | None) -> None:
    if shapeless := [p.name for p in circuit.parts if is_signal(p) and not p.waveform and p.value is None]:
        raise MissingValue(f"I need the waveform of {listed(shapeless)}.", shapeless)
    sines = {part.name: part.waveform for part in circuit.parts if part.waveform and part.waveform.shape == "sin"}
    if timeless := [name for name, wave in sines.items() if wave.arguments[1] and not waveforms.period(wave)]:
        raise MissingValue(f"I need the frequency of {listed(timeless)}.", timeless)  # ngspice would make one up
    if stop is None and (timed := [part.name for part in circuit.parts if follows_time(part)]):
        raise MissingValue(f"I need a stop time, since {listed(timed)} may change at any time.", [])
    if stop is not None and not 0 < stop < 1e9:
        raise CannotSimulate("The stop time must be above 0 s and below 1e9 s.")


def _common_period(periods: list[float]) -> float | None:
    if not periods:
        return None
    ratios = (Fraction(max(periods) / period).limit_denominator(20) for period in periods)
    return max(periods) * math.lcm(*(ratio.denominator for ratio in ratios))


def _made_definite(circuit: Circuit) -> Circuit:
    """ngspice makes a pulse's unstated edge one time step long, and lets an oscillator balance for ever."""
    edge, may_oscillate = time_scales(circuit)[0] * 1e-5, any("v+" in part.pins for part in circuit.parts)
    undriven = not any(part.waveform or "ic" in part.parameters for part in circuit.parts)
    for part in circuit.parts:
        if (wave := part.waveform) and wave.shape == "pulse":
            low, high, delay, rise, fall, *rest = wave.arguments + (0.0,) * (5 - len(wave.arguments))
            sharp = min([edge] + [time * 1e-5 for time in rest[:2] if time > 0])
            arguments = low, high, delay, rise or sharp, fall or sharp, *rest
            circuit = circuit.with_part(part.changed(waveform=wave.changed(arguments=arguments)))
        elif may_oscillate and undriven and part.family == "capacitor":
            circuit = circuit.with_parameters(part.name, ic=_NUDGE)
    return circuit


def _has_settled(curve: Curve, period: float | None) -> bool:
    swing, end = np.ptp(curve.y) + 1e-6 * abs(curve.peak) + 1e-15, curve.x[-1]
    if period:
        phases = np.linspace(0, period, 50)
        last, earlier = (
            np.interp(end - cycles * period + phases, curve.x, curve.y) for cycles in (1, round(end / period / 2))
        )
        return bool(np.abs(last - earlier).max() < 25 * _SETTLED * swing)
    late = curve.after(0.75 * end)
    keeps_going = curve.period and np.ptp(late.y) > 0.98 * np.ptp(curve.after(end / 2).y) and end > 8 * curve.period
    return bool(keeps_going or np.ptp(late.y) < _SETTLED * swing)


def _busy_until(curve: Curve) -> float:
    moving = np.abs(curve.y - curve.final) > _SETTLED * np.ptp(curve.y)
    if curve.period:
        return float(min(curve.x[-1], 20 * curve.period))
    return float(curve.x[min(np.nonzero(moving)[0].max(initial=-2) + 1, len(curve.x) - 1)])


def transient(circuit: Circuit, probe: Probe, stop: float | None = None, before: Circuit | None = None) -> Curve:
    """Without `stop`, it runs until the probe has settled or repeats.

    It starts from the steady state of `before`, or else from the parts' own `ic` parameters. With neither,
    a circuit with waveforms starts from its operating point, and one without is switched on at rest.
    """
    _refuse_vague_times(circuit, stop)
    measured = probe.on_coil(circuit) if isinstance(probe, Current) else probe
    circuit = _starting_from(circuit.unwound(), before) if before else circuit.unwound()
    waves, timed = [part.waveform for part in circuit.parts if part.waveform], any(map(follows_time, circuit.parts))
    periods, lengths = _source_times(waves)
    unset = [part.name for part in circuit.parts if _stores(part) and "ic" not in part.parameters]
    from_rest = len(unset) < sum(map(_stores, circuit.parts)) or not (waves or timed)
    prepared, period = prepare(_made_definite(circuit), at_dc=False), None if timed else _common_period(periods)
    finest = min(filter(None, [*map(waveforms.period, waves), ringing_period(circuit)])) / _STEPS_A_CYCLE
    notes = (f"{listed(unset)} held no energy at t = 0.",) * bool(from_rest and unset) + prepared.assumptions

    def run(end: float) -> Curve:
        step = min(end / (_STEPS_UNGUIDED if timed else _STEPS), finest)
        if end / step > _MOST_STEPS:
            raise CannotSimulate(f"Simulating {engineering(end, 's')} would take over {_MOST_STEPS:,} time steps.")
        traces = prepared.run(f".tran {step!r} {end!r} 0 {step!r}{' uic' * from_rest}")
        return Curve(probe, traces.swept, prepared.trace(traces, measured), notes, period)

    if stop:
        return run(stop)
    least, longest = 2 * max(lengths, default=0) + 2 * (period or 0), 0.999 * finest * _MOST_STEPS
    curve = run(max(least, min(longest, _CYCLES * (period or time_scales(circuit)[1]))))
    for _ in range(4):
        end = float(curve.x[-1])
        if not _has_settled(curve, period):
            if 4 * end > longest:
                break
            curve = run(4 * end)
        elif not period and (enough := max(least, 1.5 * _busy_until(curve))) < end / 2:
            curve = run(enough)
        else:
            return curve
    unsettled = (f"{probe} had not settled by {engineering(curve.x[-1], 's')}.",) * (not _has_settled(curve, period))
    return replace(curve, assumptions=unsettled + notes)


def step_response(
    circuit: Circuit, probe: Probe, source: str | None = None, start: float = 0, end: float | None = None,
    stop: float | None = None,
) -> Curve:  # fmt: skip
    """The input goes from `start` to `end`, by default its own value, at t = 0."""
    circuit, stepped = with_input(circuit, source)
    if end is None and not stepped.value:
        raise MissingValue(f"I need the level that {stepped.name} steps to.", [stepped.name])
    levels = start, stepped.value if end is None else end
    before, after = (circuit.with_part(stepped.changed(value=level, waveform=None)) for level in levels)
    return transient(after, probe, stop, before)


def switching(circuit: Circuit, probe: Probe, switches: dict[str, bool], stop: float | None = None) -> Curve:
    """Each named switch closes (True) or opens (False) at t = 0, after a long time the other way."""
    before = circuit
    for name, closes in switches.items():
        before, circuit = before.with_switch(name, not closes), circuit.with_switch(name, closes)
    return transient(circuit, probe, stop, before)
