"""The pictures to train on, each with its circuit and its frozen features. All is kept in the run's folder."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import torch
from PIL import Image
from torch import Tensor
from tqdm import tqdm

from ...evals.pages.lettering import Fonts
from ...evals.pages.render import random_picture
from ...evals.tasks import named_parts
from ...serving.backbone import Backbone, Sight
from ...tools.circuit import Circuit
from ...tools.errors import UnreadableInput
from ...tools.parser.picture import Picture, open_picture
from ...tools.parser.pipeline import read_picture
from .experts import Experts

_MOST_PARTS = 40
_UNNAMED_SHARE = 0.4  # a picture with no names teaches only counting, and is as slow to encode as any


@dataclass(frozen=True)
class Example:
    circuit: Circuit
    size: tuple[int, int]
    """The width and height of the picture whose pixels the circuit is in."""
    sight: Sight
    expertise: dict[str, Tensor]
    """Each expert's (N, C) features."""


Labelled = tuple[Image.Image, Circuit]
Source = tuple[str, Callable[[], Labelled | None]]


def _read_without_doubt(file: Path) -> Labelled | None:
    try:
        rgb = open_picture(file).rgb
        circuit = read_picture(Picture(rgb, 1))
    except UnreadableInput:
        return None
    is_wanted = len(named_parts(circuit)) > 2 or Random(file.name).random() < _UNNAMED_SHARE
    return (Image.fromarray(rgb), circuit) if is_wanted and not circuit.doubts else None


def _generated(fonts: Fonts, seed: int) -> Labelled | None:
    rgb, page = random_picture(fonts, seed)
    return (Image.fromarray(rgb), page.circuit) if page.circuit and len(named_parts(page.circuit)) > 3 else None


def sources(data: Path | None, fonts: Fonts, pages: int, seed: int) -> Iterator[Source]:
    for file in sorted(data.glob("*/images/*") if data else ()):
        yield f"{file.parent.parent.name}-{file.name}", lambda file=file: _read_without_doubt(file)
    first = (seed + 1) * 10**7  # tests and evaluation use small seeds
    for number in range(first, first + pages):
        yield f"generated-{number}", lambda number=number: _generated(fonts, number)


def _encoded(labelled: Labelled | None, backbone: Backbone, experts: Experts) -> dict[str, object]:
    if not labelled or not 2 <= len(labelled[1].parts) <= _MOST_PARTS:
        return {}
    picture, circuit = labelled
    sight = backbone.see(picture)
    expertise = experts.features(picture, circuit, sight.grid)
    return {"circuit": circuit.model_dump_json(), "size": picture.size, "sight": vars(sight), "expertise": expertise}


def encode(todo: list[Source], backbone: Backbone, experts: Experts, folder: Path) -> None:
    """One file a picture, so that an interrupted run goes on where it stopped."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, make in tqdm([(name, make) for name, make in todo if not (folder / f"{name}.pt").exists()], "pictures"):
        torch.save(_encoded(make(), backbone, experts), folder / f"{name}.new")
        (folder / f"{name}.new").replace(folder / f"{name}.pt")


def stored(names: list[str], folder: Path) -> list[Example]:
    return [
        Example(Circuit.model_validate_json(kept["circuit"]), kept["size"], Sight(**kept["sight"]), kept["expertise"])
        for name in names
        if (kept := torch.load(folder / f"{name}.pt", mmap=True))
    ]
