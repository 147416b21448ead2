"""How written names compare, and which of them name supplies."""

import re
from collections.abc import Container, Iterable, Sequence
from itertools import count

from .values import normalised

MOST_LISTED = 30
_GROUND = re.compile(r"0|gnd|ground")
_SUPPLY = re.compile(r"[+-]?v(dd|ss|cc|ee|bat)\w*|[+-]v\w?|[+-]?\d[\d.]*v\d*")


def plain(name: str) -> str:
    """`V_out`, `vout` and `Vout(t)` are one name; `V+` and `V-` are two."""
    return re.sub(r"\(t\)|[\s_{}$]", "", normalised(name)).lower()


def is_ground(name: str) -> bool:
    return bool(_GROUND.fullmatch(plain(name)))


def is_supply(name: str) -> bool:
    return bool(_SUPPLY.fullmatch(plain(name)))


def natural_order(name: str) -> str:
    """R2 comes before R10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(6), plain(name))


def unused(prefix: str, taken: Container[str], start: int = 1) -> str:
    """The first numbered name whose plain form is not taken."""
    return next(name for n in count(start) if plain(name := f"{prefix}{n}") not in taken)


def listed(names: Iterable[str], last: str = "and") -> str:
    """R1, R2 and C1"""
    *most, final = list(names) or ["nothing"]
    return f"{', '.join(most)} {last} {final}" if most else final


def some(names: Sequence[str]) -> str:
    """Like `listed`, but cut short."""
    rest = len(names) - MOST_LISTED
    return listed([*names[:MOST_LISTED], *[f"{rest} more"] * (rest > 0)])
