"""Hand out a frame's spans as targets and numbers, and remember which were asked for."""

from collections.abc import Callable

from ...tools.circuit.names import plain
from ..frames import Frame
from ..targets import Sort, Target, Unclear
from . import amounts
from .changes import CHANGES
from .mentions import Linker

_TAKEN_ELSEWHERE = {"aside", "guess", "owner", "restore", *CHANGES}


class Slots:
    def __init__(self, linker: Linker, frame: Frame) -> None:
        self.linker, self.frame, self.flags, self.taken = linker, frame, frame.flags, set(_TAKEN_ELSEWHERE)

    def texts(self, *roles: str) -> list[str]:
        self.taken |= set(roles)
        return self.frame.texts(*roles)

    def targets(self, *roles: str, nets_first: bool = False) -> list[Target]:
        found = [target for text in self.texts(*roles) for target in self.linker.find(text, nets_first)]
        return list(dict.fromkeys(found)) or [Target(part.name) for part in self.linker.owners if "of" in roles]

    def one(self, role: str, nets_first: bool = False) -> Target | None:
        found = [self.linker.one(text, nets_first) for text in self.texts(role)]
        if len(set(found)) > 1:
            raise Unclear(f"Do you mean {found[0]} or {found[1]}? Please ask about one at a time.")
        return next(iter(found), None)

    @property
    def seen(self) -> Target | None:
        """ "RL, the load" is one part, and so are capacitors in parallel."""
        texts = self.texts("seen")
        texts = [text for text in texts if plain(text).removeprefix("the") != "load"] or texts
        found, circuit = [t for text in texts for t in self.linker.find(text)], self.linker.circuit
        found = [t for t in found if not t.net or all(t.net not in p.nets(circuit) for p in found if p.part)]
        if len({frozenset(target.nets(circuit)) for target in found}) > 1:
            raise Unclear(f"Seen from {found[0]} or from {found[-1]}? Please ask about one at a time.")
        return next(iter(found), None)

    def number(self, role: str, read: Callable[[str], float] = amounts.amount) -> float | None:
        found = list(dict.fromkeys(map(read, self.texts(role))))
        if len(found) > 1:
            raise Unclear(f"Do you mean {' or '.join(self.texts(role))}? Please ask about one at a time.")
        return next(iter(found), None)

    def pair(self) -> dict[str, Target]:
        if len(ends := self.targets("from", "of", "to", nets_first=True)) != 2:
            raise Unclear("Between which two places do you mean?")
        return {"first": ends[0], "second": ends[1]}

    @property
    def sort(self) -> Sort:
        return self.linker.sort(self.texts("kind"), self.texts("except"))

    @property
    def give(self) -> str:
        guesses_a_count = any(
            amounts.amount_in(text) and not self.linker.names_a_part(text) for text in self.texts("guess")
        )
        return "count" if "count" in self.flags or guesses_a_count else "any" if "any" in self.flags else "names"

    @property
    def pick(self) -> str | None:
        return next((flag for flag in ("most", "least", "total") if flag in self.flags), None)
