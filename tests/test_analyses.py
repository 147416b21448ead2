import cmath
from math import e, exp, inf, log, pi, radians, sqrt

import pytest
import sympy
from circuits import AMPLIFIER, DIVIDER, chances, circuit, with_kind
from hypothesis import given, settings
from pytest import approx
from wiresight.tools import spice
from wiresight.tools.errors import CannotSimulate, NotInCircuit
from wiresight.tools.formula import formula
from wiresight.tools.spice import Current, Voltage

OUT = Voltage("out")
RC = "V1 in 0 5 | R1 in out 1k | C1 out 0 1u"


@settings(max_examples=8)
@given(chances)
def test_first_order_circuits_match_their_closed_forms(chance):
    ohms, tau = 10 ** chance.uniform(0, 6), 10 ** chance.uniform(-7, 1)
    low_pass = circuit(chance.choice([f"V1 in 0 5 | R1 in out {ohms} | C1 out 0 {tau / ohms}",
                                      f"V1 in 0 5 | L1 in out {tau * ohms} | R1 out 0 {ohms}"]))  # fmt: skip
    response, step = spice.frequency_response(low_pass, OUT), spice.step_response(low_pass, OUT)
    assert [*response.cutoffs, response.bandwidth] == approx([1 / (2 * pi * tau)] * 2, rel=1e-3)
    assert response.at(1 / tau) == approx(1 / (1 + 2j * pi), rel=1e-6)
    assert (step.time_constant, step.at(tau), step.final) == approx((tau, 5 - 5 / e, 5), rel=5e-3)
    assert "The input is V1" in response.assumptions[0]


@pytest.mark.parametrize("ohms", [0.1, 33, 5000])
def test_resonance_and_bandwidth_at_any_sharpness(ohms):
    response = spice.frequency_response(circuit(f"V1 in 0 AC 1 | L1 in a 10m | C1 a out 470n | R1 out 0 {ohms}"), OUT)
    assert response.resonance == approx(1 / (2 * pi * sqrt(10e-3 * 470e-9)), rel=1e-3)
    assert response.bandwidth == approx(ohms / (2 * pi * 10e-3), rel=1e-3)


def test_an_amplifiers_gain_is_taken_at_its_bias():
    assert spice.frequency_response(circuit(AMPLIFIER), Voltage("c")).at(1e3) == approx(-3.21, rel=0.01)


def test_impedance_and_phasors_at_the_drawn_frequency():
    built, load = circuit("V1 in 0 SIN(0 10 50 0 0 30) | R1 in out 3 | L1 out 0 10m"), 3 + 1j * pi
    assert spice.impedance(built, 50, "in", "0", without=("V1",)) == approx(load)
    assert spice.phasors(built).measure(Current("R1")) == approx(cmath.rect(10, radians(30)) / load)


def test_a_written_reactance_needs_no_frequency():
    built = with_kind(
        circuit("V1 in 0 AC 10 | R1 in out 3"), "C1", "capacitor", "a=out b=0", parameters={"reactance": 4}
    )
    assert spice.phasors(built).measure(Current("R1")) == approx(10 / (3 - 4j))


def test_transformers_by_turns_ratio_and_by_coupling():
    ideal = with_kind(
        circuit("V1 in 0 SIN(0 100 50) | R1 out x 10"), "T1", "transformer", "p1=in p2=0 s1=out s2=x", value=5
    )
    assert spice.phasors(ideal).measure(Voltage("out", "x")) == approx(20, rel=1e-3)
    coupled = circuit("V1 in 0 SIN(0 10 50) | L1 in 0 4 | L2 out 0 1 | K1 L1 L2 1 | R1 out 0 1k")
    assert spice.transient(coupled, OUT).rms == approx(5 / sqrt(2), rel=0.01)


def test_a_ringing_step_overshoots_as_it_should():
    step, damping = (
        spice.step_response(circuit("V1 in 0 1 | R1 in a 20 | L1 a out 10m | C1 out 0 1u"), OUT),
        0.1,
    )
    assert (step.peak, step.final) == approx((1 + exp(-pi * damping / sqrt(1 - damping**2)), 1), rel=5e-3)
    with pytest.raises(CannotSimulate, match="no single time constant"):
        _ = step.time_constant


def test_a_switch_acts_at_time_zero():
    built = with_kind(circuit("V1 s 0 10 | R1 in out 1k | C1 out 0 1u | R2 out 0 1k"), "S1", "switch", "a=s b=in")
    opening, closing = (spice.switching(built, OUT, {"S1": closes}) for closes in (False, True))
    assert (opening.at(0), opening.time_constant, closing.final, closing.time_constant) == approx(
        (5, 1e-3, 5, 5e-4), rel=5e-3
    )


