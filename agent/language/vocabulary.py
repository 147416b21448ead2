"""The words that people use for kinds of part, for pins and for places."""

import re
from difflib import get_close_matches
from functools import lru_cache

from ...tools.circuit import KINDS
from ...tools.circuit.kinds import BIPOLARS, FETS, MOSFETS, TRANSISTORS
from ...tools.circuit.values import normalised
from ..targets import Sort, plural

_SOURCES = ("voltage_source", "current_source")
_DEPENDENT = tuple(kind for kind in KINDS if kind.startswith(("dependent_", "behavioural_")))
_PASSIVE = "resistor", "capacitor", "inductor", "potentiometer", "transformer", "photoresistor", "varistor"
_SEMICONDUCTORS = *TRANSISTORS, "diode", "phototransistor", "thyristor", "triac", "diac"
_GROUPS = {
    "transistor|tranny": (*TRANSISTORS, "phototransistor"), "BJT|bipolar|bipolar transistor": BIPOLARS,
    "MOSFET|mos|mos transistor": MOSFETS, "FET": FETS, "JFET": FETS - MOSFETS, "meter": ("ammeter", "voltmeter"),
    "source|generator": _SOURCES, "logic gate|gate": ("and", "or", "xor", "nand", "nor", "not"),
    "dependent source|controlled source|dependent|controlled|diamond": _DEPENDENT,
    "passive part|passive": _PASSIVE, "semiconductor|semi|nonlinear": _SEMICONDUCTORS,
    "active device|active": (*TRANSISTORS, "opamp", "amplifier", "diff_amplifier", "ic"),
    "energy-storage element|energy storage|energy storing|storage|reactive": ("capacitor", "inductor"),
    "N-channel FET|n channel|nfet|nmosfet": ("nmos", "njfet"), "P-channel FET|p channel|pfet": ("pmos", "pjfet"),
    "op-amp|amp|comparator|amplifier": ("opamp", "amplifier", "diff_amplifier"), "IC|chip": ("ic", "opamp"),
    "current source|source of current": ("current_source",),
    "voltage source|source of voltage|psu|emf|dc source|mains|accumulator|supply voltage": ("voltage_source",),
    "resistor|resistance|res|thermistor|zigzag|heater": ("resistor",), "capacitor|capacitance|cap": ("capacitor",),
    "inductor|inductance|winding|solenoid|ferrite": ("inductor",), "ammeter|galvanometer": ("ammeter",),
    "diode|rectifier|schottky": ("diode",), "switch|button|push button": ("switch", "spdt_switch"),
    "555 timer|timer|555": ("ne555",), "lamp|light|globe": ("lamp",), "speaker|buzzer": ("speaker",),
    "polarized capacitor|polarized|polarised": ("polarized_capacitor",),
}  # fmt: skip
_SORTS = {word: Sort((kind.name,), noun=kind.noun) for kind in KINDS.values() for word in kind.words}
_SORTS |= {
    w: Sort(tuple(kinds), noun=words.split("|")[0]) for words, kinds in _GROUPS.items() for w in words.split("|")
}
_SORTS |= {
    f"independent{' ' * bool(word)}{word}": Sort(
        _SORTS[word or "source"].kinds, _DEPENDENT, noun=f"independent {word or 'source'}"
    )
    for word in ("", "source", "voltage source", "current source")
}
_SORTS |= {
    word: Sort((f"dependent_{gives}_source",), noun=f"{follows}-controlled {gives} source", follows=follows)
    for follows in ("voltage", "current")
    for gives in ("voltage", "current")
    for word in (f"{follows[0]}c{gives[0]}s", f"{follows} controlled {gives} source")
}
KIND_PHRASES = {
    tuple(form.lower().replace("-", " ").split()): (sort, form != word)
    for word, sort in _SORTS.items()
    for form in (plural(word), word)
}
"""Each with whether it is plural."""

