"""Circuit-MLLM on transformers: the plain loop that the vLLM plug-in must match."""

import copy
import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice, takewhile
from threading import Lock
from typing import Any

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional
from transformers import DynamicCache

from .arithmetic import DEVICE, FASTEST
from .backbone import Backbone, Sight
from .checkpoints import load
from .errors import ModelFailed
from .formats import MOST_TOKENS

_PICTURES_KEPT = 8
_LOADING = Lock()


@dataclass(frozen=True)
class Token:
    id: int
    log_chance: float
    """Before any token is forced or banned."""
    state: Tensor
    """(d,): the last layer's state that gave it."""


@contextmanager
def _failing_as(words: str) -> Iterator[None]:
    """Memory runs out, and files are damaged, in more ways than can be listed. None may cost the tools' answer."""
    try:
        yield
    except ModelFailed:
        raise
    except Exception as error:
        raise ModelFailed(f"{words} ({str(error).strip().partition(chr(10))[0][:200]})") from error


class InProcess:
    """It answers one question at a time, and keeps what it made of the latest pictures."""

    def __init__(self, backbone: Backbone) -> None:
        self.backbone, self._busy = backbone, Lock()
        self._seen: dict[object, tuple[Sight, Any]] = {}

    def _look(self, picture: Image.Image) -> tuple[Sight, Any]:
        key, backbone = (picture.size, hashlib.sha256(picture.tobytes()).digest()), self.backbone
        if (seen := self._seen.pop(key, None)) is None:
            seen = sight, cache = backbone.see(picture), DynamicCache(config=backbone.model.config)
            backbone.states(backbone.embedded(sight.ids, sight.tokens)[None], sight.positions[:, None], cache)
        self._seen = dict(list(self._seen.items())[1 - _PICTURES_KEPT :]) | {key: seen}
        return seen

    def _next(self, state: Tensor, said: list[int]) -> Token:
        """A latent block is always its start, k pads and its end."""
        scores = self.backbone.model.get_output_embeddings()(state).float().log_softmax(0)
        allowed, latents = scores.clone(), self.backbone.latents
        if latents:
            pad, end = latents.latent_token_id, latents.latent_end_id
            allowed[[pad, end]] = -torch.inf
            if said[-1:] in ([latents.latent_start_id], [pad]):
                allowed[end if said[-latents.latent_size :] == [pad] * latents.latent_size else pad] = torch.inf
        return Token(chosen := int(allowed.argmax()), float(scores[chosen]), state)

    def _generated(self, picture: Image.Image, question: str, feedback: bool) -> Iterator[Token]:
        backbone, (sight, cache) = self.backbone, self._look(picture)
        given, cache = backbone.embedded(torch.tensor(backbone.question_ids(question))), copy.deepcopy(cache)
        pad, said, length = backbone.latents and backbone.latents.latent_token_id, [], len(given)
        while True:
            positions = sight.positions_after(length + len(said))[:, None, -len(given) :]
            yield (token := self._next(backbone.states(given[None], positions, cache)[0, -1], said))
            said.append(token.id)
            given = token.state[None] if feedback and token.id == pad else backbone.embedded(torch.tensor([token.id]))

    def tokens(
        self, picture: Image.Image, question: str, most: int = MOST_TOKENS, feedback: bool = True
    ) -> list[Token]:
        with self._busy, torch.no_grad(), _failing_as("failed"):
            generated = islice(self._generated(picture, question, feedback), most)
            return list(takewhile(lambda token: token.id != self.backbone.stop_id, generated))

    def reply(self, picture: Image.Image, question: str, most: int = MOST_TOKENS) -> str:
        ids = [token.id for token in self.tokens(picture, question, most)]
        return self.backbone.processor.tokenizer.decode(ids, skip_special_tokens=True).strip()

    def latent_maps(self, picture: Image.Image, question: str) -> np.ndarray:
        """(steps, rows, columns): the cosine between each latent state and each of the picture's patches."""
        pad = self.backbone.latents and self.backbone.latents.latent_token_id
        states = [token.state.float().cpu() for token in self.tokens(picture, question) if token.id == pad]
        with self._busy, torch.no_grad():
            sight = self._look(picture)[0]
        patches = sight.tokens.float() - sight.tokens.float().mean(0)
        return np.reshape([functional.cosine_similarity(state, patches).numpy() for state in states], (-1, *sight.grid))


@lru_cache(maxsize=2)
def _loaded(name: str, base: str) -> InProcess:
    backbone = load(name, FASTEST, base)
    backbone.model.to(DEVICE)
    return InProcess(backbone)


def loaded(name: str, base: str = "") -> InProcess:
    with _LOADING, _failing_as(f"could not be loaded from {name}"):
        return _loaded(name, base)
