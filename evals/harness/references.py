"""What is known about a folder's pictures, from circuits.nets, pages.jsonl and published/*.json."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, FiniteFloat

from ...tools.circuit import Circuit
from ...tools.errors import UnreadableInput
from ...tools.text_files import json_lines
from .netlists import read_nets, read_published
from .spool import Spool

Box = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class Symbol(BaseModel, str_strip_whitespace=True):
    label: str
    box: Box


class Text(BaseModel):
    box: Box
    text: str | None = None


class Reference(BaseModel):
    """One picture's. None means not labelled."""

    image: str
    circuit: Circuit | None = None
    published: Circuit | None = None
    """A netlist of Image2Net's."""
    symbols: list[Symbol] | None = None
    texts: list[Text] | None = None
    nets: list[list[int]] | None = None
    """Each as places in `symbols`."""
    crossings: int | None = None

    def model_post_init(self, _: object) -> None:
        if any(not 0 <= place < len(self.symbols or ()) for net in self.nets or () for place in net):
            raise ValueError("a net lists a symbol that is not there")


def _pieces(folder: Path) -> Iterator[Reference]:
    if (pages := folder / "pages.jsonl").exists():
        yield from json_lines(Reference, pages)
    if (nets := folder / "circuits.nets").exists():
        yield from (Reference(image=image, circuit=circuit) for image, circuit in read_nets(nets))
    if netlists := sorted(folder.glob("published/*.json")):
        images = {path.stem: f"images/{path.name}" for path in sorted(folder.glob("images/*"))}
        for path in netlists:
            yield Reference(image=images.get(path.stem, f"images/{path.stem}"), published=read_published(path))


def picture_at(folder: Path, written: str) -> Path:
    """A path from a file in `folder`, perhaps written on Windows."""
    path = folder / written
    return (path if path.is_file() else folder / written.replace("\\", "/")).resolve()


class References:
    """Read and checked at once, and then kept on disk. Each `image` is an absolute path."""

    def __init__(self, folders: Sequence[Path]) -> None:
        self._spool = Spool()
        for folder in dict.fromkeys(folders):
            pieces = 0
            for piece in _pieces(folder):
                if not (picture := picture_at(folder, piece.image)).is_file():
                    raise UnreadableInput(f"{folder} labels the picture {piece.image}, which is not there.")
                if any(known and not known.parts for known in (piece.circuit, piece.published)):
                    raise UnreadableInput(f"{folder} has a netlist with no parts for {piece.image}.")
                self._spool.add(str(picture), piece)
                pieces += 1
            if not pieces:
                raise UnreadableInput(f"{folder} is not a folder with circuits.nets, pages.jsonl or published/*.json.")

    def __len__(self) -> int:
        return len(self._spool)

    def __iter__(self) -> Iterator[Reference]:
        for picture, pieces in self._spool:
            known = {name: value for piece in pieces for name, value in piece if value is not None}
            yield Reference.model_validate(known | {"image": picture})
