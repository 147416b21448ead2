"""Put the selected parts' names where a question points at them, or names nothing."""

import re

from ..tools.circuit import KINDS, Part
from ..tools.circuit.names import listed

_WHOLES = "circuit|schematic|picture|figure|drawing|diagram|netlist|network|filter|amplifier|net|node|wire|case|problem"
_BARE = re.compile(r"(?i)(?:^|\bthe )(voltage|current|power|value)(?=\s*(?:[?.]|$|if\b))")
_PREPOSITIONS = {"voltage": "across", "current": "through", "power": "in", "value": "of"}


def naming(question: str, selected: list[Part]) -> str:
    """Without this, "what is the current?" and "the current in this resistor" would be about the whole circuit."""
    if not selected or not all(re.fullmatch(r"[\w#.]{1,20}", part.name) for part in selected):
        return question
    names, kinds = listed(part.name for part in selected), (KINDS[part.kind].words for part in selected)
    nouns = "|".join(["part|one|component|element|device|transistor|source|two", *(w for ws in kinds for w in ws)])
    pointing = rf"(?i)\b(?:this|these|the selected)\b(?:\s+(?:{nouns})s?\b|(?!\s+(?:{_WHOLES})s?\b))"
    named, count = re.subn(pointing, names, question)
    if count or re.search(r"(?i)\b(?:it|its|they|them|their)\b", question):
        return named
    return _BARE.sub(lambda bare: f"{bare[0]} {_PREPOSITIONS[bare[1].lower()]} {names}", question, count=1)
