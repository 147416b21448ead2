"""From a frame to the changes that it makes and the question that it leaves."""

from dataclasses import replace

from ...tools.circuit import GROUND, Circuit
from ...tools.errors import WiresightError
from ..frames import Frame, Span
from ..memory import Memory
from ..targets import Target, Unclear
from ..toolbox import Call
from .calls import calls_for
from .changes import CHANGES, edits_in, settable
from .follow_ups import merged
from .measure_calls import PORTS
from .mentions import Linker
from .vocabulary import PRONOUNS, words_in

HELP = (
    "I can count and identify parts, say how they are connected, check the wiring and compare two circuits. I can"
    " work out voltages, currents, power, equivalents, gain, cutoffs and transients, try changes, and find the value"
    " that meets a target. Ask in your own words."
)
_REFUSALS = {
    "help": HELP,
    "greeting": "Ask me anything about this circuit.",
    "unsupported": f"That is not something I can work out. {HELP}",
    "vague": "That needs something that I cannot see in the circuit. Could you give the part, value or frequency?",
    "offtopic": f"I answer only questions about the circuit. {HELP}",
}
_PLACING = "of", "to", "from", "seen"


class OutOfScope(WiresightError):
    """Nothing in the message is something that the tools do."""


def _without_pronouns(frame: Frame, linker: Linker, wanted: tuple[Target, ...]) -> Frame:
    """ "It" is the part named first in the same message, or else what the conversation was about."""
    spans, named, earlier = [], [], [*wanted * (frame.intents == ("edit",)), *linker.focus]
    linker.focus = earlier
    for span in frame.spans:
        words = {word.lower() for word in words_in(span.text)}
        if span.role in ("of", "to", "owner", "seen", "set", "remove", "short", "flip", "charged", "solve"):
            try:
                targets = linker.find(span.text)
            except WiresightError:
                targets = []  # a symbol, a pin whose owner comes later, or a fault that will be met again
            if words & PRONOUNS - {"one", "that", "this"} or words <= PRONOUNS:
                said = (f"{t.part}{f'.{t.pin}' * bool(t.pin)}" if t.part else f"node {t.net}" for t in targets)
                span = Span(span.role, " and ".join(said) or span.text)
            elif targets and targets[0] != Target(net=GROUND):
                named += [Target(target.part) if target.part else target for target in targets]
                linker.focus = named + earlier
        spans.append(span)
    return replace(frame, spans=tuple(spans))


def _restorations(texts: list[str], linker: Linker, memory: Memory) -> list[Call]:
    """A part that the last question only supposed changed has no correction to take back."""
    supposed = memory.last.texts("set", "remove", "short", "flip") if memory.last else []
    names = []
    for text in texts:
        try:
            targets = [settable(linker, target) for target in linker.find(text)]
        except Unclear:
            names.append(text)  # it may have been taken out
            continue
        names += [t.part or t.net for t in targets if all(t not in linker.find(other) for other in supposed)]
    return [Call("undo", {"name": name}) for name in names]


def plan(frame: Frame, circuit: Circuit, memory: Memory) -> tuple[list[Call], Frame | None]:
    """The lasting changes that a frame makes, and the question that is left, whole and free of pronouns."""
    intent, linker = frame.intents[0], Linker(circuit, memory.focus)
    if intent in _REFUSALS:
        raise OutOfScope(_REFUSALS[intent])
    if (
        intent == "edit"
        and memory.last
        and memory.last.texts("set")
        and not memory.wanted
        and frame.texts("value")
        and not frame.texts("set")
    ):
        intent, frame = "again", replace(frame, flags=frozenset())  # another value for the last what-if
    frame = _without_pronouns(frame, linker, memory.wanted)
    linker.focus = list(memory.focus)
    restored = _restorations(frame.texts("restore", *("of", "set") * (intent in ("undo", "reset"))), linker, memory)
    if intent in ("undo", "reset"):
        return restored or [Call("undo", {"everything": intent == "reset"})], None
    is_lasting = intent == "edit" or "lasting" in frame.flags
    edits = edits_in(linker, frame, list(memory.wanted)) if is_lasting else []
    if any(edit.action == "short" for edit in edits) and frame.texts("close"):
        raise Unclear("That is not a switch. Which switch do you mean?")
    calls = restored + [Call("correct", {"edits": edits})] * bool(edits)
    if intent == "edit":
        if not calls and not (memory.waiting and frame.texts("freq", "time", "step")):
            raise Unclear("What should I change? Name the part and its new value or kind.")
        return calls, None
    if intent == "steps" and memory.last and not frame.texts("of"):
        return calls, merged(memory.last, Frame(("again",), frozenset({"working"})))
    if intent == "again":
        if not memory.last:
            if calls and not frame.texts("of"):
                return calls, None
            raise Unclear("What would you like to know? Please ask the question in full.")
        return calls, merged(memory.last, frame)
    kept = tuple(span for span in frame.spans if not (is_lasting and span.role in CHANGES) and span.role != "restore")
    if memory.last and {intent, memory.last.intents[0]} <= {*PORTS} and not frame.texts(*_PLACING):
        kept += tuple(span for span in memory.last.spans if span.role in _PLACING)  # at the same terminals
    return calls, replace(frame, spans=kept)


def question_calls(question: Frame, circuit: Circuit, memory: Memory) -> list[Call]:
    return calls_for(Linker(circuit, memory.focus), question, list(memory.wanted))
