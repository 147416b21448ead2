import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from circuits import AMPLIFIER, DIVIDER, chances, circuit, with_kind
from hypothesis import given, settings
from pytest import approx
from wiresight.tools.circuit import Circuit, Part
from wiresight.tools.errors import CannotSimulate, MissingValue
from wiresight.tools.spice import operating_point
from wiresight.tools.spice.deck import Deck
from wiresight.tools.spice.ngspice import run_deck


@settings(max_examples=25)
@given(chances)
def test_random_linear_networks_agree_with_a_nodal_solution(chance):
    size = chance.randint(3, 12)
    links = [(n, chance.randrange(n)) for n in range(1, size)] + [chance.sample(range(size), 2) for _ in range(size)]
    matrix, driven, lines = np.zeros((size + 1, size + 1)), np.zeros(size + 1), []
    for number, (a, b) in enumerate(links):
        ohms = 10 ** chance.uniform(1, 5)
        matrix[np.ix_([a, b], [a, b])] += np.array([[1, -1], [-1, 1]]) / ohms
        lines.append(f"R{number} {a} {b} {ohms}")
    (a, b), (c, d), (p, n), (tail, head) = (chance.sample(range(size), 2) for _ in range(4))
    matrix[np.ix_([a, b], [c, d])] += np.array([[1, -1], [-1, 1]]) * 1e-6
    matrix[[p, n], size] = matrix[size, [p, n]] = 1, -1
    driven[[tail, head, size]] = -1e-3, 1e-3, 5
    lines += [f"G1 {a} {b} {c} {d} 1u", f"V1 {p} {n} 5", f"I1 {tail} {head} 1m"]
    expected, point = np.linalg.solve(matrix[1:, 1:], driven[1:]), operating_point(circuit(" | ".join(lines)))
    found = [point.voltage(str(net)) for net in range(1, size)] + [point.current("V1")]
    assert found == approx(expected, rel=1e-6, abs=1e-10)


def test_currents_have_direction_and_power_balances():
    amplifier = circuit(AMPLIFIER)
    point = operating_point(amplifier)
    assert point.current("RC") == approx(-point.current("RC", "b")) == approx(point.current("Q1", "collector"))
    assert point.current("Q1", "collector") / point.current("Q1", "base") == approx(150, rel=1e-3)
    assert sum(map(point.power, amplifier.by_name)) == approx(0, abs=1e-9) and point.power("VCC") < 0


@pytest.mark.parametrize(
    ("source", "volts"),
    [("E1 o 0 out 0 2", 16), ("G1 0 o out 0 1m", 8), ("F1 0 o R1 3", 6), ("H1 o 0 V1 1k", -2)],
)
def test_all_four_dependent_sources(source, volts):
    assert operating_point(circuit(f"{DIVIDER} | {source} | R3 o 0 1k")).voltage("o") == approx(volts)


@pytest.mark.parametrize(
    ("device", "region"),
    [
        ("R2 b g 1Meg | Q1 d b 0 N", "active"), ("R2 b g 1k | Q1 d b 0 N", "saturation"), ("Q1 d 0 0 N", "cutoff"),
        ("M1 d g 0 0 N W=1u L=10u", "saturation"), ("M1 d g 0 0 N W=10u L=1u", "triode"), ("J1 d 0 0 N", "triode"),
        ("Q1 0 g d 2N3906", "active"), ("M1 0 g d d PMOS", "saturation"),
    ],
)  # fmt: skip
def test_transistor_regions(device, region):
    built = circuit(f"V1 s 0 10 | V2 g 0 3 | R1 s d 1k | {device}")
    assert operating_point(built).region(built.parts[-1].name) == region


@pytest.mark.parametrize(
    ("diode", "volts"),
    [("D1 a 0 X", 0.71), ("D1 a 0 LED", 1.94), ("D1 a 0 1N4148", 0.7), ("D1 0 a 1N4733", 5.1)],
)
def test_a_device_without_a_model_gets_ours_and_says_so(diode, volts):
    point = operating_point(circuit(f"V1 s 0 10 | R1 s a 1k | {diode}"))
    assert point.voltage("a") == approx(volts, abs=0.03) and point.assumptions[0].startswith("D1 ")


def test_a_written_beta_is_used():
    point = operating_point(circuit("V1 s 0 9 | R1 s b 1Meg | Q1 s b 0 N").with_parameters("Q1", beta=42))
    assert point.current("Q1") / point.current("Q1", "base") == approx(42, rel=1e-3)


def test_meters_rails_switches_and_potentiometers():
    built = with_kind(Circuit(parts=[], rails={"+12V": 12}), "S1", "switch", "a=+12V b=x", parameters={"closed": 1})
    built = with_kind(with_kind(built, "A1", "ammeter", "p=x n=y"), "VM1", "voltmeter", "p=w n=0")
    point = operating_point(with_kind(built, "P1", "potentiometer", "a=y b=0 wiper=w", value=1e3))
    assert (point.current("A1"), point.voltage("w"), point.current("VM1")) == approx((0.012, 6, 0))
    assert "P1's wiper is at the middle." in point.assumptions


