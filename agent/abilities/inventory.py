"""Tools for what is in a circuit."""

import re
from math import isclose
from typing import Literal

from ...tools import topology
from ...tools.circuit import GROUND, KINDS, Part
from ...tools.circuit.model import Topic
from ...tools.circuit.names import listed, some
from ..targets import Sort, Target, Unclear, description, plural, value_words, with_article
from ..toolbox import Bench, Finding, tool

Give = Literal["names", "count", "any"]
_PARAMETERS = {
    "beta|β|hfe|bf|current gain": ("beta", "bf"), "thresh|vt": ("vto",), "/|aspect": ("w/l",), "width": ("w",),
    "length": ("l",), "saturation": ("is",), "early": ("vaf", "va"), "breakdown|zener": ("bv",), "emission": ("n",),
    "position|wiper": ("position",),
}  # fmt: skip


def given_as(names: list[str], give: Give) -> list[str] | int | bool:
    return {"count": len(names), "names": names, "any": bool(names)}[give]


def _within(part: Part, equal: float | None, above: float | None, below: float | None) -> bool:
    if part.value is None:
        return equal is above is below is None
    is_equal = equal is None or isclose(part.value, equal)
    return is_equal and (above is None or part.value > above) and (below is None or part.value < below)


@tool
def find_parts(
    bench: Bench, sort: Sort = Sort(), give: Give = "names",  # noqa: B008
    equal: float | None = None, above: float | None = None, below: float | None = None,
) -> Finding:  # fmt: skip
    """List or count the parts of a sort, perhaps only those with a value equal to, above or below a number."""
    names = [part.name for part in bench.circuit.parts if sort.holds(part) and _within(part, equal, above, below)]
    by_value = not equal is above is below is None
    noun = f"{'such ' * by_value}{plural(sort.noun, len(names))}"
    text = f"There {'is' if len(names) == 1 else 'are'} {len(names) or 'no'} {noun}{f': {some(names)}' * bool(names)}."
    matters: dict[Topic, object] = {"presence": True, "kind": sort.kinds, "value": by_value}
    rests_on: tuple[Topic, ...] = tuple(topic for topic in matters if matters[topic])
    return Finding(given_as(names, give), text, parts=names, rests_on=rests_on, local=False)


@tool
def count_structure(bench: Bench, what: Literal["node", "branch", "loop"], with_ground: bool = True) -> Finding:
    """Count the nodes, the branches or the independent loops."""
    circuit = bench.circuit
    if what == "loop":
        count, note = topology.count_loops(circuit), ""
    elif what == "branch":
        count, note = topology.branches(circuit).number_of_edges(), ", counting each two-terminal part as one"
    elif with_ground:
        count, note = len(circuit.nets), ", ground included" * (GROUND in circuit.nets)
    else:
        count, note = len(circuit.nets.keys() - {topology.reference_net(circuit)}), ", besides the reference"
    noun = plural("independent loop" if what == "loop" else what, count)
    return Finding(count, f"The circuit has {count} {noun}{note}.", rests_on=("wiring", "presence"), local=False)


@tool
def identify(bench: Bench, of: Target, give: Literal["kind", "name"] = "kind") -> Finding:
    """What a part is."""
    part = of.whole(bench.circuit)
    if give == "name":
        text = f"That is {part.name}, {description(bench.circuit, part)}."
        return Finding(part.name, text, parts=[part.name], rests_on=("name", "value"))
    shown = f" ({words})" if (words := value_words(part)) else ""
    text = f"{part.name} is {with_article(KINDS[part.kind].noun)}{shown}"
    text += ", which stands for an op-amp" * part.stands_for_opamp
    return Finding(part.kind, f"{text}.", parts=[part.name], rests_on=("kind", "name", "presence"))


@tool
def parameter_of(bench: Bench, of: Target, name: str) -> Finding:
    """A number that the circuit gives for a part or its model, such as beta, vto or w/l."""
    part = of.whole(bench.circuit)
    given = (part.model_parameters or {}) | part.parameters
    given |= {"w/l": given["w"] / given["l"]} if given.get("w") and given.get("l") else {}
    keys = next((keys for words, keys in _PARAMETERS.items() if re.search(words, name, re.I)), (name.lower(),))
    if (value := next((given[key] for key in keys if key in given), None)) is None:
        raise Unclear(f"This circuit gives no {name} for {part.name}. It gives {listed(given)}.")
    return Finding(float(value), f"{value:g} is {part.name}'s {name}.", parts=[part.name], rests_on=("value", "name"))


@tool
def value_of(bench: Bench, of: Target) -> Finding:
    """A part's written value or model."""
    circuit = bench.circuit
    if of.net in circuit.rails:
        return Finding(volts := circuit.rails[of.net], f"Net {of.net} is at {volts:g} V.", "V", nets=[of.net])
    part = of.whole(circuit)
    if (shown := value_words(part)) is None:
        raise Unclear(f"I find no value written for {part.name}. You can give it, as in “{part.name} is 4.7k”.")
    value, unit = (shown, "") if part.value is None else (part.value, KINDS[part.kind].unit)
    return Finding(value, f"{part.name} is {shown}.", unit, [part.name], rests_on=("value", "name"))
