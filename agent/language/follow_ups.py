"""Fill in a follow-up such as "and R3?" from the question before it."""

import re
from dataclasses import replace

from ..frames import Frame, Span
from .changes import CHANGES
from .vocabulary import GROUND_WORDS, PINS, respelt, words_in

_TOGETHER = [{"most", "least", "total"}, {"count", "any"}, {"upper", "lower"}, {"delivered", "absorbed"}]
_TOGETHER += [{"rises", "falls"}]
_TOGETHER += [{"ac", "peak", "rms", "mean", "ripple", "when"}]


def _replaced_role(last: Frame, new: Frame) -> str:
    """After "is R1 connected to R2?", "and R3?" takes the place of R2."""
    others = [text for text in last.texts("to") if text.lower().split()[-1] not in GROUND_WORDS]
    if last.intents == ("connected",) and others and not new.texts("to"):
        return "to"
    if last.texts("owner") and not any(set(map(respelt, words_in(text))) & PINS.keys() for text in new.texts("of")):
        return "of" if new.texts("owner") or any(re.match(r"(?i)[vi]", text) for text in new.texts("of")) else "owner"
    present = [role for role in ("of", "seen", "solve", "kind") if last.texts(role)]
    return "of" if "of" in present or not present else present[0]


def _in_the_same_words(last: Frame, new: Frame) -> Frame:
    """After "what is on the source of M1?", "and M2?" means its source, and "and to ground?" takes its place."""
    if len(new.spans) != 1 or len(asked := last.texts("of")) != 1 or last.texts("to", "owner"):
        return new
    (span,), words = new.spans, words_in(asked[0])
    pins = [word for word in map(respelt, words) if word in PINS]
    if span.role in ("of", "owner") and len(pins) == 1 < len(words) and re.fullmatch(r"[QMJTU]\w{1,3}", span.text):
        return replace(new, spans=(Span("of", f"{span.text}'s {pins[0]}"),))
    is_moved = (
        span.role == "owner" and not pins and " " in asked[0] or span.role == "to" and last.intents == ("neighbours",)
    )
    return replace(new, spans=(Span("of", span.text),)) if is_moved else new


def merged(last: Frame, new: Frame) -> Frame:
    """New changes take the place of the last question's what-ifs, unless they last."""
    new = _in_the_same_words(last, new)
    role = _replaced_role(last, new)
    spans = [Span(role, span.text) if span.role == "of" else span for span in new.spans if span.role != "restore"]
    given = {span.role for span in spans}
    if "lasting" in new.flags:
        spans = [span for span in spans if span.role not in CHANGES]
    if new.texts("set", "remove", "short", "flip", "add", "open", "close", "restore"):
        given |= set(CHANGES)
    elif given & {"value", "factor"}:
        given |= {"value", "factor"}
    is_moved = bool(given & {"time", "freq"})
    given |= {"time", "freq", *["level"] * ("when" in last.flags)} if is_moved else set()
    kept = [span for span in last.spans if span.role not in given | {"guess", "aside"}]
    if (
        role == "of"
        and len(last.texts("of")) == 2
        and len(new.texts("of")) == 1
        and last.intents[0] in ("connected", "series", "parallel")
    ):
        kept.insert(0, Span("of", last.texts("of")[0]))
    dropped = {flag for group in _TOGETHER if group & new.flags for flag in group}
    dropped |= {"count", "any"} if not (new.spans or new.flags) else set()  # "which ones?"
    dropped |= {"when"} if is_moved else set()
    return Frame(last.intents, (last.flags - dropped | new.flags) - {"lasting"}, tuple(kept + spans))
