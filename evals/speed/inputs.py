"""Circuits and pictures of any size, drawn afresh from a seed."""

from itertools import count
from pathlib import Path
from random import Random

import numpy as np
from networkx import grid_2d_graph
from PIL import Image, ImageOps

from ..pages.drawing import Drawing
from ..pages.lettering import Fonts
from ..pages.render import render

_OHMS = ("330", "1k", "2.2k", "47k")
_PITCH = 4.5


def network(parts: int, seed: int, disguise: bool = False) -> str:
    """A random RC network of 5 parts or more, driven at n1. Disguised, it is shuffled and renamed, and a pin moved."""
    chance, nets, capacitors = Random(f"{seed} {parts}"), parts // 2 + 1, 1 + parts // 20
    ends = [(net, chance.randint(max(1, net - 9), net - 1)) for net in range(2, nets + 1)] + [(nets, 0)]
    far = (chance.randint(2, nets) for _ in range(parts - 1 - nets - capacitors))
    ends += [(net, chance.randint(max(0, net - 9), net - 1)) for net in far]
    listed = [("R", *pair, chance.choice(_OHMS)) for pair in ends]
    listed += [("C", nets - place, 0, "100n") for place in range(capacitors)]
    net, tag = ("m", "x") if disguise else ("n", "")
    if disguise:
        listed[-1] = "C", listed[-1][1], 1, "100n"
    lines = [f"{k}{tag}{n} {net}{a} {b and f'{net}{b}'} {value}" for n, (k, a, b, value) in enumerate(listed, 1)]
    lines = chance.sample(lines, len(lines)) if disguise else lines
    return "\n".join(["* network", f"V1 {net}1 0 DC 5 AC 1", *lines, ""]).replace(f"{net}{nets} ", "out ")


def mesh(parts: int, seed: int, by_hand: bool = False) -> Image.Image:
    """A source and resistors on the edges of a grid, whose area grows as the parts do. Spare edges are wires."""
    grids = (grid_2d_graph((halves + 1) // 2, halves // 2) for halves in count(4))
    grid, chance = next(grid for grid in grids if len(grid.edges) >= parts), Random(seed)
    drawing, numbers = Drawing(chance, by_hand), count(1)
    drawing.careless = drawing.snug = False
    source, *others = np.multiply(list(grid.edges), _PITCH)
    spare = {int(place) for place in np.linspace(0, len(others) - 1, len(others) + 1 - parts)}
    drawing.part("voltage_source", source[0], source[1], "V1", "9V")
    for place, (start, end) in enumerate(others):
        if place in spare:
            drawing.wire(start, end)
        else:
            drawing.part("resistor", start, end, f"R{next(numbers)}", chance.choice(_OHMS))
    for corner in (corner for corner in grid if len(grid[corner]) > 2):
        drawing.dot(np.multiply(corner, _PITCH))
    chance.seed(seed)  # every size gets the same pen and lettering
    return Image.fromarray(render(drawing, Fonts(), unit=40)[0])


def _as_photo(image: Image.Image, seed: int) -> Image.Image:
    """With a sensor's grain, which is what makes a large JPEG slow to decode."""
    large = np.array(ImageOps.pad(image, (8000, 6000), color=tuple(np.asarray(image)[0, 0].tolist())))
    grain = np.random.default_rng(seed).integers(0, 8, (6000, 8000, 1), np.uint8)
    return Image.fromarray(np.maximum(large, grain, out=large) - grain)


def saved_mesh(folder: Path, parts: int, seed: int) -> Path:
    mesh(parts, seed).save(path := folder / f"{parts} parts.png")
    return path


def sample_pictures(folder: Path, seed: int) -> list[tuple[Path, int]]:
    """Each with its number of parts. The names say what they are."""
    ImageOps.contain(mesh(5, seed), (200, 200)).save(thumbnail := folder / "thumbnail.png")
    _as_photo(mesh(5, seed, by_hand=True), seed).save(photo := folder / "48 megapixels.jpg", quality=90)
    return [(thumbnail, 5), (photo, 5), *((saved_mesh(folder, parts, seed), parts) for parts in (5, 200))]
