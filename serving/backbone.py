"""A vision-language model, taken apart into the steps that latent reasoning needs. Training shares it.

A prompt is cut where its picture ends, so that a picture is encoded once for any number of questions.
"""

from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from .formats import Latents, as_shown, as_text

ARCHITECTURES = ("idefics3", "smolvlm", "qwen2_5_vl")
_CUT = "\0"


@dataclass(frozen=True)
class Sight:
    """A prompt up to the end of its picture."""

    ids: Tensor
    """(L,)"""
    positions: Tensor
    """(axes, L). Qwen has three axes, the others one."""
    tokens: Tensor
    """(N, d): the picture's, row by row."""
    grid: tuple[int, int]
    """Their rows and columns."""

    def positions_after(self, count: int) -> Tensor:
        return (self.positions.max() + 1 + torch.arange(count)).expand(len(self.positions), -1)


@dataclass
class Backbone:
    model: Any
    processor: Any

    @cached_property
    def latents(self) -> Latents | None:
        return Latents.of(self.model.config.to_dict())

    @property
    def decoder(self) -> Any:
        return self.model.get_decoder()

    @cached_property
    def _template(self) -> list[str]:
        """What comes before a question, between it and the reply, and after the reply."""
        turns = [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": _CUT}]},
            {"role": "assistant", "content": [{"type": "text", "text": _CUT}]},
        ]
        before, between = self.processor.apply_chat_template(turns[:1], add_generation_prompt=True).split(_CUT)
        return [before, between, self.processor.apply_chat_template(turns).split(_CUT)[-1].strip()]

    def ids_of(self, text: str) -> list[int]:
        return self.processor.tokenizer.encode(text, add_special_tokens=False)

    def question_ids(self, question: str) -> list[int]:
        return self.ids_of(as_text(question) + self._template[1])

    @cached_property
    def stop_id(self) -> int:
        return self.ids_of(self._template[2])[0]

    @torch.no_grad()
    def see(self, picture: Image.Image) -> Sight:
        given = self.processor(text=self._template[0], images=[as_shown(picture)], return_tensors="pt")
        given, core = given.to(self.model.device), self.model.model
        ids = given["input_ids"]
        if (shape := given.get("image_grid_thw")) is not None:
            tokens = core.get_image_features(given["pixel_values"], shape).pooler_output[0]
            positions = core.get_rope_index(ids, (ids == self.model.config.image_token_id).int(), shape)[0][:, 0]
            rows, columns = (shape[0, 1:] // self.model.config.vision_config.spatial_merge_size).tolist()
        else:
            tokens = core.get_image_features(given["pixel_values"]).pooler_output[0]
            positions, rows = torch.arange(ids.shape[1])[None], round(len(tokens) ** 0.5)
            columns = rows
        return Sight(ids[0].cpu(), positions.cpu(), tokens.cpu(), (rows, columns))

    def embedded(self, ids: Tensor, picture_tokens: Tensor | None = None) -> Tensor:
        """(T,) to (T, d), with the pictures' tokens, in order, in their places."""
        ids = ids.to(self.model.device)
        embeddings = self.model.get_input_embeddings()(ids)
        if picture_tokens is None:
            return embeddings
        places = (ids == self.model.config.image_token_id)[:, None]
        return embeddings.masked_scatter(places, picture_tokens.to(embeddings))

    @cached_property
    def _cache_argument(self) -> str:
        """vLLM pins a transformers that has the older name, and would silently ignore the newer."""
        return "cache" if "cache" in signature(self.decoder.forward).parameters else "past_key_values"

    def states(self, embeddings: Tensor, positions: Tensor, cache: Any, mask: Tensor | None = None) -> Tensor:
        """The last layer's normalised states, for (B, T, d) embeddings at (axes, B, T) positions."""
        positions = positions.to(embeddings.device)
        return self.decoder(
            inputs_embeds=embeddings,
            position_ids=positions[0] if len(positions) == 1 else positions,
            attention_mask=mask,
            use_cache=cache is not None,
            **{self._cache_argument: cache},
        ).last_hidden_state
