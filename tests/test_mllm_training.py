"""On a tiny random Qwen2.5-VL, the paper's architecture."""

import json
import os
import re
import socket
import subprocess
import sys
from random import Random

import pytest
import torch
import typer
from manual import ROOT
from PIL import Image
from safetensors.torch import load_file
from tiny_models import save_dino, save_qwen
from typer.testing import CliRunner
from wiresight.serving.checkpoints import load, save_whole, with_latent_tokens
from wiresight.serving.in_process import InProcess
from wiresight.training.mllm import __main__ as command
from wiresight.training.mllm import schedule
from wiresight.training.mllm.packing import packed, states_of


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mllm")
    save_qwen(folder / "qwen"), save_dino(folder / "dino")
    return folder


def options(folder, name, *more):
    given = "--base", folder / "qwen", "--dino", folder / "dino", "--run", folder / "run", "--out", folder / name
    return [*map(str, given), "--pages", "4", "--pictures", "2", "--steps", "4", *more]


def trained(folder, name, *more):
    app = typer.Typer()
    app.command()(command.main)
    CliRunner().invoke(app, options(folder, name, *more), catch_exceptions=False)
    return folder / name


@pytest.fixture(scope="module")
def adapter(folder):
    return trained(folder, "adapter", "--latents", "3", "--text-share", "0.25")


def test_an_adapter_holds_only_what_was_learnt_and_loads_as_the_authors_checkpoint(adapter, folder, examples):
    assert all("lora_" in name and "visual" not in name for name in load_file(adapter / "adapter_model.safetensors"))
    assert load_file(adapter / "latent_rows.safetensors")["input"].shape == (3, 64)
    save_whole(load(str(adapter)), folder / "whole")
    config = json.loads((folder / "whole" / "config.json").read_text())
    assert [config[f"latent_{key}"] for key in ("size", "start_id", "token_id", "end_id")] == [3, 262, 263, 264]
    picture = Image.open(examples / "amplifier.png")
    first, second = (InProcess(load(str(f))).tokens(picture, "R1?", 5) for f in (adapter, folder / "whole"))
    assert [t.log_chance for t in first] == pytest.approx([t.log_chance for t in second]) and len(first) == 5


def test_the_loop_matches_transformers_own_forward_pass(folder, examples):
    backbone, picture = load(str(folder / "qwen")), Image.open(examples / "amplifier.png")
    tokens, sight = InProcess(backbone).tokens(picture, "R1?", 6), backbone.see(picture)
    ids = torch.tensor([[*sight.ids, *backbone.question_ids("R1?"), *(token.id for token in tokens)]])
    seen, kinds = (
        backbone.processor.image_processor(picture, return_tensors="pt"),
        ids == backbone.model.config.image_token_id,
    )
    with torch.no_grad():
        scores = backbone.model(ids, mm_token_type_ids=kinds.int(), **seen).logits[0, -7:-1].log_softmax(1)
    assert scores.max(1).values.tolist() == pytest.approx([token.log_chance for token in tokens], abs=1e-4)


def test_packed_training_feeds_back_just_as_inference_does(folder, examples):
    backbone = with_latent_tokens(load(str(folder / "qwen")), 3)
    latents, head = backbone.latents, backbone.model.get_output_embeddings()
    head.bias = torch.nn.Parameter(50.0 * (torch.arange(len(head.weight)) == latents.latent_start_id))
    pictures = [Image.open(examples / name) for name in ("amplifier.png", "divider-sketch.jpg")]
    questions, model = [["Is R1 connected to Q1?", "R2?"], ["What is V1?"]], InProcess(backbone)
    replies = [[model.tokens(p, q, 7) for q in asked] for p, asked in zip(pictures, questions, strict=True)]
    assert [t.id - latents.latent_start_id for t in replies[0][0]] == [0, 1, 1, 1, 2, 0, 1]
    turns = [
        [(backbone.question_ids(q), [t.id for t in reply]) for q, reply in zip(asked, given, strict=True)]
        for asked, given in zip(questions, replies, strict=True)
    ]
    sights = [backbone.see(picture) for picture in pictures]
    batch = packed(sights, turns, latents.latent_token_id)
    embeddings = backbone.embedded(batch.ids, torch.cat([sight.tokens for sight in sights]))
    expected = torch.stack([token.state for given in replies for reply in given for token in reply])
    for feedback in (True, False):
        states = states_of(backbone, batch, embeddings, feedback)[batch.is_reply.nonzero()[:, 0] - 1]
        assert torch.allclose(states, expected, atol=1e-4) == feedback


@pytest.mark.parametrize(
    "switches", ["--no-ordering", "--without dino", "--without dino --without wires --without junctions", "--latents 0"]
)
def test_each_ablation_trains_another_model(folder, adapter, switches):
    other = trained(folder, "other", "--latents", "3", "--text-share", "0.25", *switches.split())
    weights, usual = (load_file(each / "adapter_model.safetensors") for each in (other, adapter))
    assert any(not torch.equal(weights[name], usual[name]) for name in usual)
    assert (load(str(other)).latents is None) == (switches == "--latents 0")


def test_an_interrupted_run_ends_as_an_unbroken_one(folder, adapter, monkeypatch):
    def stop_at_the_third(seed):
        if seed.split()[1] == "2":
            raise KeyboardInterrupt
        return Random(seed)

    for checkpoint in (folder / "run").glob("mllm-*"):
        checkpoint.unlink()
    with monkeypatch.context() as patch:
        patch.setattr(schedule, "_SAVE_EVERY", 1), patch.setattr(schedule, "Random", stop_at_the_third)
        assert not trained(folder, "resumed", "--latents", "3", "--text-share", "0.25").exists()
    resumed = trained(folder, "resumed", "--latents", "3", "--text-share", "0.25")
    assert (resumed / "adapter_model.safetensors").read_bytes() == (adapter / "adapter_model.safetensors").read_bytes()


def test_the_last_stage_is_the_longest_and_feeds_back():
    stages = [schedule.stage_at(step, 100, 0.45) for step in range(100)]
    assert stages == ["text"] * 45 + ["guided"] * 7 + ["feedback"] * 48


def test_two_processes_train_one_model(folder, adapter):
    launch = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2", "--master-addr", "127.0.0.1"]
    training = ["-m", "--", "wiresight.training.mllm", *options(folder, "shared", "--latents", "3", "--seed", "1")]
    settings = os.environ | {"ACCELERATE_USE_CPU": "1", "GLOO_SOCKET_IFNAME": "lo"}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        launch += ["--master-port", str(probe.getsockname()[1])]
    done = subprocess.run([*launch, *training], env=settings, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert load(str(folder / "shared")).latents.latent_size == 3


def test_the_manuals_options_are_the_commands():
    app, page = typer.Typer(), (ROOT / "docs/training.md").read_text(encoding="utf-8").partition("## Circuit-MLLM")[2]
    app.command()(command.main)
    known = {name for option in typer.main.get_command(app).params for name in option.opts + option.secondary_opts}
    assert len(used := set(re.findall(r"--[a-z][\w-]+", page)) - {"--multi_gpu"}) > 9 and used <= known
