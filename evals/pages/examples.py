"""The chat's example pictures: python -m wiresight.evals.pages.examples FOLDER"""

import sys
from pathlib import Path
from random import Random

import numpy as np
from PIL import Image

from .drawing import Drawing
from .lettering import Fonts
from .render import render


def divider(drawing: Drawing) -> None:
    drawing.part("battery", (0, 0), (0, 3.5), "V1", "12V")
    drawing.part("resistor", (0, 0), (4, 0), "R1", "2kΩ")
    drawing.part("resistor", (4, 0), (4, 3.5), "R2", "4kΩ")
    drawing.wire((0, 3.5), (2, 3.5), (4, 3.5))
    drawing.wire((2, 3.5), (2, 3.9))
    drawing.ground((2, 3.9))


def amplifier(drawing: Drawing) -> None:
    pins = drawing.place("npn", (7, 3.5), np.eye(2), "Q1", "2N3904").pins
    drawing.part("voltage_source", (0, 0), (0, 7), "V1", "12V")
    drawing.part("resistor", (3.5, 0), (3.5, 3.5), "R2", "47k")
    drawing.part("resistor", (3.5, 3.5), (3.5, 7), "R3", "10k")
    drawing.part("resistor", (7, 0), pins["collector"], "R1", "3.3k")
    drawing.part("resistor", pins["emitter"], (7, 7), "R4", "1k")
    drawing.wire((3.5, 3.5), pins["base"])
    for y in (0, 7):
        drawing.wire((0, y), (3.5, y), (7, y))
    drawing.wire((3.5, 7), (3.5, 7.5))
    drawing.ground((3.5, 7.5))
    for y in (0, 3.5, 7):
        drawing.dot((3.5, y))


def bridge(drawing: Drawing) -> None:
    drawing.part("voltage_source", (0, 0), (0, 6), "V1", "10V")
    for x, (upper, lower) in ((3.5, (("R1", "100"), ("R2", "220"))), (7.5, (("R3", "330"), ("R4", "150")))):
        drawing.part("resistor", (x, 0), (x, 3), *upper)
        drawing.part("resistor", (x, 3), (x, 6), *lower)
    drawing.part("resistor", (3.5, 3), (7.5, 3), "R5", "1k")
    for y in (0, 6):
        drawing.wire((0, y), (3.5, y), (7.5, y))
    for at in ((3.5, 0), (3.5, 3), (7.5, 3), (3.5, 6)):
        drawing.dot(at)


EXAMPLES = {
    "divider-sketch.jpg": (divider, 8, True),
    "amplifier.png": (amplifier, 0, False),
    "bridge-dark.png": (bridge, 0, False),
}


def write_examples(folder: Path) -> None:
    for name, (draw, seed, by_hand) in EXAMPLES.items():
        drawing = Drawing(Random(seed), by_hand)
        draw(drawing)
        picture, _ = render(drawing, Fonts(), unit=70, tilt=2 * by_hand)
        Image.fromarray(255 - picture if "dark" in name else picture).save(folder / name)


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]))
