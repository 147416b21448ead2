"""Read what a reply chooses. Every answerer is read the same way, and never with the right answer in view."""

import re

from ...agent.language.choices import split_options
from ...serving.replies import count_in, final_answer, letters_in, names_in, verdict_in
from ...tools.circuit import KINDS
from ...tools.circuit.names import plain

_FAMILY_OF = {plain(word).replace("-", ""): kind.family for kind in reversed(KINDS.values()) for word in kind.words}
_ANY_KIND = "|".join("[ -]?".join(map(re.escape, word)) for word in sorted(_FAMILY_OF, key=len, reverse=True))
_ONLY_LETTERS = re.compile(r"(?i:options?|answers?)?\W*(?:[A-H]+|[a-h](?![a-z]))(?:(?:\W|and)+[A-Ha-h])*\W*")
_MARKED_LETTER = re.compile(r"(?<![\w'-])([A-H])(?:\)|[.:](?= +\w))|\b(?i:option|answer(?: is)?)\W+([A-H])\b")
_DESIGNATOR = re.compile(r"[A-Za-z]{1,4}_?\d\w*|(?!I[tnfs]?$)[RCLDMQVIU](?:[A-Z_]\w*|[a-z]|in|out|bias|ref)?")
_PROSE = {"is", "are", "the", "to", "with", "connected", "of"}


def families_in(text: str) -> list[str]:
    found = re.findall(rf"(?i)\b({_ANY_KIND})(?:e?s)?\b", text)
    return sorted({_FAMILY_OF[plain(word).replace("-", "")] for word in found})


def _verdict(answer: str) -> bool | None:
    if re.match(r"(?i)\W*(yes|no|true|false)\b", answer) or re.fullmatch(r"\W*[ABab]\W*", answer):
        return verdict_in(answer)
    if len(said := set(re.findall(r"\b(yes|no)\b", answer.lower()))) == 1:
        return said == {"yes"}
    if not said and re.search(r"(?i)\b(is|are|do|does)(n't| not)?( directly)? (connected|share)|\bshares?\b", answer):
        return None if "?" in answer or "whether" in answer else not re.search(r"(?i)\bnot\b|n't\b", answer)
    return None


def _names(answer: str, stem: str) -> list[str]:
    """A sentence also has other words, and repeats the part that was asked about."""
    words = [word for name in names_in(answer) if (word := name.strip(".:*()[]'\"`-"))]
    if _PROSE.intersection(map(str.lower, words)):
        words = [word for word in words if _DESIGNATOR.fullmatch(word) and word not in re.findall(r"\w+", stem)]
    return sorted(set(map(plain, words)))


def _said(answer: str, task: str, stem: str) -> list[str]:
    """With no regard to options."""
    if task.endswith("count"):
        return [] if (count := count_in(answer)) is None else [str(count)]
    if task == "judgement":
        return [] if (verdict := _verdict(answer)) is None else ["yes" if verdict else "no"]
    if task == "element_class":
        return [KINDS[family].noun for family in families_in(answer)] or [plain(answer)] * bool(answer)
    return _names(answer, stem)


def _letters(answer: str, task: str, stem: str, options: dict[str, str]) -> list[str]:
    """Letters as such come first, then an option's own words, then words that mean the same."""
    quoted = [letter for letter, text in options.items() if plain(text) == plain(answer)]
    if _ONLY_LETTERS.fullmatch(answer):
        letters = sorted(set(re.sub(r"(?i:options?|answers?)|and|\W", "", answer).upper()))
        return letters if set(letters) <= options.keys() else quoted or letters
    if marked := sorted({first or second for first, second in _MARKED_LETTER.findall(answer)} & options.keys()):
        return sorted({*marked, *letters_in(answer)} & options.keys()) if task == "identification" else marked
    within = [letter for letter, text in options.items() if re.search(rf"(?i)\b{re.escape(text)}\b", answer)]
    if task == "element_class" and len(within) == 2 and len(families_in(answer)) == 1:  # a zener diode is no mere diode
        return quoted or [max(within, key=lambda letter: len(options[letter]))]
    said = set(_said(answer, task, stem))
    meant = [letter for letter, text in options.items() if (means := set(_said(text, task, ""))) and means <= said]
    return (
        quoted or meant or [letter for letter in letters_in(answer) if letter in options and not said - {plain(answer)}]
    )


def choices_in(reply: str, task: str, question: str) -> list[str]:
    """Sorted: option letters, a count, yes or no, kinds, or names. Empty where the reply is no answer."""
    (stem, options), answer = split_options(question), final_answer(reply)
    return _letters(answer, task, stem, options) if options else _said(answer, task, stem)
