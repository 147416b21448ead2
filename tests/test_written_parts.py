"""What a picture says beyond its wiring: marked quantities, controls, chips' pins and switches' states."""

from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx
from wiresight.evals.pages.drawing import Caption, Drawing
from wiresight.evals.pages.lettering import Fonts
from wiresight.evals.pages.render import render
from wiresight.evals.pages.shapes import Shape
from wiresight.evals.pages.strokes import arc, line, rectangle
from wiresight.tools import operating_point
from wiresight.tools.parser.detection import Mark
from wiresight.tools.parser.grammar import meanings
from wiresight.tools.parser.picture import Picture
from wiresight.tools.parser.pipeline import read_picture
from wiresight.tools.parser.surroundings import by_its_sign
from wiresight.tools.parser.symbol_kinds import CLASSES
from wiresight.tools.parser.symbols import Symbol
from wiresight.tools.parser.text import Label


def read(drawing):
    return read_picture(Picture(render(drawing, Fonts(), unit=60)[0], 1))


def write(drawing, text, x, y, side):
    drawing.captions.append(Caption([text], np.array([x - 0.1, y - 0.1, x + 0.1, y + 0.1]), side))


def with_dependent_source(expression):
    """10 V drives 2 A through R1, and the dependent source drives its current up and then down through R2."""
    drawing = Drawing(Random(3))
    drawing.snug = False
    drawing.part("voltage_source", (0, 0), (0, 4), "10V")
    drawing.part("resistor", (4, 0), (4, 4))
    drawing.part("dependent_current_source", (8, 0), (8, 4))
    drawing.captions.append(Caption(["R1", "5Ω"], np.array([3.7, 1.5, 4.3, 2.5]), "R"))
    write(drawing, expression, 8.4, 2, "R")
    drawing.part("resistor", (12, 0), (12, 4), "R2", "3Ω")
    drawing.wire((0, 0), (4, 0))
    drawing.wire((8, 0), (12, 0))
    drawing.wire((0, 4), (12, 4))
    return drawing


@pytest.mark.parametrize("way", [1, -1])
def test_a_source_follows_a_marked_current(way):
    drawing = with_dependent_source("2i_x")
    drawing.mark_current(np.array([[2 - 0.4 * way, -0.3], [2 + 0.4 * way, -0.3]]), 0.22, True)
    write(drawing, "i_x", 2, -0.4, "U")
    circuit = read(drawing)
    top = max(circuit.part("R2").pin_points, key=lambda pin: -circuit.part("R2").pin_points[pin][1])
    assert [mark.name for mark in circuit.marks] == ["ix"]
    assert operating_point(circuit).current("R2", top) == approx(4 * way)


def test_a_source_follows_a_marked_voltage():
    drawing = with_dependent_source("0.5v_x")
    drawing.mark_voltage(np.array([3.4, 1.2]), np.array([3.4, 2.8]), 0.12)
    write(drawing, "v_x", 3.7, 2, "L")
    assert abs(operating_point(read(drawing)).current("R2")) == approx(5)


def with_chip(title, pins, half):
    """Each pin has a resistor to ground."""
    drawing, shape = Drawing(Random(3)), Shape({}).add(rectangle(-half[0], -half[1], *half))
    shape.labels.append((title, (0, -0.3 * half[1]), 0.26))
    for text, side, place in pins:
        way = np.array(side)
        at = way * half + np.abs(way[::-1]) * place
        shape.labels.append((text, tuple(at - way * (0.2 + 0.1 * len(text) * abs(way[0]))), 0.22))
        shape.pins[text] = tuple(at)
        drawing.part("resistor", at, at + 3 * way)
        drawing.ground(at + 3 * way, side)
    drawing.symbols.append(("ic", shape))
    return read(drawing)


@pytest.mark.parametrize("texts", ["7 6 2 3 4 8 1 5", "DIS THR TRIG OUT RST VCC GND CTRL"])
def test_a_timers_pins_are_told_by_number_or_by_name(texts):
    places = [((-1, 0), -1), ((-1, 0), 0), ((-1, 0), 1), ((1, 0), 0.2), ((0, -1), -0.6), ((0, -1), 0.6)]
    places += [((0, 1), -0.6), ((0, 1), 0.6)]
    circuit = with_chip(
        "NE555", [(text, *place) for text, place in zip(texts.split(), places, strict=True)], (1.4, 1.8)
    )
    [points] = [part.pin_points for part in circuit.parts if part.kind == "ne555"]
    assert points["discharge"][1] < points["threshold"][1] < points["trigger"][1]
    assert points["reset"][0] < points["vcc"][0] and points["gnd"][0] < points["control"][0] < points["out"][0]


def test_a_regulators_pins_are_told_by_name():
    circuit = with_chip("7805", [("OUT", (-1, 0), 0.2), ("IN", (1, 0), 0.2), ("GND", (0, 1), 0)], (1.2, 0.8))
    [part] = [part for part in circuit.parts if part.kind == "regulator"]
    assert part.model == "7805" and part.pin_points["out"][0] < part.pin_points["gnd"][0] < part.pin_points["in"][0]


@pytest.mark.parametrize(("lift", "closed"), [(0.05, 1), (0.4, 0)])
def test_a_switch_is_as_it_is_drawn(lift, closed):
    drawing = Drawing(Random(3))
    drawing.part("battery", (0, 0), (0, 3), "6V")
    drawing.part("lamp", (4, 0), (4, 3))
    blade = Shape({"a": (1.5, 0), "b": (2.5, 0)}).add(arc(1.57, 0, 0.07, 0.07), arc(2.43, 0, 0.07, 0.07))
    drawing.symbols.append(("switch", blade.add(line(1.6, -0.03, 2.45, -lift - 0.02))))
    for wire in (((0, 0), (1.5, 0)), ((2.5, 0), (4, 0)), ((0, 3), (4, 3))):
        drawing.wire(*wire)
    assert [part.parameters for part in read(drawing).parts if part.kind == "switch"] == [{"closed": closed}]


@pytest.mark.parametrize("side", [1, -1])
def test_a_plus_outside_a_capacitor_marks_its_positive_plate_unless_it_marks_a_voltage(side):
    plates = {"a": np.array([0.0, 15]), "b": np.array([20.0, 15])}
    chances = 1.0 * (np.array(CLASSES) == "capacitor")
    symbol = Symbol(Mark((0, 0, 20, 30), 1), chances, None, "capacitor", plates)
    sheet = SimpleNamespace(marks={"plus": [Mark((8 + 13 * side, 0, 12 + 13 * side, 4), 0.8)]})
    signed = by_its_sign(symbol, sheet, [])
    assert signed.kind == "polarized_capacitor" and signed.pins["p"][0] == 10 + 10 * side
    assert by_its_sign(symbol, sheet, [Label(Mark((5, -15, 15, -5), 1), {"vc": 1})]) is symbol


@pytest.mark.parametrize("label", ["Q1(8x)", "Q1 (N)", "Q1"])
def test_a_transistors_size_is_no_part_of_its_name(label):
    assert [meaning.name for meaning in meanings(label, "npn")] == ["Q1"]
