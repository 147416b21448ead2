"""Read the model-written phrasings in `questions/`. To check a file: python -m wiresight.training.phrasings FILE"""

import re
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from ..agent.frames import FLAGS, INTENTS, ROLES, Frame, Span

FOLDER = Path(__file__).parent / "questions"
_SPAN = re.compile(r"\{(\w+) ([^{}]+)\}")


@dataclass(frozen=True)
class Phrasing:
    intents: tuple[str, ...]
    flags: frozenset[str]
    pieces: tuple[Span, ...]
    """All of the text. Pieces outside braces have no role."""

    @property
    def text(self) -> str:
        return "".join(piece.text for piece in self.pieces)

    @property
    def frame(self) -> Frame:
        return Frame(self.intents, self.flags, tuple(piece for piece in self.pieces if piece.role))


def read_line(line: str) -> Phrasing:
    head, _, text = line.partition(" | ")
    (asked, *flags), cuts = head.split(), _SPAN.split(text.strip())
    intents, roles = tuple(asked.split("+")), cuts[1::3]
    unknown = {*intents} - {*INTENTS} | {*flags} - {*FLAGS} | {*roles} - {*ROLES}
    if unknown or not text or len(intents) > 2 or re.search("[{}]", "".join(cuts)):
        raise ValueError(f"{', '.join(unknown) or 'the form'} is wrong in: {line}")
    pieces = [Span(cuts[at - 1] if at % 3 else "", cut) for at, cut in enumerate(cuts) if at % 3 != 1 and cut]
    return Phrasing(intents, frozenset(flags), tuple(pieces))


def read_file(file: Path) -> list[Phrasing]:
    return [read_line(line) for line in file.read_text(encoding="utf-8").splitlines() if line.strip()]


if __name__ == "__main__":
    found = read_file(Path(sys.argv[1]))
    uses = Counter(name for p in found for name in (*p.intents, *p.flags, *(f"{{{s.role}}}" for s in p.frame.spans)))
    print(len(found), "lines;", *(f"{n} {uses[n]}," for n in (*INTENTS, *FLAGS, *(f"{{{r}}}" for r in ROLES))))
