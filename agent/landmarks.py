"""The places in a circuit that people name by their role: the output, the input, the load."""

import re

from ..tools import blocks, topology
from ..tools.circuit import GROUND, Circuit, Part
from ..tools.circuit.names import plain
from ..tools.errors import CannotSimulate
from ..tools.spice.sources import with_input
from .targets import Unclear

_OUTPUT, _INPUT = re.compile(r"v?(out|output)|vo|v0|uo"), re.compile(r"v?(in|input)|vi")


def _named(circuit: Circuit, form: re.Pattern[str]) -> str | None:
    marked = {mark.name: mark.across[0] for mark in circuit.marks if mark.across and mark.across[1] == GROUND}
    names = {net: net for net in circuit.nets} | circuit.net_labels | marked
    return next((net for name, net in names.items() if form.fullmatch(plain(name))), None)


def _only(parts: list[Part]) -> Part | None:
    return parts[0] if len(parts) == 1 else None


def load_of(circuit: Circuit) -> Part | None:
    named = [part for part in circuit.parts if re.fullmatch(r"[rz]_?l(oad)?|load", plain(part.name))]
    used = [part for part in circuit.parts if part.kind in ("lamp", "motor", "speaker")]
    out = _named(circuit, _OUTPUT)
    at_output = [circuit.by_name[name] for name in topology.between(circuit, out, GROUND)] if out else []
    return _only(named) or _only(used) or _only([part for part in at_output if part.family == "resistor"])


def output_net(circuit: Circuit) -> str:
    if net := _named(circuit, _OUTPUT):
        return net
    driven = {part.pins["out"] for part in circuit.parts if "out" in part.pins}
    driven |= {part.nets[0] for part in circuit.parts if part.stands_for_opamp}
    load = load_of(circuit)
    loaded = set(load.nets) - {GROUND} if load else set()
    for nets in (loaded, driven, {block.nets["out"] for block in blocks.find_blocks(circuit) if "out" in block.nets}):
        if len(nets) == 1:
            return nets.pop()
    raise Unclear("I cannot tell where the output is. Which net or part do you mean?")


def input_source(circuit: Circuit) -> Part | None:
    try:
        source = with_input(circuit)[1]
    except CannotSimulate:
        return None
    return circuit.by_name.get(source.name)


def input_net(circuit: Circuit) -> str:
    source = input_source(circuit)
    if net := _named(circuit, _INPUT) or (source and next((net for net in source.nets if net != GROUND), None)):
        return net
    raise Unclear("I cannot tell where the input is. Which net or source do you mean?")
