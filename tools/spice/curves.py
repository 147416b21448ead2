"""A simulated quantity against time or a swept value, and what can be measured on it."""

import math
from dataclasses import dataclass

import numpy as np

from ..errors import CannotSimulate
from .probes import Probe


@dataclass(frozen=True)
class Curve:
    probe: Probe
    x: np.ndarray
    y: np.ndarray
    assumptions: tuple[str, ...] = ()
    driven_period: float | None = None
    """After which the sources all repeat, if they do."""

    def at(self, x: float) -> float:
        if not min(0, self.x[0]) <= x <= self.x[-1] + 1e-9 * abs(self.x[-1]):
            raise CannotSimulate(f"{x:g} is outside the simulated range, {self.x[0]:g} to {self.x[-1]:g}.")
        return float(np.interp(x, self.x, self.y))

    @property
    def final(self) -> float:
        return float(self.y[-1])

    @property
    def peak(self) -> float:
        """The value furthest from zero."""
        return float(self.y[np.abs(self.y).argmax()])

    def crossings(self, level: float) -> np.ndarray:
        at = np.nonzero(np.diff(self.y > level))[0]
        return self.x[at] + (level - self.y[at]) / (self.y[at + 1] - self.y[at]) * (self.x[at + 1] - self.x[at])

    def reaches(self, level: float) -> float:
        """Where it first does, other than in jumping past it at the very start."""
        if not len(found := self.crossings(level)):
            raise CannotSimulate(f"{self.probe} never reaches {level:g} {self.probe.unit}.")
        return float(found[int(len(found) > 1 and found[0] < 1e-5 * found[1])])

    def after(self, x: float) -> "Curve":
        later = self.x > x
        return Curve(self.probe, np.append(x, self.x[later]), np.append(self.at(x), self.y[later]), self.assumptions)

    @property
    def period(self) -> float | None:
        """Of the oscillation that it ends in, if it does."""
        if self.driven_period:
            return self.driven_period if self.x[-1] >= self.driven_period else None
        late = self.after(self.x[-1] / 2)
        if np.ptp(late.y) <= 1e-3 * np.abs(self.y).max():
            return None
        times = late.crossings((late.y.max() + late.y.min()) / 2)[::-2]
        return float((times[0] - times[-1]) / (len(times) - 1)) if len(times) > 2 else None

    @property
    def steady(self) -> "Curve":
        """The last whole cycle of an oscillation; otherwise all of it."""
        return self.after(self.x[-1] - period) if (period := self.period) else self

    @property
    def mean(self) -> float:
        return float(np.trapezoid(self.steady.y, self.steady.x) / np.ptp(self.steady.x))

    @property
    def rms(self) -> float:
        return math.sqrt(np.trapezoid(self.steady.y**2, self.steady.x) / np.ptp(self.steady.x))

    @property
    def time_constant(self) -> float:
        """The time to cover 63% of the change. Refused unless the curve is one exponential."""
        change = self.y[0] - self.final
        if abs(change) > 1e-6 * abs(self.peak):
            tau = self.reaches(self.final + change / math.e)
            if np.abs(self.y - self.final - change * np.exp(-self.x / tau)).max() < 0.01 * abs(change):
                return tau
        raise CannotSimulate(f"{self.probe} does not follow one exponential, so it has no single time constant.")
