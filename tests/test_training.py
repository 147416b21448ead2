import json
from random import Random

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from skimage.morphology import skeletonize
from transformers import BertConfig, BertModel
from wiresight.agent.frames import INTENTS
from wiresight.evals.pages.drawing import FORMS, Drawing
from wiresight.evals.pages.examples import amplifier
from wiresight.evals.pages.lettering import Fonts
from wiresight.evals.pages.page import UNKNOWN, WIRE
from wiresight.evals.pages.render import random_page, render
from wiresight.tools.circuit import KINDS
from wiresight.tools.parser.symbol_kinds import CLASSES
from wiresight.training import (
    meeting_recipe,
    page_recipe,
    phrasings,
    question_recipe,
    real_pages,
    symbol_recipe,
    text_recipe,
    text_samples,
)
from wiresight.training.export import export
from wiresight.training.loop import train
from wiresight.training.networks import SymbolNetwork
from wiresight.training.stock_reader import StockTrunk
from wiresight.training.warm_start import warm_start

RECIPES = {"page": page_recipe.recipe, "meeting": meeting_recipe.recipe}


def recipe_for(name):
    torch.manual_seed(0)
    if name == "question":
        tiny = BertConfig(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
        lines = phrasings.read_file(phrasings.FOLDER / "students.txt")
        return question_recipe.recipe(
            lines, BertModel._from_config(tiny, attn_implementation="eager", add_pooling_layer=False)
        )
    if name.startswith("text"):
        samples = [text_samples.generated(Fonts(), seed) for seed in range(20)]
        if name == "text":
            return text_recipe.own_recipe(samples)
        return text_recipe.head_recipe(text_recipe.features(StockTrunk().eval(), samples))
    pages = [random_page(Fonts(), seed) for seed in range(3)]
    return symbol_recipe.recipe(pages, []) if name == "symbol" else RECIPES[name](pages)


@pytest.mark.parametrize("name", ["page", "symbol", "meeting", "text", "text-stock", "question"])
def test_a_recipe_learns_resumes_and_exports(tmp_path, name):
    recipe = recipe_for(name)
    given, *targets = map(torch.from_numpy, recipe.batch(Random(0)))

    def loss(network):
        return sum(recipe.losses(network.train()(given), *targets).values()).item()

    before, whole = loss(recipe.network), train(recipe_for(name), 6, tmp_path / "whole.pt", seed=0)
    train(recipe_for(name), 3, tmp_path / "halves.pt", seed=0)
    resumed = train(recipe_for(name), 6, tmp_path / "halves.pt", seed=0)
    assert all(map(torch.allclose, whole.parameters(), resumed.parameters()))
    shipped, example = whole, given[:1]
    if name == "text-stock":
        shipped, example = torch.nn.Sequential(StockTrunk(), whole).eval(), torch.ones(1, 1, 32, 48, dtype=torch.uint8)
    export(shipped, tmp_path / f"{name}.onnx")
    session = onnxruntime.InferenceSession(tmp_path / f"{name}.onnx")
    exported = session.run(None, {session.get_inputs()[0].name: example.numpy()})[0]
    slack = 0.1 if name == "question" else 1e-3  # it alone is quantised
    assert exported.ravel() == pytest.approx(shipped(example)[0].detach().numpy().ravel(), abs=slack)
    assert loss(whole) < before and f"{name}.onnx" in json.loads((tmp_path / "manifest.json").read_text())["sha256"]


def test_a_grown_network_starts_where_a_weight_file_left_off(tmp_path):
    recipe = recipe_for("symbol")
    trained = train(recipe, 4, tmp_path / "symbol.pt", seed=0)
    export(torch.nn.Sequential(torch.nn.Identity(), trained).eval(), tmp_path / "symbol.onnx")
    given, grown = torch.from_numpy(recipe.batch(Random(0))[0]), SymbolNetwork(len(CLASSES) + 3)
    warm_start(grown, tmp_path / "symbol.onnx", given)
    assert torch.allclose(grown(given)[0][:, :-3], trained(given)[0], atol=0.02)
    assert torch.allclose(grown(given)[1], trained(given)[1], atol=0.02)


def test_wires_are_worked_out_from_a_page_that_labels_only_boxes(tmp_path):
    drawing = Drawing(Random(1))
    amplifier(drawing)
    picture, truth = render(drawing, Fonts(), unit=36)
    Image.fromarray(picture).save(tmp_path / "page.png")
    symbols = [{"label": "resistor", "box": symbol.box} for symbol in truth.symbols]
    page = real_pages.load({"set": "photos", "path": tmp_path / "page.png", "symbols": symbols})
    centre_lines = skeletonize(truth.wires == WIRE) & (page.wires != UNKNOWN)
    assert page.zoom == 1 and np.mean(page.wires[centre_lines] == WIRE) > 0.8
    assert len(page.maybe_texts) == pytest.approx(len(truth.texts), abs=2)


def test_every_class_of_the_symbol_network_is_a_kind_that_the_generator_draws():
    assert set(CLASSES) - {"nothing", "unknown"} == FORMS.keys() and FORMS.keys() - KINDS.keys() == {"ground"}


def test_every_phrasing_is_well_formed_and_every_intent_has_some():
    lines = [line for file in phrasings.FOLDER.glob("*.txt") for line in phrasings.read_file(file)]
    assert {line.intents[0] for line in lines} == set(INTENTS)
