"""Take in what a message brings: files, a pasted netlist, or the choice of a page or circuit."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..tools.circuit.model import Excerpt
from ..tools.errors import UnreadableInput
from ..tools.loading import MAX_TEXT_MB, NotOnThisPage, OnlyModels, from_text, is_picture, load, located
from .answer import Step
from .memory import Held, Memory, Upload
from .pasted import split_netlist
from .targets import plural
from .work import Work

_CHOICE = re.compile(r"(?i)\s*(?:(?:use|read|show|open|go to) )?(page|circuit) (\d{1,6})\s*(?:[.,:;]\s+|\.?$)")
_MOST_OFFERED = 8
_PASTED = "the pasted netlist"


def _offer(work: Work, picture: Path, excerpt: Excerpt) -> None:
    work.memory = work.memory.changed(offered=(str(work.shelf.keep(picture)), excerpt.page))
    pages = sorted(range(1, excerpt.pages + 1), key=lambda page: abs(page - excerpt.page))[1:_MOST_OFFERED]
    circuits = [n for n in range(1, excerpt.circuits + 1) if n != excerpt.circuit and excerpt.circuits > 1]
    work.choices = [*(f"Circuit {n}" for n in circuits[:_MOST_OFFERED]), *(f"Page {n}" for n in sorted(pages))]
    work.notes.append(f"{excerpt} To choose, say “{work.choices[0].lower()}”, for example.")


def _from_file(work: Work, file: str) -> Upload:
    path = located(file).path
    try:
        circuit = load(file)
    except NotOnThisPage as blank:
        _offer(work, path, blank.excerpt)
        raise UnreadableInput(blank.reason) from None
    return Upload(circuit, work.shelf.folder / work.shelf.keep(path) if is_picture(path) else None)


def _from_paste(text: str) -> Upload:
    return Upload(from_text(text, _PASTED))


def _held_with(work: Work, held: tuple[Held, ...], read: Callable[[], Upload]) -> tuple[Held, ...]:
    shelf = work.shelf
    try:
        upload = read()
    except OnlyModels as found:
        if not held:
            raise
        upload = shelf[held[-1].place]
        modelled = shelf.put(replace(upload, circuit=found.models.applied_to(upload.circuit)))
        return *held[:-1], held[-1].changed(place=modelled.place)
    for earlier in held if upload.circuit.excerpt else ():  # going back to a page keeps its corrections
        known = shelf[earlier.place]
        if known.picture == upload.picture and known.circuit.changed(source=upload.circuit.source) == upload.circuit:
            return *(other for other in held if other != earlier), earlier
    return *held[-1:], shelf.put(upload)


def _with_choice(work: Work, message: str, files: list[str]) -> tuple[str, list[str]]:
    choice, offered = _CHOICE.match(message), work.memory.offered
    if choice and files and choice[1].lower() == "page":
        return message[choice.end() :], [*files[:-1], f"{located(files[-1]).path}#page={choice[2]}"]
    if not choice or files or not offered:
        return message, files
    within = f"page={choice[2]}" if choice[1].lower() == "page" else f"page={offered[1]}&circuit={choice[2]}"
    return message[choice.end() :], [f"{work.shelf.folder / offered[0]}#{within}"]


def take_in(work: Work, message: str, files: list[str]) -> str:
    """Gives the question that is left. Where one file cannot be read, none is taken, and the work stops."""
    if len(message) > MAX_TEXT_MB * 1e6:
        return message
    question, netlist = split_netlist(message)
    question, files = _with_choice(work, question, files)
    readers = [(located(file).path.name, partial(_from_file, work, file)) for file in files]
    readers += [(_PASTED, partial(_from_paste, netlist))] * bool(netlist)
    held = work.memory.held
    for name, read in readers:
        work.on_step(Step(tool="read", arguments={"file": name}, outcome=""))
        try:
            held = _held_with(work, held, read)
        except UnreadableInput as error:
            work.steps, work.stop = [], ("error", str(error))
            return question
        circuit = work.shelf.corrected(held[-1]).circuit
        counts = {"part": len(circuit.parts), "net": len(circuit.nets), "doubt": len(circuit.doubts)}
        outcome = ", ".join(f"{count or 'no'} {plural(noun, count)}" for noun, count in counts.items())
        work.record(Step(tool="read", arguments={"file": name}, outcome=outcome))
    if readers:
        work.memory = Memory(held=held)
        for upload in map(work.shelf.corrected, reversed(held[-len(readers) :])):
            if upload.picture and upload.circuit.excerpt and not work.choices:
                _offer(work, upload.picture, upload.circuit.excerpt)
        work.notes += ["I hold two circuits at a time, so I kept the last two."] * (len(readers) > 2)
    return question
