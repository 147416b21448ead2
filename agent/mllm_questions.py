"""Put a question as one of the five tasks that Circuit-MLLM is trained on, and read its reply as a value."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from ..prompts import with_options, wordings
from ..serving.formats import YES_OR_NO, count_in, final_answer, letters_in, names_in, verdict_in
from ..tools.circuit import KINDS
from ..tools.circuit.names import listed, plain
from ..tools.errors import WiresightError
from .answer import Value
from .frames import Frame
from .language.mentions import Linker
from .language.vocabulary import PRONOUNS, respelt, take_kinds, words_in
from .targets import plural, with_article

_ANY_PART = re.compile(r"(?i)((the|all|other|circuit|electronic|electrical|component|part|element|device)s?\s*)*")
_BY_NOUN = {plain(word): kind.name for kind in reversed(KINDS.values()) for word in kind.words}


@dataclass(frozen=True)
class Task:
    name: str
    text: str
    about: tuple[str, ...]
    """The parts, pins or nets in it, as it calls them."""
    options: tuple[str, ...]
    """The asker's own."""

    def _said(self, answer: str) -> Value:
        if self.name.endswith("count"):
            return count_in(answer)
        if self.name == "judgement":
            return verdict_in(answer)
        return _BY_NOUN.get(plain(answer)) if self.name == "element_class" else names_in(answer) or None

    def value_of(self, reply: str) -> Value:
        """In the form that a tool gives it. None where the reply is no answer."""
        answer = final_answer(reply)
        if self.options and self.name in ("element_class", "identification"):
            return "".join(c for c in letters_in(answer) if c in ascii_uppercase[: len(self.options)]) or None
        if not self.options or (said := self._said(answer)) is None:
            return self._said(answer)
        read = verdict_in if self.name == "judgement" else count_in
        return next((c for c, option in zip(ascii_uppercase, self.options, strict=False) if read(option) == said), None)

    def in_words(self, value: Value) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, str):
            return listed(value) if self.options else with_article(KINDS[value].noun)
        return listed(value) if isinstance(value, list) else str(value)


def _as_written(text: str, linker: Linker) -> str | None:
    """The model sees only the picture, so it needs a part's label. None for a part that has none."""
    try:
        target = linker.one(text)
    except WiresightError:
        return text if PRONOUNS.isdisjoint(words_in(text.lower())) else None
    if not target.part:
        return text
    label = linker.circuit.by_name[target.part].label
    return label and (f"{label}'s {target.pin}" if target.pin else label)


def _task_of(frame: Frame, places: int) -> tuple[str, str] | None:
    """Its name, and the kinds that it counts."""
    kinds = " ".join(text for text in frame.texts("kind") if not _ANY_PART.fullmatch(text))
    match frame.intents, frame.flags - {"total"} == {"count"}, places, bool(kinds):
        case ("parts",), True, 0, False:
            return "total_count", ""
        case ("parts",), True, 0, True:
            sorts, _, rest = take_kinds(list(map(respelt, words_in(kinds))))
            return "type_count", plural(sorts[0].noun) if len(sorts) == 1 and not rest else kinds
        case ("identify",), _, 1, False if not frame.flags:
            return "element_class", ""
        case ("connected",), _, 2, False if not frame.flags:
            return "judgement", ""
        case ("neighbours",), _, 1, False if not frame.flags:
            return "identification", ""
    return None


def as_task(frame: Frame, options: dict[str, str], linker: Linker) -> Task | None:
    """None where the question is no such task, or has more to it than the task does."""
    about = [_as_written(text, linker) for text in frame.texts("of", "from", "to")]
    found, known = _task_of(frame, len(about)), tuple(filter(None, about))
    if not found or len(known) < len(about) or {span.role for span in frame.spans} - {"of", "from", "to", "kind"}:
        return None
    name, kinds = found
    text = wordings(name)[0].format(kinds=kinds, **dict(zip(("part", "other"), known, strict=False)))
    offered = () if name.endswith("count") else YES_OR_NO if name == "judgement" else list(options.values())
    return Task(name, with_options(text, offered), known, tuple(options.values()))
