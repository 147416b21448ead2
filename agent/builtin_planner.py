"""Answer a message with the built-in planner: each of its questions in turn, until one cannot be answered."""

from dataclasses import replace

from ..tools.errors import CannotSimulate, MissingValue, WiresightError
from .frames import Frame
from .language.choices import chosen, compared, judged, split_options
from .language.follow_ups import merged
from .language.mentions import Linker
from .language.network import read_message
from .language.planner import OutOfScope, plan, question_calls
from .language.weighing import likeliest_frame
from .targets import Target, Unclear
from .work import Work

_CONDITIONS = "freq", "time", "step", "open", "close"


def _answer(work: Work, question: Frame, options: dict[str, str]) -> None:
    work.memory = work.memory.changed(last=question)
    for call in question_calls(question, work.circuit, work.memory):
        work.run(call)
        found, linker = work.findings[-1], Linker(work.circuit)
        if options and (found.value is not None or call.tool == "find_blocks"):
            found = chosen(linker, found, options)
        for guess in question.texts("guess")[:1] * (not options):
            found = judged(linker, found, guess)
        found = compared(found, question)
        if "negated" in question.flags and isinstance(found.value, bool) and call.tool != "neighbours":
            bare = found.text.removeprefix("Yes").removeprefix("No").lstrip("., ")
            found = replace(found, value=not found.value, text=f"{'No' if found.value else 'Yes'}: {bare}")
        work.findings[-1] = found


def _resumed(waiting: tuple[Frame, ...], reply: Frame) -> list[Frame]:
    """The waiting questions, with any frequency or time that the reply supplies."""
    given = Frame(("again",), spans=tuple(span for span in reply.spans if span.role in _CONDITIONS))
    return [merged(frame, given) if frame is waiting[0] and given.spans else frame for frame in waiting]


def _take(work: Work, frame: Frame, options: dict[str, str], after: list[Frame]) -> None:
    """Act on a frame. If a value is missing, its question and those `after` it are left waiting."""
    corrections, question = plan(frame, work.circuit, work.memory)
    for call in corrections:
        work.run(call)
    if question:
        work.memory = work.memory.changed(waiting=(question, *after))
        _answer(work, question, options)
        work.memory = work.memory.changed(waiting=(), wanted=())


def _answer_all(work: Work, message: str) -> None:
    stem, options = split_options(message)
    if not (readings := read_message(stem)):
        raise Unclear("That is more than I can take in at once. Please ask in fewer words.")
    readings, frame = [r for r in readings if r.intents[0][0] != "greeting"] or readings, None
    for reading in readings:
        frame = likeliest_frame(reading, work.upload, work.memory)
        if work.memory.waiting and frame.intents == ("again",) and not frame.texts("of"):
            frame = replace(frame, intents=("edit",))
        _take(work, frame, options, [])
    if frame and (waiting := _resumed(work.memory.waiting, frame)):
        for at, question in enumerate(waiting):
            _take(work, question, options, waiting[at + 1 :])


def answer_message(work: Work, message: str) -> None:
    before = work.memory
    try:
        return _answer_all(work, message)
    except MissingValue as missing:
        wanted = (Target(part=name) if name in work.circuit.by_name else Target(net=name) for name in missing.names)
        work.memory = work.memory.changed(wanted=tuple(wanted))
        work.stop = "needs_input", f"{missing} Tell me, and I will go on."
        return None
    except (OutOfScope, CannotSimulate) as reason:
        work.stop = "declined", str(reason)
    except WiresightError as unclear:
        work.stop = "needs_input", str(unclear)
    if work.memory.waiting != before.waiting:
        work.memory = work.memory.changed(waiting=(), wanted=())
    return None
