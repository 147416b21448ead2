"""From a frame to tool calls. A span or flag that the chosen tool would ignore is asked back."""

from typing import get_args

from ..abilities.query import Quantity
from ..frames import Frame, Span
from ..targets import Target, Unclear
from ..toolbox import Call
from . import amounts
from .changes import edits_in, starting_states, switches_in
from .measure_calls import RESPONSES, measure_calls
from .mentions import Linker
from .slots import Slots
from .structure_calls import structure_calls


def _asked(read: Slots) -> list[Call]:
    intents = read.frame.intents
    if intents[-1] == "current" and intents[0] in RESPONSES:
        return measure_calls(read, intents[0], of_current=True)
    if set(intents) == {"open_voltage", "resistance"} and intents[0] == "open_voltage":
        intents = ("thevenin",)
    calls = []
    for intent in intents:
        if intent == "balance":
            read.texts("of", "to", "level")
            calls.append(Call("balance", {"part": read.one("solve")}))
        elif intent == "steps":
            calls.append(Call("show_working"))
        elif intent in get_args(Quantity):
            calls += measure_calls(read, intent)
        else:
            calls += structure_calls(read, intent)
    return calls


def _at_the_start(linker: Linker, frame: Frame, call: Call, wanted: list[Target]) -> tuple[Call, Frame]:
    """In a question about time, a switch acts at t = 0. Returns the call with that, and the frame without."""
    query, spans = call.arguments.get("query"), [s for s in frame.spans if s.role in ("open", "close")]
    asks_before = any(amounts.moment(text) is None for text in frame.texts("time"))
    if not query or not (query.is_timed or asks_before or call.tool == "plot" and not call.arguments["sweep"]):
        return call, frame
    acts = {s: [t.part or "" for t in switches_in(linker, s, wanted)] for s in spans}
    acts = {s: names for s, names in acts.items() if all("switch" in linker.circuit.part(n).kind for n in names)}
    rest = tuple(span for span in frame.spans if span not in acts)
    if asks_before:
        rest += tuple(Span({"open": "close", "close": "open"}[span.role], span.text) for span in acts)
        earlier = query.changed(step=query.before or 0.0, before=None) if query.step is not None else query
        return Call(call.tool, call.arguments | {"query": earlier}), Frame(frame.intents, frame.flags, rest)
    switches = {name: span.role == "close" for span, names in acts.items() for name in names}
    return Call(call.tool, call.arguments | {"query": query.changed(switches=switches)}), Frame(
        frame.intents, frame.flags, rest
    )


def calls_for(linker: Linker, frame: Frame, wanted: list[Target]) -> list[Call]:
    """The question's calls, with the frame's changes as what-ifs."""
    linker.owners = [target.whole(linker.circuit) for text in frame.texts("owner") for target in linker.find(text)]
    read, calls = Slots(linker, frame), []
    asked = _asked(read)
    linker.owners = []
    if any("query" in call.arguments for call in asked):
        read.texts("initial", "charged")
    if left := [span.text for span in frame.spans if span.role not in read.taken]:
        raise Unclear(
            f"I do not see how “{left[0]}” bears on that question, so I will not guess. Could you put it another way?"
        )
    if not asked:
        raise Unclear("Which part or net do you mean?")
    for call in asked:
        call, rest = _at_the_start(linker, frame, call, wanted)
        suppose = edits_in(linker, rest, wanted) + starting_states(linker, frame)
        calls.append(Call(call.tool, call.arguments | {"suppose": suppose}) if suppose else call)
    return calls
