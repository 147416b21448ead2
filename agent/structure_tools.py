"""Tools for what is in a circuit and how it is wired."""

from dataclasses import replace
from pathlib import Path

from ..tools import blocks, checks, topology
from ..tools.circuit import GROUND, KINDS, Circuit
from ..tools.circuit.model import Topic
from ..tools.circuit.names import listed
from ..tools.circuit.spice_writer import write_netlist
from .mentions import Unclear
from .targets import Target, net_words, plural, sentence, value_words, with_article
from .toolbox import Finding, Upload

Kinds = frozenset[str] | None
_WIRING: tuple[Topic, ...] = ("wiring", "presence", "name")
_MOST_LISTED = 30


def _some(names: list[str]) -> str:
    rest = len(names) - _MOST_LISTED
    return listed(names[:_MOST_LISTED] + [f"{rest} more"] * (rest > 0))


def _of_kinds(circuit: Circuit, names: list[str], kinds: Kinds) -> list[str]:
    wanted = set(topology.parts_of_kind(circuit, kinds) if kinds else names)
    return [name for name in names if name in wanted]


def _involving(*targets: Target) -> list[str]:
    return [target.part for target in targets if target.part]


def _require_ground(circuit: Circuit, *targets: Target) -> None:
    if any(target.net == GROUND for target in targets) and GROUND not in circuit.nets:
        raise Unclear("No net is marked as ground in this circuit. Which net do you mean?")


def find_parts(uploads: list[Upload], kinds: Kinds, noun: str, give: str) -> Finding:
    """`give` is "count", "names" or "any"."""
    circuit = uploads[-1].circuit
    names = _of_kinds(circuit, list(circuit.by_name), kinds)
    text = f"There {'is' if len(names) == 1 else 'are'} {len(names) or 'no'} {plural(noun, len(names))}"
    value = {"count": len(names), "names": names, "any": bool(names)}[give]
    rests_on: tuple[Topic, ...] = ("presence", "kind") if kinds else ("presence",)
    return Finding(
        value,
        f"{text}: {_some(names)}." if names else f"{text}.",
        parts=names,
        rests_on=rests_on,
        local=False,
    )


def count_structure(uploads: list[Upload], what: str) -> Finding:
    """`what` is "node", "branch" or "loop"."""
    circuit = uploads[-1].circuit
    count, note = {
        "node": (len(circuit.nets), ", ground included" * (GROUND in circuit.nets)),
        "branch": (topology.branches(circuit).number_of_edges(), ", counting each two-terminal part as one"),
        "loop": (topology.count_loops(circuit), ""),
    }[what]
    noun = plural("independent loop" if what == "loop" else what, count)
    return Finding(count, f"The circuit has {count} {noun}{note}.", rests_on=("wiring", "presence"), local=False)


def list_nets(uploads: list[Upload], of: Target | None = None) -> Finding:
    circuit = uploads[-1].circuit
    if of is None:
        nets = list(circuit.nets)
        return Finding(nets, f"The nets are {_some(nets)}.", rests_on=_WIRING, local=False)
    nets = of.nets(circuit)
    return Finding(
        nets, f"{of} is on {listed(map(net_words, nets))}.", "", _involving(of), nets, (*_WIRING, "polarity")
    )


def describe(uploads: list[Upload]) -> Finding:
    circuit = uploads[-1].circuit
    groups = [
        f"{len(names)} {plural(KINDS[family].noun, len(names))} ({_some(names)})"
        for family, names in topology.count_kinds(circuit).items()
    ]
    text = f"The circuit has {listed(groups)}, on {len(circuit.nets)} nets."
    topics: tuple[Topic, ...] = (*_WIRING, "kind", "value", "polarity")
    return Finding(None, text, rests_on=topics, local=False, assumptions=circuit.notes)


def identify(uploads: list[Upload], part: str, kinds: Kinds = None) -> Finding:
    circuit = uploads[-1].circuit
    found = circuit.by_name[part]
    text = f"{part} is {with_article(KINDS[found.kind].noun)}" + (
        f" ({shown})." if (shown := value_words(found)) else "."
    )
    finding = Finding(found.kind, text, parts=[part], rests_on=("kind", "name", "presence"))
    if kinds is None:
        return finding
    fits = bool(_of_kinds(circuit, [part], kinds))
    return replace(finding, value=fits, text=f"{'Yes' if fits else 'No'}, {text}")


def value_of(uploads: list[Upload], part: str, unit: str = "") -> Finding:
    found = uploads[-1].circuit.by_name[part]
    if unit not in ("", KINDS[found.kind].unit):
        raise Unclear(
            f"{part} is {with_article(KINDS[found.kind].noun)}, so it has no value in {unit}. What did you mean?"
        )
    if (shown := value_words(found)) is None:
        raise Unclear(f"I find no value written for {part}. You can give it, as in “{part} is 4.7k”.")
    value, unit = (shown, "") if found.value is None else (found.value, KINDS[found.kind].unit)
    return Finding(value, f"{part} is {shown}.", unit, [part], rests_on=("value", "name"))


def connected(uploads: list[Upload], first: Target, second: Target) -> Finding:
    circuit = uploads[-1].circuit
    _require_ground(circuit, first, second)
    shared = [net for net in first.nets(circuit) if net in second.nets(circuit)]
    if not shared:
        text = f"No, {first} is not connected to {second}."
        if route := topology.path(circuit, first.nets(circuit), second.nets(circuit)):
            text += f" The shortest way between them goes through {listed(route)}."
    elif first.part and second.part:
        only_rails = all(topology.is_rail(circuit, net) for net in shared)
        text = f"Yes, {first} is connected to {second}, {'but only ' * only_rails}at {listed(map(net_words, shared))}."
    else:
        text = f"Yes, {first} is connected to {second}."
    pin_doubts: tuple[Topic, ...] = ("polarity", "kind") if first.pin or second.pin else ()
    nets = shared or [net for target in (first, second) if not target.is_whole_part for net in target.nets(circuit)]
    return Finding(bool(shared), text, parts=_involving(first, second), nets=nets, rests_on=_WIRING + pin_doubts)


