"""When a part that was read counts as a reference's part. Only what the reference has is asked for."""

import math
import re

from ...tools.circuit import KINDS, Circuit, Part
from ...tools.circuit.kinds import FETS
from ...tools.circuit.names import plain

_TOLD_APART = {"zener", "led", "dependent_voltage_source", "dependent_current_source"}
"""Within a family, other kinds differ only in how they are drawn."""
_POLES, _WITH_NO_SIGN = {"p", "n", "tail", "head"}, {"ac_voltage_source", "ammeter", "voltmeter"}


def role(true: Part, pin: str, signed: bool) -> str:
    """Of a pin of `true`, or of the part read for it. Pins with one role may be swapped."""
    if not KINDS[true.family].pins or true.kind == "transformer":
        return pin[0] if true.kind == "transformer" else "lead"
    if pin in _POLES and signed and not _POLES.isdisjoint(true.pins) and true.kind not in _WITH_NO_SIGN:
        return pin
    if pin in _POLES | {"a", "b"} or any(pin in group for group in KINDS[true.kind].swappable):
        return "end"
    return "channel" if true.kind in FETS and pin in ("drain", "source") else pin


def has_kind(true: Part, read: Part) -> bool:
    return true.kind == read.kind or (true.family == read.family and _TOLD_APART.isdisjoint((true.kind, read.kind)))


def has_name(true: Part, read: Part) -> bool:
    ours, theirs = (re.sub(r"\W", "", plain(part.label or "")) for part in (true, read))
    return not true.label or ours == theirs


def has_value(true: Part, read: Part) -> bool:
    return true.value is None or (read.value is not None and math.isclose(true.value, read.value, rel_tol=1e-6))


def comparable(reference: Circuit, reading: Circuit) -> Circuit:
    """The reading, less the optional pins that the reference never lists, such as transistors' bodies."""
    listed = {pin for part in reference.parts for pin in part.pins}

    def trimmed(part: Part) -> Part:
        unlisted = set(KINDS[part.kind].optional_pins) - listed
        return part.changed(pins={pin: net for pin, net in part.pins.items() if pin not in unlisted})

    return Circuit(parts=tuple(map(trimmed, reading.parts)))
