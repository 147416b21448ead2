"""A plot as inline SVG, which takes the page's colours and stays sharp at any width."""

from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import EngFormatter, MaxNLocator

from ..agent.answer import Plot
from .templates import render

_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 404, 12, 182
_FLAT = 1e-4  # a curve that changes by less than this share of its size is drawn as level


@dataclass(frozen=True)
class _Axis:
    ticks: list[tuple[float, str]]
    places: list[float]


def _axis(values: np.ndarray, start: float, end: float, logarithmic: bool = False) -> _Axis:
    scaled = np.log10(values) if logarithmic else values
    low, high = scaled.min(), scaled.max()
    if high - low <= _FLAT * abs(high):
        low, high = low - (abs(low) / 10 or 1), high + (abs(high) / 10 or 1)
    ticks = np.asarray(
        MaxNLocator(8 if logarithmic else 5, steps=[1, 2, 5, 10], integer=logarithmic).tick_values(low, high)
    )
    slack = 1e-9 * (high - low)
    if start > end:  # the upright axis ends on a tick
        low, high = ticks[0], ticks[-1]
    ticks = np.where(abs(ticks) < slack, 0, ticks)[(ticks >= low - slack) & (ticks <= high + slack)]
    ticked, places = (np.interp(each, (low, high), (start, end)).round(1).tolist() for each in (ticks, scaled))
    labels = map(EngFormatter(sep="").format_eng, 10**ticks if logarithmic else ticks)
    return _Axis(list(zip(ticked, labels, strict=True)), places)


def plot_html(plot: Plot) -> str:
    x, y = np.array(plot.x), np.array(plot.y)
    shown = np.isfinite(x + y) & ((x > 0) | (not plot.logarithmic_x))
    if not shown.any():
        return ""
    across, up = _axis(x[shown], _LEFT, _RIGHT, plot.logarithmic_x), _axis(y[shown], _BOTTOM, _TOP)
    points = " ".join(f"{x},{y}" for x, y in zip(across.places, up.places, strict=True))
    return render("plot", plot=plot, across=across, up=up, points=points, frame=(_LEFT, _RIGHT, _TOP, _BOTTOM))
