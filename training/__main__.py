"""Rebuild a weight file: python -m wiresight.training page --data FOLDER --fonts FOLDER"""

from enum import StrEnum
from pathlib import Path
from random import Random
from typing import Annotated

import torch
import typer
from torch import nn

from .. import weights
from . import meeting_recipe, page_recipe, phrasings, symbol_recipe, text_recipe
from .corpus import Corpus
from .export import export
from .loop import Recipe, train
from .warm_start import warm_start

_PAGES, _LABELS, _LABELS_FOR_STOCK = 12_000, 120_000, 72_000


class Network(StrEnum):
    page = "page"
    symbol = "symbol"
    meeting = "meeting"
    text = "text"
    text_stock = "text-stock"
    question = "question"


# Each is the number of steps, and the pace.
_SCHEDULES = {
    "page": (55_000, 0.5), "symbol": (55_000, 0.5), "meeting": (7000, 0.5), "text": (38_000, 0.5),
    "text-stock": (5500, 0.5), "question": (9000, 1.0),
}  # fmt: skip


def _question_recipe() -> Recipe:
    from transformers import BertModel  # slow to import, and the parser's networks do not need it

    from .question_recipe import BASE, recipe

    encoder = BertModel.from_pretrained(BASE, add_pooling_layer=False, attn_implementation="eager")
    return recipe(
        [line for file in sorted(phrasings.FOLDER.glob("*.txt")) for line in phrasings.read_file(file)], encoder
    )


def _parser_recipe(network: Network, corpus: Corpus) -> Recipe:
    pages = corpus.real + corpus.pages(_PAGES)
    if network is Network.text:
        return text_recipe.own_recipe(corpus.labels(pages, _LABELS))
    if network is Network.text_stock:
        return text_recipe.head_recipe(corpus.features(pages, _LABELS_FOR_STOCK))
    if network is Network.symbol:
        return symbol_recipe.recipe(pages, corpus.false_alarms(pages[: len(corpus.real) + 1000]))
    return page_recipe.recipe(pages) if network is Network.page else meeting_recipe.recipe(pages)


def main(
    network: Network,
    data: Annotated[Path | None, typer.Option(exists=True, help="The folder of labelled real sets.")] = None,
    fonts: Annotated[Path | None, typer.Option(exists=True, help="The folder that scripts/fetch-fonts fills.")] = None,
    run: Annotated[Path, typer.Option(help="Holds checkpoints; a run resumes from them.")] = Path("runs"),
    out: Path = weights.FOLDER,
    steps: int | None = None,
    seed: int = 0,
    start_from: Annotated[Path | None, typer.Option(exists=True, help="A weight file to go on from.")] = None,
    hold_out: Annotated[
        list[str] | None, typer.Option(help="Leave out pages by the start of their name: sketches/c")
    ] = None,
) -> None:
    run.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(seed)
    front = nn.Identity()
    if network is Network.question:
        recipe = _question_recipe()
    elif data and fonts:
        corpus = Corpus(data, fonts, run, seed, tuple(hold_out or ()))
        recipe, front = _parser_recipe(network, corpus), corpus.trunk if network is Network.text_stock else front
    else:
        raise typer.BadParameter("The parser's networks need --data and --fonts.")
    usual_steps, pace = _SCHEDULES[network]
    if start_from:
        if network not in (Network.page, Network.symbol, Network.text):
            raise typer.BadParameter("Only page, symbol and text can start from a weight file.")
        warm_start(recipe.network, start_from, torch.from_numpy(recipe.batch(Random(seed))[0]))
    trained = train(recipe, steps or usual_steps, run / f"{network}.pt", seed, pace)
    export(nn.Sequential(front.cpu(), trained).eval(), out / f"{network}.onnx")


if __name__ == "__main__":
    typer.run(main)
