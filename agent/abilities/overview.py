"""Tools about the circuit as a whole."""

from dataclasses import replace
from pathlib import Path

from ...tools import blocks, checks, topology
from ...tools.circuit import KINDS
from ...tools.circuit.names import MOST_LISTED, listed, some
from ...tools.circuit.spice_writer import write_netlist
from ..targets import Target, Unclear, plural, with_article
from ..toolbox import Bench, Finding, tool
from .connections import neighbours


@tool
def describe(bench: Bench) -> Finding:
    """A summary of the parts."""
    circuit = bench.circuit
    groups = [
        f"{len(names)} {plural(KINDS[family].noun, len(names))} ({some(names)})"
        for family, names in topology.count_kinds(circuit).items()
    ]
    text = f"The circuit has {listed(groups)}, on {len(circuit.nets)} nets."
    topics = "wiring", "presence", "name", "kind", "value", "polarity"
    return Finding(None, text, rests_on=topics, local=False, assumptions=circuit.notes)


@tool
def check_rules(bench: Bench) -> Finding:
    """Look for wiring faults."""
    found = checks.check(bench.circuit)
    text = " ".join(finding.message for finding in found[:MOST_LISTED])
    clean = "I find no dangling pin, shorted part, missing ground, floating net or source loop."
    parts = [name for finding in found for name in finding.parts]
    return Finding(None, text or clean, parts=parts, rests_on=("wiring", "presence"), local=False)


@tool
def find_blocks(bench: Bench, of: Target | None = None) -> Finding:
    """The standard blocks, such as dividers, filters and amplifier stages: all, or those that a part belongs to."""
    found = [b for b in blocks.find_blocks(bench.circuit) if not of or of.part in b.parts][:MOST_LISTED]
    names = listed(f"{with_article(block.name)} ({listed(block.parts)})" for block in found)
    text = f"{of} is part of {names}." if of else f"I recognise {names}."
    if not found:
        facts = neighbours(bench, of) if of else describe(bench)
        text = f"I recognise no standard block{f' around {of}' * bool(of)}. {facts.text}"
    return replace(describe(bench), text=text, parts=[name for block in found for name in block.parts])


@tool
def netlist(bench: Bench) -> Finding:
    """The circuit as SPICE text."""
    return replace(describe(bench), text=write_netlist(bench.circuit))


@tool
def compare(bench: Bench) -> Finding:
    """Whether the last two uploads are the same circuit, and how they differ."""
    from ...tools.comparison import diff  # slow to import, and most questions do not need it

    if len(bench.held) < 2:
        raise Unclear("I have only one circuit. Upload the one to compare it with.")
    first, second = bench.shelf.corrected(bench.held[-2]).circuit, bench.circuit
    found = diff(first, second).differences
    names = f"{Path(first.source).name} (first) and {Path(second.source).name} (second)"
    changes = " ".join(difference.message for difference in found[:MOST_LISTED])
    text = f"No, {names} differ. {changes}" if found else f"Yes, {names} are the same circuit."
    earlier_doubts = tuple(f"In the first: {doubt.message}" for doubt in first.doubts)
    parts = [difference.second for difference in found if difference.second]
    return replace(describe(bench), value=not found, text=text, parts=parts, assumptions=earlier_doubts)
