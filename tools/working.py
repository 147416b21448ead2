"""The working that a student would write: series and parallel reductions, and node equations."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from .circuit import KINDS, Circuit, Part
from .circuit.values import engineering
from .topology import reference_net, terminals

MAX_PARTS = 40


@dataclass(frozen=True)
class _Group:
    name: str
    ohms: float
    nets: frozenset[str]


def _next_pair(groups: list[_Group], kept: Collection[str]) -> tuple[_Group, _Group, bool] | None:
    """Two groups that combine, and whether they are in series."""
    by_nets, on_net = defaultdict(list), defaultdict(list)
    for group in groups:
        by_nets[group.nets].append(group)
        for net in group.nets:
            on_net[net].append(group)
    parallel = ((same[0], same[1], False) for same in by_nets.values() if len(same) > 1)
    series = ((met[0], met[1], True) for net, met in on_net.items() if len(met) == 2 and net not in kept)
    return next(parallel, None) or next(series, None)


def reductions(circuit: Circuit, port: Collection[str] = ()) -> tuple[list[str], bool]:
    """Each step that combines two resistances, and whether just one is left. The `port` nets are never absorbed."""
    resistors = [p for p in circuit.parts if KINDS[p.kind].spice == "R" and p.value and len(set(p.nets)) == 2]
    kept = {*port, *circuit.rails, *(net for part in circuit.parts if part not in resistors for net in part.nets)}
    groups, lines = [_Group(p.name, p.value or 0, frozenset(p.nets)) for p in resistors], []
    while pair := _next_pair(groups, kept):
        first, second, in_series = pair
        total, sign = first.ohms + second.ohms, " + " if in_series else " ∥ "
        ohms, nets = (total, first.nets ^ second.nets) if in_series else (first.ohms * second.ohms / total, first.nets)
        whole = _Group(f"({first.name}{sign}{second.name})", ohms, nets)
        values = sign.join(engineering(group.ohms, "Ω") for group in (first, second))
        lines.append(
            f"In {'series' if in_series else 'parallel'}: {whole.name[1:-1]} = {values} = {engineering(ohms, 'Ω')}"
        )
        groups = [group for group in groups if group is not first and group is not second] + [whole]
    return lines, len(groups) == 1


def _drop(first: str, second: str, reference: str) -> str:
    if reference in (first, second):
        return f"V({first})" if second == reference else f"−V({second})"
    return f"(V({first}) − V({second}))"


def _leaving(part: Part, pin: str, reference: str) -> str:
    """The DC current out of a net into this pin, as a signed term."""
    if len(terminals(part)) != 2:
        return f"+ I({part.name},{pin})"
    is_first = pin == part.pin_order[0]
    if KINDS[part.kind].spice == "R":
        here, there = part.nets if is_first else part.nets[::-1]
        return f"+ {_drop(here, there, reference)}/{engineering(part.value, 'Ω') if part.value else part.name}"
    is_known = part.kind == "current_source" and part.value is not None
    return f"{'+' if is_first else '−'} {engineering(part.value or 0, 'A') if is_known else f'I({part.name})'}"


def node_equations(circuit: Circuit) -> list[str]:
    """At DC: what each voltage source and inductor fixes, then the currents out of every other net."""
    reference = reference_net(circuit)
    lines = [f"V({net}) = {engineering(volts, 'V')}" for net, volts in circuit.rails.items()]
    fixed = {reference, *circuit.rails}
    for part in circuit.parts:
        if part.kind in ("voltage_source", "battery", "inductor") and (
            part.value is not None or part.kind == "inductor"
        ):
            volts = 0 if part.kind == "inductor" else part.value or 0
            lines.append(
                f"{part.name} fixes {_drop(part.nets[0], part.nets[1], reference)} = {engineering(volts, 'V')}"
            )
            fixed |= set(part.nets) if reference in part.nets and part.kind != "inductor" else set()
    for net, pins in circuit.nets.items():
        parts = ((circuit.by_name[name], pin) for name, pin in pins if not pin.startswith(("control", "sense")))
        terms = [_leaving(part, pin, reference) for part, pin in parts if part.family != "capacitor"]
        if terms and net not in fixed:
            lines.append(f"Currents out of net {net}: {' '.join(terms).removeprefix('+ ')} = 0")
    return lines
