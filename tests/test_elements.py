"""Coupled coils, ideal diodes, counted cycles, multipliers, controlled switches and behavioural sources."""

import subprocess
from math import e, exp, pi, sqrt

import pytest
import sympy
from circuits import DIVIDER, circuit
from pytest import approx
from wiresight.tools import check, diff, read_netlist, spice, write_netlist
from wiresight.tools.circuit import Behaviour, Circuit
from wiresight.tools.errors import CannotSimulate, MissingValue, UnreadableInput
from wiresight.tools.formula import formula
from wiresight.tools.spice import Current, Voltage, operating_point, read_probe
from wiresight.tools.spice.deck import Deck

OUT = Voltage("out")
TWO_COILS = "V1 s 0 10 | R1 s a 10 | L1 a 0 1m | L2 out 0 4m | K1 L1 L2 0.5 | R2 out 0 100"
WINDINGS = "V1 s 0 SIN(0 10 1k) | R0 s a 1m | L1 a 0 4 | L2 out 0 1 | L3 0 low 0.25 | R1 out 0 1k | R2 low 0 1k | "
IDEAL_DIODE = "R1 s a 100 | D1 a 0 I | .model I D(Ron=10 Roff=1G Vfwd=0.5 Vrev=3 Rrev=20)"
SWITCHED = "V1 s 0 10 | S1 s out c 0 M | R1 out 0 90 | "
HYSTERESIS = ".model M SW(Vt=2 Vh=1 Ron=10 Roff=1G)"


@pytest.mark.parametrize("cards", ["K1 L1 L2 L3 1", "K12 L1 L2 1 | K13 l1 l3 1 | K23 L3 L2 1"])
def test_three_coils_share_the_flux(cards):
    built = circuit(WINDINGS + cards)
    found = spice.phasors(built)
    assert (found.measure(OUT), found.measure(Voltage("low"))) == approx((5, -2.5), rel=1e-4)
    assert spice.transient(built, Current("L3")).rms == approx(2.5e-3 / sqrt(2), rel=0.01)


def test_couplings_that_no_coils_could_have_are_refused():
    with pytest.raises(CannotSimulate, match="L1, L2 and L3.*K line"):
        spice.phasors(circuit(WINDINGS + "K1 L1 L2 1 | K2 L1 L3 1"))


def test_a_transformers_coils_answer_to_their_own_names():
    built = circuit(TWO_COILS)
    point = operating_point(built)
    assert built.by_name["K1"].kind == "transformer"
    assert point.measure(read_probe("i(l1)", built)) == approx(1) == approx(-point.current("K1", "p2"))
    assert (point.current("L2"), point.power("K1")) == approx((0, 0))
    assert read_probe("V(L2)", built) == OUT
    assert [d.message for d in diff(built, built.with_value("L2", 9e-3)).differences] == [
        "L2 is 4 mH in the first, but 9 mH in the second."
    ]
    assert spice.impedance(built, 1e3, "a", "0", without=("R1", "L2")) == approx(2j * pi)


def test_a_coupled_coil_keeps_its_current_across_a_step():
    built = circuit(TWO_COILS.replace("out 0 100", "out 0 1Meg"))
    falling = spice.step_response(built, Current("K1", "p1"), start=10, end=0)
    assert (falling.at(0), falling.at(1e-4)) == approx((1, 1 / e), rel=0.01)


def test_a_formula_takes_in_mutual_inductance():
    built = circuit("I1 0 a I | L1 a 0 La | L2 out 0 Lb | K1 L1 L2 0.5")
    assert formula(built, OUT).expression == sympy.prod(map(sympy.Symbol, ("I", "M_L1_L2", "s")))


def test_a_coil_of_unknown_value_is_asked_for():
    with pytest.raises(MissingValue, match="value of L2"):
        spice.frequency_response(circuit(TWO_COILS.replace("4m", "{Ls}")), OUT)


@pytest.mark.parametrize(("supply", "amps"), [(6, 0.05), (0.4, 4e-10), (-2, -2e-9), (-9, -0.05)])
def test_an_ideal_diode_follows_its_three_lines(supply, amps):
    assert operating_point(circuit(f"V1 s 0 {supply} | {IDEAL_DIODE}")).current("D1") == approx(amps, rel=1e-4)


