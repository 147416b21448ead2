"""Write a trained network as ONNX, and record its checksum."""

import hashlib
import json
from pathlib import Path

import torch
from torch import nn

from ..tools.parser.views import SYMBOL_SIDE, TEXT_HEIGHT

_SHAPES = {"page": (64, 64), "symbol": (SYMBOL_SIDE, SYMBOL_SIDE), "text": (TEXT_HEIGHT, 64)}
_FREE_AXES = {"page": {2: "height", 3: "width"}, "symbol": {0: "count"}, "text": {0: "count", 3: "width"}}


def export(network: nn.Module, file: Path) -> None:
    example = torch.zeros(1, 1, *_SHAPES[file.stem], dtype=torch.uint8)
    free_axes = {"ink": _FREE_AXES[file.stem]}
    # The dynamo exporter writes source paths into the file.
    torch.onnx.export(network, (example,), file, input_names=["ink"], dynamic_axes=free_axes, dynamo=False)
    sums = {f.name: hashlib.sha256(f.read_bytes()).hexdigest() for f in sorted(file.parent.glob("*.onnx"))}
    (file.parent / "manifest.json").write_text(json.dumps({"sha256": sums}, indent=2) + "\n")
