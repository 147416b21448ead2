"""Numbers as people write them, as SPICE files mean them, and as answers show them.

The two readings differ: on a picture or in chat `1M` is a million and `1F` a farad; in a SPICE file they
are a thousandth and a femto.
"""

import math
import re
import unicodedata
from typing import NamedTuple

_POWERS = {"f": -15, "p": -12, "n": -9, "u": -6, "μ": -6, "m": -3, "k": 3, "meg": 6, "g": 9, "t": 12}
_WORD_POWERS = {"pico": -12, "nano": -9, "micro": -6, "milli": -3, "kilo": 3, "kil": 3, "mega": 6}
_UNITS = {
    "Ω": "Ω|ohms?|r", "F": "f|farads?", "H": "h|henrys?|henries", "V": "v(?:dc)?|volts?",
    "A": "a(?:dc)?|amps?|amperes?", "Hz": "hz|hertz", "W": "w|watts?", "s": "s|sec|seconds?",
}  # fmt: skip
WRITTEN = re.compile(
    r"(?P<digits>[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|\d+(?:[.,]\d+)?|\.\d+))(?:e(?P<power>[+-]?\d{1,2}))?\s?"
    r"(?:(?P<prefix>pico|nano|micro|milli|kilo?|mega?|[pnuμmkg]|[rv](?=\d))(?P<decimals>\d{1,2})?)?\s?"
    rf"(?P<unit>{'|'.join(_UNITS.values())})?",
    re.IGNORECASE,
)
_SPICE = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+))(?:e([+-]?\d{1,3}))?(meg|mil|[fpnuμmkgtrv])?(\d*)[a-zω]*")
_SHOWN_PREFIXES = dict(zip(range(-15, 13, 3), [*"fpnµm", "", *"kMGT"], strict=True))


class Quantity(NamedTuple):
    value: float
    unit: str
    """Empty where none is written."""


def normalised(text: str) -> str:
    """Flatten subscripts, and settle on one each of the two mus, omegas and minus signs."""
    return unicodedata.normalize("NFKC", text).replace("−", "-")


def read_written(text: str) -> Quantity | None:
    """`4k7`, `4,7 kΩ`, `330R`, `.01µF`, `5V1`, `2 milliamps`."""
    match = WRITTEN.fullmatch(normalised(text).strip())
    if not match:
        return None
    digits, prefix, unit = match["digits"], match["prefix"] or "", match["unit"] or ""
    digits = re.sub(r",(?=\d{3}(?!\d))", "", digits) if not re.match(r"[+-]?0,", digits) else digits
    digits = digits.replace(",", ".")
    if match["decimals"]:
        if "." in digits:
            return None
        digits += "." + match["decimals"]
    if prefix.lower() in ("r", "v"):
        prefix, unit = "", prefix
    power = 6 if prefix == "M" else (_POWERS | _WORD_POWERS).get(prefix.lower(), 0)
    symbol = next((name for name, forms in _UNITS.items() if re.fullmatch(forms, unit, re.IGNORECASE)), "")
    if prefix == "M" and symbol == "F":
        return None  # old drawings mean microfarads, and nobody means megafarads
    return Quantity(float(f"{digits}e{power + int(match['power'] or 0)}"), symbol)


def read_spice(text: str) -> float | None:
    match = _SPICE.fullmatch(normalised(text).lower())
    if not match:
        return None
    digits, power, prefix, decimals = match.groups()
    if decimals:
        if not prefix or "." in digits:
            return None
        digits += "." + decimals
    value = float(f"{digits}e{int(power or 0) + _POWERS.get(prefix, 0)}") * (25.4e-6 if prefix == "mil" else 1)
    return value if math.isfinite(value) else None


def engineering(value: float, unit: str = "", digits: int = 4) -> str:
    """2.1 mA"""
    rounded = float(f"{value:.{digits}g}")
    power = 3 * math.floor(math.log10(abs(rounded)) / 3) if rounded else 0
    if power not in _SHOWN_PREFIXES or not unit:
        return f"{rounded:g} {unit}".strip()
    return f"{rounded / 10**power:.{digits}g} {_SHOWN_PREFIXES[power]}{unit}"
