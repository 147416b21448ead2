"""What to measure, and where that is in the circuit when the question leaves it unsaid."""

from typing import Literal

from pydantic import ConfigDict

from ...tools import topology
from ...tools.circuit import GROUND, Circuit, Part
from ...tools.circuit.model import Frozen
from ...tools.circuit.names import listed
from ...tools.spice.probes import Current, Probe, Voltage
from ..answer import Result, Value
from ..landmarks import load_of, output_net
from ..targets import Target, Unclear, net_words
from ..toolbox import Finding

Quantity = Literal[
    "voltage", "current", "power", "energy", "charge", "region", "resistance", "thevenin", "open_voltage", "norton",
    "best_load", "best_power", "impedance", "reactance", "gain", "phase", "cutoff", "bandwidth", "resonance", "quality",
    "time_constant", "frequency", "period", "capacitance", "inductance",
]  # fmt: skip
Statistic = Literal["ac", "peak", "rms", "mean", "ripple", "when"]


class Query(Frozen):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)

    quantity: Quantity
    """At DC unless a frequency, a time or a statistic is given. `open_voltage` is the Thévenin voltage."""
    of: Target | None = None
    """A voltage's + side, a current's part, or a response's output. By default the output, or the only source."""
    to: Target | None = None
    """A voltage's − side or a port's second net. By default ground."""
    source: Target | None = None
    """The input of a response or step; or the net from which a current counts as positive."""
    seen: Target | None = None
    """The load or source from whose terminals a resistance, impedance or equivalent is seen."""
    of_current: bool = False
    """For a response: that of the current through `of`."""
    hertz: float | None = None
    seconds: float | None = None
    time_constants: float | None = None
    statistic: Statistic | None = None
    """`when` is the time at which it reaches `level`, or that `share` of its final or, if falling, its first value."""
    level: float | None = None
    share: float | None = None
    from_share: float | None = None
    """For a rise time: the share from which the time is counted."""
    step: float | None = None
    """The level that the input jumps to at t = 0, from `before`."""
    before: float | None = None
    switches: dict[str, bool] = {}
    """Those that close (true) or open (false) at t = 0."""
    sense: Literal["absorbed", "delivered"] | None = None
    edge: Literal["lower", "upper"] | None = None
    db: bool = False
    radians: bool = False

    @property
    def is_timed(self) -> bool:
        return self.seconds is not None or self.time_constants is not None or self.statistic not in (None, "ac")


def simulated(value: Value, unit: str, text: str, query: Query, assumptions: tuple[str, ...], *also: Result) -> Finding:
    targets = [target for target in (query.of, query.to, query.seen) if target]
    parts, nets = [t.part for t in targets if t.part], [t.net for t in targets if t.net]
    topics = "presence", "kind", "value", "polarity", "wiring"
    return Finding(value, text, unit, parts, nets, topics, False, assumptions, also)


def only_source(circuit: Circuit) -> Part:
    sources = list(filter(topology.is_source, circuit.parts))
    if len(sources) != 1:
        options = f"Do you mean {listed((part.name for part in sources[:8]), 'or')}?" if sources else "Name a part."
        raise Unclear(f"I cannot tell which part you mean. {options}")
    return sources[0]


def two_terminal(circuit: Circuit, target: Target) -> Part:
    part = target.whole(circuit)
    if len(topology.terminals(part)) != 2:
        raise Unclear(f"{part.name} has more than two pins. Which do you mean: {listed(part.pin_order, 'or')}?")
    return part


def across(part: Part) -> tuple[str, str]:
    """Its nets, with ground last unless the part has a + side."""
    first, second = part.nets[:2]
    return (second, first) if first == GROUND and "p" not in part.pins else (first, second)


def one_net(circuit: Circuit, target: Target) -> str:
    """A part with one end grounded stands for its other end."""
    nets = target.nets(circuit)
    nets = [net for net in nets if net != GROUND] or nets
    if len(nets) > 1:
        raise Unclear(f"{target} touches {listed(map(net_words, nets))}. Which do you mean?")
    return nets[0]


def voltage_probe(circuit: Circuit, query: Query) -> Voltage:
    of = query.of or Target(net=output_net(circuit))
    if of.is_whole_part and not query.to:
        part = of.whole(circuit)
        is_transistor = len(part.pins) > 2 and part.pin_order[0] in ("collector", "drain")
        return Voltage(part.nets[0], part.nets[2]) if is_transistor else Voltage(*across(two_terminal(circuit, of)))
    return Voltage(one_net(circuit, of), one_net(circuit, query.to) if query.to else GROUND)


def _carrier(circuit: Circuit, query: Query) -> Target:
    """The part that a question about a current means."""
    ends = [end for end in (query.source, query.of, query.to) if end and not end.is_whole_part]
    if query.of and query.of.part:
        return query.of
    if len(ends) > 1:
        names = topology.between(circuit, one_net(circuit, ends[0]), one_net(circuit, ends[-1]))
    elif end := query.of or query.source:
        if end.part:
            return end
        names = [
            name for name in topology.parts_on(circuit, end.net or "") if topology.is_source(circuit.by_name[name])
        ]
        names = names or (
            [load.name] if (load := load_of(circuit)) and end.net in load.nets and end.net != GROUND else []
        )
    else:
        names = [only_source(circuit).name]
    if len(names) != 1:
        raise Unclear("A net has no single current. Through which part do you want it?")
    return Target(names[0])


def current_probe(circuit: Circuit, query: Query) -> tuple[Current, bool]:
    """The current, and whether the question gave it a direction."""
    if query.step is not None and query.source and query.source.is_whole_part and query.of:
        query = query.changed(source=None)  # it names what steps, not a direction
    carrier = _carrier(circuit, query)
    part = circuit.part(carrier.part or "")
    if carrier.pin or part.pin_order[0] in ("collector", "drain"):
        return Current(part.name, carrier.pin or part.pin_order[0]), bool(query.source and query.source == carrier)
    ends = two_terminal(circuit, carrier).nets[:2]
    for side, end in enumerate((query.source or (query.of if query.to and query.of != carrier else None), query.to)):
        if end and end != Target(part.name):
            touched = [net for net in end.nets(circuit) if net in ends]
            if len(touched) != 1:
                raise Unclear(f"{part.name} does not touch {end} at just one end. Which way do you mean?")
            return Current(part.name, part.pin_order[ends.index(touched[0]) ^ side]), True
    return Current(part.name, part.pin_order[part.family == "voltage_source"]), False


def probe_of(circuit: Circuit, query: Query) -> Probe:
    if query.quantity == "current":
        return current_probe(circuit, query)[0]
    if query.of_current:
        return current_probe(circuit, Query(quantity="current", of=query.of))[0]
    return voltage_probe(circuit, query)


def words_for(circuit: Circuit, probe: Probe) -> str:
    """the voltage at net out; the current down through R1"""
    if isinstance(probe, Voltage):
        against = f", relative to {net_words(probe.reference)}," * (probe.reference != GROUND)
        return f"the voltage at {net_words(probe.net)}{against}"
    part = circuit.part(probe.part)
    if len(topology.terminals(part)) != 2:
        return f"the current into {Target(part.name, probe.pin)}"
    return f"the current through {part.name} from {net_words(part.pins[probe.pin or part.pin_order[0]])}"
