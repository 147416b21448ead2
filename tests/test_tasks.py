from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wiresight.agent import Conversation
from wiresight.evals.pages.drawing import Drawing
from wiresight.evals.pages.examples import amplifier
from wiresight.evals.pages.lettering import Fonts
from wiresight.evals.pages.render import render
from wiresight.evals.tasks import TASKS, Examiner
from wiresight.serving.formats import as_text
from wiresight.serving.replies import count_in, final_answer, letters_in, names_in, verdict_in
from wiresight.tools import topology
from wiresight.training.mllm.lessons import Syllabus


@pytest.fixture(scope="module")
def circuit():
    amplifier(drawing := Drawing(Random(0)))
    return render(drawing, Fonts(), unit=70)[1].circuit


def test_a_generated_page_knows_its_circuit(circuit):
    """The transistor's caption finds no room, so it has no label."""
    assert [(p.label, p.kind, p.value) for p in circuit.parts[:3]] == [
        (None, "npn", None), ("V1", "voltage_source", 12), ("R2", "resistor", 47e3),
    ]  # fmt: skip
    assert sorted(topology.neighbours(circuit, circuit.parts[0].name)) == ["R1", "R2", "R3", "R4"]
    assert sorted(topology.parts_on(circuit, "0")) == ["R3", "R4", "V1"] and circuit.wires.keys() == circuit.nets.keys()


def test_equal_labels_join_their_nets():
    drawing = Drawing(Random(0))
    for x, label in ((0, "V_DD"), (4, "VDD"), (8, "out")):
        drawing.part("resistor", (x, 0), (x, 3), f"R{x}")
        drawing.terminal((x, 0), (0, -1), label)
    assert topology.neighbours(render(drawing, Fonts())[1].circuit, "R0") == ["R4"]


@given(st.integers(0, 10**6), st.sampled_from(TASKS), st.booleans())
def test_the_tools_give_each_questions_answer(circuit, tmp_path_factory, seed, task, lettered):
    (file := tmp_path_factory.getbasetemp() / "drawn.json").write_text(circuit.model_dump_json(), encoding="utf-8")
    asked = Examiner(circuit, Random(seed)).question(task, lettered, off_rails=False)
    answer = Conversation(file).ask(asked.text)
    if task == "element_class" and not lettered:
        assert asked.answer in answer.text
    else:
        said = answer.value if isinstance(answer.value, list | str) else [str(answer.value)]
        assert sorted(said) == sorted(names_in(asked.answer)), asked


def test_lessons_come_in_the_papers_mix(circuit):
    syllabus = Syllabus([SimpleNamespace(circuit=circuit)], 4)
    asked = [q.task for step in range(40) for _, questions in syllabus.lessons(step, Random(step)) for q in questions]
    shares = [100 * Counter(asked)[task] / len(asked) for task in TASKS]
    assert shares == pytest.approx([15, 15, 15, 25, 30], abs=0.5)


@pytest.mark.parametrize(
    ("read", "reply", "value"),
    [
        (letters_in, "Tracing<|latent_start|><|latent_end|> R2, C1. The final answer is: C, A.", "AC"),
        (letters_in, "(b) and (d)", "BD"),
        (letters_in, "A. R1, C. C2", "AC"),
        (letters_in, "A resistor", ""),
        (verdict_in, "The final answer is: B", False),
        (verdict_in, "Yes, they are.", True),
        (verdict_in, "A wire is missing", None),
        (count_in, "There are three: R1, R2 and R3.", 3),
        (count_in, "R1 is one of 12. **The final answer is:** 12", 12),
        (count_in, "R1", None),
        (count_in, "<think>2 or 3?</think>twenty-one", 21),
        (count_in, "3 resistors and 2 capacitors, so 5 in total", 5),
        (count_in, "The final answer is: 3 + 2 = 5", 5),
        (letters_in, "The final answer is: A\n\nOption B is wrong.", "A"),
        (names_in, "The final answer is: R2 & R4.\nNot R5.", ["R2", "R4"]),
        (names_in, "The final answer is: R1, C2 and Q1.", ["R1", "C2", "Q1"]),
    ],
)
def test_replies_are_read(read, reply, value):
    assert read(final_answer(reply)) == value


@given(st.lists(st.sampled_from(["<", "<|latent_", "pad|>", "<image>", "<end_of_utterance>", "|", " ", "R1"])))
def test_no_question_can_hold_a_special_token(pieces):
    text = as_text("".join(pieces))
    assert not any(token in text for token in ("<|", "<image>", "<end_of_utterance>"))
    assert text.replace(" ", "") == "".join(pieces).replace(" ", "")
