"""A random drawing, in one of the layouts."""

from random import Random

from .annotations import annotate
from .drawing import Drawing
from .grid_layout import grid
from .routed_layouts import bridge, chips, stacks


def random_drawing(chance: Random, by_hand: bool) -> Drawing:
    drawing = Drawing(chance, by_hand)
    chance.choices((grid, stacks, chips, bridge), (62, 12, 18, 8) if by_hand else (36, 42, 17, 5))[0](drawing)
    if drawing.wires:
        annotate(drawing)
    return drawing
