"""The backbone with all that is learnt, and its losses (equations 7 to 9)."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional

from ...evals.tasks import Question
from ...serving.backbone import Backbone
from ...serving.checkpoints import LATENT_ROWS
from ...serving.formats import FINAL, LATENT_TOKENS
from ...serving.model import LATENT_CONFIG
from .lessons import Lesson
from .logic_mask import mask_for, patch_order
from .packing import Packed, packed, states_of
from .targets import Fusion, latent_targets, sameness

Stage = Literal["text", "guided", "feedback"]
"""Replies have no latent block in the first. A pad's input is its target in the second, then the state before it."""
_OPENING = " Tracing"
_ADAPTED = r".*(text|language)_model\..*\.(q|k|v|o|gate|up|down)_proj"


@dataclass(frozen=True)
class Method:
    """The paper's switches, but for the latent size, which is the backbone's."""

    ordered: bool = True
    alignment_weight: float = 0.6
    rank: int = 16
    text_share: float = 0.45
    """Of the steps. The paper has no such stage, but a small backbone must first learn the tasks themselves."""


class Student(nn.Module):
    def __init__(self, backbone: Backbone, method: Method, channels: Mapping[str, int]) -> None:
        """`channels` has the width of each expert that is used."""
        super().__init__()
        self.backbone, self.method, self.latents = backbone, method, backbone.latents
        adapter = LoraConfig(r=method.rank, lora_alpha=2 * method.rank, target_modules=_ADAPTED)
        self.adapted = get_peft_model(backbone.model, adapter)
        if self.latents:
            layers = {"input": backbone.model.get_input_embeddings(), "output": backbone.model.get_output_embeddings()}
            like = [backbone.ids_of(text)[0] for text in (":", " ", ".")]  # each starts out as punctuation
            self.rows = nn.ParameterDict({side: layer.weight[like].detach().float() for side, layer in layers.items()})
            self.fusion = Fusion(self.rows["input"].shape[1], channels)

    def _reply(self, question: Question, stage: Stage) -> list[int]:
        """The chosen options are said in words first: a small model learns slowly to go straight to their letters."""
        block = ""
        if self.latents and stage != "text":
            start, pad, end = LATENT_TOKENS
            block = _OPENING + start + pad * self.latents.latent_size + end
        words = f" {question.chosen}." * bool(question.chosen)
        return [*self.backbone.ids_of(f"{block}{words} {FINAL} {question.answer}"), self.backbone.stop_id]

    def _targets(self, lessons: Sequence[Lesson], size: int) -> tuple[Tensor, Tensor]:
        sequences, lost = [], []
        for example, questions in lessons:
            fused, loss = self.fusion(example.sight.tokens, example.expertise)
            masks = (mask_for(question, example.circuit, example.size) for question in questions)
            sequences += [fused[patch_order(mask, example.sight.grid, self.method.ordered)] for mask in masks]
            lost.append(loss)
        return latent_targets(sequences, size).flatten(0, 1), torch.stack(lost).mean()

    def _text_loss(self, batch: Packed, states: Tensor) -> Tensor:
        """Summed over the replies. Pads and the block's end are forced, and so not predicted."""
        forced = [self.latents.latent_token_id, self.latents.latent_end_id] if self.latents else []
        places = (batch.is_reply & ~torch.isin(batch.ids, torch.tensor(forced))).nonzero()[:, 0]
        before = states[places - 1]
        logits = self.backbone.model.get_output_embeddings()(before).float()
        if self.latents:
            first = self.latents.latent_start_id
            logits[:, first : first + len(LATENT_TOKENS)] = before.float() @ self.rows["output"].T
        return functional.cross_entropy(logits, batch.ids[places].to(logits.device), reduction="sum")

    def forward(self, lessons: Sequence[Lesson], stage: Stage) -> dict[str, Tensor]:
        """The losses, each for a question."""
        backbone, latents, sights = self.backbone, self.latents, [example.sight for example, _ in lessons]
        turns = [
            [(backbone.question_ids(q.text), self._reply(q, stage)) for q in questions] for _, questions in lessons
        ]
        batch, count = packed(sights, turns, latents.latent_token_id if latents else -1), sum(map(len, turns))
        embeddings = backbone.embedded(batch.ids, torch.cat([sight.tokens for sight in sights]))
        if not latents or stage == "text":
            return {"text": self._text_loss(batch, states_of(backbone, batch, embeddings, False)) / count}
        targets, lost = self._targets(lessons, latents.latent_size)
        for offset, row in enumerate(self.rows["input"]):
            embeddings[batch.ids == latents.latent_start_id + offset] = row.to(embeddings.dtype)
        pads = (batch.ids == latents.latent_token_id).nonzero()[:, 0]
        if stage == "guided":  # as large as the states that will take their place
            size = backbone.decoder.norm.weight.float().norm()
            embeddings[pads] = (functional.normalize(targets.detach(), dim=1) * size).to(embeddings.dtype)
        states = states_of(backbone, batch, embeddings, stage == "feedback")
        apart = 1 - functional.cosine_similarity(states[pads - 1].float(), targets).mean()
        text = self._text_loss(batch, states) / count
        return {"text": text, "alignment": self.method.alignment_weight * apart, "collapse": lost + sameness(targets)}

    def save(self, folder: Path, base: str) -> None:
        """The fusion is left out, as are the experts: inference needs neither."""
        adapter = {name: weight.half() for name, weight in self.adapted.state_dict().items() if "lora_" in name}
        self.adapted.save_pretrained(str(folder), state_dict=adapter, save_embedding_layers=False)
        (folder / "README.md").unlink(missing_ok=True)  # PEFT's blank form
        if self.latents:
            save_file({side: row.detach().cpu() for side, row in self.rows.items()}, folder / LATENT_ROWS)
        config = {"base": base, "latent_size": self.latents.latent_size if self.latents else 0}
        (folder / LATENT_CONFIG).write_text(json.dumps(config, indent=1) + "\n", encoding="utf-8")
