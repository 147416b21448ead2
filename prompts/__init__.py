"""Prompts, as text files."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from string import ascii_uppercase


@cache
def prompt(name: str) -> str:
    return (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8")


def wordings(task: str) -> list[str]:
    """The ways in which Circuit-MLLM learns to be asked one of its five tasks, the usual one first."""
    lines = (line.split(": ", 1) for line in prompt("tasks").splitlines())
    return [wording for name, wording in lines if name == task]


def with_options(question: str, options: Sequence[str]) -> str:
    return " ".join(
        [question, *(f"{letter}. {option}" for letter, option in zip(ascii_uppercase, options, strict=False))]
    )
