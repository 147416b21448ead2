import pytest
from circuits import AMPLIFIER, DIVIDER, chances, circuit, disguised, random_circuit
from hypothesis import given
from wiresight.tools import check, topology
from wiresight.tools.blocks import find_blocks

LADDER = circuit("V1 in 0 9 | R1 in a 1 | R2 a b 2 | R3 b 0 3 | R4 b 0 4 | C1 b c 1u | R5 c 0 5")


def test_series_parallel_and_between():
    assert set(topology.in_series(LADDER, "R1")) == {"V1", "R2"}
    assert topology.in_parallel(LADDER, "R3") == ["R4"]
    assert topology.between(LADDER, "b", "0") == ["R3", "R4"]
    assert topology.count_loops(LADDER) == 3


def test_a_path_avoids_ground_where_it_can():
    assert topology.path(LADDER, ["in"], ["c"]) == ["R1", "R2", "C1"]
    assert topology.path(circuit("R1 a b 1 | R2 c d 1"), ["a"], ["d"]) is None


def test_parts_that_meet_only_at_a_rail_are_not_in_series():
    fed = circuit("R1 vcc a 1 | R2 vcc b 1 | Q1 a b 0 N").with_rail("vcc", 5)
    assert topology.in_series(fed, "R1") == []


@given(chances)
def test_relations_are_mutual(chance):
    random = random_circuit(chance)
    for relation in (topology.neighbours, topology.in_series, topology.in_parallel):
        for name in random.by_name:
            assert all(name in relation(random, other) for other in relation(random, name))


@pytest.mark.parametrize(
    ("lines", "rule", "part"),
    [
        (DIVIDER + " | R3 out x 1", "dangling_pin", "R3"),
        (DIVIDER + " | R3 out out 1", "shorted_part", "R3"),
        (DIVIDER + " | C1 out x 1 | C2 x 0 1", "no_dc_path", "C2"),
        (DIVIDER + " | L1 in 0 1", "source_loop", "L1"),
    ],
)
def test_rule_checks_name_the_part(lines, rule, part):
    [finding] = check(circuit(lines))
    assert finding.rule == rule and part in finding.parts and part in finding.message


def test_a_sound_circuit_passes_and_one_without_ground_does_not():
    assert check(circuit(AMPLIFIER)) == []
    assert [finding.rule for finding in check(circuit("V1 a b 1 | R1 a b 1"))] == ["no_ground"]


SINE, POWER = "V1 in 0 SIN(0 1 1k) | ", "V2 vcc 0 9 | V1 in 0 SIN(0 1 1k) | "
BLOCKS = [
    (DIVIDER, "voltage divider"),
    ("V1 t 0 1 | R1 t a 1 | R2 a 0 1 | R3 t b 1 | R4 b 0 1 | R5 a b 1", "Wheatstone bridge"),
    (SINE + "R1 in out 1 | C1 out 0 1", "RC low-pass filter"),
    (SINE + "C1 in out 1 | R1 out 0 1", "RC high-pass filter"),
    (SINE + "L1 in out 1 | R1 out 0 1", "RL low-pass filter"),
    (SINE + "R1 in out 1 | L1 out 0 1", "RL high-pass filter"),
    (SINE + "L1 in a 1 | C1 a out 1 | R1 out 0 1", "RLC band-pass filter"),
    (SINE + "R1 in a 1 | L1 a out 1 | C1 out 0 1", "RLC low-pass filter"),
    (SINE + "D1 in out D | R1 out 0 1 | C1 out 0 1", "half-wave rectifier"),
    ("V1 a b SIN(0 1 50) | D1 a p D | D2 b p D | D3 0 a D | D4 0 b D | R1 p 0 1", "bridge rectifier"),
    (
        SINE + "R1 in a 1 | L1 a 0 1 | L2 p 0 1 | L3 0 q 1 | K1 L1 L2 L3 1 | D1 p o D | D2 q o D | R2 o 0 1",
        "full-wave rectifier",
    ),
    ("V1 in 0 9 | R1 in out 1 | D1 0 out 1N4733", "zener regulator"),
    (SINE + "R1 in n 1 | R2 n out 1 | E1 out 0 0 n 1e6", "inverting amplifier"),
    (SINE + "R1 0 n 1 | R2 n out 1 | X1 in n out LM741", "non-inverting amplifier"),
    (SINE + "R1 in n 1 | C1 n out 1 | X1 0 n out LM741", "integrator"),
    ("V1 a 0 1 | R1 0 n 1 | R2 n out 1 | X1 a n out LM741", "non-inverting amplifier"),
    (SINE + "C1 in out 1 | D1 0 out D | R1 out 0 1", "diode clamp"),
    ("V1 a 0 9 | R1 a b 1 | R2 b c 1 | R3 c 0 1", "voltage divider"),
    (SINE + "X1 in out out LM741", "voltage follower"),
    (POWER + "R1 vcc c 1 | Q1 c in e N | R2 e 0 1", "common-emitter stage"),
    (POWER + "Q1 vcc in e N | R2 e 0 1", "emitter follower"),
    (POWER + "R1 vcc d 1 | M1 d in 0 0 N", "common-source stage"),
    ("V2 vcc 0 9 | R1 vcc g 1 | M1 g g 0 0 N | M2 o g 0 0 N | R2 vcc o 1", "current mirror"),
    (POWER + "Q1 a in t N | Q2 b 0 t N | I1 t vee 1m | R1 vcc a 1 | R2 vcc b 1", "differential pair"),
    (POWER + "M1 m in 0 0 N | M2 o vcc m m N | R1 vcc o 1", "cascode"),
]


@pytest.mark.parametrize(("lines", "name"), BLOCKS)
def test_common_blocks_are_recognised(lines, name):
    assert [block.name for block in find_blocks(circuit(lines))] == [name]


@given(chances)
def test_blocks_do_not_depend_on_names_or_order(chance):
    found = {block.name for block in find_blocks(disguised(circuit(AMPLIFIER), chance))}
    assert found == {"common-emitter stage", "voltage divider"}
