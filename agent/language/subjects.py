"""Mend a frame where the question network missed or mistook what it is about."""

import re
from contextlib import suppress
from dataclasses import replace

from ...tools.circuit.names import plain
from ...tools.errors import WiresightError
from ...tools.topology import is_source
from ..frames import Frame, Span
from .loose_words import EVERYDAY, SIZED, unexplained
from .measure_calls import PORTS
from .mentions import Linker
from .network import Reading
from .symbols import ends_of
from .vocabulary import FILLERS, KIND_PHRASES, PIN_LETTERS, PINS, PRONOUNS, respelt, take_kinds, words_in

OF_ONE_THING = frozenset("voltage current power energy charge region neighbours identify value resonance".split())
_OF_THE_WHOLE = frozenset("nodes loops branches quality resonance time_constant cutoff bandwidth".split())
_PINS = frozenset({*PIN_LETTERS.values(), "anode", "cathode"})
_PLAIN_KINDS = frozenset("cap capacitor coil inductor resistor led zener diode lamp bulb fet mosfet transistor".split())
_LOOKS_IN = re.compile(r"(?i)th[eé]v|equiv|\bsee|look|\br_?(th|eq)|effective|total|output|input|driv")


def _without_idle_words(frame: Frame, _: Reading, linker: Linker) -> Frame:
    """Drop "the pad" where the whole circuit is meant, and "both resistors" where they are named as well."""

    def is_idle(span: Span) -> bool:
        if span.role not in ("of", "seen", "owner") or linker.maybe(span.text) or re.search(r"\d", span.text):
            return False
        sorts, _, rest = take_kinds(list(map(respelt, words_in(span.text))))
        peers = [t for s in frame.spans if s.role == span.role for t in linker.maybe(s.text) if t.is_whole_part]
        if sorts:
            return len(peers) > 1 and all(sorts[-1].holds(peer.whole(linker.circuit)) for peer in peers)
        is_bare = rest[:1] == ["the"] and not set(rest) & (PINS.keys() | PRONOUNS)
        return is_bare and (frame.intents[0] in _OF_THE_WHOLE or span.role == "seen" and bool(peers))

    return frame.recast({span: "" for span in frame.spans if is_idle(span)})


