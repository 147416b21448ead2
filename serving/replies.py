"""Read the answer out of a model's reply."""

import re

from .formats import FINAL

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen"
_NUMBERS = {word: n for n, word in enumerate(f"{_SMALL} seventeen eighteen nineteen".split())} | {"no": 0, "none": 0}
_NUMBERS |= {word: 10 * n for n, word in enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2)}
_WORD = "|".join(_NUMBERS)
_COUNT = re.compile(rf"(?i)(?<![\w.])(?:(\d{{1,6}})|({_WORD})(?:(?<=ty)[ -]({_WORD}))?)\b")
_TOTAL_BEFORE, _TOTAL_AFTER = re.compile(r"(?i)(\d *=|total( of| is|:)?) *$"), re.compile(r"(?i)( \w+)? in (total|all)")


def final_answer(reply: str) -> str:
    """The paragraph after the last marker, or else all that is not thinking."""
    reply = re.sub(r"(?s)<think>.*?</think>|<\|\w+\|>", "", reply)
    *before, answer = (piece.strip(" \n:*") for piece in re.split("(?i)" + FINAL.removesuffix(":"), reply))
    return (re.split(r"\n\s*\n|\.\s*\n", answer)[0] if before else answer).strip(" \n.*")


def letters_in(answer: str) -> str:
    """`A, C`, `AC`, `(a) and (c)` and `A. R1, C. M2` all give `AC`."""
    bare = re.sub(r"\band\b|\W", "", answer)
    found = (
        bare.upper()
        if re.fullmatch("[A-H]+|[a-h]+", bare)
        else re.findall(r"(?<![\w-])[A-H](?![\w']| [a-z]{4})", answer)
    )
    return "".join(sorted(set(found)))


def verdict_in(answer: str) -> bool | None:
    """Of a judgement."""
    said = re.match(r"(?i)\W*(?:answer\W*)?(?:(a(?! [a-z])|yes|true)|b|no|false)\b", answer)
    return bool(said[1]) if said else None


def count_in(answer: str) -> int | None:
    """Where several are given, the one that is called the total, or else the first."""
    found = list(_COUNT.finditer(answer))
    totals = (m for m in found if _TOTAL_BEFORE.search(answer[: m.start()]) or _TOTAL_AFTER.match(answer, m.end()))
    if not (said := next(totals, found[0] if found else None)):
        return None
    return int(said[1]) if said[1] else sum(_NUMBERS[word.lower()] for word in said.groups() if word)


def names_in(answer: str) -> list[str]:
    return list(
        dict.fromkeys(name for name in re.split(r"[\s,;]+", answer) if re.search(r"\w", name) and name != "and")
    )
