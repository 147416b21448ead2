"""Bounds on how fast and how slow a circuit can be, from which sweeps choose their ranges."""

import math

from ..circuit import Circuit
from .sources import is_linear

_DEVICE_OHMS = (10.0, 1e5)  # the span of resistance that a transistor or diode may present
_FASTEST_DEVICE = 1e-9  # seconds


def time_scales(circuit: Circuit) -> tuple[float, float]:
    """The shortest and the longest time constant, roughly, in seconds."""

    def values(unit_kinds: tuple[str, ...]) -> list[float]:
        return [abs(part.value) for part in circuit.parts if part.family in unit_kinds and part.value]

    ohms = values(("resistor", "potentiometer", "photoresistor", "lamp", "motor", "speaker"))
    farads = values(("capacitor",))
    henries = values(("inductor",)) + [p.parameters["l1"] for p in circuit.parts if "l1" in p.parameters]
    ohms += () if is_linear(circuit) else _DEVICE_OHMS
    ohms, farads, henries = ([min(group), sum(group)] if group else [] for group in (ohms, farads, henries))
    scales = [r * c for r in ohms for c in farads] + [henry / r for r in ohms for henry in henries]
    scales += [math.sqrt(henry * c) for henry in henries for c in farads]
    if any(part.model and part.family != "diode" for part in circuit.parts):
        scales += [_FASTEST_DEVICE, max(scales, default=1e-2)]
    return min(scales, default=1e-3), max(scales, default=1e-3)


def ringing_period(circuit: Circuit) -> float:
    """The shortest period at which an inductor and a capacitor could ring; infinite if none can."""
    periods = [
        2 * math.pi * math.sqrt(henries * farads)
        for henries in {part.value for part in circuit.parts if part.kind == "inductor" and part.value}
        for farads in {part.value for part in circuit.parts if part.family == "capacitor" and part.value}
    ]
    return min(periods, default=math.inf)
