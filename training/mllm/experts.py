"""The vision experts. Each gives (C, H, W) features of a whole picture, and is used in training only."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image
from scipy.special import expit
from torch import Tensor
from torch.nn import functional
from transformers import AutoModel

from ... import weights
from ...serving.arithmetic import DEVICE
from ...tools.circuit import Circuit
from ...tools.parser.ink import ink_of, resized, stretched
from ...tools.parser.views import MARKS, UNIT
from ..loop import fast_arithmetic

DINO = "facebook/dinov2-small"
EXPERTS = ("dino", "wires", "junctions")
_DINO_SIDE = 224
_IMAGENET = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
_JUNCTIONS = [MARKS.index(mark) for mark in ("dot", "hop", "terminal", "symbol")]
_CELLS = 4


def aligned(features: Tensor, grid: tuple[int, int]) -> Tensor:
    """Equation 1: (C, H, W) features on the backbone's grid, as (N, C)."""
    return functional.interpolate(features[None].float(), grid, mode="bilinear", antialias=True)[0].flatten(1).T


def _by_cell(maps: Tensor, grid: tuple[int, int]) -> Tensor:
    """A channel for each of a patch's cells, since averaging would not say where in the patch a thin wire runs."""
    cells = functional.adaptive_max_pool2d(maps, (grid[0] * _CELLS, grid[1] * _CELLS))
    return functional.pixel_unshuffle(cells, _CELLS)


@dataclass
class Experts:
    dino_name: str = DINO

    @cached_property
    def _dino(self) -> Any:
        return AutoModel.from_pretrained(self.dino_name).to(DEVICE).eval()

    def _semantics(self, picture: Image.Image) -> Tensor:
        pixels = torch.tensor(np.array(picture.resize((_DINO_SIDE, _DINO_SIDE)))).permute(2, 0, 1) / 255
        with torch.no_grad(), fast_arithmetic():
            patches = self._dino(((pixels - _IMAGENET[0]) / _IMAGENET[1])[None].to(DEVICE)).last_hidden_state[0, 1:]
        return patches.T.unflatten(1, (_DINO_SIDE // self._dino.config.patch_size, -1)).cpu()

    def features(self, picture: Image.Image, circuit: Circuit, grid: tuple[int, int]) -> dict[str, Tensor]:
        """Each expert's, aligned. The circuit's boxes, in the picture's pixels, give the page network its scale."""
        unit = np.median([max(p.box[2] - p.box[0], p.box[3] - p.box[1]) for p in circuit.parts if p.box])
        view = stretched(resized(ink_of(np.asarray(picture)), UNIT / unit))
        size = tuple(max(16, side // 16 * 16) for side in view.shape[::-1])
        heat, _, wires = (out[0] for out in weights.run("page", np.array(Image.fromarray(view).resize(size))[None]))  # pyright: ignore[reportArgumentType]
        maps = (_by_cell(torch.from_numpy(expit(logits)), grid) for logits in (wires, heat[_JUNCTIONS]))
        found = zip(EXPERTS, (self._semantics(picture), *maps), strict=True)
        return {name: aligned(features, grid).half() for name, features in found}
