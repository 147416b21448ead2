"""Tracing cases on generated pages, read with the shipped weights."""

from random import Random

import numpy as np
import pytest
from wiresight.evals.pages.drawing import Drawing
from wiresight.evals.pages.layout import random_drawing
from wiresight.evals.pages.lettering import Fonts
from wiresight.evals.pages.render import render
from wiresight.tools.errors import UnreadableInput
from wiresight.tools.parser.picture import Picture
from wiresight.tools.parser.pipeline import read_picture
from wiresight.tools.topology import shared_nets


def read(drawing):
    return read_picture(Picture(render(drawing, Fonts(), unit=56)[0], 1))


def four_arms(seed, dotted):
    """R1 and R2 lie left and right of the centre, R3 and R4 above and below it, all inside one ring."""
    drawing = Drawing(Random(seed))
    for name, way in (("R1", (-1, 0)), ("R2", (1, 0)), ("R3", (0, -1)), ("R4", (0, 1))):
        drawing.part("resistor", np.multiply(way, 0.8), np.multiply(way, 4), name)
    for corner in ((-4, -4), (4, -4), (4, 4), (-4, 4)):
        drawing.part("capacitor", (corner[0], 0), corner)
        drawing.wire(corner, (0, corner[1]))
    for tee in ((-4, 0), (4, 0), (0, -4), (0, 4)) if dotted else ():
        drawing.dot(tee)
    return drawing


@pytest.mark.parametrize("seed", [1, 3])
@pytest.mark.parametrize(
    ("meeting", "dotted", "joins"),
    [
        ("dot", True, True),
        ("plain", True, False),
        ("plain", False, True),
        ("hop", False, False),
        ("break", True, False),
    ],
)
def test_four_wires_join_or_cross_as_the_drawing_means(seed, meeting, dotted, joins):
    drawing = four_arms(seed, dotted)
    drawing.wire((0, -0.8), (0, 0.8))
    if meeting == "hop":
        drawing.hop((-0.8, 0), (0.8, 0))
    elif meeting == "break":
        drawing.wire((-0.8, 0), (-0.3, 0))
        drawing.wire((0.3, 0), (0.8, 0))
    else:
        drawing.wire((-0.8, 0), (0.8, 0))
    if meeting == "dot":
        drawing.dot((0, 0))
    circuit = read(drawing)
    assert shared_nets(circuit, "R1", "R2") and shared_nets(circuit, "R3", "R4")
    assert bool(shared_nets(circuit, "R1", "R3")) == joins


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_tee_joins_even_if_the_stroke_stops_short(by_hand):
    drawing = Drawing(Random(4), by_hand)
    drawing.part("battery", (0, 0), (0, 4))
    drawing.part("resistor", (3, 0.17), (3, 4))
    drawing.part("capacitor", (6, 0), (6, 4))
    for y in (0, 4):
        drawing.wire((0, y), (6, y))
    circuit = read(drawing)
    assert [len(pins) for pins in circuit.nets.values()] == [3, 3]


def test_terminals_with_one_label_are_one_net_and_a_rail_has_its_voltage():
    drawing = Drawing(Random(3))
    for x, name, label in ((0, "R1", "+12V"), (3.5, "R2", "+12V"), (7, "R3", "Vin")):
        drawing.part("resistor", (x, 0), (x, 3), name)
        drawing.terminal((x, 0), (0, -1), label)
        drawing.ground((x, 3))
    circuit = read(drawing)
    assert set(shared_nets(circuit, "R1", "R2")) == {"+12V", "0"} and shared_nets(circuit, "R1", "R3") == ["0"]
    assert circuit.rails == {"+12V": 12}


def test_a_base_line_runs_on_through_a_transistor():
    drawing, bases = Drawing(Random(3)), []
    for x in (3, 6):
        pins = drawing.place("npn", (x, 3), np.eye(2)).pins
        drawing.part("resistor", (x, 0), pins["collector"])
        drawing.wire(pins["emitter"], (x, 4.5))
        drawing.ground((x, 4.5))
        bases.append(pins["base"])
    drawing.part("resistor", (0, 0), (0, 3))
    drawing.wire((0, 0), (6, 0))
    drawing.wire((0, 3), *bases)
    first, second = (part for part in read(drawing).parts if part.kind == "npn")
    assert first.pins["base"] == second.pins["base"] != first.pins["collector"]


def test_generated_pages_are_seeded_and_label_their_ink():
    pages = [render(random_drawing(Random(7), by_hand=False), Fonts())[1] for _ in range(2)]
    assert np.array_equal(pages[0].ink, pages[1].ink) and pages[0].symbols
    for symbol in pages[0].symbols:
        left, top, right, bottom = map(int, symbol.box)
        assert pages[0].ink[top:bottom, left:right].max() > 60
        assert all(left <= x <= right + 1 and top <= y <= bottom + 1 for x, y in symbol.pins.values())


def test_a_lone_wire_is_no_circuit():
    drawing = Drawing(Random(0))
    drawing.wire((0, 0), (5, 0), (5, 4), (0, 4), (0, 0))
    with pytest.raises(UnreadableInput, match="does not show a circuit"):
        read(drawing)
