"""A folder of generated pages with exact references, so that the harness needs no outside data."""

from collections.abc import Iterator
from functools import partial
from itertools import count, islice, pairwise
from pathlib import Path

import numpy as np
from PIL import Image

from ...tools.circuit import Circuit
from ...tools.errors import WiresightError
from ...tools.workers import Crash, Workers
from ..pages.lettering import Fonts
from ..pages.render import random_picture
from .references import Reference, Symbol, Text
from .results import with_progress, write_whole

SEEDS_OF_TRAINING = 10**7
"""They start here."""


def count_crossings(circuit: Circuit) -> int:
    """The places where two nets' wires pass through each other."""
    pieces = [(n, *a, *b) for n, paths in enumerate(circuit.wires.values()) for p in paths for a, b in pairwise(p)]
    nets, x, y, end_x, end_y = np.reshape(pieces, (-1, 5)).T

    def is_left(xs: np.ndarray, ys: np.ndarray) -> np.ndarray:
        """(pieces, points). A point on the line counts for one side, so a crossing at a bend counts once."""
        across, down = (end_x - x)[:, None], (end_y - y)[:, None]
        shift = np.sign(nets - nets[:, None]) * 1e-3
        return across * (ys + shift - y[:, None]) > down * (xs + 0.618 * shift - x[:, None])

    straddles = is_left(x, y) != is_left(end_x, end_y)
    return int((straddles & straddles.T & (nets[:, None] < nets)).sum())


def _draw(folder: Path, fonts: Fonts, seed: int) -> Reference | None:
    """None for a page that shows no circuit."""
    picture, page = random_picture(fonts, seed)
    if not (page.circuit and page.circuit.parts):
        return None
    Image.fromarray(picture).save(folder / (image := f"images/{seed}.png"), compress_level=1)
    return Reference(
        image=image,
        circuit=page.circuit.changed(wires={}),
        symbols=[Symbol(label=symbol.kinds[0], box=symbol.box) for symbol in page.symbols],
        texts=[Text(box=text.box, text=text.text) for text in page.texts],
        crossings=count_crossings(page.circuit),
    )


def write_pages(folder: Path, wanted: int, first_seed: int, fonts: Fonts, workers: Workers) -> None:
    if (folder / "pages.jsonl").exists() or any(folder.glob("images/*")):
        raise WiresightError(f"{folder} has pages already. Choose another folder, or delete it.")
    if first_seed + 2 * wanted > SEEDS_OF_TRAINING:
        raise WiresightError(
            f"Seeds from {SEEDS_OF_TRAINING:,} on draw the pages that are trained on; keep well below."
        )
    (folder / "images").mkdir(parents=True, exist_ok=True)

    def lines() -> Iterator[str]:
        seeds, left = count(first_seed), wanted
        while left:
            for seed, page in workers.map(partial(_draw, folder.resolve(), fonts), islice(seeds, left)):
                if isinstance(page, Crash):
                    raise WiresightError(f"Page {seed} could not be drawn. {page.reason}")
                if page:
                    left -= 1
                    yield page.model_dump_json(exclude_defaults=True) + "\n"

    write_whole(folder / "pages.jsonl", with_progress(lines(), wanted))
