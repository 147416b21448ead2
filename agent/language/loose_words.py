"""Names and sizes that no span holds, and that an answer must not pass over."""

import math
import re
from itertools import pairwise

from ...tools.circuit import Circuit
from ...tools.circuit.names import plain
from ..frames import Frame
from ..targets import Unclear
from .amounts import amount_in
from .mentions import Linker
from .network import Reading
from .vocabulary import GROUND_WORDS, respelt

SIZED = re.compile(r"(?i)\b(?:[1-9]|0\.)[\d.]*(k(?!\s?hz)|meg|\s?([kmµμun]?(hz|s|v|f|h|Ω)|[mµμu]a|ohms?|volts?))\b")
EVERYDAY = {"a", "i", "is", "in", "out", "input", "output", "0", *GROUND_WORDS}
_BEFORE_A_NET = ("on", "at", "into", "between", "and")
_COUNTED = re.compile(r"(?i)\b(?:how many|number of) (?:(?:different|distinct|total|other|separate) )*([a-z]{4,})")
_ANY_PART = re.compile(r"(?:part|component|element|device|symbol|thing|item|piece|comp|bit)s?|does|this")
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


def _uncounted(reading: Reading, frame: Frame) -> list[str]:
    """What "how many" asks for, where the frame would count all the parts in its place."""
    counts_all = frame.intents == ("parts",) and "count" in frame.flags and not frame.spans
    nouns = _COUNTED.findall(reading.text) if counts_all else []
    return [noun for noun in nouns if noun.lower().endswith("s") and not _ANY_PART.fullmatch(respelt(noun.lower()))]


def left_over(reading: Reading, frame: Frame, circuit: Circuit) -> list[str]:
    linker, spanned = Linker(circuit), " ".join(span.text for span in frame.spans).lower()
    words = (word for word in reading.plain_words if len(word) > 1 and word != "Is" and word.lower() not in spanned)
    names = [
        w for w in words if linker.names_a_part(w) or plain(w) in linker.nets and not w.isalpha() and w[0].isalpha()
    ]
    places = (word for before, word in pairwise(map(str.lower, reading.plain_words)) if before in _BEFORE_A_NET)
    nets = [word for word in places if word in linker.nets and word not in EVERYDAY and word not in spanned.split()]
    sizes = [match[0] for match in SIZED.finditer(" ".join(reading.plain_words)) if is_news(match[0], circuit)]
    return names + nets + sizes + _uncounted(reading, frame)
