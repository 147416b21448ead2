"""Mend the slips that the question network is prone to, where the circuit leaves only one sense."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...tools.circuit import KINDS, Circuit
from ...tools.circuit.names import plain
from ...tools.errors import WiresightError
from ..frames import Frame, Span
from ..targets import Target, Unclear
from .amounts import amount_in
from .measure_calls import PORTS
from .mentions import Linker
from .network import Reading
from .symbols import ends_of
from .vocabulary import GROUND_WORDS, KIND_PHRASES, PINS, PRONOUNS, respelt, take_kinds, words_in

SIZED = re.compile(r"(?i)\b(?:[1-9]|0\.)[\d.]*(k(?!\s?hz)|meg|\s?([kmµμun]?(hz|s|v|f|h|Ω)|[mµμu]a|ohms?|volts?))\b")
EVERYDAY = {"a", "i", "is", "in", "out", "input", "output", "0", *GROUND_WORDS}
_NAME = re.compile(r"\b[RCLDQMVI]\d+\b")
_OF_ONE_THING = frozenset("voltage current power energy charge region neighbours identify value resonance".split())
_OF_THE_WHOLE = frozenset("nodes loops branches quality resonance time_constant cutoff bandwidth".split())
_LOOKS_IN = re.compile(r"(?i)th[eé]v|equiv|\bsee|look|\br_?(th|eq)|effective|total|output|input|driv")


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


def _found(linker: Linker, text: str) -> list[Target]:
    with suppress(WiresightError):
        return linker.find(text)
    return []


def _recast(frame: Frame, roles: dict[Span, str]) -> Frame:
    """With these spans in other roles. The role "" drops one."""
    spans = (Span(roles.get(span, span.role), span.text) for span in frame.spans)
    return replace(frame, spans=tuple(span for span in spans if span.role))


def _with(frame: Frame, role: str, text: str) -> Frame:
    return replace(frame, spans=(Span(role, text), *frame.spans))


def _unit(text: str) -> str:
    return written.unit if (written := amount_in(text)) else ""


def _without_idle_words(frame: Frame, _: Reading, linker: Linker) -> Frame:
    """Drop "the pad" where the whole circuit is meant, and "both resistors" where they are named as well."""

    def is_idle(span: Span) -> bool:
        if span.role not in ("of", "seen", "owner") or _found(linker, span.text) or re.search(r"\d", span.text):
            return False
        sorts, _, rest = take_kinds(list(map(respelt, words_in(span.text))))
        peers = [t for s in frame.spans if s.role == span.role for t in _found(linker, s.text) if t.is_whole_part]
        if sorts:
            return len(peers) > 1 and all(sorts[-1].holds(peer.whole(linker.circuit)) for peer in peers)
        is_bare = rest[:1] == ["the"] and not set(rest) & (PINS.keys() | PRONOUNS)
        return is_bare and (frame.intents[0] in _OF_THE_WHOLE or span.role == "seen" and bool(peers))

    return _recast(frame, {span: "" for span in frame.spans if is_idle(span)})


def _with_whole_changes(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """A part to set needs its value, and a value its part."""
    sized = [span for span in frame.spans if amount_in(span.text)]
    hertz = {span: "freq" for span in sized if span.role == "value" and _unit(span.text) == "Hz"}
    frame = _recast(
        frame, hertz | {s: "" for s in frame.spans if s.role == "set" and hertz and len(frame.texts("value")) < 2}
    )
    frame = _recast(frame, {s: "value" for s in sized if s.role == "becomes" and not frame.texts("set")})
    is_loose = {
        "add": not frame.texts("join", "across", "inline"),
        "level": not frame.texts("solve") and "when" not in frame.flags,
    }
    loose = [span for span in sized if is_loose.get(span.role)]
    if frame.texts("set") and not frame.texts("value", "factor", "becomes", "name"):
        if len(loose) == 1:
            return _recast(frame, {loose[0]: "value"})
        if frame.intents[0] in _OF_ONE_THING and not frame.texts("of") and not any(map(SIZED.search, reading.asides)):
            return _recast(frame, {span: "of" for span in frame.spans if span.role == "set"})
    values = frame.texts("value") or [span.text for span in loose if span.role == "add" and "load" in span.text]
    if len(values) == 1 and not frame.texts("set") and frame.intents != ("edit",):
        able = [p.name for p in linker.circuit.parts if KINDS[p.kind].unit == (_unit(values[0]) or None) and p.value]
        if name := "the load" if "load" in values[0] else able[0] if len(able) == 1 else None:
            return _with(_recast(frame, {Span("add", values[0]): "value"}), "set", name)
    if zeros := [text for text in frame.texts("value") if (written := amount_in(text)) and not written.value]:
        switched_off = (s for s in frame.spans if s.role in ("short", "remove") and not frame.texts("set") and zeros)
        return _recast(frame, dict.fromkeys(switched_off, "set"))
    return frame


def _with_conditions(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """A frequency that the network took for a remark is one, and a new size may be a change that it missed."""
    intent, remarks = (
        frame.intents[0],
        [match[0] for match in SIZED.finditer(" ".join(reading.asides + reading.plain_words))],
    )
    telling = ["s"] * (intent in ("voltage", "current") and not frame.texts("time") and "when" not in frame.flags)
    supposes = re.search(r"(?i)\b(would|if|then|instead)\b", reading.text) and not frame.texts("value", "step")
    telling += ["V"] * bool(supposes and intent in ("current", "power"))
    for size in remarks if intent in ("voltage", "current", "power", "gain", "phase", "impedance") else ():
        if _unit(size) == "Hz" and not frame.texts("freq"):
            frame = _with(frame, "freq", size)
        elif _unit(size) in telling and is_news(size, linker.circuit):
            raise unexplained(size)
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
    return _with(frame, "seen", match[1]) if match and is_missed and _found(linker, match[1]) else frame


def _with_subject(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """Where the network marked nothing to ask about, the one thing that the message names is meant."""
    intent = frame.intents[0]
    if intent not in _OF_ONE_THING or frame.flags & {"most", "least", "total"}:
        return frame
    if intent == "power":
        frame = _recast(frame, {span: "of" for span in frame.spans if span.role == "seen"})

    def is_symbol(word: str) -> bool:
        with suppress(WiresightError):
            linker.owners = [t.whole(linker.circuit) for text in frame.texts("owner") for t in _found(linker, text)]
            return bool((word[0].isupper() or not word.isalpha()) and ends_of(linker, word, intent))
        return False

    def names(words: list[str]) -> list[str]:
        words = [word for word in dict.fromkeys(words) if word.lower() not in EVERYDAY and word[0].isalpha()]
        return [word for word in words if linker.names_a_part(word) or plain(word) in linker.nets or is_symbol(word)]

    unmarked, aside = names(reading.plain_words), names(reading.asides)
    if frame.texts("owner") and not frame.texts("of") and (symbols := list(filter(is_symbol, unmarked + aside))):
        return _with(frame, "of", symbols[0])
    if any(text.lower() not in PRONOUNS for text in frame.texts("of", "to", "owner", "kind", "seen")):
        is_pin = frame.texts("of") and not any(map(linker.names_a_part, words_in(" ".join(frame.texts("of", "owner")))))
        owners = [word for word in unmarked if linker.names_a_part(word) and len(linker.parts[plain(word)][0].pins) > 2]
        return _with(frame, "owner", owners[0]) if is_pin and len(owners) == 1 else frame
    has_pronoun = frame.texts("of") or "it" in reading.plain_words
    if len(named := unmarked or aside * bool(has_pronoun)) == 1:
        return _with(_recast(frame, {span: "" for span in frame.spans if span.role == "of"}), "of", named[0])
    if not has_pronoun and (parts := [w for w in aside if linker.names_a_part(w) and w[0] not in "VvIi"]):
        raise unexplained(parts[0])
    return frame


def _with_kinds(frame: Frame, reading: Reading, _: Linker) -> Frame:
    """To count every part where the message names a kind would answer another question."""
    if frame.intents != ("parts",) or re.search(r"(?i)includ|counting|all\b|too\b|as well", reading.text):
        return frame
    for word in reading.plain_words + reading.asides:
        if KIND_PHRASES.get((word.lower(),), (None, False))[1]:
            frame = _with(frame, "kind", word)
    return frame


def _with_own_resistance(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """ "The resistance of R5" is its value."""
    found = [target for span in frame.spans for target in _found(linker, span.text)]
    is_one = frame.intents == ("resistance",) and [span.role for span in frame.spans] == ["of"] and len(found) == 1
    if is_one and found[0].is_whole_part and found[0].whole(linker.circuit).family == "resistor":
        return frame if _LOOKS_IN.search(reading.text) else replace(frame, intents=("value",))
    return frame


_REPAIRS: tuple[Callable[[Frame, Reading, Linker], Frame], ...] = (
    _without_idle_words, _with_whole_changes, _with_conditions, _with_subject, _with_kinds, _with_own_resistance,
    _with_whole_lists, _with_the_load,
)  # fmt: skip


def repaired(frame: Frame, reading: Reading, circuit: Circuit, focus: tuple[Target, ...]) -> Frame:
    linker = Linker(circuit, focus)
    for repair in _REPAIRS:
        frame = repair(frame, reading, linker)
        linker.owners = []
    return frame
