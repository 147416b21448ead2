"""What goes into Circuit-MLLM and what comes out, in its authors' formats."""

import re
from dataclasses import dataclass
from typing import Any

from PIL import Image

LATENT_TOKENS = ("<|latent_start|>", "<|latent_pad|>", "<|latent_end|>")
FINAL = "The final answer is:"
YES_OR_NO = ("Yes", "No")
"""A judgement's options, so that its answer is A or B."""
LONGEST_SIDE = 1024
MOST_TOKENS = 96


@dataclass(frozen=True)
class Latents:
    """Named as in a checkpoint's config.json."""

    latent_size: int
    latent_start_id: int
    latent_token_id: int
    latent_end_id: int

    @classmethod
    def of(cls, config: dict[str, Any]) -> "Latents | None":
        """None for a model that does not reason in latent space."""
        return cls(*(config[key] for key in cls.__annotations__)) if config.get("latent_size") else None


def as_shown(picture: Image.Image) -> Image.Image:
    shown = picture.convert("RGB")
    shown.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    return shown


def as_text(question: str) -> str:
    """Every special token starts with `<`, and none has a space after it."""
    return re.sub(r"<(?=\S)", "< ", question)
