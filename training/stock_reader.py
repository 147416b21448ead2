"""The convolutional trunk of PaddleOCR's PP-OCRv6 small recogniser, which has seen far more handwriting than we can.

It is laid out again in torch so that it exports in one file with our head. Its weights stay frozen.
"""

from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn
from torch.nn.functional import hardsigmoid, max_pool2d, pad, relu

WIDTH = 384
# Each block's width, and whether it weighs its channels. A block that widens also halves the height.
_BLOCKS = [(96, True), (96, False), (96, False), (192, False), *[(192, True), (192, False)] * 3]
_BLOCKS += [(WIDTH, False), (WIDTH, True), (WIDTH, False)]


class _Block(nn.Module):
    def __init__(self, given: int, made: int, weighs: bool) -> None:
        super().__init__()
        self.keeps_shape = given == made
        self.look = nn.Conv2d(given, given, 3, (1 if self.keeps_shape else 2, 1), 1, groups=given)
        self.weigh = None
        if weighs:
            self.weigh = nn.Sequential(nn.Conv2d(given, given // 4, 1), nn.ReLU(), nn.Conv2d(given // 4, given, 1))
        self.mix = nn.Sequential(nn.Conv2d(given, 2 * given, 1), nn.GELU(), nn.Conv2d(2 * given, made, 1))

    def forward(self, x: Tensor) -> Tensor:
        x = self.look(x)
        if self.weigh:
            x = x * hardsigmoid(self.weigh(x.mean((2, 3), keepdim=True)))
        return x + self.mix(x) if self.keeps_shape else self.mix(x)


class StockTrunk(nn.Module):
    """From (N, 1, 32, W) uint8 ink to (N, WIDTH, 1, W / 4)."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(1, 48, 3, 2, 1)
        self.narrow, self.widen = nn.Conv2d(48, 24, 2), nn.Conv2d(24, 48, 2)
        self.join = nn.Sequential(nn.Conv2d(96, 48, 3, 2, 1), nn.ReLU(), nn.Conv2d(48, 96, 1), nn.ReLU())
        givens = [96] + [width for width, _ in _BLOCKS]
        self.blocks = nn.Sequential(*(_Block(given, *block) for given, block in zip(givens, _BLOCKS, strict=False)))

    def forward(self, ink: Tensor) -> Tensor:
        levels = (1 - ink.float() / 140).contiguous(memory_format=torch.channels_last)
        x = pad(relu(self.first(levels)), (0, 1, 0, 1))
        branch = relu(self.widen(pad(relu(self.narrow(x)), (0, 1, 0, 1))))
        return self.blocks(self.join(torch.cat([max_pool2d(x, 2, 1), branch], 1))).mean(2, keepdim=True)

    @torch.no_grad()
    def load(self, file: Path) -> "StockTrunk":
        """The file's convolutions come in our order, each followed by the sum that adds its bias."""
        graph = onnx.load(file).graph
        arrays, nodes = {given.name: torch.tensor(to_array(given)) for given in graph.initializer}, list(graph.node)
        theirs = [
            (n.input[1], after.input[1]) for n, after in zip(nodes, nodes[1:], strict=False) if n.op_type == "Conv"
        ]
        for ours, (weight, bias) in zip((m for m in self.modules() if isinstance(m, nn.Conv2d)), theirs, strict=False):
            assert ours.bias is not None
            ours.weight.copy_(arrays[weight].sum(1, keepdim=True) if ours is self.first else arrays[weight])
            ours.bias.copy_(arrays[bias].flatten())
        return self.eval()
