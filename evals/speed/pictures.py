"""Time the reading of pictures in Python, by Wiresight and by RapidOCR. Each imports only what it needs."""

from functools import partial
from importlib import import_module
from pathlib import Path

from ... import tools
from .measuring import Timing, warm


def parse(picture: Path, parts: int | None, repeats: int) -> Timing:
    def note(circuit: "tools.Circuit") -> str:
        return f"{len(circuit.parts)} of {parts} parts read" if parts else ""

    return warm(partial(tools.load, picture), repeats, note)


def parse_and_draw(picture: Path, repeats: int) -> Timing:
    return warm(lambda: tools.draw_overlay(tools.load(picture), picture), repeats)


def parse_each(pictures: list[Path], repeats: int) -> list[Timing]:
    return [parse(picture, None, repeats) for picture in pictures]


def ocr_each(pictures: list[Path], repeats: int) -> list[Timing]:
    read_page = import_module("rapidocr").RapidOCR(params={"Global.log_level": "error"})
    return [warm(partial(read_page, picture), repeats) for picture in pictures]
