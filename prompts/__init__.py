"""Prompts, as text files."""

from pathlib import Path


def prompt(name: str) -> str:
    return (Path(__file__).parent / f"{name}.txt").read_text(encoding="utf-8")