def test_ideal_diodes_rectify_in_a_bridge():
    bridge = circuit(
        "V1 a b SINE(0 10 50) | D1 a out I | D2 b out I | D3 0 a I | D4 0 b I | R1 out 0 1k | C1 out 0 100u"
        " | .model I D(Ron=.1 Roff=1Meg Vfwd=.4)"
    )
    assert spice.transient(bridge, OUT).peak == approx(9.2, rel=0.01)


@pytest.mark.parametrize("source", ["V1 out 0", "I1 0 out"])
@pytest.mark.parametrize(
    ("wave", "levels"),
    [
        ("SINE(1 2 1k 1m 0 0 2)", {0.5e-3: 1, 2.25e-3: 3, 3.25e-3: 1, 4.75e-3: 1}),
        ("SINE(0 2 1k 0 500 90 1)", {0.5e-3: -2 * exp(-0.25), 1.5e-3: 2 * exp(-0.5)}),
        ("PULSE(1 5 0 1u 1u 0.5m 1m 3)", {2.25e-3: 5, 3.25e-3: 1, 5.25e-3: 1}),
    ],
)
def test_a_source_stops_after_its_count_of_cycles(source, wave, levels):
    curve = spice.transient(circuit(f"{source} {wave} | R1 out 0 1"), OUT)
    assert {time: curve.at(time) for time in levels} == approx(levels, rel=1e-3)
    assert curve.period is None


def test_a_multiplier_makes_copies_of_a_subcircuit():
    cell = ".subckt cell a | Vs a m 0 | R1 m 0 1k | F1 a 0 Vs 1 | .ends | .subckt pair a | X1 a cell m=2 | .ends"
    built = circuit(f"V1 in 0 1 | X1 in pair M={{1+2}} | {cell}")
    assert operating_point(built).current("V1") == approx(-6 * 2e-3)
    assert "X1#3.X1#2.R1" in built.by_name


@pytest.mark.parametrize(("copies", "reason"), [("1e9", "50,000 parts"), ("1.5", "whole number"), ("0", "whole")])
def test_a_multiplier_must_be_a_count_within_the_limit(copies, reason):
    with pytest.raises(UnreadableInput, match=f"line 2.*{reason}"):
        circuit(f"X1 a s m={copies} | .subckt s a | R1 a 0 1 | .ends")


def test_a_multiplier_divides_a_parts_series_resistance_too():
    assert operating_point(circuit("I1 0 out 1 m=3 | L1 out 0 1m Rser=8 m=4")).measure(OUT) == approx(6)


@pytest.mark.parametrize(
    ("control", "model", "volts"),
    [
        (4, HYSTERESIS, 9),
        (0, HYSTERESIS, 0),
        (4, ".model M SW(Vt=2 Vh=-1 Ron=10 Roff=1G)", 9),
        (2, ".model M SW(Vt=2 Vh=-1 Ron=1 Roff=8100)", 5),
        (0, ".model M VSWITCH(Von=1 Voff=3 Ron=10 Roff=1G)", 9),
    ],
)
def test_a_switch_follows_its_control(control, model, volts):
    point = operating_point(circuit(f"{SWITCHED} V2 c 0 {control} | {model}"))
    assert (point.measure(OUT), point.current("S1")) == approx((volts, volts / 90), abs=1e-4)


def test_a_switch_has_hysteresis_and_can_be_forced():
    built = circuit(f"{SWITCHED} V2 c 0 PULSE(0 4 0 4m 4m 0 8m) | {HYSTERESIS}")
    assert spice.transient(built, OUT, stop=8e-3).crossings(4) == approx([3e-3, 7e-3], rel=0.01)
    assert operating_point(built.with_switch("S1", closed=True)).measure(OUT) == approx(10)


