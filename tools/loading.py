"""Open any input, whatever its extension: a picture, a SPICE netlist or circuit JSON."""

import os
from contextlib import suppress
from pathlib import Path

import charset_normalizer
from pydantic import ValidationError

from .circuit import Circuit
from .circuit.model_files import ModelFile
from .circuit.spice_reader import read_netlist
from .errors import UnreadableInput

MAX_FILE_MB, MAX_TEXT_MB = 50, 10
_PICTURE_STARTS = (b"\xff\xd8", b"\x89PNG", b"GIF8", b"RIFF", b"II*\0", b"MM\0*")


class OnlyModels(UnreadableInput):
    def __init__(self, message: str, models: ModelFile) -> None:
        super().__init__(message)
        self.models = models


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


def _read_text(path: Path) -> Circuit:
    text = _decoded(path)
    try:
        circuit = (_from_json if text.lstrip().startswith("{") else read_netlist)(text)
    except UnreadableInput as error:
        raise UnreadableInput(f"{path.name}: {error}") from None
    if not circuit.parts and (models := ModelFile.read(text)):
        raise OnlyModels(
            f"{path.name} holds device models but no parts; give it after a circuit that uses them.", models
        )
    if not circuit.parts:
        raise UnreadableInput(f"{path.name} holds no parts: it is not a picture, and no line is a SPICE element.")
    return circuit


def load(file: str | os.PathLike[str]) -> Circuit:
    """Raises UnreadableInput, whose message says why."""
    path = Path(file)
    try:
        if not path.is_file():
            raise UnreadableInput(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        size, picture = path.stat().st_size, is_picture(path)
        if not size:
            raise UnreadableInput(f"{path.name} is empty.")
        if size > (limit := MAX_FILE_MB if picture else MAX_TEXT_MB) * 1e6:
            raise UnreadableInput(f"{path.name} is over the limit of {limit} MB.")
        if not picture:
            return _read_text(path).changed(source=os.fspath(file))
    except OSError as error:
        raise UnreadableInput(f"{path} cannot be read: {error.strerror}.") from None
    from .parser.pipeline import parse_picture  # slow to import, and netlists do not need it

    return parse_picture(path).changed(source=os.fspath(file))


def with_models(circuit: Circuit, file: str | os.PathLike[str]) -> Circuit:
    """Give the circuit's parts the `.model`s that a file defines for their part numbers."""
    try:
        load(file)
    except OnlyModels as found:
        return found.models.applied_to(circuit)
    raise UnreadableInput(f"{Path(file).name} is a circuit, not a file of models.")
