"""A linked question, as planners look at it."""

from dataclasses import dataclass

from ..tools.circuit import Circuit
from .mentions import Mention, Token
from .targets import Target

COUNT = "many number count #"


@dataclass(frozen=True)
class Question:
    tokens: list[Token]
    circuit: Circuit

    @property
    def words(self) -> list[str]:
        return [token for token in self.tokens if isinstance(token, str)]

    def mentions(self, sort: str) -> list[Mention]:
        return [token for token in self.tokens if isinstance(token, Mention) and token.sort == sort]

    @property
    def targets(self) -> list[Target]:
        return [mention.target for mention in self.mentions("target")]

    @property
    def parts(self) -> list[str]:
        """Empty unless every target is a whole part."""
        return [t.part or "" for t in self.targets] if all(t.is_whole_part for t in self.targets) else []

    @property
    def kinds(self) -> frozenset[str] | None:
        return next((mention.kinds for mention in self.mentions("kind")), None)

    def has(self, words: str) -> bool:
        return not set(words.split()).isdisjoint(self.words)

    def shaped(self, targets: int, most_kinds: int = 0) -> bool:
        return len(self.targets) == targets and len(self.mentions("kind")) <= most_kinds

    @property
    def yes_or_no(self) -> bool:
        return self.tokens[0] in ("is", "are", "does", "do") or self.has("whether")

    @property
    def give(self) -> str:
        return "count" if self.has(COUNT) else "any" if self.yes_or_no else "names"
