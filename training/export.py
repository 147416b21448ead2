"""Write a trained network as ONNX, and record its checksum."""

from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn

from ..tools.parser.views import MEETING_SIDE, SYMBOL_SIDE, TEXT_HEIGHT
from .manifest import record_checksums

# Each network's input: its name, an example's shape, and its free axes.
_INPUTS = {
    "page": ("ink", (1, 1, 64, 64), {2: "height", 3: "width"}),
    "symbol": ("ink", (1, 1, SYMBOL_SIDE, SYMBOL_SIDE), {0: "count"}),
    "meeting": ("ink", (1, 1, MEETING_SIDE, MEETING_SIDE), {0: "count"}),
    "text": ("ink", (1, 1, TEXT_HEIGHT, 64), {0: "count", 3: "width"}),
    "text-stock": ("ink", (1, 1, TEXT_HEIGHT, 64), {0: "count", 3: "width"}),
    "question": ("pieces", (1, 8), {1: "length"}),
}


def export(network: nn.Module, file: Path) -> None:
    name, shape, free_axes = _INPUTS[file.stem]
    example = torch.ones(shape, dtype=torch.uint8 if name == "ink" else torch.int64)
    # The dynamo exporter writes source paths into the file.
    torch.onnx.export(network, (example,), file, input_names=[name], dynamic_axes={name: free_axes}, dynamo=False)
    if name == "pieces":  # seven bits, since eight overflow on processors without VNNI
        quantize_dynamic(file, file, per_channel=True, reduce_range=True)
    record_checksums(file.parent)
