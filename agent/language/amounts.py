"""Numbers as they come in questions: "2k Hz", "two time constants", "goes up by 20%"."""

import math
import re

from ...tools.circuit.values import WRITTEN, Quantity, normalised, read_written
from ..targets import Unclear

_COUNTS = "zero one two three four five six seven eight nine ten eleven twelve".split()
_WORDS = {word: str(number) for number, word in enumerate(_COUNTS)} | {"single": "1", "twenty": "20", "hundred": "100"}
_NOTHING = re.compile(
    r"uncharged|discharged|empty|\bno\b|\bnone\b|rest|relaxed|flat|(de|un)-?energi|zero|kill|deactivat|disabl|suppress|\boff\b"
)
_SHARES = {
    "two thirds": 2 / 3, "three quarters": 0.75, "half|halv": 0.5, "third": 1 / 3, "quarter": 0.25, "tenth": 0.1,
    "doubl|twice": 2, "tripl|trebl|thrice": 3, "quadrupl": 4,
}  # fmt: skip
_DOWN = re.compile(
    r"reduc|decreas|lower|\blow\b|down|drop|less|small|shrink|cut|fall|fell|sag|divid|off|knock|below|under|-\d"
)
_UP = re.compile(r"increas|rais|ris|rose|\bup\b|high|more|big|larg|great|grow|bump|boost|above|over|\+")
_NUMBER = re.compile(rf"(?<![\w.]){WRITTEN.pattern}(?![a-zμ])", re.IGNORECASE)
_OTHER_UNITS = re.compile(
    r"(?i)(?:rad(?:ians?)?\s*(?:/|per)\s*s\w*|db|deg\w*|°|joules?|coulombs?|[jc]|v/v|x|times|c/s)$"
)
_FOREIGN_UNIT = re.compile(r"(?i)°|%|(?<![a-z])(deg\w*|celsius|kelvins?|fahrenheit|db|per ?cent|[mck]m|met(er|re)s?)\b")


def _as_decimal(share_word: re.Match[str]) -> str:
    return str(share(share_word[1]))


def _digits(text: str) -> str:
    if not re.search(r"\d", text := normalised(text)):  # "a 2k one" is no count
        text = re.sub(r"(half|quarter|tenth)( of)?( an?)?(?=[ -]\w*(watt|volt|amp|second))", _as_decimal, text)
        text = re.sub(r"[a-z]+?(?=fold\b|\b)", lambda word: _WORDS.get(word[0], word[0]), text)
    text = re.sub(r"(\d+)\^(-?\d+)", lambda power: f"{float(power[1]) ** min(30, int(power[2])):f}", text)
    return re.sub(
        r"(?<=\d)-(?=[a-zΩ])|(?<=[a-z]{3}o)[- ](?=ohm|far|hen|amp|vol|sec|her|wat)|fold|±",
        "",
        re.sub(r"\b(?:minus|negative) ", "-", text),
    )


def amount_in(text: str) -> Quantity | None:
    """The last number in the text, since what comes before it may be `t =` or a name."""
    text = _OTHER_UNITS.sub("", _digits(text).strip(" .?"))
    found = [quantity for match in _NUMBER.finditer(text) if (quantity := read_written(match[0]))]
    return found[-1] if found else Quantity(0.0, "") if _NOTHING.search(text.lower()) else None


def amount(text: str, unit: str | None = None) -> float:
    if not (found := amount_in(text)):
        raise Unclear(f"I cannot read “{text}” as a number. Could you give it like 4.7k or 10 ms?")
    foreign = _FOREIGN_UNIT.search(text) if unit else None
    if unit is not None and (foreign or found.unit not in ("", unit)):
        given = foreign[0] if foreign else found.unit
        raise Unclear(f"“{text}” is in {given}, where I expected {unit or 'a plain number'}. What did you mean?")
    return found.value


def is_angular(text: str) -> bool:
    return bool(re.search(r"(?i)rad|ω|omega", text))


def hertz(text: str) -> float:
    """1 kHz, 500 rad/s, ω = 2π·50"""
    text = re.sub(r"(?<=\d)(\s*)mhz", r"\1MHz", text)  # typed in lower case, it is mega
    *factors, last = re.split(
        r"\s*[*×·]\s*|(?<=π)\s*x?\s*(?=\d)", re.sub(r"(?<![a-z])pi\b", "π", text.rpartition("=")[2])
    )
    value = math.prod(amount(part.replace("π", "")) for part in factors if part.strip("π ")) * amount(
        last.replace("π", ""), "Hz"
    )
    value *= math.pi if re.search(r"π|(?<![a-z])pi\b", text) else 1
    return value / (2 * math.pi) if is_angular(text) else value


def share(text: str) -> float | None:
    """90%, half"""
    if percent := re.search(r"(\d*\.?\d+)\s*(%|per ?cent)", text):
        return float(percent[1]) / 100
    return next((size for words, size in _SHARES.items() if re.search(words, text.lower())), None)


def factor(text: str) -> float:
    """doubles, cut in half, 20% low, ten times smaller"""
    text = text.lower()
    size, down, up = share(text), bool(_DOWN.search(text)), bool(_UP.search(text))
    unclear = Unclear(f"I cannot tell the factor in “{text}”. Could you give the new value?")
    if "and a" in text or (down and up):
        raise unclear
    if size is None:
        times = amount(re.sub(r"(?<=\d)x|×|\bx(?=\d)", " ", text), "")
        if not times or ((down or up) and not re.search(r"times|fold|factor|x|×|divid", text)):
            raise unclear
        return 1 / times if down else times
    is_percent, is_step = re.search(r"%|per ?cent", text), re.search(r"\bby\b|er$|less|more", text)
    if size > 1 and not is_percent:
        return 1 / size if down else size
    if re.search(r"\b(to|of)\b", text) and not is_step or not (is_percent or is_step):
        return size
    if not (down or up):
        raise unclear
    return 1 - size if down else 1 + size


def moment(text: str) -> tuple[str, float] | None:
    """The query's field and its value. None is the steady state just before a change."""
    lowered = normalised(text).lower()
    if re.search(r"before|0\s*-", lowered):
        return None
    if re.search(r"constant|tau|τ", lowered):
        return "time_constants", found.value if (found := amount_in(lowered.replace("τ", " "))) else share(text) or 1
    if re.search(
        r"just|right|immediate|instant|initial|moment|start|first|switch|power|turn", lowered
    ) and not amount_in(text):
        return "seconds", 0.0
    return "seconds", amount(text.rstrip("+"), "s")
