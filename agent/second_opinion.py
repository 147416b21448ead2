"""Ask Circuit-MLLM, and weigh what it says against the tools. A tool's result always stands."""

import os
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from pathlib import Path

from PIL import Image

from ..serving.formats import as_shown
from ..serving.model import Model, ModelFailed
from ..tools.circuit import KINDS, Circuit
from ..tools.circuit.names import plain
from ..tools.errors import UnreadableInput, WiresightError
from .answer import Step, Value
from .frames import Frame
from .language.choices import split_options
from .language.mentions import Linker
from .language.network import read_message
from .language.planner import plan
from .memory import Upload
from .mllm_questions import Task, as_task
from .toolbox import Finding
from .wording import doubts_on
from .work import Work

STEP = "circuit_mllm"
_NOTHING = Circuit(parts=())
_SURROUNDINGS = 0.2
_NOT_FOR_THE_MODEL = (
    "With Circuit-MLLM alone I answer one question at a time about a picture as it was drawn: how many parts it has,"
    " what a part is, or what is connected. Anything else needs the tools."
)


class AnswerWith(StrEnum):
    tools = "tools"
    model = "model"
    both = "both"

    @classmethod
    def from_settings(cls) -> "AnswerWith":
        is_configured = os.environ.get("WIRESIGHT_MLLM_URL") or os.environ.get("WIRESIGHT_MLLM_MODEL")
        chosen = os.environ.get("WIRESIGHT_ANSWER_WITH") or ("both" if is_configured else "tools")
        if chosen not in cls.__members__:
            raise WiresightError(f"WIRESIGHT_ANSWER_WITH is {chosen}; it must be tools, model or both.")
        return cls(chosen)


@dataclass(frozen=True)
class Opinion:
    task: Task
    value: Value

    def __str__(self) -> str:
        return self.task.in_words(self.value)


@lru_cache(maxsize=4)
def _opened(path: Path, _version: int, page: int, region: tuple[float, ...] | None) -> Image.Image:
    from ..tools.parser.picture import open_picture  # slow to import, and netlists do not need it

    opened = open_picture(path, page)
    whole = Image.fromarray(opened.rgb)
    if not region:
        return as_shown(whole)
    left, top, right, bottom = (edge * opened.zoom for edge in region)
    return as_shown(whole.crop((max(0, left), max(0, top), min(whole.width, right), min(whole.height, bottom))))


def picture_of(upload: Upload) -> Image.Image:
    """What the model is shown: the page, or the surroundings of the circuit that was chosen on it."""
    assert upload.picture
    circuit, region = upload.circuit, None
    if circuit.excerpt and circuit.excerpt.circuit:
        corners = [part.box[at : at + 2] for part in circuit.parts if part.box for at in (0, 2)]
        xs, ys = zip(*corners, *(at for paths in circuit.wires.values() for path in paths for at in path), strict=True)
        margin = _SURROUNDINGS * min(max(xs) - min(xs), max(ys) - min(ys))
        region = min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin
    page = circuit.excerpt.page if circuit.excerpt else 1
    return _opened(upload.picture, upload.picture.stat().st_mtime_ns, page, region)


def _question_in(message: str, work: Work, circuit: Circuit) -> tuple[Frame, Task] | None:
    stem, options = split_options(message)
    if len(readings := read_message(stem, circuit) or []) != 1 or readings[0].second:
        return None
    [reading] = readings
    spans = tuple(roles[0][0] for roles in reading.spans if roles[0][0].role)
    try:
        corrections, frame = plan(Frame((reading.intents[0][0],), reading.flags, spans), circuit, work.memory)
    except WiresightError:
        return None
    task = frame and not corrections and as_task(frame, options, Linker(circuit, work.memory.focus))
    return (frame, task) if frame and task else None


def opinion_on(model: Model, work: Work, message: str, alone: bool) -> Opinion | None:
    """The model sees no correction, so it is not asked about a corrected circuit. `alone`, it is told nothing read."""
    upload = Upload(_NOTHING, work.unread) if work.unread else work.upload
    if not upload.picture or upload.changes:
        return None
    if not (found := _question_in(message, work, _NOTHING if alone else upload.circuit)):
        return None
    frame, task = found
    elsewhere = {"picture": work.unread.name} if work.unread else {}
    step = Step(tool=STEP, arguments={"question": task.text} | elsewhere, outcome="")
    work.on_step(step)
    try:
        reply = model.reply(picture_of(upload), task.text)
        if (value := task.value_of(reply)) is None:
            raise ModelFailed("gave no usable answer")
    except (ModelFailed, UnreadableInput, OSError) as failure:
        said = f"Circuit-MLLM {failure if isinstance(failure, ModelFailed) else 'could not be shown the picture'}."
        work.record(step.model_copy(update={"outcome": said}))
        if alone:
            work.stop = "error", said
        else:
            work.notes.append(f"{said} The tools answered alone.")
        return None
    work.record(step.model_copy(update={"outcome": reply}))
    if alone and not work.unread:
        work.memory = work.memory.changed(last=frame)
    return Opinion(task, value)


def _comparable(value: Value) -> object:
    if isinstance(value, list):
        return {plain(name).partition("#")[0] for name in value}
    return KINDS[value].family if isinstance(value, str) and value in KINDS else value


def _may_have_missed(circuit: Circuit, task: Task) -> bool:
    """Whether a name that the question gives may be on the picture though it was not read."""
    labels = [part.label and plain(part.label) for part in circuit.parts]
    has_room = (any(labels) and not all(labels)) or any(doubt.about in ("name", "presence") for doubt in circuit.doubts)
    return has_room and any(re.fullmatch(r"\w+", name) and plain(name) not in labels for name in task.about)


def _answer_unchecked(work: Work, opinion: Opinion, reason: str) -> None:
    text = f"{reason} Unchecked: Circuit-MLLM says {opinion}.".strip()
    work.findings, work.stop, work.reply = [Finding(opinion.value, text, checked=False)], None, None


def weigh(work: Work, opinion: Opinion | None, alone: bool) -> None:
    """After the tools have run, unless the model is `alone`."""
    if not opinion:
        work.stop = work.stop or (("declined", _NOT_FOR_THE_MODEL) if alone else None)
    elif work.stop and work.unread:
        _answer_unchecked(work, opinion, work.stop[1])
    elif alone:
        _answer_unchecked(work, opinion, "")
    elif work.stop and not work.findings and _may_have_missed(work.circuit, opinion.task):
        _answer_unchecked(work, opinion, work.stop[1])
    elif len(work.findings) == 1 and doubts_on(work.circuit, work.findings):
        found = work.findings[0].value
        if type(found) is type(opinion.value) and _comparable(found) != _comparable(opinion.value):
            work.notes.append(f"Circuit-MLLM disagrees: looking at the picture itself, it says {opinion}.")
