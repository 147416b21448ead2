"""What a circuit looks like from two of its nets, at DC."""

import math
from dataclasses import dataclass

from ..checks import islands
from ..circuit import Circuit
from ..errors import CannotSimulate
from ..topology import is_source
from .operating_point import operating_point
from .sources import is_linear, turned_off

_TEST_CURRENT, _SMALL_CURRENT = 1e-3, 1e-7  # amperes
_MOST_TEST_VOLTS = 1e6  # any more would be taken for a runaway


@dataclass(frozen=True)
class Thevenin:
    voltage: float
    """Of the first net, from the second, with nothing connected."""
    resistance: float
    """Also the load that takes the most power."""
    assumptions: tuple[str, ...]

    @property
    def norton_current(self) -> float:
        if not self.resistance:
            raise CannotSimulate("The Thévenin resistance is zero, so there is no Norton equivalent or best load.")
        return self.voltage / self.resistance

    @property
    def most_power(self) -> float:
        return self.voltage * self.norton_current / 4


def _tested(circuit: Circuit, first: str, second: str, without: tuple[str, ...], amps: float) -> Circuit:
    tested = circuit.with_added("current_source", (circuit.net(second), circuit.net(first)), amps)
    return tested.without(*(circuit.part(name).name for name in without))


def resistance(circuit: Circuit, first: str, second: str, without: tuple[str, ...] = ()) -> float:
    """With sources off and the named parts taken out; infinite if nothing joins the nets.

    Where there are diodes or transistors it is the small-signal resistance at the operating point.
    """
    idle = _tested(circuit, first, second, without, 0)
    if any((circuit.net(first) in nets) != (circuit.net(second) in nets) for nets in islands(turned_off(idle))):
        return math.inf
    if is_linear(idle):
        dead = turned_off(idle)
        most_ohms = sum(abs(part.value or 0) for part in dead.parts if part.family == "resistor")
        amps = min(_TEST_CURRENT, _MOST_TEST_VOLTS / (most_ohms or 1))
        return operating_point(dead.with_value(dead.parts[-1].name, amps)).voltage(first, second) / amps
    high, low = (
        operating_point(_tested(circuit, first, second, without, amps)).voltage(first, second)
        for amps in (_SMALL_CURRENT, -_SMALL_CURRENT)
    )
    return (high - low) / (2 * _SMALL_CURRENT)


def thevenin(circuit: Circuit, first: str, second: str, without: tuple[str, ...] = ()) -> Thevenin:
    """Name the load in `without` to take it out."""
    ohms, idle = resistance(circuit, first, second, without), _tested(circuit, first, second, without, 0)
    if math.isinf(ohms):
        raise CannotSimulate(f"No DC path joins {first} to {second}, so they have no Thévenin equivalent.")
    if is_linear(idle) and not idle.rails and sum(map(is_source, idle.parts)) == 1:
        return Thevenin(0, ohms, ())
    point = operating_point(idle)
    small = ("The circuit is not linear, so this holds only for small loads.",) * (not is_linear(idle))
    return Thevenin(point.voltage(first, second), ohms, small + point.assumptions)
