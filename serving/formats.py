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
_NUMBERS = {word: n for n, word in enumerate("zero one two three four five six seven eight nine ten".split())} | {
    "no": 0
}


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


def final_answer(reply: str) -> str:
    """The whole reply, where it does not mark its answer."""
    answer = re.split("(?i)" + FINAL.removesuffix(":"), reply)[-1]
    return re.sub(r"<\|\w+\|>", "", answer).strip(" \n:.*")


def letters_in(answer: str) -> str:
    """`A, C`, `AC`, `(a) and (c)` and `A. R1, C. M2` all give `AC`."""
    bare = re.sub(r"\band\b|\W", "", answer)
    found = (
        bare.upper()
        if re.fullmatch("[A-H]+|[a-h]+", bare)
        else re.findall(r"(?<![\w-])[A-H](?![\w']| [a-z]{4})", answer)
    )
    return "".join(sorted(set(found)))


def verdict_in(answer: str) -> bool | None:
    """Of a judgement."""
    said = re.match(r"(?i)\W*(?:answer\W*)?(?:(a(?! [a-z])|yes|true)|b|no|false)\b", answer)
    return bool(said[1]) if said else None


def count_in(answer: str) -> int | None:
    said = re.search(rf"(?i)(?<![\w.])(\d{{1,6}}|{'|'.join(_NUMBERS)})\b", answer)
    return None if not said else int(said[1]) if said[1].isdigit() else _NUMBERS[said[1].lower()]


def names_in(answer: str) -> list[str]:
    return list(dict.fromkeys(name for name in re.split(r"[\s,;]+", answer) if name not in ("", "and")))
