"""Small-signal AC: frequency response, impedance and phasors."""

import cmath
import math
from dataclasses import dataclass

import numpy as np

from ..caching import unlocked_cached_property
from ..circuit import KINDS, Circuit, Part
from ..circuit.names import listed
from ..circuit.values import engineering
from ..errors import CannotSimulate, MissingValue
from ..topology import is_source
from .deck import Traces
from .operating_point import at_dc_level, operating_point, refuse_latching
from .preparation import Prepared, prepare
from .probes import Current, Probe, Voltage
from .sources import is_linear, is_signal, turned_off, with_input
from .time_scales import time_scales

_PER_DECADE, _ZOOM_POINTS = 40, 201
_MARGIN = 1000  # how far beyond the circuit's own time scales a sweep reaches
_FLAT = 0.01
_HALF_POWER = math.sqrt(0.5)


def _prepared(circuit: Circuit, drives: dict[str, complex], hertz: float | None = None) -> Prepared:
    """Only `drives` carry a signal. `hertz` gives a part with a written reactance its value."""

    def adjusted(part: Part) -> Part:
        if is_source(part):
            size, angle = cmath.polar(drives.get(part.name, 0))
            return part.changed(parameters=part.parameters | {"ac": size, "ac_phase": math.degrees(angle)})
        if part.value is None and hertz and (ohms := part.parameters.get("reactance")):
            omega = 2 * math.pi * hertz
            return part.changed(value=ohms / omega if part.kind == "inductor" else 1 / (omega * ohms))
        return part

    linear = is_linear(circuit)
    (refuse_latching if linear else operating_point)(circuit)  # refuses a bias that cannot be trusted
    biased = turned_off(circuit) if linear else circuit
    return prepare(biased.changed(parts=[adjusted(at_dc_level(part)) for part in biased.parts]), at_dc=False)


def _between(prepared: Prepared, low: float, high: float, points: int) -> Traces:
    if not 0 < low <= high < 1e15:
        raise CannotSimulate("A frequency must be above 0 Hz and below 1e15 Hz.")
    return prepared.run(f".ac lin {points} {float(low)!r} {float(high)!r}")


