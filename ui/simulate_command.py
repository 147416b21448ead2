"""The `simulate` command: from its options to an analysis, and from the outcome to lines or JSON."""

import cmath
import json
import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from ..tools import spice
from ..tools.circuit import KINDS, Circuit
from ..tools.circuit.kinds import TRANSISTORS
from ..tools.circuit.values import engineering, read_written
from ..tools.errors import CannotSimulate, NotInCircuit, WiresightError
from ..tools.topology import terminals

_PLAIN_UNITS = ("dB", "deg")


def _number(text: str) -> float:
    if (quantity := read_written(text)) is None:
        raise WiresightError(f"{text} is not a number such as 4k7, 10ms or 1kHz.")
    return quantity.value


@dataclass(frozen=True)
class Request:
    circuit: Circuit
    probe_text: str | None
    part: str | None
    at: str | None
    start: str | None
    end: str | None
    stop: str | None
    without: tuple[str, ...]
    switches: dict[str, bool] = field(default_factory=dict)

    def with_settings(self, settings: list[str]) -> "Request":
        circuit, switches = self.circuit, {}
        for name, _, value in (setting.partition("=") for setting in settings):
            owner, _, parameter = name.rpartition(".")
            if value in ("opens", "closes"):
                switches[name] = value == "closes"
            elif value in ("open", "closed"):
                circuit = circuit.with_switch(name, value == "closed")
            elif owner and parameter in ("ic", "beta", "position", "w", "l", "ac", "ac_phase"):
                circuit = circuit.with_parameters(owner, **{parameter: _number(value)})
            else:
                try:
                    circuit = circuit.with_value(circuit.part(name).name, _number(value))
                except NotInCircuit:
                    circuit = circuit.with_rail(circuit.net(name), _number(value))
        return replace(self, circuit=circuit, switches=switches)

    @property
    def probe(self) -> spice.Probe:
        return spice.read_probe(_needed(self.probe_text, "--probe, such as V(out)"), self.circuit)

    @property
    def port(self) -> tuple[str, str]:
        if not isinstance(probe := self.probe, spice.Voltage):
            raise WiresightError("This analysis needs two nets: --probe V(a,b).")
        return probe.net, probe.reference


def _needed(text: str | None, option: str) -> str:
    if text is None:
        raise WiresightError(f"This analysis needs {option}.")
    return text


def _optional(text: str | None) -> float | None:
    return None if text is None else _number(text)


@dataclass
class Report:
    assumptions: tuple[str, ...] = ()
    figures: dict[str, tuple[Any, str]] = field(default_factory=dict)
    """Each a value and its unit."""
    points: dict[str, list[float]] = field(default_factory=dict)

    def add(self, name: str, unit: str, measure: Callable[[], Any]) -> None:
        """A figure that this circuit does not have is left out."""
        try:
            if (value := measure()) is not None:
                self.figures[name] = value, unit
        except CannotSimulate:
            pass

    def add_complex(self, name: str, unit: str, value: complex) -> None:
        self.figures |= {name: (abs(value), unit), "phase": (math.degrees(cmath.phase(value)), "deg")}

    def as_json(self) -> str:
        results = {name: {"value": value, "unit": unit} for name, (value, unit) in self.figures.items()}
        return json.dumps(
            {"results": results, "points": self.points, "assumptions": self.assumptions}, ensure_ascii=False
        )

    def as_text(self) -> str:
        def shown(value: Any, unit: str) -> str:
            return (
                value
                if isinstance(value, str)
                else f"{value:.4g} {unit}"
                if unit in _PLAIN_UNITS
                else engineering(value, unit)
            )

        lines = [f"{name}: {shown(*figure)}" for name, figure in self.figures.items()]
        return "\n".join(lines + [f"Assumed: {line}" for line in self.assumptions])


def _op(request: Request) -> Report:
    point = spice.operating_point(request.circuit)
    made = Report(point.assumptions)
    if request.probe_text:
        made.figures[str(request.probe)] = point.measure(request.probe), request.probe.unit
        return made
    for net in request.circuit.nets:
        made.add(f"V({net})", "V", lambda net=net: point.voltage(net))
    for part in request.circuit.parts:
        has_two = len(terminals(part)) == 2
        for pin in part.pin_order[: 1 if has_two else None]:
            way = "from {} to {}".format(*part.nets) if has_two else f"into {pin}"
            made.add(f"I({part.name}) {way}", "A", lambda part=part, pin=pin: point.current(part.name, pin))
        made.figures[f"P({part.name}) absorbed"] = point.power(part.name), "W"
        if part.kind in TRANSISTORS:
            made.figures[f"region of {part.name}"] = point.region(part.name), ""
    return made