PINS = {
    "positive": ("p", "in+"), "plus": ("p", "in+"), "+": ("p", "in+"), "pos": ("p", "in+"), "negative": ("n", "in-"),
    "minus": ("n", "in-"), "-": ("n", "in-"), "neg": ("n", "in-"), "inverting": ("in-",), "noninverting": ("in+",),
    "summing": ("in-",), "output": ("out",), "input": ("in",), "bulk": ("body",), "substrate": ("body",),
    "primary": ("p1",), "secondary": ("s1",), "slider": ("wiper",), "arrow": ("head",), "trig": ("trigger",),
} | {pin: (pin,) for pin in "base collector emitter gate drain source body anode cathode wiper".split()}  # fmt: skip
PINS |= {pin: (pin,) for pin in "trigger threshold discharge reset control".split()}
PIN_LETTERS = dict(zip("bcegds", ("base", "collector", "emitter", "gate", "drain", "source"), strict=True))
PIN_NOUNS = frozenset("terminal pin side end lead plate leg electrode pole".split())
NET_NOUNS = frozenset("node net point terminal rail junction line bus".split())
GROUND_WORDS = frozenset("ground gnd earth grounded earthed 0v datum chassis".split())
PLACES = {
    "top": (0, -1), "upper": (0, -1), "topmost": (0, -1), "bottom": (0, 1), "lower": (0, 1), "left": (-1, 0),
    "leftmost": (-1, 0), "right": (1, 0), "rightmost": (1, 0),
}  # fmt: skip
MIDDLE = frozenset("middle centre center central".split())
PRONOUNS = frozenset("it its that this one them they their those these there same latter former".split())
ALL = frozenset("all both each every two three four five six either any pair".split())
FILLERS = frozenset(
    """the a an my our your of on at in to which what is has have with its part parts component components
    element elements device devices thing things symbol labelled labeled marked called named only hand far
    value voltage current power branch ideal that this one ones those these 's - , ( ) . "
    other own very just main new same up down back""".split()
)
ROLES = frozenset(
    """load feedback bypass bypassing coupling series shunt parallel largest biggest smallest first second third last
    unknown diodeconnected pullup pulldown supply ac dc signal""".split()
)
_RELATIONS = "between across connected attached tied going next and from".split()
_KNOWN = {word for phrase in KIND_PHRASES for word in phrase} | {*PINS, *PIN_NOUNS, *NET_NOUNS, *GROUND_WORDS}
_KNOWN |= {*PLACES, *MIDDLE, *PRONOUNS, *ALL, *FILLERS, *ROLES, *_RELATIONS, "ohm", "ohms", "volt", "volts"}
_KNOWN |= {"rest", "sense", "tail", "bias", "limiting", "timing"}
_TOKEN = re.compile(r"'s\b|(?:(?<![\w)])[+-](?=\w))?\.?\w+(?:[.,#]\d+\w*|\.[A-Z]\w+)*(?:[+-](?!\w))?|[+,-]")
_JOINED = re.compile(r"(?i)\b(non)[- ]?(inverting)|\b(diode)[- ](connected)|\b(pull)[- ](up|down)")


def words_in(text: str) -> list[str]:
    text = _JOINED.sub(lambda match: "".join(filter(None, match.groups())), normalised(text).replace("’", "'"))
    return _TOKEN.findall(re.sub(r"(?<=\w)-(?=\w)|\(t\)", " ", text))


@lru_cache(maxsize=4096)
def respelt(word: str) -> str:
    """In lower case, with a slip of the keys mended, and a pin or net noun in the singular."""
    word = word.lower()
    if word.endswith("s") and word[:-1] in {*PINS, *PIN_NOUNS, *NET_NOUNS} - {"source"}:
        return word[:-1]
    if word in _KNOWN or len(word) < 4 or not word.isalpha():
        return "the" if word == "teh" else word
    return next(iter(get_close_matches(word, [known for known in _KNOWN if known[0] == word[0]], 1, 0.8)), word)


def is_meaningful(word: str) -> bool:
    """Whether it could change which net a phrase means."""
    return word in _KNOWN - {"summing"} or word in {"after", "before", "above", "below", "not", "opposite", "beyond"}


def take_kinds(words: list[str]) -> tuple[list[Sort], bool, list[str]]:
    """The sorts that the words name, whether the last is plural, and the other words."""
    sorts, is_plural, rest, at = [], False, [], 0
    while at < len(words):
        length = next((n for n in (4, 3, 2, 1) if tuple(words[at : at + n]) in KIND_PHRASES), 0)
        if length:
            sort, is_plural = KIND_PHRASES[tuple(words[at : at + length])]
            sorts.append(sort)
        else:
            rest.append(words[at])
        at += length or 1
    return sorts, is_plural, rest