@pytest.mark.parametrize(
    ("source", "volts"),
    [
        ("B1 o 0 V = 2*v(IN, out) + {gain}", 11),
        ("B1 0 o I=I(R1)/2", 1),
        ("B1 o 0 V=V(out,in)**3-V(out,in)^2", -80),
        ("B1 o 0 V=if(V(out)>5 & V(in)==12, limit(V(in),5,-5), 0)", 5),
        ("B1 o 0 V=V(out) < 5 ? 1 : -sqrt(2*V(out))*u(V(in))", -4),
        ("B1 o 0 V=table(V(out),0,0,4,1,12,5)+log(exp(V(out)))", 11),
        ("B1 out o I=V(out,o)*0 Rpar=1k", 2.4),
        ("E1 o 0 VALUE={V(out)*gain}", 24),
        ("G1 0 o cur='V(out)*1m'", 8),
        ("E1 o 0 TABLE {V(in)} = (0,0) (5,-2)", -2),
        ("E1 o 0 POLY(2) (in,0) (out,0) 1 .5 .25 0 0.125", 21),
        ("F1 0 o POLY(1) V1 -2", 4),
    ],
)
def test_behavioural_sources(source, volts):
    built = circuit(f"{DIVIDER} | {source} | R3 o 0 1k | .param gain=3")
    assert operating_point(built).voltage("o") == approx(volts, rel=1e-4)


def test_a_behavioural_source_in_a_subcircuit_senses_its_own_nets():
    built = circuit(f"{DIVIDER} | X1 out o s | .subckt s in y | R1 in 0 4k | B1 y 0 V=V(in)+1k*I(R1) | .ends")
    assert operating_point(built).voltage("o") == approx(7.5)
    assert check(built.with_added("resistor", ("o", "0"), 1)) == []


def test_a_behavioural_source_counts_in_a_thevenin_equivalent():
    found = spice.thevenin(circuit("B1 a 0 V=6 | R1 a out 1k | B2 out 0 I=V(out)/2k"), "out", "0")
    assert (found.voltage, found.resistance) == approx((4, 2000 / 3), rel=1e-4)


def test_a_source_that_follows_time_needs_a_stop_and_stands_still_in_a_sweep():
    built = circuit("V1 in 0 1 | B1 out 0 V=V(in)*cos(2*pi*50*time) | R1 out 0 1")
    assert spice.transient(built, OUT, stop=0.02).at(0.01) == approx(-1, rel=1e-3)
    assert spice.dc_sweep(built, "V1", OUT).at(0.51) == approx(0.51)
    with pytest.raises(MissingValue, match="stop time.*B1"):
        spice.transient(built, OUT)


@pytest.mark.parametrize("expression", ["white(time)", "V(out) shell marker", "V(out)*unset", "1/0", "(" * 999])
def test_an_expression_that_cannot_be_read_is_a_part_with_no_model(expression):
    with pytest.raises(CannotSimulate, match="no model for B1"):
        operating_point(circuit(f"{DIVIDER} | B1 o 0 V={expression}"))


@pytest.mark.parametrize("expression", ["sense1\n.control\necho marker\n.endc", "marker", "v(marker)", "sense2"])
def test_an_expression_from_json_is_never_passed_on_as_text(expression):
    built = circuit(f"{DIVIDER} | B1 o 0 V=V(out)")
    built = built.with_part(built.part("B1").changed(behaviour=Behaviour(expression=expression)))
    with pytest.raises(CannotSimulate, match="no model for B1"):
        Deck(Circuit.model_validate_json(built.model_dump_json()))


@pytest.mark.parametrize(
    "lines",
    [
        TWO_COILS.replace("4m", "4m Rser=2 Cpar=1p ic=1m"),
        f"X1 out s | .subckt s out | {TWO_COILS} | .ends",
        WINDINGS + "K1 L1 L2 L3 0.9",
        f"V1 s 0 5 | {IDEAL_DIODE}",
        "V1 out 0 SINE(0 1 1k 0 0 0 3) | R1 out x 0 | R2 x 0 1",
        f"{SWITCHED} V2 c 0 3 | {HYSTERESIS}",
        f"{DIVIDER} | B1 o 0 V=limit(V(in,out)**3,0,-I(R1)) | R3 o 0 1",
    ],
)
def test_each_is_written_so_that_ngspice_runs_it_and_it_reads_back(lines, saved):
    original = circuit(lines)
    done = subprocess.run(["ngspice", "-b", saved(text := write_netlist(original))], capture_output=True, text=True)
    assert done.returncode == 0 and "rror" not in done.stderr
    read = read_netlist(text)
    assert diff(original, read).same and read.by_name.keys() == original.by_name.keys()
    assert Circuit.model_validate_json(original.model_dump_json()) == original
