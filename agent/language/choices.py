"""Answer a question that comes with lettered options, or with the asker's own guess."""

import math
import re
from dataclasses import replace

from ...tools.circuit import KINDS
from ...tools.circuit.kinds import FETS
from ...tools.circuit.names import listed, plain
from ...tools.circuit.values import engineering
from ...tools.errors import WiresightError
from ..answer import Result, Value
from ..frames import Frame
from ..targets import Unclear
from ..toolbox import Finding
from .amounts import amount, amount_in, hertz
from .mentions import Linker
from .vocabulary import respelt, take_kinds, words_in

_LETTER = re.compile(r"(?:^|(?<=[\s?:;,]))\(?([A-Ha-h])(?:\)|[.:](?=\s))\s*")
_NONE = re.compile(r"(?i)\bnone\b|\bneither\b")
_REGIONS = {
    "reverse": "reverse active",
    "satur": "saturation",
    "active": "active",
    "cut|off": "cutoff",
    "triode|ohmic|linear": "triode",
}
_CLOSE = 0.02


def split_options(message: str) -> tuple[str, dict[str, str]]:
    """The question, and its options by letter. There are none unless the letters run A, B..."""
    found = list(_LETTER.finditer(message))
    start = max((at for at, match in enumerate(found) if match[1] in "Aa"), default=0)
    run = [match for at, match in enumerate(found[start:]) if ord(match[1].upper()) - ord("A") == at]
    ends = [match.start() for match in run[1:]] + [len(message)]
    options = {
        m[1].upper(): message[m.end() : end].split("\n")[0].strip(" ,;.?") for m, end in zip(run, ends, strict=False)
    }
    options = {letter: re.sub(r",? or$", "", text) for letter, text in options.items()}
    if len(run) < 2 or not message[: run[0].start()].strip() or any(len(text.split()) > 7 for text in options.values()):
        return message, {}
    return re.sub(r"(?i)\b(options|choices|choose( one)?)\W*$", "", message[: run[0].start()].strip()), options


def _names(linker: Linker, text: str) -> set[str]:
    try:
        return {plain(target.part or target.net or "") for target in linker.find(text)}
    except WiresightError:
        return {plain(text)}


def _region_miss(kind: str, region: str, text: str) -> float | None:
    """A FET's "active" region is its saturation, and a bipolar's "linear" region is its active one."""
    said = next((name for words, name in _REGIONS.items() if re.search(words, text)), None)
    if said is None:
        return float(region == "cutoff") if re.search(r"\bon\b|conduct", text) else None
    return float(({"active": "saturation"} if kind in FETS else {"triode": "active"}).get(said, said) != region)


def _miss(linker: Linker, finding: Finding, text: str) -> float | None:
    """0 where the text says just what was found, 1 or more where it does not, None where that cannot be told."""
    value, lowered = finding.value, text.lower()
    if isinstance(value, bool):
        says = re.match(r"(yes|true)|no\b|false", lowered)
        return float(bool(says[1]) != value) if says else None
    if isinstance(value, float) and "damped" in lowered:  # the value is a Q factor
        return float(
            ("critical" if math.isclose(value, 0.5, rel_tol=_CLOSE) else "under" if value > 0.5 else "over")
            not in lowered
        )
    if isinstance(value, int | float):
        if not (written := amount_in(text)):
            return None
        number = hertz(text) if finding.unit == "Hz" else written.value
        if written.unit not in ("", finding.unit):
            return math.inf
        return abs(number - value) / (0.5 if isinstance(value, int) else _CLOSE * abs(value) + 1e-12)
    if isinstance(value, str) and value in KINDS and finding.parts:
        sorts = take_kinds(list(map(respelt, words_in(text))))[0]
        return float(not all(sort.holds(linker.circuit.part(finding.parts[0])) for sort in sorts)) if sorts else None
    if value in _REGIONS.values() and finding.parts:
        return _region_miss(linker.circuit.part(finding.parts[0]).kind, str(value), lowered)
    if isinstance(value, str) and value in ("series", "parallel", "neither"):
        return float(value not in lowered)
    if value is None:  # the text names what was recognised
        named, said = (set(re.findall(r"\w+", words.lower())) - {"a", "an", "the"} for words in (finding.text, text))
        return 0 if said - {"circuit", "amplifier", "stage"} <= named else None
    found = set(map(plain, value if isinstance(value, list) else [value]))
    return float(bool(found)) if _NONE.search(text) else float(_names(linker, text) != found)


def _with_verdict(finding: Finding, value: Value, lead: str) -> Finding:
    own = Result(value=finding.value, unit=finding.unit, text=finding.text)
    return replace(finding, value=value, unit="", text=f"{lead} {finding.text}", also=(own, *finding.also))


def judged(linker: Linker, finding: Finding, guess: str) -> Finding:
    """Where the guess cannot be checked, the finding stands as it is."""
    miss = None if isinstance(finding.value, bool) else _miss(linker, finding, guess)
    return finding if miss is None else _with_verdict(finding, miss < 1, "Yes." if miss < 1 else "No.")


def compared(finding: Finding, question: Frame) -> Finding:
    """ "Is it above 5 V?", or with the flag `any`, "is it positive?" """
    if not isinstance(value := finding.value, float):
        return finding
    above, below = (
        [amount(text, finding.unit if finding.unit in tuple("VAWΩFHs") else None) for text in question.texts(role)]
        for role in ("above", "below")
    )
    above = above or [0.0] * ("any" in question.flags and not below)
    if not above + below:
        return finding
    holds = all(value > bound for bound in above) and all(value < bound for bound in below)
    return _with_verdict(finding, holds, "Yes." if holds else "No.")


def against(before: Finding, after: Finding, rises: bool) -> Finding:
    """Whether a what-if takes a quantity up, or else down."""
    if not (isinstance(before.value, float) and isinstance(after.value, float)):
        return after
    holds = (after.value > before.value) == rises and not math.isclose(after.value, before.value, rel_tol=1e-6)
    now, then = (engineering(value, after.unit) for value in (before.value, after.value))
    return _with_verdict(after, holds, f"{'Yes' if holds else 'No'}: it is {now} now, and would be {then}.")


def chosen(linker: Linker, finding: Finding, options: dict[str, str]) -> Finding:
    misses = {letter: miss for letter, text in options.items() if (miss := _miss(linker, finding, text)) is not None}
    is_rounded = isinstance(finding.value, float)
    letters = sorted((letter for letter in misses if misses[letter] < 1 + 2 * is_rounded), key=misses.__getitem__)[:1]
    if isinstance(finding.value, str) and list(misses.values()).count(0) > 1:
        raise Unclear(f"{finding.text} More than one option fits that.")
    if isinstance(finding.value, list) and all(len(_names(linker, text)) == 1 for text in options.values()):
        found = set(map(plain, finding.value))
        letters = [letter for letter, text in options.items() if _names(linker, text) <= found]
    letters = letters or [letter for letter, text in options.items() if _NONE.search(text)]
    if not letters:
        raise Unclear(f"{finding.text} That is none of the options. Is the circuit read rightly?")
    return _with_verdict(finding, "".join(letters), f"{listed(letters)}.")
