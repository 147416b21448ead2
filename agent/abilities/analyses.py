"""Tools that simulate."""

from collections import Counter
from dataclasses import replace
from typing import Literal

from ...tools import blocks, spice, topology, working
from ...tools.circuit import KINDS, Circuit
from ...tools.circuit.names import listed
from ...tools.circuit.values import engineering
from ...tools.edits import Edit, applied
from ...tools.errors import CannotSimulate
from ..answer import Plot
from ..memory import Upload
from ..targets import Sort, Target, Unclear, plural
from ..toolbox import Bench, Finding, tool
from . import ac, ports, timed
from .inventory import value_of
from .measuring import is_at_dc, measured
from .query import Quantity, Query, probe_of, simulated

_MOST_COMPARED, _MOST_AT_DC, _MOST_POINTS = 60, 1000, 600
_COMBINED: dict[str, Quantity] = {"resistor": "resistance", "capacitor": "capacitance", "inductor": "inductance"}


def _number(finding: Finding) -> float:
    if isinstance(finding.value, bool) or not isinstance(finding.value, int | float):
        raise CannotSimulate(finding.text)
    return finding.value


@tool
def measure(bench: Bench, query: Query) -> Finding:
    """Simulate, and give one quantity."""
    return measured(bench.upload, query)


@tool
def rank(
    bench: Bench, pick: Literal["most", "least", "total"], query: Query | None = None, sort: Sort = Sort(),  # noqa: B008
    among: list[Target] = [],  # noqa: B006
) -> Finding:  # fmt: skip
    """Which part of a sort, or `among`, has the most or least of a quantity; or its total.

    With no query, their written values are compared.
    """
    circuit = bench.circuit
    parts = [p for p in circuit.parts if sort.holds(p) and (len(p.pins) == 2 or (query and query.quantity == "power"))]
    if query and query.quantity in ("energy", "charge"):
        parts = [part for part in parts if part.family in ("capacitor", "inductor")[: 1 + (query.quantity == "energy")]]
    targets = among or [Target(part.name) for part in parts if query or part.value is not None]
    if query and len(targets) > (most := _MOST_AT_DC if is_at_dc(circuit, query) else _MOST_COMPARED):
        raise CannotSimulate(f"I compare that for at most {most} parts.")
    found = {t: measured(bench.upload, query.changed(of=t)) if query else value_of(bench, t) for t in targets}
    if query and query.quantity == "power" and not among and not sort.kinds:  # those that deliver would cancel the rest
        signed = query.changed(sense=query.sense or "absorbed")
        found = {t: f for t in targets if _number(f := measured(bench.upload, signed.changed(of=t))) > 0}
    if len({finding.unit for finding in found.values()}) != 1:
        raise Unclear("Which sort of part do you mean?" if found else f"I find no {plural(sort.noun)} to compare.")
    sizes, first = {target: _number(finding) for target, finding in found.items()}, next(iter(found.values()))
    names, what = [target.part for target in sizes if target.part], query.quantity if query else "value"
    if pick == "total":
        text = f"{engineering(total := sum(sizes.values()), first.unit)} is the total {what} of {listed(names[:30])}."
        return replace(first, value=total, text=text, parts=names, also=(), local=False)
    best = (max if pick == "most" else min)(sizes.values())
    winners = [
        target.part or target.net or "" for target, size in sizes.items() if abs(size - best) <= 1e-6 * abs(best)
    ]
    claim = f"{'has' if len(winners) == 1 else 'have'} the {'highest' if pick == 'most' else 'lowest'} {what}"
    text = f"{listed(winners)} {claim}, {engineering(best, first.unit)}."
    value, parts = winners[0] if len(winners) == 1 else winners, [name for name in winners if name in circuit.by_name]
    return replace(first, value=value, unit="", text=text, parts=parts, nets=[], also=(), local=False)


@tool
def combine(bench: Bench, parts: list[Target]) -> Finding:
    """The one resistor, capacitor or inductor that could replace these."""
    circuit, chosen = bench.circuit, [target.whole(bench.circuit) for target in parts]
    names, families = [part.name for part in chosen], {part.family for part in chosen}
    uses = Counter(net for part in chosen for net in part.nets)
    ends = [net for net, count in uses.items() if count == 1 or len(circuit.nets[net]) > count]
    ends = list(uses) if len(uses) == 2 else ends
    if len(ends) != 2 or len(families) != 1 or not (quantity := _COMBINED.get(families.pop())):
        raise Unclear(f"{listed(names)} do not combine into one part. Between which two nets do you want to look?")
    query = Query(quantity=quantity, of=Target(net=ends[0]), to=Target(net=ends[1]))
    found = measured(Upload(Circuit(parts=tuple(chosen))), query)
    text = f"{engineering(_number(found), found.unit)} is the {quantity} of {listed(names)} together."
    return replace(found, text=text, parts=names)


@tool
def solve_for(bench: Bench, part: Target, query: Query, target: float) -> Finding:
    """The value of a part at which the query gives the target, in the query's own unit."""
    found = part.whole(bench.circuit)
    ignores_sign = query.quantity == "gain" and not query.db

    def given(value: float | None) -> Finding:
        return measured(bench.upload.edited(Edit(action="set", part=found.name, value=value)), query)

    def outcome(tried: Circuit) -> float:
        value = _number(given(tried.part(found.name).value))
        return abs(value) if ignores_sign else value

    value, unit = (
        spice.find_value(bench.circuit, found.name, outcome, abs(target) if ignores_sign else target),
        KINDS[found.kind].unit,
    )
    then = given(value)
    text = f"{found.name} must be {engineering(value, unit)}. Then: {then.text}"
    return replace(then, value=value, unit=unit, text=text, parts=[found.name, *then.parts], also=())


