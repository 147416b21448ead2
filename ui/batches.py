"""What `parse` and `ask --batch` do with one item. The workers import the libraries, so the parent need not."""

import io
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from ..serving.model import AnswerWith, Mllm
from ..tools.errors import HOW_TO_CHOOSE, WiresightError

if TYPE_CHECKING:
    from ..agent import Answer
    from ..tools.circuit import Circuit


@dataclass(frozen=True)
class Outcome:
    result: str | None
    warnings: tuple[str, ...] = ()
    failed: bool = False
    overlay: tuple[str, bytes] | None = None
    """The picture's stem, and a PNG. The parent saves it, so that its name does not depend on who finished first."""


class _Item(BaseModel):
    files: list[Path]
    turns: list[str]


def warnings_of(circuit: "Circuit", in_full: bool = True) -> tuple[str, ...]:
    lines = [f"{circuit.excerpt} {HOW_TO_CHOOSE}"] if circuit.excerpt else []
    lines += [*circuit.notes, *(doubt.message for doubt in circuit.doubts)] if in_full else []
    return tuple(f"{circuit.source}: {line}" for line in lines)


def not_parsed(file: str, reason: str, as_json: bool) -> Outcome:
    line = json.dumps({"source": file, "error": reason}, ensure_ascii=False)
    return Outcome(line if as_json else None, (reason,), failed=True)


def parsed(file: str, as_json: bool, with_overlay: bool) -> Outcome:
    from ..tools.circuit.spice_writer import write_netlist
    from ..tools.loading import is_picture, load, located

    try:
        circuit, overlay = load(file), None
        text = circuit.model_dump_json() if as_json else write_netlist(circuit)
    except WiresightError as error:
        return not_parsed(file, str(error), as_json)
    if with_overlay and is_picture(path := located(file).path):
        from ..tools.overlay import draw_overlay

        draw_overlay(circuit, path).save(png := io.BytesIO(), "PNG")
        overlay = path.stem, png.getvalue()
    return Outcome(text, warnings_of(circuit, in_full=not as_json), overlay=overlay)


def turns(files: list[Path], questions: list[str]) -> Iterator["Answer"]:
    from ..agent import Conversation

    return map(Conversation(*files).ask, questions or [""])


def not_answered(reason: str) -> Outcome:
    from ..agent import Answer

    return Outcome(Answer(status="error", text=reason).model_dump_json(), failed=True)


def answered(numbered: tuple[int, str]) -> Outcome:
    try:
        item = _Item.model_validate_json(numbered[1])
    except ValidationError:
        return not_answered(f'Line {numbered[0]} is not {{"files": [...], "turns": [...]}}.')
    *_, answer = turns(item.files, item.turns)
    return Outcome(answer.model_dump_json(), failed=answer.status == "error")


def has_model_in_process() -> bool:
    return AnswerWith.from_settings() is not AnswerWith.tools and not Mllm.from_settings().url
