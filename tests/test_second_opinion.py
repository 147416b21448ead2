"""Circuit-MLLM in the agent: scripted models for the rules, then the shipped one."""

import json
import socket
import time
from argparse import Namespace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from circuits import DIVIDER, text_of
from PIL import Image
from wiresight.agent import Conversation, Mllm, intake
from wiresight.serving.client import RETRIES
from wiresight.serving.plugin.wiresight_vllm.options import objections
from wiresight.tools.circuit.model import Doubt
from wiresight.tools.loading import load


class Scripted:
    def __init__(self, answer):
        self.answer, self.asked, self.sizes = answer, [], []

    def reply(self, picture, question):
        self.asked.append(question), self.sizes.append(picture.size)
        return f"Tracing The final answer is: {self.answer}"


@pytest.fixture
def amplifier(examples):
    return examples / "amplifier.png"


@pytest.fixture
def doubting(amplifier, monkeypatch):
    def with_doubt(about, *parts):
        circuit = load(amplifier).changed(doubts=[Doubt(message="Unsure.", parts=parts, about=about)])
        monkeypatch.setattr(intake, "load", lambda _: circuit)

    return with_doubt


@pytest.mark.parametrize(
    ("question", "asked", "reply", "value"),
    [
        ("count the parts please", "How many components are in this circuit?", "7", 7),
        ("number of caps?", "How many capacitors are there?", "two", 2),
        ("How many resistors? (a) 3 (b) 5", "How many resistors are there?", "5", "B"),
        ("what's R1", "What type of component is R1?", "NMOS transistor", "nmos"),
        ("What is R1? A. diode B. coil", "What type of component is R1? A. diode B. coil", "B", "B"),
        ("do R1 and R2 touch?", "Is R1 connected to R2? A. Yes B. No", "B", False),
        ("Is R1 connected to R2? A) no B) yes", "Is R1 connected to R2? A. Yes B. No", "B", "A"),
        ("what does R1 connect to?", "Which components are connected to R1?", "C1, R2", ["C1", "R2"]),
    ],
)
def test_alone_the_model_is_asked_in_its_own_wording_and_marked_unchecked(amplifier, question, asked, reply, value):
    answer = Conversation(amplifier, model=(model := Scripted(reply)), answer_with="model").ask(question)
    assert (model.asked, answer.status, answer.value, answer.checked) == ([asked], "answered", value, False)
    assert answer.text.startswith("Unchecked: Circuit-MLLM says")


@pytest.mark.parametrize("question", ["What is the current through R1?", "How many resistors are above 5k?"])
def test_the_model_never_supplies_a_measure(amplifier, question):
    model = Scripted("3")
    assert Conversation(amplifier, model=model, answer_with="model").ask(question).status == "declined"
    assert Conversation(amplifier, model=model).ask(question).checked and not model.asked


def test_a_tools_result_stands_and_with_no_doubt_nothing_is_said_against_it(amplifier):
    question = "How many resistors are there?"
    answer = Conversation(amplifier, model=(model := Scripted("9"))).ask(question)
    assert model.asked and (answer.value, answer.checked) == (4, True)
    assert answer.text == Conversation(amplifier).ask(question).text


@pytest.mark.parametrize(("doubted", "reply", "is_shown"), [("R3", "A", True), ("R3", "B", False), ("V1", "A", False)])
def test_a_disagreement_is_shown_only_with_a_doubt_that_bears_on_it(amplifier, doubting, doubted, reply, is_shown):
    doubting("wiring", doubted)
    answer = Conversation(amplifier, model=Scripted(reply)).ask("Is R1 connected to R3?")
    assert answer.value is False and answer.checked
    assert ("disagrees: looking at the picture itself, it says yes." in answer.text) == is_shown


def test_it_answers_for_a_name_only_where_the_parser_may_have_missed_it(amplifier, doubting, monkeypatch):
    whole = load(amplifier)
    monkeypatch.setattr(intake, "load", lambda _: whole.changed(parts=[p.changed(label=p.name) for p in whole.parts]))
    assert Conversation(amplifier, model=Scripted("A")).ask("Is R1 connected to R9?").status == "needs_input"
    doubting("name", "R3")
    answer = Conversation(amplifier, model=Scripted("A")).ask("Is R1 connected to R9?")
    assert (answer.status, answer.value, answer.checked) == ("answered", True, False)
    assert "R9" in answer.text and "Unchecked" in answer.text
    for question in ("Is R1 connected to C9?", "Is R1 connected to output?", "What is connected to 5k?"):
        assert Conversation(amplifier, model=Scripted("A")).ask(question).status == "needs_input"


@pytest.mark.parametrize(
    "question", ["How many resistors and transistors?", "Is R3 connected to Q1's base?", "What is the leftmost part?"]
)
def test_it_is_not_asked_what_it_never_learnt(amplifier, question):
    answer = Conversation(amplifier, model=(model := Scripted("A")), answer_with="model").ask(question)
    assert answer.status == "declined" and not model.asked


