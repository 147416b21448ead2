"""Tie a drawn dependent source, labelled `2ix` or `0.5vo`, to the current or voltage that it names."""

import re

from .model import GROUND, Circuit, Control, Part
from .names import plain
from .values import read_written

_EXPRESSION = re.compile(r"(-?)([\d.]*(?:(?<=\d)[mkµu](?=[*·]?[iIvV]))?)[*·]?([iIvV]\w{0,4})(?:\(t\))?[VA]?")
_LOOK_ALIKES = str.maketrans("0l", "o1")


def _key(name: str) -> str:
    return plain(name).translate(_LOOK_ALIKES)


def _tied(part: Part, circuit: Circuit) -> Part:
    match = _EXPRESSION.fullmatch((part.text or "").replace(" ", "")) if part.kind.startswith("dependent") else None
    size = read_written(match[2] or "1") if match else None
    if not (match and size):
        return part
    gain, names = size.value * (-1 if match[1] else 1), [_key(match[3]), _key(match[3].rstrip("VA") or match[3])]
    exact_last = sorted(circuit.marks, key=lambda mark: plain(mark.name) == plain(match[3]))
    marks = {_key(mark.name): mark for mark in exact_last}
    nodes = {_key(label): (net, GROUND) for label, net in circuit.net_labels.items() if label[0] in "vV"}
    for name in names:
        mark = marks.get(name)
        if mark and mark.into and len(order := circuit.by_name[mark.into[0]].pin_order) == 2:
            sign = 1 if mark.into[1] == order[0] else -1
            return part.changed(value=sign * gain, control=Control(current_through=mark.into[0]))
        if across := mark.across if mark else nodes.get(name):
            return part.changed(value=gain, pins=part.pins | dict(zip(("control+", "control-"), across, strict=True)))
    return part


def with_controls(circuit: Circuit) -> Circuit:
    """A source whose expression names nothing in the circuit keeps just its text."""
    return circuit.changed(parts=tuple(_tied(part, circuit) for part in circuit.parts))
