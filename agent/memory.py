"""What lasts from turn to turn.

The graph's checkpoints hold only Memory, which is small. The circuits as they were read lie on a Shelf, and
every correction is kept as an Edit, so that any can be taken back.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from ..tools.caching import unlocked_cached_property
from ..tools.circuit import Circuit
from ..tools.circuit.model import Frozen
from ..tools.edits import Edit, applied
from ..tools.errors import InvalidEdit
from .frames import Frame
from .targets import Target

if TYPE_CHECKING:
    from ..tools.spice import OperatingPoint

MOST_EDITS = 200


@dataclass(frozen=True)
class Upload:
    """One circuit, with what has been worked out about it."""

    circuit: Circuit
    picture: Path | None = None
    changes: tuple[str, ...] = ()
    """In words, the edits that made it from the circuit as read."""

    @unlocked_cached_property
    def operating_point(self) -> "OperatingPoint":
        from ..tools.spice import operating_point  # slow to import, and many questions do not need it

        return operating_point(self.circuit)

    def edited(self, *edits: Edit, keep_place: bool = False) -> "Upload":
        if len(self.changes) + len(edits) > MOST_EDITS:
            raise InvalidEdit(f"A conversation holds at most {MOST_EDITS} changes to a circuit.")
        circuit, changes = self.circuit, list(self.changes)
        for edit in edits:
            circuit, words = applied(circuit, edit, keep_place)
            changes.append(words)
        return Upload(circuit, self.picture, tuple(changes)) if edits else self


class Held(Frozen):
    place: int
    """On the shelf."""
    corrections: tuple[tuple[Edit, ...], ...] = ()
    """One group for each message that changed it."""


class Memory(Frozen):
    held: tuple[Held, ...] = ()
    """The last two uploads, the current one last."""
    last: Frame | None = None
    """The last question, for follow-ups."""
    focus: tuple[Target, ...] = ()
    """What "it" may mean, likeliest first."""
    waiting: tuple[Frame, ...] = ()
    """Questions to take up again once the `wanted` values are given."""
    wanted: tuple[Target, ...] = ()
    options: dict[str, str] = {}
    """The lettered options of the waiting questions."""
    said: tuple[tuple[str, str], ...] = ()
    """The latest messages and their answers, for a language model."""
    offered: tuple[str, int] | None = None
    """The kept picture, and the page of it, that "page 2" or "circuit 2" chooses from."""

    def with_corrections(self, corrections: tuple[tuple[Edit, ...], ...]) -> "Memory":
        return self.changed(held=(*self.held[:-1], self.held[-1].changed(corrections=corrections)))


class Shelf:
    """The uploads as they were read."""

    folder = Path()

    def __init__(self) -> None:
        self._uploads: list[Upload] = []
        self.corrected: Callable[[Held], Upload] = lru_cache(maxsize=4)(self._corrected)  # pyright: ignore

    def __getitem__(self, place: int) -> Upload:
        return self._uploads[place]

    def _corrected(self, held: Held) -> Upload:
        return self[held.place].edited(*(edit for group in held.corrections for edit in group))

    def put(self, upload: Upload) -> Held:
        self._uploads.append(upload)
        return Held(place=len(self._uploads) - 1)

    def keep(self, picture: Path) -> Path:
        """Where the picture will stay, from `folder`."""
        return picture