@pytest.mark.parametrize(
    ("question", "reply"), [("How many parts?", "no way to tell"), ("What is R1 connected to?", "I cannot see it")]
)
def test_prose_is_no_answer(amplifier, question, reply):
    assert Conversation(amplifier, model=Scripted(reply), answer_with="model").ask(question).status == "declined"


def test_alone_it_follows_a_pronoun(amplifier):
    conversation = Conversation(amplifier, model=(model := Scripted("resistor")), answer_with="model")
    conversation.ask("What is R3?"), conversation.ask("What is it connected to?")
    assert model.asked[-1] == "Which components are connected to R3?"


def test_leaving_out_a_part_with_no_label_is_no_disagreement(amplifier, monkeypatch):
    circuit = load(amplifier).changed(doubts=[Doubt(message="Unsure.", parts=["R1"])])
    monkeypatch.setattr(intake, "load", lambda _: circuit.with_part(circuit.part("Q1").changed(label=None)))
    for reply, is_shown in (("R2, V1", False), ("R2", True)):
        answer = Conversation(amplifier, model=Scripted(reply)).ask("What is connected to R1?")
        assert ("disagrees" in answer.text) == is_shown


def test_a_model_that_does_not_load_costs_a_note(amplifier, tmp_path):
    (tmp_path / "latent_config.json").write_text("{")
    answer = Conversation(amplifier, model=Mllm(str(tmp_path))).ask("How many parts?")
    assert answer.value == 6 and "could not be loaded" in answer.text


def test_a_picture_that_the_parser_cannot_read_gets_an_unchecked_answer_and_displaces_nothing(amplifier, tmp_path):
    Image.new("RGB", (300, 200), "white").save(blank := tmp_path / "blank.png")
    conversation = Conversation(amplifier, model=(model := Scripted("2")))
    conversation.ask()
    answer = conversation.ask("How many resistors?", [blank])
    assert (answer.value, answer.checked, model.sizes) == (2, False, [(300, 200)])
    assert answer.text.startswith("blank.png does not show") and conversation.picture == amplifier


def test_it_is_not_asked_about_what_it_cannot_see(amplifier, saved):
    model = Scripted("1")
    Conversation(saved(text_of(DIVIDER)), model=model).ask("How many resistors?")
    Conversation(amplifier, model=model, answer_with="tools").ask("How many resistors?")
    corrected = Conversation(amplifier, model=model)
    corrected.ask("remove R4")
    assert corrected.ask("How many resistors?").value == 3 and not model.asked


def test_it_is_told_a_parts_label_and_shown_only_the_chosen_circuit(amplifier, two_circuits):
    conversation = Conversation(amplifier, model=(model := Scripted("R2")))
    conversation.ask("What is the 47k resistor connected to?"), conversation.ask("and R3?")
    assert model.asked == [f"Which components are connected to {name}?" for name in ("R2", "R3")]
    Conversation(f"{two_circuits}#circuit=2", model=model).ask("How many parts?")
    assert model.sizes[-1][0] < 1.5 * model.sizes[-1][1]


@pytest.fixture
def server():
    """Its address, and the requests that it got. The model's name says how it fails."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(body | {"key": self.headers["Authorization"]})
            time.sleep(0.5 * (body["model"] == "slow"))
            self.send_response(500 if body["model"] == "broken" else 200)
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(b"<html>")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        running.handle_error = lambda *_: None
        Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}/v1", requests
        running.shutdown()


@pytest.mark.parametrize(
    ("name", "tries", "note"),
    [("broken", 1 + RETRIES, "HTTP 500"), ("slow", 1 + RETRIES, "took too long"), ("other", 1, "did not answer")],
)
def test_a_failing_server_costs_a_note_and_not_the_answer(amplifier, server, monkeypatch, name, tries, note):
    monkeypatch.setenv("OPENAI_API_KEY", "secret")
    url, requests = server
    answer = Conversation(amplifier, model=Mllm(name, url, seconds=0.3 if name == "slow" else 30)).ask(
        "How many parts?"
    )
    assert (answer.value, len(requests), requests[0]["key"]) == (6, tries, "Bearer none") and note in answer.text


def test_the_settings_choose_the_model_and_who_answers(amplifier, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("WIRESIGHT_MLLM_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        assert "The tools answered alone" in Conversation(amplifier).ask("How many parts?").text
        monkeypatch.setenv("WIRESIGHT_ANSWER_WITH", "model")
        assert Conversation(amplifier).ask("How many parts?").status == "error"
    monkeypatch.setenv("WIRESIGHT_ANSWER_WITH", "magic")
    with pytest.raises(ValueError, match="tools, model or both"):
        Conversation(amplifier)


def test_only_options_that_break_feedback_are_refused():
    assert not list(objections(Namespace(data_parallel_size=2, pipeline_parallel_size=1, enable_chunked_prefill=None)))
    found = objections(Namespace(pipeline_parallel_size=2, enable_chunked_prefill=False, worker_cls="mine"))
    assert [line.split()[0] for line in found] == [
        "--worker-cls",
        "--enable-chunked-prefill",
        "--pipeline-parallel-size",
    ]
