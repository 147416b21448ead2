"""What ngspice would get wrong about a waveform as LTspice means it: a count of cycles, and a pulse of no width."""

import math

from .model import Waveform

_BEFORE_COUNT = {"sin": 6, "pulse": 7}  # arguments


def padded(wave: Waveform) -> tuple[float, ...]:
    """Its arguments, with zeros for those left out."""
    return (*wave.arguments, *[0.0] * 8)


def period(wave: Waveform) -> float:
    """Zero where it does not repeat."""
    arguments = padded(wave)
    if wave.shape == "sin":
        return 1 / arguments[2] if arguments[2] > 0 else 0
    return max(arguments[6], 0) if wave.shape == "pulse" else 0


def delay(wave: Waveform) -> float:
    return wave.arguments[0] if wave.shape == "pwl" else padded(wave)[3 if wave.shape == "sin" else 2]


def burst_length(wave: Waveform) -> float:
    """How long its count of cycles lasts; zero where it has none."""
    return period(wave) and period(wave) * max(padded(wave)[_BEFORE_COUNT[wave.shape]], 0)


def endless(wave: Waveform) -> Waveform:
    """As ngspice can run it, which is without a count of cycles."""
    arguments = list(wave.arguments[: _BEFORE_COUNT.get(wave.shape)])
    if wave.shape == "pulse" and period(wave) and not arguments[5]:
        arguments[5] = period(wave) * 1e-9  # ngspice would take zero for the whole run, and a triangle for a step
    return wave.changed(arguments=arguments)


def stopper(wave: Waveform) -> Waveform | None:
    """What to add to `endless` to hold it still once the count of cycles is over."""
    if not (length := burst_length(wave)):
        return None
    if wave.shape == "pulse":
        low, high, start, *shape = endless(wave).arguments
        return wave.changed(arguments=(0, low - high, start + length, *shape))
    _, amplitude, hertz, start, damping, degrees = wave.arguments[:6]
    amplitude, degrees = amplitude * math.exp(min(-damping * length, 50)), (degrees + 360 * hertz * length) % 360
    held = amplitude * math.sin(math.radians(degrees))
    return wave.changed(arguments=(held, -amplitude, hertz, start + length, damping, degrees))
