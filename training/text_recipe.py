"""Train the two text readers: our own, and a head on the frozen stock trunk, whose features are worked out once."""

from collections import defaultdict
from collections.abc import Sequence
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..tools.parser.arrays import Array
from ..tools.parser.views import ALPHABET, TEXT_WIDTH_STEP, padded_batch
from .loop import DEVICE, Recipe, fast_arithmetic
from .networks import TextHead, TextNetwork
from .stock_reader import WIDTH, StockTrunk
from .text_samples import Sample

_BATCH_PIXELS, _BATCH_FRAMES, _TRUNK_BATCH_PIXELS = 4200, 1600, 700


@torch.no_grad()
def features(trunk: StockTrunk, samples: Sequence[Sample]) -> list[Sample]:
    """Each sample with (WIDTH, 1, frames) half-precision features in place of its picture."""
    trunk, by_width, found = trunk.to(DEVICE, memory_format=torch.channels_last), defaultdict(list), []  # pyright: ignore
    for sample in samples:
        by_width[-(-sample[0].shape[1] // TEXT_WIDTH_STEP)].append(sample)
    sizes = {steps: _TRUNK_BATCH_PIXELS // (steps * TEXT_WIDTH_STEP) for steps in by_width}
    batches = [group[at : at + sizes[w]] for w, group in by_width.items() for at in range(0, len(group), sizes[w])]
    for batch in tqdm(batches, "features", mininterval=5):
        views, texts = zip(*batch, strict=True)
        with fast_arithmetic():
            seen = trunk(torch.from_numpy(padded_batch(views)[:, None]).to(DEVICE))
        found += zip(seen.half().cpu().numpy(), texts, strict=True)
    return found


def _losses(logits: Tensor, codes: Tensor, lengths: Tensor) -> dict[str, Tensor]:
    frames = torch.full_like(lengths, logits.shape[1])
    chances = logits.log_softmax(2).transpose(0, 1)
    return {"ctc": torch.nn.functional.ctc_loss(chances, codes, frames, lengths, zero_infinity=True)}


def _recipe(network: nn.Module, samples: list[Sample], batch_columns: int) -> Recipe:
    by_width = defaultdict(list)
    for sample in samples:
        by_width[sample[0].shape[-1]].append(sample)
    shares = [len(group) * width**0.7 for width, group in by_width.items()]

    def batch(chance: Random) -> list[Array]:
        width = chance.choices(list(by_width), shares)[0]
        chosen = chance.choices(by_width[width], k=batch_columns // width)
        return [
            np.stack([seen for seen, _ in chosen]),
            np.array([ALPHABET.index(character) + 1 for _, text in chosen for character in text]),
            np.array([len(text) for _, text in chosen]),
        ]

    return Recipe(network, batch, _losses)


def own_recipe(samples: list[Sample]) -> Recipe:
    return _recipe(TextNetwork(), [(padded_batch([view]), text) for view, text in samples], _BATCH_PIXELS)


def head_recipe(samples: list[Sample]) -> Recipe:
    """`samples` come from `features`."""
    return _recipe(TextHead(WIDTH), samples, _BATCH_FRAMES)
