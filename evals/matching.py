"""Match the parts that were read to a page's labelled symbols, by their boxes."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from ..tools.circuit import Circuit, Part
from ..tools.parser.arrays import Box
from ..tools.parser.detection import shared_area


def matched(circuit: Circuit, boxes: Sequence[Box]) -> dict[int, Part]:
    """By the box's place in `boxes`."""
    overlaps = np.array([[shared_area(box, part.box or (0, 0, 0, 0)) for part in circuit.parts] for box in boxes])
    pairs = zip(*linear_sum_assignment(overlaps.reshape(len(boxes), len(circuit.parts)), maximize=True), strict=True)
    return {int(row): circuit.parts[column] for row, column in pairs if overlaps[row, column] > 0.5}
