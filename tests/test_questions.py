"""What the built-in planner can be asked, with the shipped network. Expected numbers are closed forms."""

import math

import pytest
from circuits import AMPLIFIER, DIVIDER, circuit, text_of
from pytest import approx
from wiresight.agent import Conversation
from wiresight.agent.language.amounts import amount, factor, hertz
from wiresight.tools.circuit import Doubt
from wiresight.tools.circuit.model import Marked

LOW_PASS = "V1 in 0 DC 10 AC 1 | R1 in out 1k | C1 out 0 1u"
TUNED = "V1 in 0 AC 1 | L1 in m 1m | C1 m out 1u | R1 out 0 10"
LOADED = DIVIDER + " | RL out 0 4k"
BRIDGE = "V1 t 0 9 | R1 t a 100 | R2 a 0 300 | R3 t b 200 | R4 b 0 500"


@pytest.fixture
def talk(saved):
    return lambda lines: Conversation(saved(text_of(lines)))


@pytest.mark.parametrize(
    ("lines", "question", "value"),
    [
        (LOADED, "Which resistor dissipates most?", "R1"),
        (LOADED, "what is the Thevenin resistance seen by the load?", 4000 / 3),
        (LOADED, "Find the Norton current seen by RL.", 6e-3),
        (LOADED, "what load draws the maximum power?", 4000 / 3),
        (LOADED, "Are R2 and RL in series or in parallel?", "parallel"),
        (LOADED, "how many resistors are bigger than 3k?", 2),
        (LOADED, "is R1 not connected to R2?", False),
        (LOADED, "is the output voltage 6 V?", True),
        (LOADED, "What is the voltage at out? A) 3 V B) 6 V C) 8 V D) 12 V", "B"),
        (LOADED, "Which parts are connected to V1?\n(a) R1, R2 and RL\n(b) R1 and R2\n(c) none", "A"),
        (DIVIDER, "what must R2 be for 3 V at the output?", 2000 / 3),
        (DIVIDER, "what is the current through R1 if R2 is shorted?", 6e-3),
        (DIVIDER, "give me a formula for the output voltage", "Vout = R2·V1/(R1+R2)"),
        (BRIDGE, "what value of R4 would balance it?", 600),
        (BRIDGE, "What is Vab?", 9 * (3 / 4 - 5 / 7)),
        (LOW_PASS, "what is the cutoff frequency?", 1e3 / 2 / math.pi),
        (LOW_PASS, "gain in dB at 1000 rad/s", -10 * math.log10(2)),
        (LOW_PASS, "what is the phase shift at 159.15 Hz?", -45),
        (LOW_PASS, "what is the time constant?", 1e-3),
        (LOW_PASS, "C1 starts at 4 V. What is the voltage across it at t = 1 ms?", 10 - 6 / math.e),
        (LOW_PASS, "how long does the capacitor take to reach 5 V?", 1e-3 * math.log(2)),
        (LOW_PASS, "how much energy is stored in C1?", 5e-5),
        (TUNED, "resonant frequency?", 1 / (2 * math.pi * math.sqrt(1e-9))),
        (TUNED, "what is the Q factor?", math.sqrt(1e3) / 10),
        ("V1 in 0 AC 1 | R1 in out 2k | L1 out 0 1m | C1 out 0 1u | R2 out 0 2k", "Q factor?", math.sqrt(1e3)),
        ("V1 a 0 9 | C1 a b 2u | C2 b 0 3u | C3 b 0 3u", "what is the equivalent capacitance?", 1.5e-6),
        ("I1 0 a 1 | L1 a b 2m | L2 b 0 6m | L3 b 0 3m", "what is the total inductance?", 4e-3),
        (LOADED, "what is the combined resistance of R2 and RL?", 2000),
        (LOADED, "Would the output voltage go up if R1 were 5k?", False),
        ("V_BAT a 0 9 | R_LIM a mixOut 1k | R_SW mixOut 0 2k", "R_LIM feels warm, what is it dissipating?", 9e-3),
        ("V1 a 0 9 | R1 a b 1k | R2 b 0 2k | I1 0 b 1m", "With I1 turned off, what is the voltage at b?", 6),
        ("V1 b 0 1 | Q1 b b 0 N | .model N NPN(BF=160)", "what is the beta of Q1?", 160),
        ("V1 a 0 1 | R1 a 0 1k | H1 b 0 V1 5 | E1 c 0 a 0 2", "H1 is a: (A) VCVS (B) VCCS (C) CCCS (D) CCVS", "D"),
        (DIVIDER, "An ammeter in series with R2 would show how much?", 2e-3),
        (TUNED, "what is the reactance of L1 at 1 kHz?", 2 * math.pi),
        ("V1 a 0 SIN(0 10 50) | R1 a 0 100", "what is the RMS current through R1?", 0.1 / math.sqrt(2)),
        (AMPLIFIER, "what is the value of the emitter resistor?", 1000),
    ],
)
def test_questions_get_the_closed_form(talk, lines, question, value):
    answer = talk(lines).ask(question)
    assert answer.value == (value if isinstance(value, bool | str) else approx(value, rel=0.005)), answer.text


