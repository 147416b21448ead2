"""What the question network gives: the contract between its training and the built-in planner.

`training/questions/README.md` says what each intent, flag and role means.
"""

import re
from dataclasses import dataclass, replace

_INTENTS = """
    connected neighbours between series parallel arrangement path nets parts nodes loops branches identify name
    value describe purpose check netlist compare steps voltage current power energy charge region resistance
    thevenin open_voltage norton best_load best_power impedance reactance gain phase cutoff bandwidth resonance
    quality time_constant frequency period balance again edit undo reset help greeting vague unsupported offtopic
    capacitance inductance parameter
"""
_FLAGS = """
    count any negated most least total no_ground delivered absorbed db radians upper lower ac peak rms mean ripple
    when formula plot working lasting rises falls
"""
_ROLES = """
    of to from owner kind except seen equal above below guess freq time level solve sweep low high initial charged
    step before set value factor becomes name remove short flip open close restore add across inline join split aside
"""
INTENTS, FLAGS, ROLES = (tuple(names.split()) for names in (_INTENTS, _FLAGS, _ROLES))
TAGS = ("", *(f"{edge} {role}" for role in ROLES for edge in ("first", "inside")))
WORD = re.compile(r"\w+(?:[.,]\d\w*)*|\S")
"""The network tags each of these."""


@dataclass(frozen=True)
class Span:
    role: str
    text: str


@dataclass(frozen=True)
class Frame:
    """One question or instruction, before its words are tied to the circuit."""

    intents: tuple[str, ...]
    flags: frozenset[str] = frozenset()
    spans: tuple[Span, ...] = ()

    def texts(self, *roles: str) -> list[str]:
        return [span.text for span in self.spans if span.role in roles]

    def with_span(self, role: str, text: str) -> "Frame":
        return replace(self, spans=(Span(role, text), *self.spans))

    def recast(self, roles: dict[Span, str]) -> "Frame":
        """With these spans in other roles. The role "" drops one."""
        spans = (Span(roles.get(span, span.role), span.text) for span in self.spans)
        return replace(self, spans=tuple(span for span in spans if span.role))