def test_initial_conditions_discharge():
    assert spice.transient(circuit("C1 out 0 1u IC=5 | R1 out 0 1k"), OUT).reaches(2.5) == approx(
        1e-3 * log(2), rel=5e-3
    )


def test_peak_and_rms_of_a_filtered_and_of_a_rectified_sine():
    filtered = spice.transient(circuit("V1 in 0 SIN(0 10 1k) | R1 in out 1k | C1 out 0 1u"), OUT)
    assert filtered.rms == approx(10 / sqrt(2) / abs(1 + 2j * pi), rel=0.01)
    assert spice.transient(circuit("V1 in 0 SIN(0 10 50) | D1 in out D | R1 out 0 1k"), OUT).peak == approx(
        9.29, rel=0.01
    )


@pytest.mark.parametrize(("first", "second", "farads"), [(1e3, 10e3, 100e-9), (47e3, 4.7e3, 10e-6)])
def test_a_555_astable_oscillates_as_its_formula_says(first, second, farads):
    astable = circuit(
        f"V1 vcc 0 9 | R1 vcc d {first} | R2 d t {second} | C1 t 0 {farads} | C2 k 0 10n"
        " | X1 0 t out vcc k t d vcc NE555"
    )
    assert spice.transient(astable, OUT).period == approx(log(2) * (first + 2 * second) * farads, rel=0.05)


def test_thevenin_norton_and_best_load():
    found = spice.thevenin(circuit(DIVIDER + " | RL out 0 1k"), "out", "0", without=("RL",))
    assert (found.voltage, found.resistance, found.norton_current, found.most_power) == approx(
        (8, 4000 / 3, 6e-3, 0.012)
    )


def test_equivalent_resistance_keeps_dependent_sources_and_needs_no_supply():
    assert spice.resistance(circuit("R1 a 0 1k | G1 a 0 a 0 1m"), "a", "0") == approx(500)
    assert spice.resistance(circuit("R1 a b 2 | R2 b c 6 | R3 b c 3"), "a", "c") == approx(4)
    assert spice.resistance(circuit(DIVIDER), "in", "0", without=("V1",)) == approx(6000)
    assert spice.resistance(circuit(RC), "in", "0", without=("V1",)) == inf


def test_sweeps_choose_their_own_range():
    by_source, by_resistor = (spice.dc_sweep(circuit(DIVIDER), name, OUT) for name in ("V1", "R2"))
    assert (by_source.x[-1], by_source.at(3), by_resistor.at(2e3)) == approx((24, 2, 6), rel=1e-3)


def test_a_swept_resistors_own_current_follows_its_swept_value():
    assert spice.dc_sweep(circuit(DIVIDER), "R2", Current("R2")).at(1e3) == approx(4e-3, rel=1e-3)


def test_very_large_resistances_and_very_small_powers_are_measured():
    assert spice.resistance(circuit("R1 a b 1G | R2 b c 100G"), "a", "c") == approx(101e9)
    assert spice.operating_point(circuit("V1 a 0 100u | R1 a 0 1Meg")).power("R1") == approx(1e-14, abs=1e-20)


def test_a_value_named_s_is_not_the_laplace_variable():
    assert str(formula(circuit("V1 in 0 V | R1 in out s | C1 out 0 C"), OUT)) == "Vout = V/(C·S·s+1)"


def test_finding_the_value_that_meets_a_target():
    def output(tried):
        return spice.operating_point(tried).voltage("out")

    def cutoff(tried):
        return spice.frequency_response(tried, OUT).cutoffs[0]

    assert spice.find_value(circuit(DIVIDER), "R2", output, 3) == approx(2000 / 3)
    assert spice.find_value(circuit(RC), "C1", cutoff, 1e3) == approx(1 / (2e6 * pi), rel=1e-3)
    with pytest.raises(CannotSimulate, match="no value of R2"):
        spice.find_value(circuit(DIVIDER), "R2", output, 13)


def test_letters_give_a_formula():
    assert str(formula(circuit("V1 in 0 V1 | R1 in out R1 | R2 out 0 R2"), OUT)) == "Vout = R2·V1/(R1+R2)"
    assert str(formula(circuit("R1 in n R | R2 n out {10*1k} | X1 0 n out LM741"), OUT)) == "Vout = -10000·Vin/R"
    r, c, s, v = sympy.symbols("R1 C1 s V1")
    assert sympy.simplify(formula(circuit(RC), OUT, all_letters=True).expression - v / (1 + s * r * c)) == 0
    with pytest.raises(CannotSimulate, match="Q1"):
        formula(circuit(AMPLIFIER), Voltage("c"))