@tool
def balance(bench: Bench, part: Target | None = None) -> Finding:
    """Whether a Wheatstone bridge is balanced, or the value of one of its parts that balances it."""
    if not (bridge := blocks.find_bridge(bench.circuit)):
        raise CannotSimulate("I find no Wheatstone bridge in this circuit.")
    query = Query(quantity="voltage", of=Target(net=bridge.nets["a"]), to=Target(net=bridge.nets["b"]))
    if part:
        return solve_for(bench, part, query, 0)
    found = measured(bench.upload, query)
    supply = bench.upload.operating_point.voltage(bridge.nets["in"], bridge.nets["low"])
    is_balanced = abs(_number(found)) <= 1e-5 * abs(supply)
    return replace(found, value=is_balanced, unit="", text=f"{'Yes' if is_balanced else 'No'}. {found.text}")


@tool
def plot(
    bench: Bench, query: Query, sweep: Target | None = None, low: float | None = None, high: float | None = None
) -> Finding:
    """A Bode plot for a gain or phase. For a voltage or current, its waveform up to `high`, or a DC sweep of a part."""
    circuit = bench.circuit
    if query.quantity in ("gain", "phase", "cutoff", "bandwidth", "resonance"):
        if sweep:
            raise Unclear("I plot a response against frequency only. Would you like the Bode plot?")
        plots, assumptions = ac.bode(circuit, query, low, high)
        return replace(simulated(None, "", "Here is the Bode plot.", query, assumptions), plots=tuple(plots))
    if query.quantity not in ("voltage", "current"):
        raise Unclear("I can plot a voltage, a current, a gain or a phase. Which would you like?")
    probe = probe_of(circuit, query)
    if sweep:
        unit = KINDS[sweep.whole(circuit).kind].unit if sweep.part else "V"
        curve = spice.dc_sweep(
            circuit, name := sweep.part or sweep.net or "", probe, None if high is None else (low or 0, high)
        )
    else:
        curve, name, unit = timed.curve_of(circuit, query, probe, high or query.seconds), "Time", "s"
    every = -(-len(curve.x) // _MOST_POINTS) if not curve.period else -(-len(curve.x) // (8 * _MOST_POINTS))
    drawn = Plot(
        x_label=f"{name} ({unit})",
        y_label=f"{probe} ({probe.unit})",
        x=curve.x[::every].tolist(),
        y=curve.y[::every].tolist(),
    )
    span = " and ".join(engineering(float(end), probe.unit) for end in (curve.y.min(), curve.y.max()))
    text = f"Here is {probe} against {name if sweep else 'time'}. It stays between {span}."
    return replace(simulated(None, "", text, query, curve.assumptions), plots=(drawn,))


@tool
def formula(bench: Bench, query: Query) -> Finding:
    """A voltage, current or gain of a linear circuit, in letters."""
    from ...tools.formula import formula, transfer  # SymPy is slow to import

    circuit = bench.circuit
    if query.quantity not in ("voltage", "current", "gain") or query.is_timed:
        raise CannotSimulate(
            "I give formulas for steady voltages, currents and gains only. Ask for the number instead."
        )
    all_given = all(part.value is not None for part in circuit.parts if KINDS[part.kind].unit)
    found = str((transfer if query.quantity == "gain" else formula)(circuit, probe_of(circuit, query), all_given))
    return simulated(found, "", found, query, ())


@tool
def show_working(bench: Bench, query: Query | None = None) -> Finding:
    """The series and parallel reductions, or else the node equations and their solution, at DC."""
    circuit, port = bench.circuit, ()
    if len(circuit.parts) > working.MAX_PARTS:
        raise CannotSimulate(f"I show the working for circuits of up to {working.MAX_PARTS} parts.")
    if query and (
        query.hertz
        or query.is_timed
        or query.quantity in ("gain", "phase", "cutoff", "bandwidth", "resonance", "quality")
    ):
        raise CannotSimulate("I show the working at DC only. That result came from ngspice.")
    if query and query.quantity in ("resistance", "thevenin", "norton", "best_load"):
        *port, without = ports.port_of(circuit, query)
        for part in filter(topology.is_source, circuit.without(*without).parts):
            circuit = applied(
                circuit, Edit(action="short" if part.family == "voltage_source" else "remove", part=part.name)
            )[0]
        port, circuit = [circuit.net(net) for net in port], circuit.without(*without)
    lines, is_whole = working.reductions(circuit, port)
    if not (port and is_whole):
        point = bench.upload.operating_point
        volts = (
            f"V({net}) = {engineering(point.voltage(net), 'V')}" for net in bench.circuit.nets if net != point.reference
        )
        lines = lines * is_whole + [*working.node_equations(bench.circuit), f"So {listed(volts)}."]
    return simulated(
        None, "", "\n".join(lines) or "There is nothing to combine.", query or Query(quantity="voltage"), ()
    )
