"""Rebuild a weight file: python -m wiresight.training page --data FOLDER --fonts FOLDER"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import torch
import typer

from .. import weights
from . import page_recipe, symbol_recipe, text_recipe
from .corpus import Corpus
from .export import export
from .loop import train

# Each stage is the step that it ends at, and its pace.
_STAGES = {"page": [(17_500, 1.0)], "symbol": [(13_000, 1.0), (20_000, 0.3)], "text": [(19_000, 1.0), (27_000, 0.3)]}
_GENERATED_PAGES, _GENERATED_LABELS = 5000, 150_000


class Network(StrEnum):
    page = "page"
    symbol = "symbol"
    text = "text"


def main(
    network: Network,
    data: Annotated[Path, typer.Option(exists=True, help="The folder of labelled real sets.")],
    fonts: Annotated[Path, typer.Option(exists=True, help="A folder with fonts in print/ and hand/.")],
    run: Annotated[Path, typer.Option(help="Holds checkpoints; a run resumes from them.")] = Path("runs"),
    out: Path = weights.FOLDER,
    steps: int | None = None,
    seed: int = 0,
) -> None:
    run.mkdir(parents=True, exist_ok=True)
    corpus = Corpus(data, fonts, run, seed)
    torch.manual_seed(seed)
    if network is Network.text:
        recipe = text_recipe.recipe(corpus.real, corpus.labels(_GENERATED_LABELS))
    elif network is Network.page:
        recipe = page_recipe.recipe(corpus.real + corpus.pages(_GENERATED_PAGES))
    else:
        pages = corpus.real + corpus.pages(_GENERATED_PAGES)
        recipe = symbol_recipe.recipe(pages, corpus.false_alarms(pages[: len(corpus.real) + 1000]))
    trained = recipe.network
    for end, pace in [(steps, 1.0)] if steps else _STAGES[network]:
        trained = train(recipe, end, run / f"{network}.pt", seed, pace)
    export(trained, out / f"{network}.onnx")


if __name__ == "__main__":
    typer.run(main)
