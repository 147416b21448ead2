"""A run's file of results: one JSON line an item, each of which says what run it belongs to."""

import fcntl
import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, TypeVar

from pydantic import BaseModel
from tqdm import tqdm

from ... import weights
from ...tools.errors import UnreadableInput
from ...tools.text_files import checked

Run = dict[str, Any]
"""Everything that results depend on: `protocol`, `items` (a digest), `count`, and the settings."""


class Result(BaseModel):
    item: int
    """Its place in the set, from 0."""
    group: int
    """Its picture's."""
    picture: str
    error: str | None = None
    run: Run = {}


Kept = TypeVar("Kept", bound=Result)


class Digest:
    """Of contents and not of paths, so that a set may move."""

    def __init__(self) -> None:
        self._hash = hashlib.sha256()

    def add(self, plain_data: object) -> None:
        self._hash.update(json.dumps(plain_data).encode())

    def add_file(self, path: Path) -> None:
        with path.open("rb") as file:
            self._hash.update(hashlib.file_digest(file, "sha256").digest())

    def __str__(self) -> str:
        return self._hash.hexdigest()[:16]


def digest_of(files: Iterable[Path]) -> str:
    digest = Digest()
    for file in sorted(filter(Path.is_file, files)):
        digest.add_file(file)
    return str(digest)


def parser_settings() -> Run:
    return {"version": version("wiresight"), "weights": digest_of(weights.folder_in_use().glob("*.onnx"))}


def _is_cut_off(line: bytes) -> bool:
    """Only what may be the start of one of our own lines counts, so that no other file loses its end."""
    if line.endswith(b"\n") or not b'{"item":'.startswith(line.rstrip(b"\0")[:8]):
        return False
    try:
        json.loads(line)
    except ValueError:
        return True
    return False


def _whole_lines(form: type[Kept], file: BinaryIO) -> Iterator[Kept]:
    """Leaves the file at the start of a half-written last line."""
    run, seen = None, set()
    for number, line in enumerate(file, 1):
        if _is_cut_off(line):
            file.seek(-len(line), 1)
            return
        if text := line.decode("utf-8-sig", "replace").strip():
            result = checked(form, text, f"{file.name}, line {number} is not a result of `wiresight eval`")
            if (run := run or result.run) != result.run or result.item in seen:
                raise UnreadableInput(f"{file.name}, line {number} repeats an item, or is from another run.")
            seen.add(result.item)
            yield result


def read_results(form: type[Kept], path: Path) -> Iterator[Kept]:
    with path.open("rb") as file:
        yield from _whole_lines(form, file)


def _items_done(file: BinaryIO, run: Run) -> set[int]:
    """Also makes the file ready for its next line."""
    done = set()
    file.seek(0)
    for result in _whole_lines(Result, file):
        if changed := [key for key in run | result.run if run.get(key) != result.run.get(key)]:
            changes = ", ".join(f"{key} {result.run.get(key)} (now {run.get(key)})" for key in changed)
            raise UnreadableInput(f"{file.name} is from another run, with {changes}. Choose another --out.")
        done.add(result.item)
    if end := file.truncate():
        file.seek(end - 1)
        file.write(b"" if file.read(1) == b"\n" else b"\n")
    return done


def record(path: Path, run: Run, results_but: Callable[[set[int]], Any]) -> None:
    """Add to the file what it lacks. `results_but` generates the results of all but the given items."""
    if path.exists() and not path.is_file():
        raise UnreadableInput(f"{path} must be a regular file, since a run resumes from it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UnreadableInput(f"Another run is writing to {path}.") from None
        done = _items_done(file, run)
        with closing(results_but(done)) as results:
            for result in with_progress(results, run["count"], len(done)):
                file.write(result.model_copy(update={"run": run}).model_dump_json().encode() + b"\n")
                file.flush()


def with_progress(items: Iterable[Any], total: int, done: int = 0) -> Iterable[Any]:
    return tqdm(items, total=total, initial=done, unit=" items", mininterval=0.2 if sys.stderr.isatty() else 15)


def write_whole(path: Path, pieces: Iterable[str]) -> int:
    """The file appears only once it is complete, and not at all if there are no pieces. Gives their number."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path.parent) as folder:
        with (draft := Path(folder, path.name)).open("w", encoding="utf-8") as file:
            count = sum(file.write(piece) >= 0 for piece in pieces)
        if count:
            draft.replace(path)
    return count
