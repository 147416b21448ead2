"""Run several questions on each picture of a batch at once, each seeing only its picture and itself.

Tokens are held in one flat list. With feedback they run in phases, since a pad's input is the state before it:
all that precedes the pads first, then every question's first pad, and so on.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from transformers import DynamicCache

from ...serving.backbone import Backbone, Sight


@dataclass(frozen=True)
class Packed:
    """Each is (T,), but for `positions`, which is (axes, T)."""

    ids: Tensor
    positions: Tensor
    picture: Tensor
    turn: Tensor
    """0 for a picture's own tokens; its questions count from 1."""
    pads_so_far: Tensor
    is_reply: Tensor


def packed(sights: Sequence[Sight], turns: Sequence[Sequence[tuple[list[int], list[int]]]], pad: int) -> Packed:
    """`turns` has, for each picture, the ids of its questions and replies."""
    pieces = []
    for picture, (sight, pairs) in enumerate(zip(sights, turns, strict=True)):
        for turn, (asked, reply) in enumerate([(sight.ids.tolist(), []), *pairs]):
            ids = torch.tensor(asked + reply)
            positions = sight.positions_after(len(ids)) if turn else sight.positions
            marks = torch.full_like(ids, picture), torch.full_like(ids, turn), (ids == pad).cumsum(0)
            pieces.append((ids, positions, *marks, torch.arange(len(ids)) >= len(asked)))
    return Packed(*(torch.cat(column, -1) for column in zip(*pieces, strict=True)))


def _rows(batch: Packed, chosen: Tensor) -> Tensor:
    """(pictures, longest): the numbers of each picture's chosen tokens, then -1."""
    rows = [(chosen & (batch.picture == picture)).nonzero()[:, 0] for picture in batch.picture.unique()]
    return pad_sequence(rows, batch_first=True, padding_value=-1)


def _mask(batch: Packed, queries: Tensor, keys: Tensor, like: Tensor) -> Tensor:
    asking, known = queries[:, :, None], keys[:, None, :]
    is_own = (batch.turn[known] == 0) | (batch.turn[known] == batch.turn[asking])
    allowed = (is_own & (known <= asking) & (known >= 0)) | (asking < 0)
    return torch.where(allowed[:, None], 0, torch.finfo(like.dtype).min).to(like)


def states_of(backbone: Backbone, batch: Packed, embeddings: Tensor, feedback: bool) -> Tensor:
    """(T, d) last states, from (T, d) embeddings. With `feedback`, the pads' own embeddings are not used."""
    phases = batch.pads_so_far * feedback
    cache = DynamicCache(config=backbone.model.config) if feedback else None
    states, keys = torch.zeros_like(embeddings), []
    for phase in phases.unique():
        keys.append(rows := _rows(batch, phases == phase))
        given = embeddings[rows]
        if phase:
            is_pad = batch.pads_so_far[rows] > batch.pads_so_far[rows - 1]
            given = torch.where(is_pad[..., None].to(given.device), states[rows - 1], given)
        found = backbone.states(given, batch.positions[:, rows], cache, _mask(batch, rows, torch.cat(keys, 1), given))
        states = states.index_put((rows[rows >= 0],), found[rows >= 0].to(states.dtype))
    return states
