"""Attention by plain matrix products. On a CPU, torch's fused kernel does not use bfloat16 instructions."""

from typing import Any

import torch
from torch import Tensor
from transformers import AttentionInterface
from transformers.masking_utils import AttentionMaskInterface, eager_mask

_NAME = "by_products"


def _attend(
    _: Any, query: Tensor, key: Tensor, value: Tensor, attention_mask: Tensor | None, scaling: float, **__: Any
) -> Any:
    """Heads that share keys are stacked, so that the keys need not be repeated."""
    batch, heads, length, width = query.shape
    mask = None if attention_mask is None else attention_mask[:, 0].repeat(1, heads // key.shape[1], 1)
    stacked, mixed = (query * scaling).reshape(batch, key.shape[1], -1, width), []
    for queries, keys, values in zip(stacked.unbind(1), key.unbind(1), value.unbind(1), strict=True):
        scores = queries @ keys.mT  # one head's scores fit in the processor's cache
        mixed.append((scores if mask is None else scores + mask).softmax(-1) @ values)
    return torch.stack(mixed, 1).view(batch, heads, length, width).transpose(1, 2).contiguous(), None


def attention_for(dtype: torch.dtype) -> str | None:
    """The name of the fastest implementation, or None for the usual one."""
    if torch.cuda.is_available() or dtype != torch.bfloat16:
        return None
    AttentionInterface.register(_NAME, _attend)
    AttentionMaskInterface.register(_NAME, eager_mask)
    return _NAME
