"""Read files of lines as people save them, a line at a time."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO, TypeVar

from pydantic import BaseModel, ValidationError

from .errors import UnreadableInput

Line = TypeVar("Line", bound=BaseModel)


def open_text(path: Path, errors: str = "strict") -> TextIO:
    """UTF-8, or the UTF-16 that PowerShell writes."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise UnreadableInput(f"{path} cannot be read: {error.strerror}.") from None
    is_wide = stream.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return io.TextIOWrapper(stream, "utf-16" if is_wide else "utf-8-sig", errors)


def numbered_lines(path: Path, errors: str = "strict") -> Iterator[tuple[int, str]]:
    """Those that are not blank, stripped. Files that were joined end to end have a byte-order mark inside."""
    with open_text(path, errors) as lines:
        try:
            stripped = (line.lstrip("\ufeff").strip() for line in lines)
            yield from ((number, line) for number, line in enumerate(stripped, 1) if line)
        except UnicodeError:
            raise UnreadableInput(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def checked(form: type[Line], line: str, place: str) -> Line:
    """One line of JSON. Errors start with its `place`."""
    try:
        return form.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        field, reason = ".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, ")
        raise UnreadableInput(f"{place}: {field + ': ' if field else ''}{reason.rstrip('.')}.") from None


def json_lines(form: type[Line], path: Path) -> Iterator[Line]:
    return (checked(form, line, f"{path}, line {number}") for number, line in numbered_lines(path))
