"""The shipped adapter, in process. Its base model is downloaded on first use."""

import shlex

import numpy as np
import pytest
from huggingface_hub import snapshot_download
from manual import ROOT, blocks
from PIL import Image
from test_cli import in_process, wiresight
from wiresight.agent import Mllm


@pytest.fixture
def picture(examples):
    return Image.open(examples / "amplifier.png")


def test_it_takes_four_different_latent_steps_and_then_answers(picture):
    model, question = Mllm().in_process(), "Which components are connected to R3?"
    tokenizer = model.backbone.processor.tokenizer
    reply = tokenizer.decode([token.id for token in model.tokens(picture, question)])
    assert reply.startswith(f" Tracing<|latent_start|>{'<|latent_pad|>' * 4}<|latent_end|> The final answer is: ")
    maps = model.latent_maps(picture, question)
    assert maps.shape == (4, 8, 8) and np.abs(maps[0] - maps[3]).max() > 0.05


def test_its_answer_depends_on_the_picture(picture, examples):
    sketch = Image.open(examples / "divider-sketch.jpg")
    many, few = (
        Mllm().reply(each, "How many components are in this circuit?").split()[-1] for each in (picture, sketch)
    )
    assert int(many) > int(few)


def test_the_base_may_come_from_a_folder(picture):
    usual = Mllm().reply(picture, "What is R3?")
    folder = snapshot_download(
        "HuggingFaceTB/SmolVLM-256M-Instruct", allow_patterns=["*.json", "*.safetensors", "*.txt"]
    )
    assert Mllm(base=folder).reply(picture, "What is R3?") == usual


def test_the_manuals_examples_run(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(blocks("serving.md", "python")[0])
    assert capsys.readouterr().out == "resistor False\n"
    done = wiresight(*shlex.split(blocks("serving.md", "sh")[0].splitlines()[1])[1:])
    assert done.stdout == "Unchecked: Circuit-MLLM says a resistor.\n", done.stderr


def test_serving_without_vllm_says_how_to_get_it(monkeypatch):
    monkeypatch.setenv("WIRESIGHT_VLLM_PYTHON", "no-such-python")
    done = in_process("serve-model")
    assert done.exit_code == 1 and "scripts/setup-vllm" in done.output
