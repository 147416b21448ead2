"""Find a netlist that was typed or pasted into a message."""

import re

from ..tools.circuit.names import is_ground

# "R1 is now 4k" and "V1 goes to 0" also start with a name and have four words.
_WORDS = "is|are|was|be|to|and|or|of|the|has|should|becomes|goes|equals|reads|=|-+>"
_ELEMENT = re.compile(rf"(?i)\s*[b-mqrsvx](?:[.#§†]?\w)+\s+(?!(?:{_WORDS})\s)(\S+)\s+(\S+)\s+([^\s?][^?]*)")
_CARD = re.compile(r"\s*(\.[a-zA-Z]|[*+;])")
_ASKS = re.compile(r"(?i)\?|\b(what|which|how|find|calculate|compute|determine|give|show|plot|list|check|tell)\b")


def _nets_of(line: str) -> list[str]:
    """The words where an element's nets would be, if the line is one. Prose has no digit where SPICE needs one."""
    words = line.partition(";")[0].split()
    if not _ELEMENT.fullmatch(" ".join(words)) or _ASKS.search(" ".join(words[:2])):
        return []
    has_value = len(words) == 4 and re.match(r"[-+.]?\d|\{", words[3])
    return words[1:-1] if has_value or re.search(r"\d", words[0]) or any(map(is_ground, words[1:5])) else []


def split_netlist(message: str) -> tuple[str, str]:
    """The question, and the netlist or "". A netlist is two elements or more, with a ground or a dot card."""
    lines = [line for line in message.splitlines() if not line.lstrip().startswith("```")]
    elements = {at: nets for at, line in enumerate(lines) if (nets := _nets_of(line))}
    cards = [at for at, line in enumerate(lines) if _CARD.match(line)]
    is_grounded = any(is_ground(net) for nets in elements.values() for net in nets[:4])
    if len(elements) < 2 or not (is_grounded or any(lines[at].lstrip()[0] == "." for at in cards)):
        return message, ""
    start, end = min([*elements, *cards]), max([*elements, *cards]) + 1
    before = [line for line in lines[:start] if _ASKS.search(line)]  # any other line there is a title
    return "\n".join(before + lines[end:]).strip(), "\n".join(lines[start:end])
