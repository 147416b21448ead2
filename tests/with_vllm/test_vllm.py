"""Against a real vLLM server on loopback, with the shipped adapter in fp32."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import psutil
import pytest
from langchain_openai import ChatOpenAI
from PIL import Image
from tiny_models import save_qwen
from wiresight.agent import Conversation, Endpoint, Mllm
from wiresight.serving.checkpoints import load, save_whole, with_latent_tokens
from wiresight.serving.client import messages_for
from wiresight.serving.in_process import InProcess
from wiresight.serving.launcher import running

ON_A_CPU = {
    "TRITON_INTERPRET": "1",
    "PYTHONPATH": str(Path(__file__).parent / "site"),
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
}
SMALL = "--dtype float32 --max-model-len 2048 --max-num-seqs 4 --kv-cache-memory-bytes 512M".split()
TOOL_CALLS = "--enable-auto-tool-choice --tool-call-parser hermes".split()
MOST_TOKENS = 24
ASKED = [
    ("amplifier.png", "Is R3 connected to Q1? A. Yes B. No"),
    ("amplifier.png", "How many resistors are there?"),
    ("divider-sketch.jpg", "Which components are connected to R1?"),
    ("bridge-dark.png", "What type of component is R5?"),
]


@pytest.fixture(scope="module", autouse=True)
def on_a_cpu(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (ON_A_CPU | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}).items():
            patch.setenv(name, value)
        yield


@pytest.fixture(scope="module")
def served():
    with running(Mllm(seconds=600), SMALL + TOOL_CALLS) as model:
        yield model


@pytest.fixture(scope="module")
def reference():
    return InProcess(load(Mllm().place))


def from_server(served, picture, question):
    asked = {
        "model": served.name,
        "messages": messages_for(picture, question),
        "temperature": 0,
        "max_tokens": MOST_TOKENS,
    }
    asked |= {"logprobs": True, "return_tokens_as_token_ids": True}
    done = httpx.post(f"{served.url}/chat/completions", json=asked, timeout=600).raise_for_status().json()
    return [
        (int(t["token"].removeprefix("token_id:")), t["logprob"]) for t in done["choices"][0]["logprobs"]["content"]
    ]


def assert_matches(given, reference, picture, question):
    tokens = reference.tokens(picture, question, MOST_TOKENS)
    ids, scores = zip(*(pair for pair in given if pair[0] != reference.backbone.stop_id), strict=True)
    assert ids == tuple(token.id for token in tokens) and ids.count(reference.backbone.latents.latent_token_id) >= 4
    assert scores == pytest.approx([token.log_chance for token in tokens], abs=1e-3)


def test_two_replicas_serve_a_qwen_checkpoint_in_the_authors_format_and_stop_with_the_block(tmp_path, examples):
    backbone = with_latent_tokens(load(save_qwen(tmp_path / "base")), 4)
    picture, question = Image.open(examples / "amplifier.png").resize((140, 84)), "R1?"  # whole patches, so not resized
    [first] = InProcess(backbone).tokens(picture, question, 1)
    backbone.model.lm_head.weight.data[backbone.latents.latent_start_id] = (
        0.1 * first.state
    )  # so that it starts a block
    save_whole(backbone, tmp_path / "whole")
    with running(Mllm(str(tmp_path / "whole")), [*SMALL, "--data-parallel-size", "2"]) as model:
        started = psutil.Process().children(recursive=True)
        with ThreadPoolExecutor(2) as pool:
            replies = list(pool.map(lambda _: from_server(model, picture, question), range(2)))
    for given in replies:
        assert_matches(given, InProcess(backbone), picture, question)
    alive = psutil.wait_procs(started, 30)[1]
    assert len(started) > 2 and all(process.status() == psutil.STATUS_ZOMBIE for process in alive)


def test_alone_it_matches_the_transformers_loop_and_not_one_without_feedback(served, reference, examples):
    picture, question = Image.open(examples / ASKED[0][0]), ASKED[0][1]
    assert_matches(given := from_server(served, picture, question), reference, picture, question)
    control = reference.tokens(picture, question, feedback=False)
    assert max(abs(score - token.log_chance) for (_, score), token in zip(given, control, strict=False)) > 0.1


def test_concurrent_requests_each_get_their_own_states(served, reference, examples):
    asked = [(Image.open(examples / name).convert("RGB"), question) for name, question in ASKED]
    with ThreadPoolExecutor(len(asked)) as pool:
        replies = list(pool.map(lambda pair: from_server(served, *pair), asked))
    for given, pair in zip(replies, asked, strict=True):
        assert_matches(given, reference, *pair)


def test_the_agent_answers_through_it(served, examples):
    answer = Conversation(examples / "amplifier.png", model=served, answer_with="model").ask("what's R3?")
    assert (answer.status, answer.value, answer.checked) == ("answered", "resistor", False)
    answer = Conversation(examples / "amplifier.png", model=served).ask("How many resistors?")
    assert (answer.value, answer.checked) == (4, True) and "The final answer is" in answer.steps[1].outcome


def test_the_llm_planners_protocol_works_against_it(served, examples, monkeypatch):
    """So small a model never chooses to call a tool, so its first turn is held to one, less the optional arguments."""
    stream, sent = ChatOpenAI.stream, []

    def steered(self, messages, *arguments, tools, **options):
        sent.append(list(messages))
        if len(sent) == 1:
            [counter] = [tool["function"] for tool in tools if tool["function"]["name"] == "count_structure"]
            schema = counter["parameters"]
            schema |= {"properties": {"what": schema["properties"]["what"]}, "additionalProperties": False}
            counter["strict"] = True
            options["tool_choice"] = {"type": "function", "function": {"name": "count_structure"}}
        return stream(self, messages, *arguments, tools=tools, max_completion_tokens=64, **options)

    monkeypatch.setattr(ChatOpenAI, "stream", steered)
    endpoint = Endpoint(served.url, served.name, seconds=600)
    answer = Conversation(examples / "divider-sketch.jpg", endpoint=endpoint).ask("How many nodes are there?")
    step = answer.steps[-1]
    assert (
        step.tool == "count_structure" and answer.value == {"node": 3, "branch": 3, "loop": 1}[step.arguments["what"]]
    )
    assert len(sent) == 2 and json.loads(sent[1][-1]["content"])["text"] == step.outcome
    assert "built-in planner" not in answer.text


def test_the_server_fetches_no_address(served):
    picture = {"type": "image_url", "image_url": {"url": served.url.replace("/v1", "/health")}}
    asked = {"model": served.name, "messages": [{"role": "user", "content": [picture]}]}
    assert "allowed domains" in httpx.post(f"{served.url}/chat/completions", json=asked).text


def test_an_option_that_would_break_feedback_is_refused_however_it_is_spelt(served):
    command = [Path(sys.executable).with_name("wiresight"), "serve-model", "-pp", "2", "--async_scheduling"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 1 and "--pipeline-parallel-size cannot" in done.stderr and "--async-sch" in done.stderr
