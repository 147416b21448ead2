"""Bounds on how fast and how slow a circuit can be, from which sweeps choose their ranges."""

import math

from ..circuit import Circuit, Part
from .sources import is_linear

_DEVICE_OHMS = (10.0, 1e5)  # the span of resistance that a transistor or diode may present
_FASTEST_DEVICE = 1e-9  # seconds


def _leakages(parts: tuple[Part, ...]) -> list[float]:
    """What is left of a coil's inductance when one coupled to it is loaded."""
    return [part.value * (1 - k * k) for part in parts for k in part.couplings.values() if part.value and abs(k) < 1]


def time_scales(circuit: Circuit) -> tuple[float, float]:
    """The shortest and the longest time constant, roughly, in seconds."""

    parts = circuit.unwound().parts

    def values(families: tuple[str, ...], *parasitics: str) -> list[float]:
        own = [part.value for part in parts if part.family in families]
        return [abs(value) for value in own + [p.parameters.get(key) for p in parts for key in parasitics] if value]

    ohms = values(("resistor", "potentiometer", "photoresistor", "lamp", "motor", "speaker"), "rser", "rpar")
    farads, henries = values(("capacitor",), "cpar"), values(("inductor",), "lser") + _leakages(parts)
    ohms += () if is_linear(circuit) else _DEVICE_OHMS
    ohms, farads, henries = ([min(group), sum(group)] if group else [] for group in (ohms, farads, henries))
    scales = [r * c for r in ohms for c in farads] + [henry / r for r in ohms for henry in henries]
    scales += [math.sqrt(henry * c) for henry in henries for c in farads]
    if any(part.model and part.family not in ("diode", "switch") for part in circuit.parts):
        scales += [_FASTEST_DEVICE, max(scales, default=1e-2)]
    return min(scales, default=1e-3), max(scales, default=1e-3)


def ringing_period(circuit: Circuit) -> float:
    """The shortest period at which an inductor and a capacitor could ring; infinite if none can."""
    henries, farads = (
        min((abs(part.value) for part in circuit.parts if part.family == family and part.value), default=math.inf)
        for family in ("inductor", "capacitor")
    )
    return 2 * math.pi * math.sqrt(henries * farads)
