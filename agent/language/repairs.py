"""Mend the slips that the question network is prone to, where the circuit leaves only one sense."""

import re
from dataclasses import replace

from ...tools.circuit import KINDS, Circuit
from ...tools.topology import is_source
from ..frames import Frame, Span
from ..targets import Target, Unclear
from .amounts import amount_in
from .loose_words import SIZED, is_news, unexplained
from .mentions import Linker
from .network import Reading
from .subjects import OF_ONE_THING, SUBJECT_REPAIRS

_LEAVES_OUT = re.compile(
    r"(?i)excl|excep|\bno[nt]?\b|n't|without|w/o|besides|apart|aside|other than|ignor|unknown|equation|leav|minus|omit"
    r"|independent|nodal|solve|skip|drop|disregard|bar\b|float|above"
)


def _unit(text: str) -> str:
    return written.unit if (written := amount_in(text)) else ""


def _without_unfounded_marks(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    def is_unfounded(span: Span) -> bool:
        if span.role == "initial":
            return not amount_in(span.text) and len(frame.texts("initial")) > 1
        if span.role == "guess":  # "I got 5 mA. What is it really?"
            return bool(re.search(r"(?i)(^|[.?,] )(wh?at|how)[^.?]*\W*$", reading.text))
        is_zeroed = frame.intents[0] in ("resistance", "impedance") and re.search(
            r"(?i)kill|zero|\boff\b", reading.text
        )
        found = linker.maybe(span.text) if is_zeroed and span.role in ("set", "remove") else []
        return bool(found) and all(t.is_whole_part and is_source(t.whole(linker.circuit)) for t in found)

    dropped = dict.fromkeys(filter(is_unfounded, frame.spans), "")
    if any(span.role == "set" for span in dropped) and len(frame.texts("set")) == 1:
        dropped |= {span: "" for span in frame.spans if span.role == "value"}
    flags = frame.flags - ({"no_ground"} if not _LEAVES_OUT.search(reading.text) else set())
    return replace(frame.recast(dropped), flags=flags)


def _with_whole_changes(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """A part to set needs its value, and a value its part."""
    sized = [span for span in frame.spans if amount_in(span.text)]
    hertz = {span: "freq" for span in sized if span.role == "value" and _unit(span.text) == "Hz"}
    frame = frame.recast(
        hertz | {s: "" for s in frame.spans if s.role == "set" and hertz and len(frame.texts("value")) < 2}
    )
    frame = frame.recast({s: "value" for s in sized if s.role == "becomes" and not frame.texts("set")})
    is_loose = {
        "add": not frame.texts("join", "across", "inline"),
        "level": not frame.texts("solve") and "when" not in frame.flags,
    }
    loose = [span for span in sized if is_loose.get(span.role)]
    if frame.texts("set") and not frame.texts("value", "factor", "becomes", "name"):
        if len(loose) == 1:
            return frame.recast({loose[0]: "value"})
        if frame.intents[0] in OF_ONE_THING and not frame.texts("of") and not any(map(SIZED.search, reading.asides)):
            return frame.recast({span: "of" for span in frame.spans if span.role == "set"})
    values = frame.texts("value") or [span.text for span in loose if span.role == "add" and "load" in span.text]
    if len(values) == 1 and not frame.texts("set") and frame.intents != ("edit",):
        able = [p.name for p in linker.circuit.parts if KINDS[p.kind].unit == (_unit(values[0]) or None) and p.value]
        if name := "the load" if "load" in values[0] else able[0] if len(able) == 1 else None:
            return frame.recast({Span("add", values[0]): "value"}).with_span("set", name)
    if not frame.texts("set") and any(size and not size.value for size in map(amount_in, frame.texts("value"))):
        return frame.recast({span: "set" for span in frame.spans if span.role in ("short", "remove")})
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
            frame = frame.with_span("freq", size)
        elif _unit(size) in telling and is_news(size, linker.circuit):
            raise unexplained(size)
    return frame


def _with_orders(frame: Frame, reading: Reading, linker: Linker) -> Frame:
    """An order lasts. A supposition that says nothing definite is asked back, and a question takes nothing back."""
    if frame.intents[0] in ("undo", "reset") and re.match(
        r"(?i)\W*(what|which|why|where|has|did)\b[^.,]*$", reading.text
    ):
        raise Unclear("Do you want the changes taken back, or two circuits compared?")
    supposed = re.search(r"(?i)\b(?:if|suppose) (\w+) (?:were|was|gets?|got|became|changed)\b", reading.text)
    is_unmarked = supposed and not any(supposed[1] in span.text for span in frame.spans)
    if supposed and is_unmarked and linker.names_a_part(supposed[1]):
        raise Unclear(f"What should {supposed[1]} be?")
    is_order = re.match(r"(?i)\W*(now |please )?(set|change|make|replace) ", reading.text) and frame.texts("value")
    return replace(frame, flags=frame.flags | {"lasting"}) if is_order and "?" not in reading.text else frame


def _with_step_response(frame: Frame, reading: Reading, _: Linker) -> Frame:
    is_timed = frame.intents == ("gain",) and "plot" in frame.flags and "step response" in reading.text.lower()
    return replace(frame, intents=("voltage",)) if is_timed else frame


def _with_held_meter(frame: Frame, _: Reading, linker: Linker) -> Frame:
    """A meter that is put in to take the reading stands for what it is put on."""
    meters = [span for span in frame.spans if span.role == "add" and "meter" in span.text.lower()]
    places = [span for span in frame.spans if span.role in ("inline", "across", "join")]
    if not meters or frame.intents == ("edit",) or frame.texts("value") or amount_in(meters[0].text):
        return frame
    idle = [span for span in frame.spans if span.role == "of" and places and not linker.maybe(span.text)]
    return frame.recast(dict.fromkeys(meters + idle, "") | dict(zip(places, ("of", "to"), strict=False)))


def repaired(frame: Frame, reading: Reading, circuit: Circuit, focus: tuple[Target, ...]) -> Frame:
    linker = Linker(circuit, focus)
    for repair in (
        _without_unfounded_marks,
        _with_whole_changes,
        _with_conditions,
        _with_orders,
        _with_step_response,
        _with_held_meter,
        *SUBJECT_REPAIRS,
    ):
        frame = repair(frame, reading, linker)
        linker.owners = []
    return frame
