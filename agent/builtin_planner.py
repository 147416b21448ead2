"""Answer a message with the built-in planner: each of its questions in turn, until one cannot be answered."""

from dataclasses import replace
from functools import partial

from ..tools.errors import CannotSimulate, MissingValue, WiresightError
from .frames import Frame
from .language.choices import against, chosen, compared, judged, split_options
from .language.mentions import Linker
from .language.network import read_message
from .language.planner import OutOfScope, plan, question_calls
from .language.weighing import likeliest_frame
from .targets import Target, Unclear
from .toolbox import Call
from .work import Work

_CONDITIONS = "freq", "time", "step"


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
        if question.flags & {"rises", "falls"} and call.arguments.get("suppose"):
            before = Work(work.shelf, work.memory).run(Call(call.tool, call.arguments | {"suppose": []}))
            found = against(before, found, "rises" in question.flags)
        if (
            "negated" in question.flags
            and not call.arguments.get("others")
            and call.tool != "find_parts"
            and found.value is not None
            and not isinstance(found.value, bool)
        ):
            raise Unclear("I cannot answer that with a “not” in it. Could you ask it the other way round?")
        if "negated" in question.flags and isinstance(found.value, bool) and not call.arguments.get("others"):
            bare = found.text.removeprefix("Yes").removeprefix("No").lstrip("., ")
            found = replace(found, value=not found.value, text=f"{'No' if found.value else 'Yes'}: {bare}")
        work.findings[-1] = found


def _rehearsed(work: Work, frame: Frame) -> list[object]:
    """The values that a plain question would get, leaving the conversation as it is."""
    corrections, question = plan(frame, work.circuit, work.memory)
    trial = Work(work.shelf, work.memory)
    if question and not corrections:
        _answer(trial, question, {})
    return [found.text if found.value is None else found.value for found in trial.findings]


def _resumed(waiting: tuple[Frame, ...], reply: Frame) -> list[Frame]:
    """The waiting questions, with any frequency or time that the reply supplies, or a switch that acts in time."""
    is_timed = any(frame.texts("time") or "when" in frame.flags for frame in waiting)
    roles = (*_CONDITIONS, *("open", "close") * is_timed)
    return [replace(frame, spans=frame.spans + tuple(s for s in reply.spans if s.role in roles)) for frame in waiting]


def ask_all(work: Work, questions: list[Frame], options: dict[str, str]) -> None:
    """If a value is missing, the questions from that one on are left waiting."""
    for at, question in enumerate(questions):
        try:
            _answer(work, question, options)
        except MissingValue as missing:
            wanted = (Target(part=n) if n in work.circuit.by_name else Target(net=n) for n in missing.names)
            work.memory = work.memory.changed(waiting=tuple(questions[at:]), wanted=tuple(wanted), options=options)
            raise


def _answer_all(work: Work, message: str) -> None:
    stem, options = split_options(message)
    if not (readings := read_message(stem, work.circuit)):
        raise Unclear("That is more than I can take in at once. Please ask in fewer words.")
    asked = [r for r in readings if r.intents[0][0] != "greeting" and (r.spans or r.intents[0][1] > 0.5)]
    readings, blocked = asked or readings, None
    for reading in readings:
        frame, memory = likeliest_frame(reading, work.upload, work.memory, partial(_rehearsed, work)), work.memory
        if memory.waiting and frame.intents == ("again",) and not frame.texts("of", "set"):
            frame = replace(frame, intents=("edit",))
        corrections, question = plan(frame, work.circuit, memory)
        for call in corrections:
            work.run(call)
        if blocked and question:
            work.memory = work.memory.changed(waiting=(*memory.waiting, question))
            continue
        questions = [question] if question else _resumed(memory.waiting, frame) * (reading is readings[-1])
        work.memory = work.memory.changed(waiting=()) if questions else work.memory
        try:
            ask_all(work, questions, options if question else memory.options)
        except MissingValue as missing:
            blocked = missing
    if blocked:
        raise blocked


def answer_message(work: Work, message: str) -> None:
    try:
        _answer_all(work, message)
    except MissingValue as missing:
        work.stop = "needs_input", f"{missing} Tell me, and I will go on."
    except (OutOfScope, CannotSimulate) as reason:
        work.stop = "declined", str(reason)
    except WiresightError as unclear:
        work.stop = "needs_input", str(unclear)
