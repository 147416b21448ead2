"""Put a question as one of the five tasks that Circuit-MLLM is trained on, and read its reply as a value."""

import re
from dataclasses import dataclass
from string import ascii_uppercase

from ..prompts import with_options, wordings
from ..serving.formats import FINAL, YES_OR_NO
from ..serving.replies import count_in, final_answer, letters_in, names_in, verdict_in
from ..tools.circuit import KINDS
from ..tools.circuit.names import is_ground, is_supply, listed, plain
from ..tools.errors import WiresightError
from .answer import Value
from .frames import Frame
from .language.mentions import Linker
from .language.vocabulary import respelt, take_kinds, words_in
from .targets import plural, with_article

_ANY_PART = re.compile(r"(?i)((the|all|other|circuit|electronic|electrical|component|part|element|device)s?\s*)*")
_DESIGNATOR = re.compile(r"[A-Za-z]{1,4}_?\d\w{0,3}|[A-Z]{1,6}|[RCLDMQ]_?[a-z]{1,4}|[VI][a-z]")
_BY_INTENT: dict[tuple[object, ...], str] = {
    ("identify", 1): "element_class", ("connected", 2): "judgement", ("neighbours", 1): "identification",
}  # fmt: skip
_BY_NOUN = {plain(word): kind.name for kind in reversed(KINDS.values()) for word in kind.words}


@dataclass(frozen=True)
class Task:
    name: str
    text: str
    about: tuple[str, ...]
    """The labels of the parts in it."""
    options: tuple[str, ...]
    """The asker's own."""

    def _said(self, answer: str) -> Value:
        if self.name.endswith("count"):
            return count_in(answer) if answer.isalnum() else None
        if self.name == "judgement":
            return verdict_in(answer)
        if self.name == "element_class":
            return _BY_NOUN.get(plain(answer))
        return names if (names := names_in(answer)) and all(map(_DESIGNATOR.fullmatch, names)) else None

    def value_of(self, reply: str) -> Value:
        """In the form that a tool gives it. None where the reply does not end in an answer of the right form."""
        if FINAL not in reply:
            return None
        answer, letters = final_answer(reply), ascii_uppercase[: len(self.options)]
        if self.options and self.name in ("element_class", "identification"):
            return letters_in(answer) if answer and set(names_in(answer)) <= set(letters) else None
        if (said := self._said(answer)) is None or not self.options:
            return said
        read = verdict_in if self.name == "judgement" else count_in
        return next((letter for letter, text in zip(letters, self.options, strict=True) if read(text) == said), None)

    def in_words(self, value: Value) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, str):
            return listed(value) if self.options else with_article(KINDS[value].noun)
        return listed(value) if isinstance(value, list) else str(value)


def _label_of(text: str, linker: Linker) -> str | None:
    """The model knows a part only by its label, and no pin or net at all."""
    try:
        target = linker.one(text)
    except WiresightError:
        name = " ".join(word for word in words_in(text) if word.lower() != "the" and plain(word) not in _BY_NOUN)
        return name if _DESIGNATOR.fullmatch(name) and not (is_ground(name) or is_supply(name)) else None
    return target.whole(linker.circuit).label if target.is_whole_part else None


def _task_of(frame: Frame, places: int) -> tuple[str, str] | None:
    """Its name, and the kind that it counts."""
    kinds = [text for text in frame.texts("kind") if not _ANY_PART.fullmatch(text)]
    if frame.intents != ("parts",):
        name = None if kinds or frame.flags else _BY_INTENT.get((*frame.intents, places))
        return (name, "") if name else None
    if places or frame.flags - {"total"} != {"count"}:
        return None
    sorts, _, rest = take_kinds(list(map(respelt, words_in(" and ".join(kinds)))))
    if len(sorts) == 1 and not rest:
        return "type_count", plural(sorts[0].noun)
    return None if kinds else ("total_count", "")


def as_task(frame: Frame, options: dict[str, str], linker: Linker) -> Task | None:
    """None where the question is no such task, or has more to it than the task does."""
    about = [_label_of(text, linker) for text in frame.texts("of", "from", "to")]
    found, known = _task_of(frame, len(about)), tuple(filter(None, about))
    if not found or len(known) < len(about) or {span.role for span in frame.spans} - {"of", "from", "to", "kind"}:
        return None
    name, kinds = found
    text = wordings(name)[0].format(kinds=kinds, **dict(zip(("part", "other"), known, strict=False)))
    offered = () if name.endswith("count") else YES_OR_NO if name == "judgement" else list(options.values())
    return Task(name, with_options(text, offered), known, tuple(options.values()))
