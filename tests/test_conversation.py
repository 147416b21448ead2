"""What a message can bring with it, and what a saved conversation keeps."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from circuits import DIVIDER, circuit, text_of
from PIL import Image
from pytest import approx
from wiresight.agent import Conversation
from wiresight.agent.pasted import split_netlist
from wiresight.agent.selection import naming
from wiresight.tools.edits import Edit
from wiresight.tools.errors import UnreadableInput

NETLIST = "V1 in 0 12\nR1 in out 2k\nRload out 0 4k"
QUESTION = "What is the current through R1?"


def set_value(conversation, part, value):
    return conversation.call("correct", {"edits": [Edit(action="set", part=part, value=value)]})


def test_a_saved_conversation_goes_on_from_a_moved_folder(examples, tmp_path):
    picture = shutil.copy(examples / "divider-sketch.jpg", tmp_path)
    with closing(Conversation(picture, folder=tmp_path / "old")) as first:
        first.ask()
        set_value(first, "R1", 8e3)
        first.ask(QUESTION)
    Path(picture).unlink()
    with closing(Conversation(folder=shutil.move(tmp_path / "old", tmp_path / "new"))) as second:
        assert second.exchanges == first.exchanges and second.picture.is_file()
        assert second.circuit.source == "divider-sketch.jpg"
        assert second.ask("and R2?").value == approx(1e-3)
        second.call("undo")
        assert second.circuit.part("R1").value == 2e3


def test_a_waiting_question_outlasts_a_restart_and_a_direct_correction_answers_it(saved, tmp_path):
    with closing(Conversation(saved(text_of(DIVIDER.replace("4k", "R"))), folder=tmp_path / "chat")) as first:
        assert first.ask(QUESTION).status == "needs_input"
    with closing(Conversation(folder=tmp_path / "chat")) as second:
        assert set_value(second, "R2", 1e3).value == approx(4e-3)
    with closing(Conversation(folder=tmp_path / "chat")) as third:
        assert [exchange.answer.status for exchange in third.exchanges] == ["needs_input", "answered"]


def test_a_turn_that_fails_leaves_no_trace(saved, tmp_path):
    def fail(step):
        raise RuntimeError

    with closing(Conversation(saved(text_of(DIVIDER)), folder=tmp_path / "chat")) as first:
        first.ask()
        with pytest.raises(RuntimeError):
            first.ask("R1 is 8k", on_step=fail)
    with closing(Conversation(folder=tmp_path / "chat")) as second:
        assert len(second.exchanges) == 1 and second.ask(QUESTION).value == approx(2e-3)


def test_format_1_opens_and_a_later_format_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "chat.sqlite")) as database:
        database.executescript((Path(__file__).parent / "samples/chat-format-1.sql").read_text(encoding="utf-8"))
    with closing(Conversation(folder=tmp_path)) as conversation:
        assert conversation.exchanges[-1].message == QUESTION
        assert conversation.ask(QUESTION).value == approx(1e-3)
        with closing(sqlite3.connect(tmp_path / "chat.sqlite")) as database:
            assert not conversation.is_stale
            database.execute("PRAGMA user_version=2")
        assert conversation.is_stale
    before = (tmp_path / "chat.sqlite").read_bytes()
    with pytest.raises(UnreadableInput, match="later release"):
        Conversation(folder=tmp_path)
    assert (tmp_path / "chat.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    ("message", "question"),
    [
        (NETLIST, ""),
        (f"Voltage divider with a load\n{NETLIST}\n.end", ""),
        (f"{QUESTION}\n```spice\n{NETLIST}\n```", QUESTION),
        (f"* mine\r\n{NETLIST}\r\n\r\nFind the current through R1", "Find the current through R1"),
        (f"{NETLIST}\ncurrent through R1 please", "current through R1 please"),
    ],
)
def test_a_netlist_is_pasted_with_or_without_a_question(message, question):
    assert split_netlist(message)[0] == question
    conversation = Conversation()
    assert conversation.ask(message).status == "answered"
    assert list(conversation.circuit.by_name) == ["V1", "R1", "Rload"]


@pytest.mark.parametrize(
    "message",
    [
        "R1 is now 4k\nV1 is 0 V",
        "What is Vout?\nA. about 0 V\nB. about 0 mV\nC. more than 5",
        "* R1 to 0 ohm\n* R2 too",
    ],
)
def test_prose_is_no_netlist(message):
    assert split_netlist(message) == (message, "")


def test_it_means_the_selected_part_and_steps_are_told_as_they_run(saved):
    conversation, told = Conversation(saved(text_of(DIVIDER))), []
    conversation.ask(QUESTION)
    answer = conversation.ask("What is the voltage across it?", selected=["R2"], on_step=told.append)
    assert answer.value == approx(8)
    assert [(step.tool, bool(step.outcome)) for step in told] == [("measure", False), ("measure", True)]


@pytest.mark.parametrize(
    ("question", "named"),
    [
        ("What is the voltage?", "What is the voltage across R2?"),
        ("current through this resistor", "current through R2"),
        ("Is this in series with R1?", "Is R2 in series with R1?"),
        ("What does this circuit do?", None),
        ("What is the total current?", None),
        ("What is the current through R1?", None),
    ],
)
def test_a_selected_part_is_named_where_the_question_points_or_names_nothing(question, named):
    assert naming(question, [circuit(DIVIDER).part("R2")]) == (named or question)


def test_two_files_with_no_question_are_compared(saved):
    files = saved(text_of(DIVIDER)), saved(text_of(DIVIDER.replace("4k", "5k")), "other.cir")
    assert "4 kΩ in the first, but 5 kΩ" in Conversation(*files).ask().text


def test_a_page_is_chosen_and_keeps_its_corrections(examples, tmp_path):
    pages = [Image.open(examples / name).convert("RGB") for name in ("amplifier.png", "divider-sketch.jpg")]
    Image.new("RGB", (600, 800), "white").save(tmp_path / "sheet.tif", save_all=True, append_images=pages)
    with closing(Conversation(folder=tmp_path / "chat")) as conversation:
        cover = conversation.ask("", [tmp_path / "sheet.tif"])
        assert (cover.status, cover.choices) == ("error", ["Page 2", "Page 3"])
        assert "this is page 3" in conversation.ask("Page 3").text
        set_value(conversation, "R1", 8e3)
        assert conversation.ask("page 2: how many resistors are there?").value == 4
        assert conversation.ask("page 9").status == "error"
        assert conversation.ask(f"Use page 3. {QUESTION}").value == approx(1e-3)


def test_a_circuit_is_chosen_and_the_file_to_compare_it_with_stays(two_circuits, saved):
    conversation = Conversation(saved(text_of(DIVIDER)), two_circuits)
    assert conversation.ask().choices == ["Circuit 1", "Circuit 2"]
    assert conversation.ask("Circuit 2").choices == ["Circuit 1"]
    assert [len(upload.circuit.parts) for upload in conversation.uploads] == [3, 6]


def test_a_choice_comes_with_its_file_and_is_only_a_heading_where_there_is_none_to_make(two_circuits, examples):
    assert Conversation(two_circuits).ask("Circuit 2: how many resistors are there?").value == 4
    assert Conversation(examples / "divider-sketch.jpg").ask(f"Page 12. {QUESTION}").value == approx(2e-3)


@pytest.mark.parametrize("order", [1, -1])
def test_models_go_to_the_circuit_that_comes_with_them(saved, order):
    diode = text_of("V1 a 0 5 | R1 a b 1k | D1 b 0 DX")
    conversation = Conversation(saved(diode, "earlier.cir"))
    conversation.ask()
    answer = conversation.ask("", [saved(".model DX D(IS=1u)", "dx.lib"), saved(diode)][::order])
    assert [upload.circuit.part("D1").model_parameters for upload in conversation.uploads] == [None, {"is": 1e-6}]
    assert [step.tool for step in answer.steps] == ["read", "read", "describe"]


def test_a_vast_message_is_not_saved(tmp_path):
    with closing(Conversation(folder=tmp_path)) as conversation:
        conversation.ask("a" * 11_000_000)
    assert (tmp_path / "chat.sqlite").stat().st_size < 1e6


def test_a_direct_call_that_does_not_fit_says_why(saved):
    conversation = Conversation(saved(text_of(DIVIDER)))
    assert "no tool named weld" in conversation.call("weld").text
    assert "edits: Field required" in conversation.call("correct").text
    assert "above zero" in set_value(conversation, "R1", -1).text
    assert set_value(conversation, "R1", 5).steps[0].arguments == {"edits": "action set, part R1, value 5.0"}


@pytest.mark.parametrize("question", ["How many widgets?", "How many different kinds of parts are there?"])
def test_a_count_of_something_else_is_not_answered_with_the_count_of_parts(examples, question):
    assert Conversation(examples / "amplifier.png").ask(question).status == "needs_input"


def test_a_question_takes_no_correction_back(examples):
    conversation = Conversation(examples / "amplifier.png")
    conversation.ask("R1 is 5k"), conversation.ask("What has changed?")
    assert conversation.circuit.part("R1").value == 5e3
