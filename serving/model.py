"""The interface to Circuit-MLLM, and the settings that choose what is behind it. Nothing here needs torch."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from PIL import Image

from .. import weights
from .errors import BadSetting, ModelFailed
from .formats import MOST_TOKENS

if TYPE_CHECKING:
    from .in_process import InProcess

SHIPPED = "circuit-mllm"
LATENT_CONFIG = "latent_config.json"
NEEDS_EXTRA = "needs the mllm extra (in the clone, run scripts/run --mllm)"


def _setting(name: str, pattern: str = ".*", allowed: str = "") -> str:
    if (value := os.environ.get(f"WIRESIGHT_{name}", "").strip()) and not re.fullmatch(pattern, value):
        raise BadSetting(f"WIRESIGHT_{name} is {value}; it must be {allowed}.")
    return value


class AnswerWith(StrEnum):
    tools = "tools"
    model = "model"
    both = "both"

    @classmethod
    def from_settings(cls) -> "AnswerWith":
        usual = "both" if _setting("MLLM_URL") or _setting("MLLM_MODEL") else "tools"
        return cls(_setting("ANSWER_WITH", "|".join(cls), "tools, model or both") or usual)


class Model(Protocol):
    def reply(self, picture: Image.Image, question: str) -> str:
        """The likeliest reply, as text. Raises ModelFailed."""
        ...


@dataclass(frozen=True)
class Mllm:
    """A Model, on the server at `url`, or else in this process. It is loaded on first use, and shared."""

    name: str = SHIPPED
    """The shipped adapter, a folder, or a name on Hugging Face. A server must know it by the same name."""
    url: str = ""
    key: str = ""
    seconds: float = 30
    """For each try at a server."""
    base: str = ""
    """A folder with an adapter's base model, in place of a download."""
    most_tokens: int = MOST_TOKENS

    @classmethod
    def from_settings(cls) -> "Mllm":
        name, key, base = (_setting(f"MLLM_{name}") for name in ("MODEL", "KEY", "BASE"))
        url = _setting("MLLM_URL", r"https?://\S+", "like http://127.0.0.1:8000/v1")
        seconds = _setting("MLLM_SECONDS", r"\d*\.?\d+", "a number")
        return cls(name or SHIPPED, url, key, float(seconds or cls.seconds), base)

    @property
    def place(self) -> str:
        """What transformers is to load."""
        return str(Path(weights.FOLDER, SHIPPED)) if self.name == SHIPPED else self.name

    def in_process(self) -> "InProcess":
        try:
            from .in_process import loaded
        except ImportError as error:
            raise ModelFailed(NEEDS_EXTRA) from error
        return loaded(self.place, self.base)

    def reply(self, picture: Image.Image, question: str) -> str:
        if not self.url:
            return self.in_process().reply(picture, question, self.most_tokens)
        from .client import ask_server  # slow to import

        return ask_server(self, picture, question)
