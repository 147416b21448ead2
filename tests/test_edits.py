import pytest
from circuits import AMPLIFIER, DIVIDER, chances, circuit
from hypothesis import given
from pytest import approx
from wiresight.tools import diff, operating_point
from wiresight.tools.circuit import Circuit
from wiresight.tools.edits import Edit, applied
from wiresight.tools.errors import InvalidEdit
from wiresight.tools.spice import resistance
from wiresight.tools.working import reductions


def test_a_shorted_parts_nets_keep_their_names():
    shorted, words = applied(circuit(DIVIDER), Edit(action="short", part="r1"))
    assert words == "R1 is shorted" and operating_point(shorted).voltage(shorted.net("out")) == approx(12)


def test_a_part_that_keeps_its_place_can_be_measured():
    opened = applied(circuit(DIVIDER), Edit(action="remove", part="R2"), keep_place=True)[0]
    assert operating_point(opened).voltage(*opened.part("R2").nets) == approx(12)


def test_a_part_goes_in_series():
    longer = applied(circuit(DIVIDER), Edit(action="insert", part="R1", text="resistor", value=6e3))[0]
    assert operating_point(longer).current("R1") == approx(1e-3)


@pytest.mark.parametrize("name", ["Q1", "C1", "VCC"])
def test_turning_a_part_round_twice_changes_nothing(name):
    twice = circuit(AMPLIFIER)
    for _ in range(2):
        twice = applied(twice, Edit(action="flip", part=name))[0]
    assert diff(circuit(AMPLIFIER), twice).same


@pytest.mark.parametrize(
    "edit",
    [
        Edit(action="retype", part="R1", text="npn"),
        Edit(action="rename", part="R1", text="r2"),
        Edit(action="charge", part="R1", value=1),
        Edit(action="add", text="opamp", nets=("in", "out")),
        Edit(action="set", part="R1", value=-1),
    ],
)
def test_a_senseless_edit_is_refused(edit):
    with pytest.raises(InvalidEdit):
        applied(circuit(DIVIDER), edit)


@given(chance=chances)
def test_reductions_end_at_the_resistance_that_ngspice_finds(chance):
    network = Circuit(parts=()).with_added("resistor", ("a", "0"), 100.0)
    for _ in range(chance.randint(1, 6)):
        part, ohms = chance.choice(network.parts), float(chance.randint(1, 900))
        beside = Edit(action="add", text="resistor", value=ohms, nets=tuple(part.nets))
        network = applied(
            network, chance.choice([beside, Edit(action="insert", part=part.name, text="resistor", value=ohms)])
        )[0]
    lines, is_whole = reductions(network, ("a", "0"))
    size, unit = lines[-1].split()[-2:]
    assert is_whole and float(size) * (1e3 if unit == "kΩ" else 1) == approx(resistance(network, "a", "0"), rel=1e-3)