def _with_subject(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """Where the network marked nothing to ask about, the one thing that the message names is meant."""
    intent = frame.intents[0]
    if intent not in (*OF_ONE_THING, "again", "impedance", "reactance", "name") or frame.flags & {
        "most",
        "least",
        "total",
    }:
        return frame
    mistaken = {"power": "seen", "neighbours": "remove"}.get(intent) if not frame.texts("of") else None
    frame = frame.recast({span: "of" for span in frame.spans if span.role == mistaken})
    if intent == "again" and frame.spans or intent not in OF_ONE_THING and frame.texts("seen", "from"):
        return frame

    def is_symbol(word: str) -> bool:
        with suppress(WiresightError):
            linker.owners = [t.whole(linker.circuit) for text in frame.texts("owner") for t in linker.maybe(text)]
            return bool((word[0].isupper() or not word.isalpha()) and ends_of(linker, word, intent))
        return False

    def names(words: list[str]) -> list[str]:
        words = [word for word in dict.fromkeys(words) if word.lower() not in EVERYDAY and word[0].isalpha()]
        return [word for word in words if linker.names_a_part(word) or plain(word) in linker.nets or is_symbol(word)]

    unmarked, aside = names(reading.plain_words), names(reading.asides)
    if frame.texts("owner") and not frame.texts("of") and (symbols := list(filter(is_symbol, unmarked + aside))):
        return frame.with_span("of", symbols[0])
    if any(text.lower() not in PRONOUNS for text in frame.texts("of", "to", "owner", "kind", "seen")):
        is_pin = frame.texts("of") and not any(map(linker.names_a_part, words_in(" ".join(frame.texts("of", "owner")))))
        owners = [word for word in unmarked if linker.names_a_part(word) and len(linker.parts[plain(word)][0].pins) > 2]
        return frame.with_span("owner", owners[0]) if is_pin and len(owners) == 1 else frame
    has_pronoun = frame.texts("of") or "it" in reading.plain_words
    if len(named := unmarked or aside * bool(has_pronoun)) == 1:
        return frame.recast({span: "" for span in frame.spans if span.role == "of"}).with_span("of", named[0])
    # "The coil", or "a 24 ohm", where just one part fits.
    rest = " ".join(reading.plain_words + reading.asides * (intent in ("name", "identify")))
    phrases = [w for w in reading.plain_words if w.lower() in _PLAIN_KINDS] + [m[0] for m in SIZED.finditer(rest)]
    if not frame.texts("of") and len(fitting := {t for phrase in phrases for t in linker.maybe(phrase)}) == 1:
        return frame.with_span("of", fitting.pop().part or phrases[0])
    if (
        intent in OF_ONE_THING
        and not has_pronoun
        and (parts := [w for w in aside if linker.names_a_part(w) and w[0] not in "VvIi"])
    ):
        raise unexplained(parts[0])
    return frame


def _with_kinds(frame: Frame, reading: Reading, _: Linker) -> Frame:
    """To count every part where the message names a kind would answer another question."""
    is_whole = frame.texts("kind") and not re.search(r"(?i)\b(and|plus|or)\b|[&+]", reading.text)
    if frame.intents != ("parts",) or is_whole or re.search(r"(?i)includ|counting|all\b|too\b|as well", reading.text):
        return frame
    for word in reading.plain_words + reading.asides:
        if KIND_PHRASES.get((word.lower(),), (None, False))[1]:
            frame = frame.with_span("kind", word)
    return frame


def _with_own_resistance(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """ "The resistance of R5" is its value."""
    if frame.intents != ("resistance",) or [span.role for span in frame.spans] != ["of"]:
        return frame
    found = linker.maybe(frame.spans[0].text)
    if len(found) == 1 and found[0].is_whole_part and found[0].whole(linker.circuit).family == "resistor":
        return frame if _LOOKS_IN.search(reading.text) else replace(frame, intents=("value",))
    return frame


def _with_whole_lists(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """What is done to one of "R1, R2 and R3" is done to all."""
    for listing in re.findall(r"\w+(?:, \w+)+,? (?:and|&) \w+", reading.text):
        names = list(filter(linker.names_a_part, re.findall(r"\w+", listing)))
        roles = {span.role for span in frame.spans if span.text in names}
        said = set(words_in(" ".join(span.text for span in frame.spans)))
        if len(roles) == 1 and roles <= {"of", "remove", "short", "except"}:
            frame = replace(frame, spans=(*frame.spans, *(Span(min(roles), n) for n in names if n not in said)))
    return frame


def _with_the_load(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    match = re.search(r"(?i)((?:the )?[\w.]+(?: ohms?)?) (?:\w+ed |taken )?as (?:the|a) load", reading.text)
    is_missed = match and frame.intents[0] in PORTS and not frame.texts("seen", "remove")
    return frame.with_span("seen", match[1]) if match and is_missed and linker.maybe(match[1]) else frame


def _with_second_part(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """ "Is R1 in series with R2?" must not turn into "what is in series with R1?"."""
    if frame.intents[0] not in ("series", "parallel", "connected") or len(frame.texts("of", "to", "kind")) != 1:
        return frame
    others = [word for word in (reading.plain_words + reading.asides) if linker.names_a_part(word)]
    others = [word for word in others if not reading.text.startswith(word) or word.lower() not in EVERYDAY]
    is_open = re.search(r"(?i)\b(wh?at|which|list|name|any\w*|many)\b", reading.text)
    return frame.with_span("of", others[0]) if len(others) == 1 and not is_open else frame


def _with_owners(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """In "do both LEDs have their cathodes on ground?", the LEDs are only the owners."""
    pins = [text for text in frame.texts("of") if {respelt(w) for w in words_in(text)} - FILLERS - PRONOUNS <= _PINS]
    pins = [text for text in pins if set(map(respelt, words_in(text))) & _PINS]
    for span in frame.spans:
        found = [t.whole(linker.circuit) for t in linker.maybe(span.text) if t.is_whole_part]
        if span.role == "owner" and found and all(map(is_source, found)) and "output" in frame.texts("of"):
            frame = frame.recast({span: ""})
        elif span.role == "of" and len(pins) == 1 and found and span.text not in pins and len(frame.texts("of")) == 2:
            named = set(map(respelt, words_in(pins[0])))
            frame = frame.recast({span: "owner"}) if all(named & part.pins.keys() for part in found) else frame
    shared = re.search(rf"(?i)\b(?:shar\w+|common|same)(?: \w+)? ({'|'.join(_PINS)})\b", " ".join(reading.plain_words))
    return (
        frame.with_span("to", shared[1])
        if shared and frame.intents == ("connected",) and not frame.texts("to")
        else frame
    )


SUBJECT_REPAIRS = (
    _without_idle_words, _with_subject, _with_kinds, _with_own_resistance, _with_whole_lists, _with_the_load,
    _with_second_part, _with_owners,
)  # fmt: skip
