import json
from random import Random

import numpy as np
import onnxruntime
import pytest
import torch
from PIL import Image
from wiresight.evals.pages.drawing import FORMS, Drawing
from wiresight.evals.pages.examples import amplifier
from wiresight.evals.pages.lettering import Fonts
from wiresight.evals.pages.page import UNKNOWN, WIRE
from wiresight.evals.pages.render import random_page, render
from wiresight.tools.circuit import KINDS
from wiresight.tools.parser.symbol_kinds import CLASSES
from wiresight.training import page_recipe, real_pages, symbol_recipe, text_recipe
from wiresight.training.export import export
from wiresight.training.loop import train


def recipe_for(name):
    torch.manual_seed(0)
    if name == "text":
        return text_recipe.recipe([], [text_recipe.generated_sample(Fonts(), seed) for seed in range(40)])
    pages = [random_page(Fonts(), seed) for seed in range(3)]
    return page_recipe.recipe(pages) if name == "page" else symbol_recipe.recipe(pages, [])


@pytest.mark.parametrize("name", ["page", "symbol", "text"])
def test_a_recipe_learns_resumes_and_exports(tmp_path, name):
    recipe = recipe_for(name)
    ink, *targets = map(torch.from_numpy, recipe.batch(Random(0)))

    def loss(network):
        return sum(recipe.losses(network.train()(ink), *targets).values()).item()

    before, whole = loss(recipe.network), train(recipe_for(name), 6, tmp_path / "whole.pt", seed=0)
    train(recipe_for(name), 3, tmp_path / "halves.pt", seed=0)
    resumed = train(recipe_for(name), 6, tmp_path / "halves.pt", seed=0)
    assert all(map(torch.allclose, whole.parameters(), resumed.parameters()))
    export(whole, tmp_path / f"{name}.onnx")
    exported = onnxruntime.InferenceSession(tmp_path / f"{name}.onnx").run(None, {"ink": ink[:1].numpy()})[0]
    assert exported.ravel() == pytest.approx(whole(ink[:1])[0].detach().numpy().ravel(), abs=1e-3)
    assert loss(whole) < before and f"{name}.onnx" in json.loads((tmp_path / "manifest.json").read_text())["sha256"]


def test_wires_are_worked_out_from_a_page_that_labels_only_boxes(tmp_path):
    drawing = Drawing(Random(3))
    amplifier(drawing)
    picture, truth = render(drawing, Fonts(), unit=36)
    Image.fromarray(picture).save(tmp_path / "page.png")
    symbols = [{"label": "resistor", "box": symbol.box} for symbol in truth.symbols]
    page = real_pages.load({"set": "photos", "path": tmp_path / "page.png", "symbols": symbols})
    assert page.zoom == 1 and np.mean(page.wires[(truth.wires == WIRE) & (page.wires != UNKNOWN)] == WIRE) > 0.8
    assert len(page.maybe_texts) == pytest.approx(len(truth.texts), abs=2)


def test_every_class_of_the_symbol_network_is_a_kind_that_the_generator_draws():
    assert set(CLASSES) - {"nothing", "unknown"} == FORMS.keys() and FORMS.keys() - KINDS.keys() == {"ground"}
