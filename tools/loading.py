"""Open any input, whatever its extension: a picture, a SPICE netlist or circuit JSON."""

import os
import re
from contextlib import suppress
from pathlib import Path
from threading import BoundedSemaphore
from typing import NamedTuple

import charset_normalizer
from pydantic import ValidationError

from .circuit import Circuit
from .circuit.model import Excerpt
from .circuit.model_files import ModelFile
from .circuit.spice_reader import read_netlist
from .errors import HOW_TO_CHOOSE, UnreadableInput

MAX_FILE_MB, MAX_TEXT_MB = 50, 10
_PICTURE_STARTS = (b"\xff\xd8", b"\x89PNG", b"GIF8", b"RIFF", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"%PDF-")
_CHOICE = re.compile(r"(.+)#(?:page=(\d{1,6}))?&?(?:circuit=(\d{1,6}))?", re.DOTALL)
_READERS = BoundedSemaphore(max(4, os.cpu_count() or 1))  # a class's photos, all at once, would exhaust memory


class OnlyModels(UnreadableInput):
    def __init__(self, message: str, models: ModelFile) -> None:
        super().__init__(message)
        self.models = models


class NotOnThisPage(UnreadableInput):
    def __init__(self, name: str, excerpt: Excerpt) -> None:
        self.excerpt = excerpt
        self.reason = f"Page {excerpt.page} of {excerpt.pages} in {name} does not show a circuit that I can make out."
        super().__init__(f"{self.reason} {HOW_TO_CHOOSE}")


class Located(NamedTuple):
    path: Path
    page: int = 1
    circuit: int | None = None


def located(file: str | os.PathLike[str]) -> Located:
    """`sheet.pdf#page=2&circuit=1` chooses within a file, unless a file has that very name."""
    choice = None if os.path.exists(file) else _CHOICE.fullmatch(os.fspath(file))
    if not choice:
        return Located(Path(file))
    return Located(Path(choice[1]), int(choice[2] or 1), int(choice[3]) if choice[3] else None)


def is_picture(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(12)
    return head.startswith(_PICTURE_STARTS) or head[4:8] == b"ftyp" or (head[:2], head[6:10]) == (b"BM", bytes(4))


def _from_json(text: str) -> Circuit:
    try:
        return Circuit.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",):
            raise UnreadableInput("its format is not one that this release knows; upgrade Wiresight.") from None
        place = ".".join(map(str, first["loc"]))
        raise UnreadableInput(f"not circuit JSON ({place or 'file'}: {first['msg']}).") from None


def _decoded(path: Path) -> str:
    data = path.read_bytes()
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):  # the detector takes UTF-8 with a few Chinese words for Windows-1252
            return data.decode("utf-8-sig")
    # Unrestricted, it reads a short file's µ as another code page's letter.
    text = charset_normalizer.from_bytes(data, cp_isolation=["utf_16", "utf_16_le", "cp1252"]).best()
    if text is None or "\0" in str(text):
        raise UnreadableInput(f"{path.name} is not a picture, a SPICE netlist or circuit JSON.")
    return str(text)


def from_text(text: str, name: str) -> Circuit:
    """A netlist or circuit JSON. Errors call it by `name`."""
    try:
        circuit = (_from_json if text.lstrip().startswith("{") else read_netlist)(text)
    except UnreadableInput as error:
        raise UnreadableInput(f"{name}: {error}") from None
    if not circuit.parts and (models := ModelFile.read(text)):
        raise OnlyModels(f"{name} holds device models but no parts; give it after a circuit that uses them.", models)
    if not circuit.parts:
        raise UnreadableInput(f"{name} holds no parts: it is not a picture, and no line is a SPICE element.")
    return circuit.changed(source=name)


def _read_picture(path: Path, page: int, number: int | None) -> Circuit:
    # These are slow to import, and netlists do not need them.
    from .parser.picture import open_picture
    from .parser.pipeline import read_picture
    from .separate import separate_circuits

    with _READERS:
        picture = open_picture(path, page)
        try:
            whole = read_picture(picture, path.name)
        except UnreadableInput:
            if picture.pages == 1:
                raise
            raise NotOnThisPage(path.name, Excerpt(page=page, pages=picture.pages)) from None
    circuits = separate_circuits(whole)
    if number is not None and not 1 <= number <= len(circuits):
        raise UnreadableInput(f"{path.name} has no circuit {number}; I see {len(circuits)}.")
    excerpt = Excerpt(page=page, pages=picture.pages, circuit=number, circuits=len(circuits))
    return (circuits[number - 1] if number else whole).changed(excerpt=excerpt if str(excerpt) else None)


def load(file: str | os.PathLike[str]) -> Circuit:
    """Raises UnreadableInput, whose message says why."""
    path, page, number = located(file)
    source = os.fsencode(file).decode(errors="replace")  # a name in another encoding could not be put in JSON
    try:
        if not path.is_file():
            raise UnreadableInput(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        size, picture = path.stat().st_size, is_picture(path)
        if not size:
            raise UnreadableInput(f"{path.name} is empty.")
        if size > (limit := MAX_FILE_MB if picture else MAX_TEXT_MB) * 1e6:
            raise UnreadableInput(f"{path.name} is over the limit of {limit} MB.")
        if not picture and (page != 1 or number):
            raise UnreadableInput(f"{path.name} is not a picture, so it has no page or circuit to choose.")
        if not picture:
            return from_text(_decoded(path), path.name).changed(source=source)
    except OSError as error:
        raise UnreadableInput(f"{path} cannot be read: {error.strerror}.") from None
    return _read_picture(path, page, number).changed(source=source)


def with_models(circuit: Circuit, file: str | os.PathLike[str]) -> Circuit:
    """Give the circuit's parts the `.model`s that a file defines for their part numbers."""
    try:
        load(file)
    except OnlyModels as found:
        return found.models.applied_to(circuit)
    raise UnreadableInput(f"{Path(file).name} is a circuit, not a file of models.")
