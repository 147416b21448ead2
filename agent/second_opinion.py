"""Ask Circuit-MLLM, and weigh what it says against the tools. A tool's result always stands."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from PIL import Image

from ..serving.errors import ModelFailed
from ..serving.formats import as_shown
from ..serving.model import Model
from ..tools.circuit import KINDS, Circuit
from ..tools.circuit.names import listed, plain
from ..tools.errors import UnreadableInput, WiresightError
from .answer import Step, Value
from .frames import Frame, Span
from .language.choices import split_options
from .language.loose_words import left_over
from .language.mentions import Linker
from .language.network import read_message
from .language.planner import plan
from .language.vocabulary import take_kinds
from .memory import Memory, Upload
from .mllm_questions import Task, as_task
from .toolbox import Finding
from .wording import doubts_on
from .work import Work

STEP = "circuit_mllm"
_NOTHING = Circuit(parts=())
_SURROUNDINGS = 0.2
_NOT_FOR_THE_MODEL = (
    "With Circuit-MLLM alone I answer one question at a time about a picture as it was drawn: how many parts it has,"
    " what a named part is, or which named parts are connected. Anything else needs the tools."
)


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


def _question_in(message: str, memory: Memory, circuit: Circuit) -> tuple[Frame, Task] | None:
    stem, options = split_options(message)
    if len(readings := read_message(stem, circuit) or []) != 1 or readings[0].second:
        return None
    [reading] = readings
    spans = [roles[0][0] for roles in reading.spans if roles[0][0].role]
    for earlier in memory.last.texts("of")[:1] if memory.last and not circuit.parts else ():
        spans = [Span(span.role, earlier) if span.text.lower() == "it" else span for span in spans]
    frame = Frame((reading.intents[0][0],), reading.flags, tuple(spans))
    if left_over(reading, frame, circuit) or "count" in frame.flags and take_kinds(reading.plain_words)[0]:
        return None
    try:
        corrections, frame = plan(frame, circuit, memory)
    except WiresightError:
        return None
    task = frame and not corrections and as_task(frame, options, Linker(circuit, memory.focus))
    return (frame, task) if frame and task else None


def _reply(model: Model, upload: Upload, task: Task) -> str:
    try:
        return model.reply(picture_of(upload), task.text)
    except (UnreadableInput, OSError) as error:
        raise ModelFailed("could not be shown the picture") from error


def opinion_on(model: Model, work: Work, message: str, alone: bool) -> Opinion | None:
    """The model sees no correction, so it is not asked about a corrected circuit. `alone`, it is told nothing read."""
    upload = Upload(_NOTHING, work.unread) if work.unread else work.upload
    if not upload.picture or upload.changes:
        return None
    if not (found := _question_in(message, work.memory, _NOTHING if alone else upload.circuit)):
        return None
    frame, task = found
    elsewhere = {"picture": work.unread.name} if work.unread else {}
    work.on_step(step := Step(tool=STEP, arguments={"question": task.text} | elsewhere, outcome=""))
    try:
        reply = _reply(model, upload, task)
    except ModelFailed as failure:
        work.record(step.model_copy(update={"outcome": (said := f"Circuit-MLLM {failure}.")}))
        if alone and not work.stop:
            work.stop = "error", said
        else:
            work.notes.append(said + " The tools answered alone." * (not work.stop))
        return None
    work.record(step.model_copy(update={"outcome": reply or "No reply."}))
    if (value := task.value_of(reply)) is None:
        work.stop = work.stop or (("declined", "Circuit-MLLM gave no answer that fits.") if alone else None)
        return None
    if alone and not work.unread:
        work.memory = work.memory.changed(last=frame)
    return Opinion(task, value)


def _differs(opinion: Opinion, work: Work) -> bool:
    found, said, circuit = work.findings[0].value, opinion.value, work.circuit
    if isinstance(found, list) and isinstance(said, list):  # the model cannot name a part that has no label
        labels = (circuit.by_name[name].label for name in found if name in circuit.by_name)
        return {plain(label) for label in labels if label} != set(map(plain, said))
    if isinstance(found, str) and isinstance(said, str) and {found, said} <= KINDS.keys():
        return KINDS[found].family != KINDS[said].family
    return type(found) is type(said) and found != said


def _missed(circuit: Circuit, task: Task) -> list[str]:
    """The names in the question that were not read, if all of them may yet be on the picture."""
    labels = {plain(part.label) for part in circuit.parts if part.label}
    doubted = {name for doubt in circuit.doubts if doubt.about == "name" for name in doubt.parts}
    initials = {KINDS[p.kind].prefix[0] for p in circuit.parts if p.name in doubted or (labels and not p.label)}
    lacks_a_part = any(doubt.about == "presence" for doubt in circuit.doubts)
    absent = [name for name in task.about if plain(name) not in labels]
    return absent if lacks_a_part or all(name[0].upper() in initials for name in absent) else []


def _answer_unchecked(work: Work, opinion: Opinion, reason: str = "") -> None:
    text = f"{reason} Unchecked: Circuit-MLLM says {opinion}.".strip()
    work.findings, work.stop, work.reply = [Finding(opinion.value, text, checked=False)], None, None


def weigh(work: Work, opinion: Opinion | None, alone: bool) -> None:
    """After the tools have run, unless the model is `alone`."""
    if not opinion:
        work.stop = work.stop or (("declined", _NOT_FOR_THE_MODEL) if alone else None)
    elif work.stop and work.unread:
        _answer_unchecked(work, opinion, work.stop[1])
        work.notes.append("That picture is not kept: attach it again to ask more about it.")
    elif alone:
        _answer_unchecked(work, opinion)
    elif work.stop and not work.findings and (missed := _missed(work.circuit, opinion.task)):
        _answer_unchecked(work, opinion, f"I did not make out {listed(missed, 'or')} on the picture.")
    elif len(work.findings) == 1 and doubts_on(work.circuit, work.findings) and _differs(opinion, work):
        work.notes.append(f"Circuit-MLLM disagrees: looking at the picture itself, it says {opinion}.")