def neighbours(uploads: list[Upload], of: Target, kinds: Kinds = None, give: str = "names") -> Finding:
    circuit = uploads[-1].circuit
    _require_ground(circuit, of)
    on_net = {
        net: _of_kinds(circuit, [name for name in topology.parts_on(circuit, net) if name != of.part], kinds)
        for net in of.nets(circuit)
    }
    names = list(dict.fromkeys(name for found in on_net.values() for name in found))
    groups = [
        f"{_some(found)} (at {net_words(net)})" if of.part else _some(found) for net, found in on_net.items() if found
    ]
    text = f"{of} is connected to {', and to '.join(groups) or ('no part of that kind' if kinds else 'nothing')}."
    rests_on = _WIRING + (("polarity",) if of.pin else ()) + (("kind",) if kinds else ())
    value = len(names) if give == "count" else names
    return Finding(
        value,
        f"{len(names)}. {sentence(text)}" if give == "count" else sentence(text),
        parts=_involving(of) + names,
        nets=list(on_net),
        rests_on=rests_on,
    )


def between(uploads: list[Upload], first: Target, second: Target, kinds: Kinds = None) -> Finding:
    circuit = uploads[-1].circuit
    _require_ground(circuit, first, second)
    mine, theirs = first.nets(circuit), second.nets(circuit)
    found = (name for a in mine for b in theirs if a != b for name in topology.between(circuit, a, b))
    names = _of_kinds(circuit, [name for name in dict.fromkeys(found) if name not in (first.part, second.part)], kinds)
    text = f"Directly between {first} and {second} there {'are' if len(names) > 1 else 'is'} {_some(names)}."
    return Finding(names, text, parts=names + _involving(first, second), nets=mine + theirs, rests_on=_WIRING)


def arranged(uploads: list[Upload], how: str, parts: list[str], kinds: Kinds = None) -> Finding:
    """`how` is "series" or "parallel". For one part, what it is so with; for more, whether they all are."""
    circuit = uploads[-1].circuit
    found = (topology.in_series if how == "series" else topology.in_parallel)(circuit, parts[0])
    if len(parts) == 1:
        found = _of_kinds(circuit, found, kinds)
        return Finding(found, f"{parts[0]} is in {how} with {_some(found)}.", parts=parts + found, rests_on=_WIRING)
    holds = set(parts[1:]) <= set(found)
    text = f"Yes, {listed(parts)} are in {how}." if holds else f"No, {listed(parts)} are not in {how}."
    return Finding(holds, text, parts=parts, rests_on=_WIRING)


def find_path(uploads: list[Upload], first: Target, second: Target, give: str = "names") -> Finding:
    circuit = uploads[-1].circuit
    _require_ground(circuit, first, second)
    route = topology.path(circuit, first.nets(circuit), second.nets(circuit))
    text = f"No path leads from {first} to {second}."
    if route is not None:
        text = (
            f"From {first} to {second} the path goes through {listed(route)}."
            if route
            else f"{first} and {second} share a net."
        )
    value = route is not None if give == "any" else route or []
    return Finding(value, text, parts=_involving(first, second) + (route or []), rests_on=_WIRING, local=False)


def check_rules(uploads: list[Upload]) -> Finding:
    found = checks.check(uploads[-1].circuit)
    text = " ".join(finding.message for finding in found[:_MOST_LISTED])
    clean = "I find no dangling pin, shorted part, missing ground, floating net or source loop."
    parts = [name for finding in found for name in finding.parts]
    return Finding(None, text or clean, parts=parts, rests_on=("wiring", "presence"), local=False)


def find_blocks(uploads: list[Upload]) -> Finding:
    found = blocks.find_blocks(uploads[-1].circuit)[:_MOST_LISTED]
    names = listed(f"{with_article(block.name)} ({listed(block.parts)})" for block in found)
    summary = describe(uploads)
    text = f"I recognise {names}." if found else f"I recognise no standard block. {summary.text}"
    return replace(summary, text=text, parts=[name for block in found for name in block.parts])


def netlist(uploads: list[Upload]) -> Finding:
    return replace(describe(uploads), text=write_netlist(uploads[-1].circuit))


def compare(uploads: list[Upload], asks_same: bool = True) -> Finding:
    from ..tools.comparison import diff  # slow to import, and most questions do not need it

    if len(uploads) < 2:
        raise Unclear("I have only one circuit. Upload the one to compare it with.")
    first, second = (upload.circuit for upload in uploads[-2:])
    found = diff(first, second).differences
    names = f"{Path(first.source).name} (first) and {Path(second.source).name} (second)"
    text = (
        f"{names} differ. {' '.join(d.message for d in found[:_MOST_LISTED])}"
        if found
        else f"{names} are the same circuit."
    )
    text = text if not asks_same else f"{'No' if found else 'Yes'}, {text}"
    earlier_doubts = tuple(f"In the first: {doubt.message}" for doubt in first.doubts)
    parts = [difference.second for difference in found if difference.second]
    return replace(
        describe(uploads), value=bool(found) != asks_same, text=text, parts=parts, assumptions=earlier_doubts
    )
