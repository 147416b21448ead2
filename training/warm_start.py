"""Start a network from a weight file, so that training can go on without the checkpoint that made it."""

from itertools import pairwise
from pathlib import Path

import onnx
import torch
from onnx.numpy_helper import to_array
from torch import Tensor, nn

_FILTER_LENGTH = 1.4  # about where Muon's steps and the weight decay balance
_NEW_LAYER_GAIN = 0.1


def _convolutions(file: Path) -> dict[str, list[Tensor]]:
    """Each convolution's weight and bias, by the name of its module: `/by4/by4.1/body/body.0/Conv` is by4.1.body.0."""
    graph = onnx.load(file).graph
    arrays = {given.name: torch.tensor(to_array(given)) for given in graph.initializer}

    def module_name(scopes: list[str]) -> str:
        name = ".".join(outer for outer, inner in pairwise(scopes) if not inner.startswith(f"{outer}."))
        return name.removeprefix("1.")  # a shipped network is the second of a sequence

    found = (node for node in graph.node if node.op_type == "Conv")
    return {module_name(node.name.split("/")[1:]): [arrays[name] for name in node.input[1:]] for node in found}


@torch.no_grad()
def warm_start(network: nn.Module, file: Path, example: Tensor) -> None:
    """Copy the file's layers into `network`, which may have grown wider or deeper. What is new starts out quiet.

    The file has batch norms folded in, so each is worked out again from the `example` batch.
    """
    saved, modules, hooks = _convolutions(file), dict(network.named_modules()), []
    if not saved.keys() & modules.keys():
        raise ValueError(f"{file.name} holds no layer of this network.")
    for name, layer in modules.items():
        if not isinstance(layer, nn.Conv2d):
            continue
        norm = modules.get(f"{name[:-1]}1") if layer.bias is None else None
        if name not in saved:
            if isinstance(norm, nn.BatchNorm2d):
                norm.weight.fill_(_NEW_LAYER_GAIN)
            continue
        weight, bias = saved[name]
        made, given = weight.shape[:2]
        layer.weight[:made] = 0
        layer.weight[:made, :given] = weight
        if layer.bias is not None:
            layer.bias[:made] = bias
            continue
        shrunk = layer.weight.flatten(1).norm(dim=1).clamp(1e-6) / _FILTER_LENGTH
        layer.weight /= shrunk[:, None, None, None]

        def unfold(norm: nn.Module, seen: tuple[Tensor], bias: Tensor = bias, shrunk: Tensor = shrunk) -> None:
            assert isinstance(norm, nn.BatchNorm2d)
            spread, mean = torch.var_mean(seen[0][:, : len(bias)], (0, 2, 3))
            norm.weight[: len(bias)] = (spread + norm.eps).sqrt() * shrunk[: len(bias)]
            norm.bias[: len(bias)] = mean * shrunk[: len(bias)] + bias

        assert norm is not None
        hooks.append(norm.register_forward_pre_hook(unfold))
    network.train()(example)
    for hook in hooks:
        hook.remove()
