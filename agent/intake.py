"""Take in what a message brings: files, a pasted netlist, or the choice of a page or circuit."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from ..tools.circuit.model import Circuit, Excerpt
from ..tools.errors import NoCircuitSeen, UnreadableInput
from ..tools.loading import MAX_TEXT_MB, NotOnThisPage, OnlyModels, from_text, is_picture, load, located
from .answer import Step
from .memory import Held, Memory, Shelf, Upload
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


def _within(choice: re.Match[str], page: int) -> str:
    return f"#page={choice[2]}" if choice[1].lower() == "page" else f"#page={page}&circuit={choice[2]}"


def _chosen(file: str, choice: re.Match[str]) -> Circuit:
    """Where the file offers no choice, "Page 12:" or "Circuit 3:" is only the homework's numbering."""
    path, page, _ = located(file)
    try:
        return load(f"{path}{_within(choice, page)}")
    except UnreadableInput as error:
        if isinstance(error, NotOnThisPage) or (whole := load(file)).excerpt:
            raise
        return whole


def _from_file(work: Work, file: str, choice: re.Match[str] | None = None) -> Upload:
    path = located(file).path
    try:
        circuit = _chosen(file, choice) if choice else load(file)
    except NotOnThisPage as blank:
        _offer(work, path, blank.excerpt)
        raise UnreadableInput(blank.reason) from None
    except NoCircuitSeen:
        work.unread = path
        raise
    return Upload(circuit, work.shelf.folder / work.shelf.keep(path) if is_picture(path) else None)


def _from_paste(text: str) -> Upload:
    return Upload(from_text(text, _PASTED))


def _readers(work: Work, message: str, files: list[str]) -> tuple[str, list[tuple[str, partial[Upload]]]]:
    """The question that is left, and the name and reader of each thing brought."""
    question, netlist = split_netlist(message)
    choice, offered = _CHOICE.match(question), work.memory.offered
    readers = [(located(file).path.name, partial(_from_file, work, file, choice)) for file in files]
    if choice and offered and not files:
        kept = work.shelf.folder / offered[0]
        readers = [(kept.name, partial(_from_file, work, f"{kept}{_within(choice, offered[1])}"))]
    question = question[choice.end() :] if choice and readers else question
    return question, readers + [(_PASTED, partial(_from_paste, netlist))] * bool(netlist)


def _held_with(shelf: Shelf, held: tuple[Held, ...], upload: Upload) -> tuple[Held, ...]:
    known = [shelf[each.place] for each in held] if upload.picture and upload.circuit.excerpt else []
    for earlier, was in zip(held, known, strict=False):  # going back to a page keeps its corrections
        if was.picture == upload.picture and was.circuit.changed(source=upload.circuit.source) == upload.circuit:
            return *(other for other in held if other != earlier), earlier
    if len(known) == 2 and known[0].picture != known[1].picture == upload.picture and not held[1].corrections:
        shown = known[1].circuit.excerpt
        if shown and (shown.page, shown.circuit) == (1, None):  # nobody chose it, so it goes, and the other file stays
            held = held[:1]
    return *held[-1:], shelf.put(upload)


def _modelled(shelf: Shelf, held: tuple[Held, ...], found: OnlyModels) -> tuple[Held, ...]:
    if not held:
        raise found
    upload = shelf[held[-1].place]
    modelled = shelf.put(replace(upload, circuit=found.models.applied_to(upload.circuit)))
    return *held[:-1], held[-1].changed(place=modelled.place)


def _counted(circuit: Circuit) -> str:
    counts = {"part": len(circuit.parts), "net": len(circuit.nets), "doubt": len(circuit.doubts)}
    return ", ".join(f"{count or 'no'} {plural(noun, count)}" for noun, count in counts.items())


def take_in(work: Work, message: str, files: list[str]) -> str:
    """Gives the question that is left. Where one file cannot be read, none is taken, and the work stops."""
    if len(message) > MAX_TEXT_MB * 1e6:
        return message
    question, readers = _readers(work, message, files)
    shelf, held, circuits, models = work.shelf, work.memory.held, 0, list[OnlyModels]()
    try:
        for number, (name, read) in enumerate(readers, 1):
            work.on_step(Step(tool="read", arguments={"file": name}, outcome=""))
            try:
                held, circuits = _held_with(shelf, held, read()), circuits + 1
                outcome = _counted(shelf.corrected(held[-1]).circuit)
            except OnlyModels as found:
                models, outcome = [*models, found], "device models"
            while models and (circuits or number == len(readers)):  # they are for the circuit that comes with them
                held = _modelled(shelf, held, models.pop(0))
            work.record(Step(tool="read", arguments={"file": name}, outcome=outcome))
    except UnreadableInput as error:
        work.steps, work.stop = [], ("error", str(error))
        return question
    if readers:
        work.memory = Memory(held=held)
        for upload in map(shelf.corrected, reversed(held[-max(circuits, 1) :])):
            if upload.picture and upload.circuit.excerpt and not work.choices:
                _offer(work, upload.picture, upload.circuit.excerpt)
        work.notes += ["I hold two circuits at a time, so I kept the last two."] * (circuits > 2)
    return question
