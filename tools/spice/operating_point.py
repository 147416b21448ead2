"""The DC operating point: capacitors open, inductors shorted, signals at their DC level."""

import math
from dataclasses import dataclass
from functools import reduce

from ..circuit import GROUND, Circuit, Part
from ..circuit.device_models import semiconductor_model
from ..circuit.kinds import BIPOLARS, FETS
from ..errors import CannotSimulate
from ..topology import terminals
from .deck import Traces
from .preparation import Prepared, prepare
from .probes import Current, Probe, Voltage
from .sources import follows_time, turned_off

_NOISE_AMPS, _NOISE_VOLTS = 1e-13, 1e-10
_ROUNDING = 1e-12  # of the terms of a sum
_CONDUCTING = 1e-7  # amperes
_NUDGE = 1e-3  # volts


def _settled(value: float, noise: float) -> float:
    return float(value) if abs(value) > noise else 0.0


def _threshold(fet: Part, body_bias: float) -> float:
    """As for an N-channel device."""
    model = semiconductor_model(fet)[0]
    if "jfet" in fet.kind:
        return model.get("vto", -2)
    at_zero, potential = model.get("vto", model.get("vth0", 0)), model.get("phi", 0.6)
    shift = model.get("gamma", 0) * (math.sqrt(max(0, potential + body_bias)) - math.sqrt(potential))
    return (at_zero if fet.kind == "nmos" else -at_zero) + shift


@dataclass(frozen=True)
class OperatingPoint:
    _prepared: Prepared
    _traces: Traces
    assumptions: tuple[str, ...]

    @property
    def reference(self) -> str:
        """The net at 0 V: ground, or the one chosen where none is marked."""
        return self._prepared.reference

    def measure(self, probe: Probe) -> float:
        noise = _NOISE_AMPS if isinstance(probe, Current) else _NOISE_VOLTS
        return _settled(self._prepared.trace(self._traces, probe)[0], noise)

    def voltage(self, net: str, reference: str = GROUND) -> float:
        return self.measure(Voltage(net, reference))

    def current(self, name: str, pin: str | None = None) -> float:
        """Into that pin of the part; without one, into its first pin."""
        return self.measure(Current(name, pin))

    def power(self, name: str) -> float:
        """What the part absorbs; negative where it delivers."""
        part = self._prepared.given.part(name)
        flows = [
            _settled(self._traces.current(each.name, pin)[0], _NOISE_AMPS) * self._traces.voltage(net)[0]
            for each in part.coils or (part,)
            for pin, net in each.pins.items()
        ]
        return _settled(sum(flows), _ROUNDING * sum(map(abs, flows)))

    def region(self, name: str) -> str:
        part = self._prepared.given.part(name)
        if part.kind not in BIPOLARS | FETS:
            raise CannotSimulate(f"{name} is not a transistor, so it has no operating region.")
        sign = 1 if part.kind.startswith("n") else -1
        first, control, second, *body = (sign * self._traces.voltage(net)[0] for net in terminals(part))
        low, high = sorted((first, second))
        if part.kind in BIPOLARS:
            if control <= low or max(abs(self.current(name, pin)) for pin in part.pins) < _CONDUCTING:
                return "cutoff"
            both_conduct = control - high > 0.65 * (control - low)
            return "saturation" if both_conduct else "active" if first > second else "reverse active"
        overdrive = control - low - _threshold(part, low - body[0] if body else 0)
        return "cutoff" if overdrive <= 0 else "saturation" if high - low >= overdrive else "triode"


def _signal_assumption(part: Part) -> list[str]:
    if follows_time(part):
        return [f"{part.name} is as it is at t = 0."]
    is_signal = part.waveform or part.kind.startswith("ac_")
    if not is_signal or part.value is not None:
        return []
    return [f"{part.name} is at its {'starting' if part.waveform and part.waveform.shape != 'sin' else 'DC'} level."]


def at_dc_level(part: Part) -> Part:
    """ngspice would take a sine's value at t = 0, which a phase makes differ from its mean."""
    if part.behaviour and follows_time(part):  # in a DC sweep, ngspice's time is the swept value
        return part.changed(behaviour=part.behaviour.changed(expression=part.behaviour.expression.replace("time", "0")))
    if part.waveform and part.waveform.shape == "sin" and part.value is None:
        return part.changed(value=part.waveform.arguments[0])
    return part


def _without_idle_values(part: Part) -> Part:
    """At DC a capacitor's or inductor's value changes nothing, so a missing one need not be asked for."""
    return part.changed(value=1.0) if part.family in ("capacitor", "inductor") and part.value is None else part


def prepare_dc(circuit: Circuit) -> Prepared:
    return prepare(circuit.changed(parts=[_without_idle_values(at_dc_level(part)) for part in circuit.parts]))


def _refuse_unstable(opamp: Part, circuit: Circuit, traces: Traces) -> None:
    """With positive feedback the equations still balance, at a point where no real op-amp would stay."""
    output, inputs = traces.voltage(opamp.pins["out"])[0], (opamp.pins["in+"], opamp.pins["in-"])
    error = traces.voltage(*inputs)[0]
    if abs(error) < _NUDGE:
        nudged = circuit.with_added("voltage_source", (opamp.pins["out"], GROUND), float(output) + _NUDGE)
        inputs_kept = nudged.with_added("voltmeter", inputs, None).without(opamp.name)
        if prepare_dc(inputs_kept).run(".op").voltage(*inputs)[0] > error + _NOISE_VOLTS:
            raise CannotSimulate(
                f"{opamp.name} has positive feedback, so it latches at whichever rail it last reached."
            )


def operating_point(circuit: Circuit) -> OperatingPoint:
    """Raises CannotSimulate, or MissingValue where the user can supply what is lacking."""
    prepared = prepare_dc(circuit)
    traces = prepared.run(".op")
    for part in circuit.parts:
        if part.kind == "opamp":
            _refuse_unstable(part, circuit, traces)
    signals = [line for part in circuit.parts for line in _signal_assumption(part)]
    return OperatingPoint(prepared, traces, (*prepared.assumptions, *signals))


def refuse_latching(circuit: Circuit) -> None:
    """For analyses that would otherwise take an op-amp's unstable balance for its bias."""
    if any(part.kind == "opamp" for part in circuit.parts):
        unset = (p.name for p in circuit.parts if p.family == "resistor" and p.value is None)
        operating_point(turned_off(reduce(lambda c, name: c.with_value(name, 1e3), unset, circuit)))