def test_a_what_if_is_said_and_forgotten(talk):
    conversation = talk(DIVIDER)
    answer = conversation.ask("what is the output voltage if R1 doubles?")
    assert answer.value == approx(6) and "if R1 is 4 kΩ" in answer.text
    assert conversation.ask("what is the output voltage?").value == approx(8)


def test_corrections_last_and_can_be_undone(talk):
    conversation = talk(DIVIDER)
    conversation.ask("R2 is 10k")
    conversation.ask("you missed a 10k resistor between out and ground")
    assert conversation.ask("voltage at out?").value == approx(12 * 5 / 7)
    assert "R3" in conversation.ask("undo that").text and conversation.ask("voltage at out?").value == approx(10)
    conversation.ask("reset everything")
    assert conversation.circuit.part("R2").value == 4000


def test_a_kind_can_be_corrected(talk):
    conversation = talk(AMPLIFIER)
    conversation.ask("Q1 is a PNP")
    assert conversation.circuit.part("Q1").kind == "pnp"
    assert conversation.circuit.part("Q1").pins == circuit(AMPLIFIER).part("Q1").pins


def test_doubted_wires_can_be_parted(saved):
    drawn = circuit("V1 s 0 9 | R1 s x 1k | R2 x 0 1k | R3 s x 1k | R4 x 0 2k")
    sides = [[("R1", "b"), ("R2", "a")], [("R3", "b"), ("R4", "a")]]
    doubt = Doubt(
        message="Two wires are read to join, but may only cross.", parts=("R1", "R2", "R3", "R4"), sides=sides
    )
    conversation = Conversation(saved(drawn.changed(doubts=[doubt]).model_dump_json()))
    assert conversation.ask("is R1 connected to R4?").doubts == [doubt.message]
    conversation.ask("those wires don't join")
    answer = conversation.ask("is R1 connected to R4?")
    assert (answer.value, answer.doubts) == (False, []) and conversation.ask("voltage across R4?").value == approx(6)


def test_a_missing_frequency_interrupts_the_graph_until_it_is_given(talk):
    conversation = talk(LOW_PASS)
    assert "frequency" in conversation.ask("what is the reactance of C1?").text
    assert conversation._graph.get_state({"configurable": {"thread_id": "only"}}).interrupts
    assert conversation.ask("1 kHz").value == approx(1e3 / 2 / math.pi)
    assert conversation.ask("what about 2 kHz?").value == approx(1e3 / 4 / math.pi)


def test_another_question_can_be_asked_in_place_of_the_missing_value(talk):
    conversation = talk(DIVIDER.replace("4k", "R"))
    assert conversation.ask("voltage at out?").status == "needs_input"
    assert conversation.ask("how many resistors are there?").value == 2
    assert conversation.ask("R2 is 1k").results == []


def test_the_steps_are_this_circuits_own(talk):
    conversation = talk(LOADED)
    conversation.ask("what resistance does the source see?")
    assert "R2 ∥ RL = 4 kΩ ∥ 4 kΩ = 2 kΩ" in conversation.ask("show the steps").text
    answer = talk(BRIDGE + " | R5 a b 1k").ask("find the voltage at node a, and show the working")
    assert "(V(a) − V(t))/100 Ω + V(a)/300 Ω + (V(a) − V(b))/1 kΩ = 0" in answer.text


def test_plots_come_with_the_answer(talk):
    gain, phase = talk(LOW_PASS).ask("draw the Bode plot").plots
    assert gain.logarithmic_x and gain.y[0] == approx(0, abs=0.01) and phase.y[-1] == approx(-90, abs=1)
    [wave] = talk(LOW_PASS).ask("plot the capacitor voltage over time").plots
    assert wave.x_label == "Time (s)" and wave.y[-1] == approx(10, rel=0.01)


def test_marked_currents_and_voltages_keep_their_sign(saved):
    marks = [Marked(name="i0", into=("R1", "b")), Marked(name="vx", across=("out", "in"))]
    conversation = Conversation(saved(circuit(DIVIDER).changed(marks=marks).model_dump_json()))
    assert [conversation.ask(f"Find {name}.").value for name in ("i0", "vx")] == approx([-2e-3, -4])


def test_amounts_are_read_as_people_say_them():
    said = ["doubles", "is cut in half", "increase by 20%", "goes 10% low", "ten times smaller", "5x bigger"]
    assert list(map(factor, said)) == approx([2, 0.5, 1.2, 0.9, 0.1, 5])
    assert list(map(hertz, ["2k Hz", "1 mhz", "ω = 100π rad/s"])) == approx([2e3, 1e6, 50])
    assert list(map(amount, ["t = 3 ms", "twelve volts", "uncharged", "−5 V", "-3 dB"])) == approx(
        [3e-3, 12, 0, -5, -3]
    )
