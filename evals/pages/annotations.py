"""What people draw on and around a circuit that is no part of it."""

from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from . import labels
from .drawing import Caption, Drawing
from .shapes import Shape, arrow_head, minus, plus
from .strokes import arc, line, rectangle, resampled, rotation, rounded


def _beside_part(drawing: Drawing, pins: Array) -> None:
    """A marked voltage or current."""
    chance, middle = drawing.chance, pins.mean(axis=0)
    along = (pins[1] - pins[0]) / np.hypot(*(pins[1] - pins[0])) * chance.choice((1, -1))
    out = rotation(chance.choice((90, -90))) @ along
    at, note, roll = middle + out * chance.uniform(0.55, 0.8), Shape({}), chance.random()
    if roll < 0.35:
        (x1, y1), (x2, y2) = at - 0.7 * along - 0.2 * out, at + 0.7 * along - 0.2 * out
        note.add(*plus(x1, y1, 0.1), minus(x2, y2, 0.1))
    else:
        reach, bow = (0.45, 0) if roll < 0.7 else (chance.uniform(0.8, 1.3), 0.45)
        path = rounded(
            np.array([at - reach * along - bow * out / 2, at + bow * out / 2, at + reach * along - bow * out / 2]),
            3,
        )
        note.add(path).add(arrow_head(path[-3], path[-1], 0.2), filled=chance.random() < 0.6)
    drawing.notes.append(note)
    name = labels.designator(chance.choice("VI"), chance)
    drawing.captions.append(Caption([name], np.concatenate([at - 0.1, at + 0.1])))


def _on_wire(drawing: Drawing, start: Array, end: Array) -> None:
    chance, middle = drawing.chance, (start + end) / 2
    name, roll, around = (
        labels.net_name(chance),
        chance.random(),
        np.concatenate([middle - 0.05, middle + 0.05]),
    )
    along = (end - start) / np.hypot(*(end - start))
    if roll < 0.55:
        name, size = labels.designator("I", chance), chance.uniform(0.15, 0.33)
        tip = middle + (roll < 0.25) * chance.choice((-0.25, 0.25)) * along[::-1]
        tail = tip - along * chance.uniform(0.3, 0.7)
        drawing.notes.append(Shape({}).arrow(tuple(tail), tuple(tip), size, chance.random() < 0.6))
    elif roll < 0.7:
        name = str(chance.randint(0, 12))
    elif roll < 0.82:  # a terminal or a probe that the wire runs through
        radius = chance.uniform(0.07, 0.16)
        drawing.marks.append(("terminal", Shape({}).add(arc(middle[0], middle[1], radius, radius), filled=roll < 0.73)))
        around += (-radius, -radius, radius, radius)
    drawing.captions.append(Caption([name], around, chance.choice(("RULD", "URDL", "LDRU")), drawing.careless))


def _dashed(path: Array, dash: float) -> Shape:
    points = resampled(path, dash / 2)
    return Shape({}, [points[i : i + 3] for i in range(0, len(points) - 2, 4)])


def annotate(drawing: Drawing) -> None:
    chance, share = drawing.chance, drawing.chance.choice((0, 0.1, 0.2, 0.35))
    points = np.vstack(drawing.wires)
    low, high = points.min(axis=0), points.max(axis=0)
    for _, shape in drawing.symbols:
        if len(shape.pins) == 2 and chance.random() < share:
            _beside_part(drawing, np.array(list(shape.pins.values())))
    for wire in drawing.wires:
        if np.hypot(*(wire[1] - wire[0])) > 0.7 and chance.random() < share * 0.7:
            _on_wire(drawing, *chance.sample([wire[0], wire[1]], 2))
    x, y = chance.uniform(low[0], high[0]), chance.uniform(low[1], high[1])
    if chance.random() < 0.14:
        box = rectangle(x, y, x + chance.uniform(2, 6), y + chance.uniform(2, 6)) - 2
        drawing.notes.append(_dashed(box, chance.uniform(0.08, 0.25)))
    if chance.random() < 0.3 and all(np.hypot(*(w - (x, y)).T).min() > 1.2 for w in drawing.wires):
        loop = arc(x, y, 0.5, 0.5, 0, chance.uniform(200, 320))
        drawing.notes.append(Shape({}).add(loop, arrow_head(loop[-2], loop[-1], 0.2)))
    if chance.random() < 0.08:
        drawing.notes.append(Shape({}).add(rectangle(*np.concatenate([low - chance.uniform(1, 1.6), high + 1.4]))))
    if chance.random() < 0.25:
        drawing.captions.append(Caption([labels.prose(chance, 5)], np.concatenate([low - 0.7, high + 0.7]), "DU"))


def non_circuit(chance: Random, by_hand: bool) -> Drawing:
    """Prose, tables, plots and doodles."""
    drawing, note, roll = Drawing(chance, by_hand), Shape({}), chance.random()
    if roll < 0.3:
        note.add(*(line(0, y, 9, y) for y in np.arange(0, 7, chance.uniform(0.7, 2))))
        note.add(*(line(x, 0, x, 7) for x in np.arange(0, 9, chance.uniform(1.5, 4))))
    for _ in range(chance.randint(1, 6)):
        x, y, size = chance.uniform(0, 9), chance.uniform(0, 7), chance.uniform(0.3, 2.5)
        doodle = rounded(np.array([[chance.gauss(x, size), chance.gauss(y, size)] for _ in range(9)]), 3)
        note.add(
            chance.choice((doodle, arc(x, y, size, size), rectangle(x, y, x + size, y + 2))),
            filled=roll > 0.8,
        )
    drawing.notes.append(note)
    for row in range(chance.randint(0, 10)):
        at = np.array([chance.uniform(0, 4), row * 0.8])
        drawing.captions.append(Caption([labels.prose(chance, 4)], np.concatenate([at, at]), "R"))
    return drawing
