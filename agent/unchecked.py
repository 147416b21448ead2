"""Mark the numbers in a language model's reply that no tool and no user supplied."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from ..tools.circuit.values import WRITTEN, normalised, read_written

MARK = " (unchecked)"
_NUMBER = re.compile(rf"(?<![\w.]){WRITTEN.pattern.replace('μ', 'μµ')}(?![a-z\d])(?:\s?(?:%|°|dB))?", re.IGNORECASE)
_ITEM = re.compile(r"(?m)^\s*(?:step )?(?=\d+[.):]\s)", re.IGNORECASE)


def _numbers(text: str) -> Iterator[tuple[re.Match[str], float, float]]:
    """Each with its size, and half of its last digit. The zeros that end a whole number may be rounding."""
    for match in _NUMBER.finditer(text):
        digits, quantity = read_written(match["digits"]), read_written(re.sub(r"\s?(%|°|dB)$", "", match[0]))
        if digits and quantity and digits.value:
            written = Decimal(match["digits"].replace(",", ""))
            last_place = 10.0 ** int((written if "." in match["digits"] else written.normalize()).as_tuple().exponent)
            yield match, abs(quantity.value), abs(quantity.value / digits.value) * last_place / 2


def with_unchecked_marked(reply: str, sources: Iterable[str]) -> str:
    """A supplied number may be rounded, or given with another prefix."""
    supplied = [size for source in sources for _, size, _ in _numbers(normalised(source))]
    items = {match.end() for match in _ITEM.finditer(reply)}
    for match, size, slack in reversed(list(_numbers(reply))):
        if match.start() not in items and not any(
            abs(size - known) <= min(slack * 1.001, 0.1 * size) for known in supplied
        ):
            end = match.start() + len(match[0].rstrip())
            reply = reply[:end] + MARK + reply[end:]
    return reply
