"""Names and sizes that no span holds, and that an answer must not pass over."""

import math
import re

from ...tools.circuit import Circuit
from ...tools.circuit.names import plain
from ..targets import Unclear
from .amounts import amount_in
from .vocabulary import GROUND_WORDS

SIZED = re.compile(r"(?i)\b(?:[1-9]|0\.)[\d.]*(k(?!\s?hz)|meg|\s?([kmµμun]?(hz|s|v|f|h|Ω)|[mµμu]a|ohms?|volts?))\b")
EVERYDAY = {"a", "i", "is", "in", "out", "input", "output", "0", *GROUND_WORDS}
_NAME = re.compile(r"\b[RCLDQMVI]\d+\b")


def unexplained(words: str) -> Unclear:
    return Unclear(
        f"I am not sure how “{words}” bears on the question, so I will not guess. Could you put it another way?"
    )


def is_news(text: str, circuit: Circuit) -> bool:
    """Whether it holds a name or a size that the circuit does not have, and so cannot be passed over."""
    sizes = (amount_in(match[0]) for match in SIZED.finditer(text))
    known = {plain(name) for name in [*circuit.by_name, *circuit.nets]}
    return any(plain(name) not in known for name in _NAME.findall(text)) or any(
        not any(math.isclose(size.value, part.value or 0) for part in circuit.parts) for size in sizes if size
    )
