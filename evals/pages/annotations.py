"""What people draw on and around a circuit that is no part of it."""

from random import Random

import numpy as np

from ...tools.parser.arrays import Array
from . import labels
from .drawing import Caption, Drawing
from .shapes import Shape, arrow_head
from .strokes import arc, line, rectangle, resampled, rotation, rounded


def _beside_part(drawing: Drawing, pins: Array) -> None:
    """A marked voltage or current."""
    chance, middle = drawing.chance, pins.mean(axis=0)
    along = (pins[1] - pins[0]) / np.hypot(*(pins[1] - pins[0])) * chance.choice((1, -1))
    out = rotation(chance.choice((90, -90))) @ along
    at, roll = middle + out * chance.uniform(0.5, 0.8), chance.random()
    if roll < 0.45:
        reach, near = chance.uniform(0.55, 0.85) * along, at - chance.uniform(0, 0.3) * out
        drawing.mark_voltage(near - reach, near + reach, chance.uniform(0.07, 0.14))
    else:
        reach, bow = (chance.uniform(0.3, 0.5), 0) if roll < 0.8 else (chance.uniform(0.8, 1.3), 0.22 * out)
        path = rounded(np.array([at - reach * along - bow, at + bow, at + reach * along - bow]), 3)
        drawing.mark_current(path, chance.uniform(0.14, 0.26), chance.random() < 0.6)
    name = labels.designator("I" if 0.45 < roll < 0.8 else "V", chance)
    drawing.captions.append(Caption([name], np.concatenate([at - 0.1, at + 0.1])))


def _on_wire(drawing: Drawing, start: Array, end: Array) -> None:
    chance, middle = drawing.chance, (start + end) / 2
    name, roll, along = labels.net_name(chance), chance.random(), (end - start) / np.hypot(*(end - start))
    if roll < 0.6:
        name, size = labels.designator("I", chance), chance.uniform(0.14, 0.33)
        middle = middle + (roll < 0.36) * chance.choice((-1, 1)) * chance.uniform(0.15, 0.35) * along[::-1] * (1, -1)
        reach = along * chance.uniform(0.15, 0.45)
        drawing.mark_current(np.array([middle - reach, middle + reach]), size, chance.random() < 0.6)
    around = np.concatenate([middle - 0.06, middle + 0.06])
    if 0.6 < roll < 0.7:
        name = str(chance.randint(0, 12))
    elif 0.7 < roll < 0.8:  # a terminal or a probe that the wire runs through
        radius = chance.uniform(0.07, 0.16)
        drawing.marks.append(("terminal", Shape({}).add(arc(middle[0], middle[1], radius, radius), filled=roll < 0.73)))
        around += (-radius, -radius, radius, radius)
    drawing.captions.append(Caption([name], around, chance.choice(("RULD", "URDL", "LDRU")), drawing.careless))


def _dashed(path: Array, chance: Random) -> Shape:
    """Dashes, dots, or both in turn."""
    points = resampled(path, chance.uniform(0.025, 0.06))
    pattern = chance.choice(((1, 2), (2, 2), (3, 3), (4, 3), (6, 3), (6, 2, 1, 2)))
    cuts = np.cumsum([0, *pattern * (len(points) // sum(pattern))])
    return Shape({}, [points[start : end + 1] for start, end in zip(cuts[:-1:2], cuts[1::2], strict=True)])


def _outline(drawing: Drawing, corner: Array) -> None:
    """A stage is boxed, shaded or ruled off."""
    chance = drawing.chance
    box, roll = rectangle(*corner, *(corner + (chance.uniform(2, 6), chance.uniform(2, 6)))) - 2, chance.random()
    if roll < 0.25 and not drawing.by_hand:
        drawing.panels.append(box)
    if roll > 0.1:
        path = box[1:3] if roll > 0.75 else rounded(resampled(box, 0.8)) if roll > 0.55 else box
        drawing.notes.append(_dashed(path, chance))


def _waveform(drawing: Drawing, at: Array) -> None:
    """A little sine or pulse, sketched where there is room."""
    along = np.linspace(0, 1, 25)
    wave = np.column_stack([along, 0.25 * np.sin(along * 2 * np.pi * drawing.chance.randint(1, 2))])
    pulse = line(0, 0, 0.3, 0, 0.3, -0.45, 0.7, -0.45, 0.7, 0, 1, 0)
    drawing.notes.append(Shape({}).add(drawing.chance.choice((wave, pulse)) + at - (0.5, 0)))


def annotate(drawing: Drawing) -> None:
    chance, share = drawing.chance, drawing.chance.choice((0, 0, 0.1, 0.2, 0.35))
    points = np.vstack(drawing.wires)
    low, high = points.min(axis=0), points.max(axis=0)
    for _, shape in drawing.symbols:
        if len(shape.pins) == 2 and chance.random() < share:
            _beside_part(drawing, np.array(list(shape.pins.values())))
    for wire in drawing.wires:
        if np.hypot(*(wire[1] - wire[0])) > 0.7 and chance.random() < share * 0.7:
            _on_wire(drawing, *chance.sample([wire[0], wire[1]], 2))
    x, y = chance.uniform(low[0], high[0]), chance.uniform(low[1], high[1])
    if chance.random() < (0.1 if drawing.by_hand else 0.28):
        _outline(drawing, np.array([x, y]))
    if chance.random() < 0.5 and all(np.hypot(*(resampled(w, 0.5) - (x, y)).T).min() > 1 for w in drawing.wires):
        loop = arc(x, y, 0.5, 0.5, 0, chance.uniform(200, 320))
        if chance.random() < 0.7:
            drawing.notes.append(Shape({}).add(loop, arrow_head(loop[-2], loop[-1], 0.2)))
        else:
            _waveform(drawing, np.array([x, y]))
    for mark, shape in drawing.marks:  # the two ends of an output
        if mark == "terminal" and shape.beside and chance.random() < share:
            at = shape.beside[0][0] + (chance.uniform(-0.1, 0.3), 0.35)
            drawing.mark_voltage(at, at + (0, chance.uniform(0.9, 1.5)), chance.uniform(0.07, 0.14))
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