def test_a_probe_on_nothing_is_refused():
    with pytest.raises(NotInCircuit, match="no net named zz"):
        spice.step_response(circuit(RC), Voltage("zz"))


def test_a_net_inside_a_netlist_may_be_named_like_a_supply():
    filtered = circuit("V1 in 0 12 | R1 in vcc 1k | R2 vcc out 1k | R3 out 0 1k")
    assert (spice.operating_point(filtered).voltage("vcc"), spice.resistance(filtered, "out", "0")) == approx(
        (8, 2000 / 3)
    )


def test_the_passband_of_an_amplifier_is_not_its_flat_skirts():
    stage = circuit("V1 in 0 AC 1 | X1 in n out OPAMP1 | R1 n m 1k | C1 m 0 10u | R2 n out 20k | C2 n out 1n")
    response = spice.frequency_response(stage, OUT)
    assert [response.passband_gain, *response.cutoffs] == approx([21, 15.9, 7960], rel=0.02)


def test_an_integrator_has_no_passband_unless_its_gain_is_finite():
    stage = "V1 in 0 AC 1 | R1 in g 1k | C1 g out 1n | "
    assert spice.frequency_response(circuit(stage + "E1 out 0 0 g 1e4"), OUT).cutoffs == approx([15.9], rel=0.01)
    with pytest.raises(CannotSimulate, match="never levels off"):
        _ = spice.frequency_response(circuit(stage + "X1 0 g out OPAMP1"), OUT).cutoffs


def test_a_pulse_with_no_stated_edge_is_sharp():
    pulsed = circuit(RC.replace("0 5", "0 PULSE(0 5 0 0 0 1 2)"))
    assert spice.transient(pulsed, OUT).at(1e-3) == approx(5 - 5 / e, rel=0.01)


def test_rms_is_taken_over_the_sources_common_period():
    mixed = spice.transient(circuit("V1 a 0 SIN(0 1 50) | V2 out a SIN(0 0.5 1k) | R1 out 0 1"), OUT)
    assert (mixed.rms, mixed.period) == approx((sqrt(0.625), 0.02), rel=0.01)


def test_an_ic_line_charges_the_capacitor():
    assert spice.transient(circuit("C1 out 0 1u | R1 out 0 1k | .ic V(out)=5"), OUT).at(1e-3) == approx(5 / e, rel=0.01)


def test_a_relaxation_oscillator_starts():
    built = circuit(
        "V1 vp 0 12 | V2 0 vn 12 | X1 p n vp vn out LM741 | R1 out n 10k | C1 n 0 100n | R2 out p 10k | R3 p 0 10k"
    )
    assert spice.transient(built, OUT).period == approx(2e-3 * log(3), rel=0.02)


def test_no_analysis_takes_positive_feedback_for_an_amplifier():
    wrong_way = circuit("V1 in 0 1 | R1 in n 1k | R2 n out 10k | X1 n 0 out OPAMP1")
    for analysis in (spice.frequency_response, formula, lambda built, probe: spice.dc_sweep(built, "V1", probe)):
        with pytest.raises(CannotSimulate, match="positive feedback"):
            analysis(wrong_way, OUT)


def test_breaking_an_inductors_current_is_refused():
    built = with_kind(circuit("V1 s 0 10 | R1 out a 10 | L1 a 0 1m"), "S1", "switch", "a=s b=out")
    with pytest.raises(CannotSimulate, match="no way out|no solution"):
        spice.switching(built, OUT, {"S1": False})


def test_parasitics_are_simulated():
    assert abs(spice.impedance(circuit("L1 a 0 1m Rpar=100"), 1e6, "a", "0")) == approx(100, rel=1e-3)
    wound = circuit("V1 s 0 10 | R1 s a 10 | L1 a 0 1 Rser=10 | L2 b 0 1 | K1 L2 L1 1 | R2 b 0 1")
    assert spice.operating_point(wound).voltage("a") == approx(5)


def test_formulas_keep_signs_and_multiples():
    assert formula(circuit("R1 +Vs out R | R2 out -Vs {r} | R3 out 0 R"), OUT).expression == 0
    assert str(formula(circuit("V1 in 0 {-Vs} | R1 in out {R/2} | R2 out 0 R"), OUT)) == "Vout = -2·Vs/3"
