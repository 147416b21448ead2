"""A labelled page, generated or real. Coordinates are pixels of `ink`."""

from dataclasses import dataclass, field

from ...tools.circuit import Circuit
from ...tools.parser.arrays import Array, Box

Point = tuple[float, float]
WIRE, UNKNOWN = 255, 1


@dataclass
class Symbol:
    kinds: tuple[str, ...]
    """The kinds that it may be: real sets label coarsely."""
    box: Box
    pins: dict[str, Point]
    source_label: str = ""
    leads: list[Point] = field(default_factory=list)
    """Where wires meet the box, roles unknown."""


@dataclass
class Text:
    box: Box
    text: str | None


@dataclass
class Page:
    ink: Array
    wires: Array
    """Like `ink`: WIRE, UNKNOWN or 0."""
    unit: float
    """The median symbol's longer side."""
    name: str
    zoom: float = 1
    """From the original picture to `ink`."""
    symbols: list[Symbol] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    maybe_texts: list[Box] = field(default_factory=list)
    stock_texts: list[Text] = field(default_factory=list)
    marks: dict[str, list[Box]] = field(default_factory=dict)
    arrows: list[tuple[Point, Point]] = field(default_factory=list)
    """Each marked current's arrow head, and the way that it points."""
    nets: list[list[tuple[int, str]]] = field(default_factory=list)
    """Of a generated page: each net's (symbol number, pin) pairs."""
    circuit: Circuit | None = None
    """Of a generated page."""
    labelled: set[str] = field(default_factory=set)
    """The marks of which every one on the page is labelled."""