@dataclass(frozen=True)
class Response:
    """The output for an input of 1, as a complex number at each frequency."""

    _prepared: Prepared
    output: Probe
    frequencies: np.ndarray
    gains: np.ndarray
    assumptions: tuple[str, ...]

    def at(self, hertz: float) -> complex:
        return complex(self._prepared.trace(_between(self._prepared, hertz, hertz, 1), self.output)[0])

    def _zoomed(self, low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
        traces = _between(self._prepared, low, high, _ZOOM_POINTS)
        return traces.swept, np.abs(self._prepared.trace(traces, self.output))

    def _turning_point(self, sign: int) -> tuple[float, float] | None:
        """The frequency and gain of the highest peak (or, with -1, the deepest notch) inside the sweep."""
        frequencies, sizes = self.frequencies, np.abs(self.gains)
        at = int((sign * sizes).argmax())
        if min(sign * (sizes[at] - edge) for edge in sizes[[0, -1]]) <= 1e-4 * sizes[at]:
            return None
        for _ in range(3):
            frequencies, sizes = self._zoomed(frequencies[max(at - 1, 0)], frequencies[min(at + 1, len(sizes) - 1)])
            at = int((sign * sizes).argmax())
        return float(frequencies[at]), float(sizes[at])

    @unlocked_cached_property
    def peak(self) -> tuple[float, float] | None:
        return self._turning_point(1)

    @property
    def resonance(self) -> float:
        """Where the response peaks or, failing that, where it dips."""
        if not (found := self.peak or self._turning_point(-1)):
            raise CannotSimulate(f"{self.output} has no peak or notch, so it shows no resonance.")
        return found[0]

    @property
    def passband_gain(self) -> float:
        """A low-pass or high-pass filter's flat gain, even if it peaks; otherwise the greatest gain."""
        sizes = np.abs(self.gains)
        top = self.peak[1] if self.peak else float(sizes.max())
        (level, is_flat), (other_end, _) = sorted(
            ((end, abs(end - next_) < _FLAT * end) for end, next_ in (sizes[[0, 10]], sizes[[-1, -11]])), reverse=True
        )
        if not (is_flat or self.peak):
            raise CannotSimulate(f"The gain to {self.output} never levels off, so it has no passband or cutoff.")
        return float(level) if is_flat and other_end < level / 100 and level > top / 100 else top

    @unlocked_cached_property
    def cutoffs(self) -> list[float]:
        """Every frequency at which the gain crosses 3 dB below the passband."""
        frequencies, sizes, level = self.frequencies, np.abs(self.gains), self.passband_gain * _HALF_POWER
        for hertz, size in filter(None, (self.peak, self._turning_point(-1))):  # a sharp one falls between points
            at = int(np.searchsorted(frequencies, hertz))
            frequencies, sizes = np.insert(frequencies, at, hertz), np.insert(sizes, at, size)
        found = []
        for at in np.nonzero(np.diff(sizes > level))[0][:8]:
            span = frequencies[at : at + 2]
            for _ in range(2):
                fine, fine_sizes = self._zoomed(*span)
                step = int(np.diff(fine_sizes > level).argmax())
                span = fine[step : step + 2]
            found.append(float(span.mean()))
        return found

    @property
    def bandwidth(self) -> float:
        """Between two cutoffs, or from DC to a low-pass filter's one."""
        if len(self.cutoffs) == 2:
            return self.cutoffs[1] - self.cutoffs[0]
        if len(self.cutoffs) == 1 and abs(self.gains[0]) > abs(self.gains[-1]):
            return self.cutoffs[0]
        raise CannotSimulate(f"{self.output} has no single band with an upper edge, so it has no bandwidth.")


def frequency_response(circuit: Circuit, output: Probe, source: str | None = None) -> Response:
    """The range is chosen from the circuit. `source` is needed only where the input is not evident."""
    marked = [part.name for part in circuit.parts if is_source(part) and part.parameters.get("ac")]
    circuit, driven = with_input(circuit, source or (marked[0] if len(marked) == 1 else None))
    prepared = _prepared(circuit, {driven.name: 1})
    fastest, slowest = time_scales(circuit)
    low, high = 1 / (2 * math.pi * slowest * _MARGIN), min(_MARGIN / (2 * math.pi * fastest), 1e11)
    if any(part.kind == "opamp" or KINDS[part.kind].spice in "EGB" for part in circuit.parts):
        low /= _MARGIN  # gain multiplies a capacitance across it
    traces = prepared.run(f".ac dec {_PER_DECADE} {low!r} {max(high, 10 * low)!r}")
    driving = f"The input is {driven.name}, from net {driven.nets[0]} to net {driven.nets[1]}."
    return Response(prepared, output, traces.swept, prepared.trace(traces, output), (driving, *prepared.assumptions))


def impedance_and_assumptions(
    circuit: Circuit, hertz: float, first: str, second: str, without: tuple[str, ...] = ()
) -> tuple[complex, tuple[str, ...]]:
    nets = circuit.net(second), circuit.net(first)
    tested = circuit.with_added("current_source", nets, 0.0).without(*(circuit.part(n).name for n in without))
    prepared = _prepared(tested, {tested.parts[-1].name: 1}, hertz)
    return complex(prepared.trace(_between(prepared, hertz, hertz, 1), Voltage(first, second))[0]), prepared.assumptions


def impedance(circuit: Circuit, hertz: float, first: str, second: str, without: tuple[str, ...] = ()) -> complex:
    """Between two nets, with the named parts taken out: leave a source out to get what it sees."""
    return impedance_and_assumptions(circuit, hertz, first, second, without)[0]


@dataclass(frozen=True)
class Phasors:
    """Peak amplitudes, as the sources' are."""

    _prepared: Prepared
    _traces: Traces
    hertz: float
    assumptions: tuple[str, ...]

    def measure(self, probe: Voltage | Current) -> complex:
        return complex(self._prepared.trace(self._traces, probe)[0])


def _phase(sine: tuple[float, ...]) -> float:
    _, _, hertz, delay, _, degrees, *_ = sine
    return degrees - 360 * hertz * delay


def _drawn_frequency(circuit: Circuit, sines: dict[str, tuple[float, ...]]) -> float:
    found = {f"{arguments[2]:.9g}": arguments[2] for arguments in sines.values() if arguments[2]}
    if len(found) > 1:
        raise CannotSimulate(f"{listed(sines)} have different frequencies, so no one set of phasors holds.")
    parts = circuit.unwound().parts
    if not found and any(part.family in ("capacitor", "inductor") and part.value for part in parts):
        raise MissingValue("I need the frequency.", [])
    return next(iter(found.values()), 1.0)  # where all reactances are written, any frequency will do


def phasors(circuit: Circuit, hertz: float | None = None) -> Phasors:
    """The steady state under the drawn sources, by default at their own frequency."""
    signals = [part for part in circuit.parts if is_signal(part)]
    sines = {
        p.name: (*p.waveform.arguments, 0, 0, 0, 0)
        for p in signals
        if p.waveform and p.waveform.shape == "sin" and p.waveform.arguments[1]
    }
    if unknown := [part.name for part in signals if part.name not in sines and "ac" not in part.parameters]:
        raise MissingValue(f"I need the amplitude of {listed(unknown)}.", unknown)
    if not signals:
        raise CannotSimulate("This circuit has no AC source, so it has no phasors.")
    in_cosines = any("cos" in (part.text or "") for part in signals)
    drives = {
        part.name: cmath.rect(sines[part.name][1], math.radians(_phase(sines[part.name]) - 90 * in_cosines))
        if part.name in sines
        else cmath.rect(part.parameters["ac"], math.radians(part.parameters.get("ac_phase", 0)))
        for part in signals
    }
    hertz = hertz or _drawn_frequency(circuit, sines)
    prepared = _prepared(circuit, drives, hertz)
    basis = [f"Phases are from a {'cosine' if in_cosines else 'sine'} at {engineering(hertz, 'Hz')}."] * bool(sines)
    return Phasors(prepared, _between(prepared, hertz, hertz, 1), hertz, (*basis, *prepared.assumptions))