@pytest.mark.parametrize(("volts_in", "volts_out"), [(0.5, -5), (3, -12), (-3, 12)])
def test_an_opamp_keeps_within_its_rails(volts_in, volts_out):
    stage = f"V1 in 0 {volts_in} | R1 in n 1k | R2 n out 10k | V2 p 0 12 | V3 0 m 12 | X1 0 n p m out opamp2"
    assert operating_point(circuit(stage)).voltage("out") == approx(volts_out, rel=1e-3)


def test_a_net_between_series_capacitors_spoils_no_other_voltage():
    point = operating_point(circuit("V1 a 0 10 | R1 a b 1k | R2 b 0 1k | C1 b x 1u | C2 x 0 1u"))
    assert point.voltage("b") == approx(5)
    with pytest.raises(CannotSimulate, match=r"Net x \(at C1 and C2\) has no DC path"):
        point.voltage("x")


@pytest.mark.parametrize(("low", "reference"), [("AGND", "AGND"), ("x", "x")])
def test_without_ground_a_reference_is_chosen_and_stated(low, reference):
    point = operating_point(circuit(DIVIDER.replace(" 0", f" {low}")))
    assert point.voltage("out") == approx(8) and f"net {reference} is taken as 0 V" in point.assumptions[-1]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("V1 a 0 10 | L1 a 0 1m", "V1 and L1 form a loop"),
        ("V1 a 0 10 | V2 a 0 5", "V1 and V2 form a loop"),
        ("I1 0 a 1m | C1 a 0 1u", "forced into net a .at I1 and C1"),
        ("R1 a 0 1", "no source"),
        (DIVIDER + " | X1 in out 0 LT3080", "no model for X1 .LT3080"),
        ("V1 a 0 9 | D1 a 0 D", "Nothing limits the current through V1 and D1|no solution"),
        ("V1 a 0 5 | R1 a 0 1k scale=2", "no model for R1's scale"),
        (DIVIDER + " | T1 out 0 x 0 Z0=50 Td=1n", "no model for T1"),
        ("V1 in 0 1 | R1 in p 1k | R2 p out 2k | X1 p 0 out LM741", "X1 has positive feedback"),
        ("V1 in 0 1 | X1 in 0 out LM741 | R1 out 0 1k", "X1 saturates"),
    ],
)
def test_an_unsolvable_circuit_gets_the_reason_in_circuit_terms(lines, reason):
    with pytest.raises(CannotSimulate, match=reason):
        operating_point(circuit(lines))


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        ("V1 a 0 1 | R1 a 0 R", "R1"),
        ("R1 VCC 0 1k", "VCC"),
        ("V1 d 0 5 | M1 d g 0 0 N", "g"),
        ("V1 a 0 | R1 a 0 1", "V1"),
    ],
)
def test_a_missing_value_is_asked_for(lines, name):
    with pytest.raises(MissingValue) as missing:
        operating_point(circuit(lines))
    assert missing.value.names == [name]


def test_parallel_inductors_have_voltages_but_no_known_shares():
    point = operating_point(circuit("V1 a 0 1 | R1 a b 10 | L1 b 0 1m | L2 b 0 2m"))
    assert point.current("R1") == approx(0.1)
    with pytest.raises(CannotSimulate, match="L1 and L2"):
        point.current("L1")


def test_no_outside_text_reaches_ngspice():
    marker = "x\n.control\necho marker\n.endc"
    diode = Part(name=marker, kind="diode", pins={"anode": marker, "cathode": "0"}, model=marker, text=marker,
                 model_parameters={marker: 1, "is": 1e-14}, parameters={marker: 1})  # fmt: skip
    built = circuit(DIVIDER).with_part(diode).with_added("resistor", ("out", marker), 1e3)
    assert "marker" not in Deck(built).text and operating_point(built).voltage(marker) == approx(0.68, abs=0.03)


def test_sixteen_at_once_agree_with_one_at_a_time():
    def solve(ohms):
        return operating_point(circuit(AMPLIFIER).with_value("R3", ohms)).voltage("c")

    values = range(5000, 21000, 1000)
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(solve, values)) == list(map(solve, values))


def test_a_run_past_its_time_limit_is_stopped_and_leaves_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(CannotSimulate, match="time limit"):
        run_deck(Deck(circuit(DIVIDER)).text + "\n.tran 1n 10 9.99 1n\n.end\n", time_limit=0.2)
    assert list(tmp_path.iterdir()) == []


def test_without_ngspice_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CannotSimulate, match="apt install ngspice"):
        operating_point(circuit(DIVIDER))