def _sweep(request: Request) -> Report:
    has_span = request.start or request.end
    span = (_optional(request.start) or 0, _number(_needed(request.end, "--to"))) if has_span else None
    curve = spice.dc_sweep(request.circuit, name := _needed(request.part, "--part"), request.probe, span)
    rows = zip(curve.x[::20].tolist(), curve.y[::20].tolist(), strict=True)
    figures = {f"{curve.probe} at {name} = {x:.4g}": (y, curve.probe.unit) for x, y in rows}
    return Report(curve.assumptions, figures, {name: curve.x.tolist(), str(curve.probe): curve.y.tolist()})


def _ac(request: Request) -> Report:
    response = spice.frequency_response(request.circuit, request.probe, request.part)
    phases = [math.degrees(cmath.phase(gain)) for gain in response.gains]
    points = {
        "frequency": response.frequencies.tolist(),
        "gain": abs(response.gains).tolist(),
        "phase": phases,
    }
    made = Report(response.assumptions, points=points)
    if request.at:
        made.add_complex("gain", "", gain := response.at(_number(request.at)))
        made.add("gain in dB", "dB", lambda: 20 * math.log10(abs(gain)) if gain else None)
        return made
    made.figures["passband gain"] = response.passband_gain, ""
    made.figures |= {f"cutoff {n}": (hertz, "Hz") for n, hertz in enumerate(response.cutoffs, 1)}
    made.add("bandwidth", "Hz", lambda: response.bandwidth)
    made.add("resonance", "Hz", lambda: response.resonance)
    return made


def _phasor(request: Request) -> Report:
    found = spice.phasors(request.circuit, _optional(request.at))
    made = Report(found.assumptions)
    made.add_complex(str(request.probe), request.probe.unit, found.measure(request.probe))
    return made


def _impedance(request: Request) -> Report:
    hertz = _number(_needed(request.at, "--at, a frequency"))
    ohms, assumptions = spice.impedance_and_assumptions(request.circuit, hertz, *request.port, request.without)
    (made := Report(assumptions)).add_complex("impedance", "Ω", ohms)
    return made


def _over_time(curve: spice.Curve, at: float | None) -> Report:
    made, unit = (
        Report(curve.assumptions, points={"time": curve.x.tolist(), str(curve.probe): curve.y.tolist()}),
        curve.probe.unit,
    )
    if at is not None:
        made.figures[f"{curve.probe} at {engineering(at, 's')}"] = curve.at(at), unit
        return made
    made.figures |= {
        "peak": (curve.peak, unit),
        "final": (curve.final, unit),
        "RMS": (curve.rms, unit),
        "mean": (curve.mean, unit),
    }
    made.add("time constant", "s", lambda: curve.time_constant)
    made.add("frequency", "Hz", lambda: curve.period and 1 / curve.period)
    return made


def _transient(request: Request) -> Report:
    stop = _optional(request.stop) or _optional(request.at) or None
    if request.switches:
        return _over_time(
            spice.switching(request.circuit, request.probe, request.switches, stop), _optional(request.at)
        )
    return _over_time(spice.transient(request.circuit, request.probe, stop), _optional(request.at))


def _step(request: Request) -> Report:
    levels = _optional(request.start) or 0, _optional(request.end)
    stop = _optional(request.stop) or _optional(request.at) or None
    return _over_time(
        spice.step_response(request.circuit, request.probe, request.part, *levels, stop),
        _optional(request.at),
    )


def _thevenin(request: Request) -> Report:
    found = spice.thevenin(request.circuit, *request.port, request.without)
    made = Report(
        found.assumptions,
        {"Thévenin voltage": (found.voltage, "V"), "resistance, and best load": (found.resistance, "Ω")},
    )
    made.add("Norton current", "A", lambda: found.norton_current)
    made.add("power in the best load", "W", lambda: found.most_power)
    return made


def _find(request: Request) -> Report:
    part, probe = request.circuit.part(_needed(request.part, "--part")), request.probe
    target = _number(_needed(request.end, "--to, the target"))
    value = spice.find_value(
        request.circuit, part.name, lambda tried: spice.operating_point(tried).measure(probe), target
    )
    solved = spice.operating_point(request.circuit.with_value(part.name, value))
    return Report(solved.assumptions, {part.name: (value, KINDS[part.kind].unit)})


def _formula(request: Request) -> Report:
    from ..tools.formula import formula  # SymPy is slow to import

    all_given = all(part.value is not None for part in request.circuit.parts if KINDS[part.kind].unit)
    return Report((), {"formula": (str(formula(request.circuit, request.probe, all_letters=all_given)), "")})


_ANALYSES = {
    run.__name__[1:]: run
    for run in (_op, _sweep, _ac, _phasor, _impedance, _transient, _step, _thevenin, _find, _formula)
}


def report(analysis: str, request: Request) -> Report:
    if request.switches and analysis != "transient":
        raise WiresightError("A switch that opens or closes needs the transient analysis.")
    if analysis not in ("thevenin", "impedance"):  # there the port may be the very part that is taken out
        circuit = request.circuit.without(*(request.circuit.part(name).name for name in request.without))
        request = replace(request, circuit=circuit)
    return _ANALYSES[analysis](request)
