"""The interface to Circuit-MLLM, and the settings that choose what is behind it. Nothing here needs torch."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from PIL import Image

from .. import weights

if TYPE_CHECKING:
    from .in_process import InProcess

SHIPPED = "circuit-mllm"
LATENT_CONFIG = "latent_config.json"
NEEDS_EXTRA = 'needs the mllm extra (in the clone, run scripts/run --mllm, or pip install ".[mllm]")'


class ModelFailed(Exception):
    """The message finishes "Circuit-MLLM ..."."""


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

    @classmethod
    def from_settings(cls) -> "Mllm":
        name, url, key, seconds, base = (
            os.environ.get(f"WIRESIGHT_MLLM_{name}", "") for name in ("MODEL", "URL", "KEY", "SECONDS", "BASE")
        )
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
            return self.in_process().reply(picture, question)
        from .client import ask_server  # slow to import

        return ask_server(self, picture, question)
