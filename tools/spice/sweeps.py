"""Vary one value: sweep it, or find where it meets a target."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from ..circuit import KINDS, Circuit
from ..errors import CannotSimulate, MissingValue
from ..topology import is_source
from .curves import Curve
from .operating_point import prepare_dc, refuse_latching
from .probes import Probe

_POINTS = 200
_DECADES = {"Ω": range(-2, 10), "F": range(-13, 2), "H": range(-9, 4)}


def dc_sweep(circuit: Circuit, name: str, probe: Probe, span: tuple[float, float] | None = None) -> Curve:
    """Sweep a source, a resistor or a rail; by default from about zero to twice its value."""
    if name in circuit.rails:
        value, is_resistor = circuit.rails[name], False
    else:
        part = circuit.part(name)
        name, value, is_resistor = part.name, part.value, KINDS[part.kind].spice == "R"
        if not (is_resistor or is_source(part)):
            raise CannotSimulate(f"{name} cannot be swept: only sources, rails and resistors can.")
        circuit = circuit.with_value(name, value or 1.0).with_parameters(name, swept=1)
    if not (span or value):
        raise MissingValue(f"I need a value for {name}, or a range to sweep it over.", [name])
    low, high = sorted(map(float, span or ((value or 0) / 100 * is_resistor, 2 * (value or 0))))
    if not (low < high and math.isfinite(high - low)) or (is_resistor and low <= 0):
        raise CannotSimulate(f"{name} cannot be swept from {low:g} to {high:g}.")
    refuse_latching(circuit)
    prepared, step = prepare_dc(circuit), (high - low) / _POINTS
    traces = prepared.run(f".dc {prepared.deck.element(name)} {low!r} {high + step / 2!r} {step!r}")
    return Curve(probe, traces.swept, prepared.trace(traces, probe), prepared.assumptions)


def _remoteness(value: float, present: float) -> tuple[bool, float]:
    return value * present < 0, abs(math.log(abs(value / present) + 1e-30))


def find_value(circuit: Circuit, name: str, measure: Callable[[Circuit], float], target: float) -> float:
    """The part's value at which `measure` gives `target`; of several, the nearest to its present one."""
    from scipy.optimize import brentq  # slow to import, and no other analysis needs it

    part = circuit.part(name)

    def miss(value: float) -> float:
        return measure(circuit.with_value(part.name, float(value))) - target

    unit = KINDS[part.kind].unit
    sizes = [10.0**power for power in _DECADES.get(unit, range(-6, 4))]
    trials = sizes if unit in _DECADES else [-size for size in sizes[::-1]] + sizes
    misses, failure = {}, None
    for value in sorted({*trials, part.value or trials[0]}):
        try:
            misses[value] = miss(value)
        except MissingValue:
            raise
        except CannotSimulate as error:
            failure = error
    if not misses and failure:
        raise failure
    spans = [(a, b) for a, b in pairwise(misses) if misses[a] * misses[b] <= 0 and misses[a] != misses[b]]
    for low, high in sorted(spans, key=lambda span: _remoteness(sum(span) / 2, part.value or 1)):
        root = float(np.asarray(brentq(miss, low, high, xtol=1e-24, rtol=np.float64(1e-8))))
        if abs(miss(root)) < 1e-3 * (abs(target) or abs(misses[low]) + abs(misses[high])):  # not a pole or a jump
            return root
    least, most = min(misses.values()) + target, max(misses.values()) + target
    raise CannotSimulate(
        f"I found no value of {part.name} that gives {target:g}; those tried gave {least:.4g} to {most:.4g}."
    )
