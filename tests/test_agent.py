import pytest
from circuits import AMPLIFIER, DIVIDER, chances, circuit, text_of, with_kind
from hypothesis import given, settings
from pytest import approx
from wiresight.agent import Conversation, intake
from wiresight.tools.circuit import Doubt


@pytest.fixture
def talk(saved):
    return lambda lines: Conversation(saved(text_of(lines)))


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("how many resistors are there?", 4),
        ("How many components are in this circuit?", 8),
        ("number of NPN transistors", 1),
        ("are there any inductors?", False),
        ("how many nodes", 6),
        ("is R3 connected to Q1's base?", True),
        ("Is r3 connected to the collector of q1", False),
        ("is the emitter grounded?", False),
        ("Which components are connected to C1?", ["Vin", "R1", "R3", "Q1"]),
        ("which resistors are on node b?", ["R1", "R3"]),
        ("what is between vcc and the collector?", ["RC"]),
        ("Are R1 and R3 in series?", False),
        ("What type of component is Q1?", "npn"),
        ("is Q1 a PNP?", False),
        ("value of the 3.3k resistor", 3300),
        ("what's the capacitance of the cap?", 1e-5),
        ("What is the current through RC?", approx(1.36e-3, rel=0.01)),
        ("is R1 47k?", True),
        ("Vce?", approx(6.15, rel=0.01)),
        ("voltage across R3", approx(2.03, rel=0.01)),
        ("V(c) - V(e)", approx(6.15, rel=0.01)),
        ("is Q1 saturated?", False),
        ("which node is Q1's emitter on?", ["e"]),
        ("V(e)", approx(1.37, rel=0.01)),
        ("power dissipated in RE", approx(1.87e-3, rel=0.01)),
        ("what region is the transistor in?", "active"),
    ],
)
def test_questions_get_computed_answers(talk, question, value):
    answer = talk(AMPLIFIER).ask(question)
    assert (answer.status, answer.value) == ("answered", value)


@pytest.mark.parametrize(
    "question",
    [
        "what is the current through R1 at 85 degrees Celsius?",
        "what is the thermal noise of R1?",
        "what is the gain at the frequency from the lecture?",
        "what is a resistor?",
        "current through R9",
        "current through the resistor",
        "is R1 connected to R3's base?",
        "write me a poem",
    ],
)
def test_it_never_answers_a_different_question(talk, question):
    answer = talk(AMPLIFIER).ask(question)
    assert answer.status in ("needs_input", "declined") and answer.value is None


def test_an_answer_leads_with_the_result_and_its_direction(talk):
    answer = talk(DIVIDER).ask("what is the current through R1?")
    assert answer.text == "2 mA flows through R1, from net in to net out." and answer.unit == "A"
    assert [step.tool for step in answer.steps] == ["read", "measure"] and answer.parts == ["R1"]


def test_names_that_look_like_other_things(talk):
    assert talk(AMPLIFIER + " | CE e 0 100u").ask("Vce").value == approx(6.15, rel=0.01)
    conversation = talk("V1 a 0 12 | R1 a 2 2k | R2 2 0 4k | G1 x 0 2 0 1m | R3 x 0 1")
    assert [conversation.ask(q).value for q in ("V(a,2)", "voltage between 2 and a")] == approx([4, -4])
    assert conversation.ask("what is in parallel with R2?").value == []


def test_sharing_only_ground_is_said(talk):
    assert "only at ground" in talk(AMPLIFIER).ask("is R3 connected to RE?").text


def test_a_picture_is_parsed_once_and_kept(examples, monkeypatch):
    loads = []
    monkeypatch.setattr(intake, "load", lambda file, load=intake.load: loads.append(file) or load(file))
    conversation = Conversation(examples / "divider-sketch.jpg")
    assert conversation.ask("what is the current through R1?").text.startswith("2 mA flows rightwards through R1")
    assert conversation.ask("and R2?").text.startswith("2 mA flows down through R2")
    assert conversation.ask("what is the voltage across it?").value == approx(8)
    assert len(loads) == 1


def test_a_missing_value_is_asked_for_and_the_question_goes_on(talk):
    conversation = talk(DIVIDER.replace("4k", "R"))
    assert conversation.ask("how many resistors?").value == 2
    assert "the value of R2" in conversation.ask("voltage at out?").text
    assert conversation.ask("1k").value == approx(4)
    assert conversation.ask("R2 is 1M. What is the voltage at out?").value == approx(12 / 1.002)


def test_several_questions_give_several_results(talk):
    answer = talk(DIVIDER).ask("How many resistors? What is the voltage at out?")
    assert [result.value for result in answer.results] == [2, approx(8)]


def test_only_the_doubts_that_bear_on_an_answer_are_shown(saved):
    doubt = Doubt(message="R1's value may be 2k or 7k.", parts=("R1",), about="value")
    conversation = Conversation(saved(circuit(DIVIDER).changed(doubts=[doubt]).model_dump_json()))
    assert conversation.ask("how many resistors?").doubts == conversation.ask("value of R2").doubts == []
    assert doubt.message in conversation.ask("current through R2").text
    assert conversation.ask("R1 is 7k. Current through R2?").doubts == []


def test_a_name_that_was_not_written_is_explained(saved):
    drawn = with_kind(circuit(DIVIDER), "R2", "resistor", "a=out b=0", value=4e3, box=(90, 0, 99, 9))
    drawn = drawn.with_part(drawn.by_name["R2"].changed(label=None))
    assert (
        "R2 is the 4 kΩ resistor at the" in Conversation(saved(drawn.model_dump_json())).ask("current through R2").text
    )


def test_two_uploads_are_compared(examples, saved):
    netlist = saved(text_of("V1 a 0 12 | R1 a b 2k | R2 b 0 47k"))
    answer = Conversation(examples / "divider-sketch.jpg", netlist).ask("does my netlist match this picture?")
    assert answer.value is False and "4 kΩ in the first, but 47 kΩ" in answer.text


def test_a_bad_upload_loses_nothing(talk, saved):
    conversation = talk(DIVIDER)
    conversation.ask("R1 is 8k")
    assert conversation.ask("how many resistors?", [saved("", "empty.png")]).status == "error"
    assert conversation.ask("value of R1").value == 8000


def test_without_ngspice_everything_else_works(talk, monkeypatch):
    monkeypatch.setenv("PATH", "")
    conversation = talk(DIVIDER)
    assert "install ngspice" in conversation.ask("current through R1").text
    assert conversation.ask("is R1 connected to R2?").value is True


WORDS = (
    "what is the current voltage power through across at of to and from between in series connected how many R1 Q1"
    " C1 base source ground node b it 10k 5V resistors transistor top load ? . path open = region - + Vbe value"
).split()


@settings(max_examples=150)
@given(chance=chances)
def test_any_string_of_words_gets_a_reply(tmp_path_factory, chance):
    path = tmp_path_factory.getbasetemp() / "amplifier.cir"
    path.write_text(text_of(AMPLIFIER))
    conversation = Conversation(path)
    for _ in range(3):
        answer = conversation.ask(" ".join(chance.choices(WORDS, k=chance.randint(1, 6))))
        assert answer.text and answer.status != "error"


def test_an_uploaded_model_file_applies_to_the_circuit(talk, saved):
    conversation = talk("V1 s 0 9 | R1 s b 1Meg | Q1 s b 0 MINE")
    answer = conversation.ask("Ic? Ib?", [saved(".model MINE NPN(BF=77)", "mine.lib")])
    assert answer.results[0].value / answer.results[1].value == approx(77, rel=1e-3) and not answer.doubts
