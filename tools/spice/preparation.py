"""Make a circuit solvable, or say in circuit terms why it is not.

ngspice exits 0 with a wrong number on most of what is caught here.
"""

from dataclasses import dataclass

import numpy as np

from ..checks import drives, islands, stiff_loops
from ..circuit import GROUND, Circuit
from ..circuit.coupling import impossibly_coupled
from ..circuit.names import is_supply, listed
from ..errors import CannotSimulate, MissingValue
from ..topology import is_source, parts_on, reference_net, terminals, unset_supplies
from .deck import Deck, Traces
from .probes import Current, Probe

_LOOP_BREAKER = 1e-7  # ohms
_RUNAWAY, _MOST_FROM_AN_OPAMP = 1e7, 1e4  # volts or amperes
_LEAK = 1e-10  # amperes: more than this through a held net is not rounding


@dataclass(frozen=True)
class Prepared:
    given: Circuit
    circuit: Circuit
    """Unwound."""
    deck: Deck
    reference: str
    """The net at 0 V."""
    floating: list[list[str]]
    """Islands: only voltages within one of them mean anything."""
    undivided: frozenset[str]
    """Parts in a loop with no resistance, whose shares of the current nothing decides."""
    assumptions: tuple[str, ...]

    def run(self, analysis: str) -> Traces:
        traces = self.deck.run(analysis)
        for nets in self.floating:
            if abs(traces.tie_current(nets[0])).max() > _LEAK:
                parts = listed(parts_on(self.circuit, *nets))
                raise CannotSimulate(f"Current is forced into net {listed(nets)} (at {parts}) and has no way out.")
        if not analysis.startswith(".ac"):
            self._refuse_runaway(traces)
        return traces

    def _refuse_runaway(self, traces: Traces) -> None:
        for part in self.circuit.parts:
            if part.kind == "opamp" and abs(traces.voltage(part.pins["out"])).max() > _MOST_FROM_AN_OPAMP:
                raise CannotSimulate(f"{part.name} saturates, and without its supplies I cannot say at what level.")
        if np.abs(list(traces.vectors.values())).max() < _RUNAWAY:
            return
        if parts := [name for name in self.circuit.by_name if abs(traces.current(name)).max() > _RUNAWAY]:
            raise CannotSimulate(f"Nothing limits the current through {listed(parts)}.")
        if nets := [net for net in self.circuit.nets if abs(traces.voltage(net)).max() > _RUNAWAY]:
            parts = listed(parts_on(self.circuit, *nets))
            raise CannotSimulate(
                f"Current has no way out of net {listed(nets)} (at {parts}), so its voltage runs away."
            )

    def trace(self, traces: Traces, probe: Probe) -> np.ndarray:
        """Raises CannotSimulate for a voltage or current that nothing in the circuit decides."""
        if isinstance(probe, Current):
            probe = probe.on_coil(self.given)
            self._require_current(probe.part)
            return traces.current(probe.part, probe.pin)
        named = map(self.circuit.net, (probe.net, probe.reference))
        net, reference = (self.reference if each == GROUND else each for each in named)
        self._require_voltage(net, reference)
        return traces.voltage(net, reference)

    def _require_voltage(self, net: str, reference: str) -> None:
        for nets in self.floating:
            if (net in nets) != (reference in nets):
                cut_off = net if net in nets else reference
                parts = listed(parts_on(self.circuit, cut_off))
                raise CannotSimulate(
                    f"Net {cut_off} (at {parts}) has no DC path to the rest, so nothing sets its voltage."
                )

    def _require_current(self, name: str) -> None:
        if name in self.undivided:
            raise CannotSimulate(
                f"{listed(sorted(self.undivided))} form a loop with no resistance: their shares are undecided."
            )


def _without_named_supplies(circuit: Circuit) -> Circuit:
    """A label such as +12V on a net that a drawn source feeds only names it."""
    sourced = {
        part.pins["p" if circuit.rails.get(part.pins["p"], 0) > 0 else "n"]
        for part in circuit.parts
        if part.family == "voltage_source"
    }
    if not sourced & circuit.rails.keys():
        return circuit
    return circuit.changed(rails={net: volts for net, volts in circuit.rails.items() if net not in sourced})


def _refuse_unpowered(circuit: Circuit, reference: str) -> None:
    if unknown := [net for net in unset_supplies(circuit) if net != reference]:
        raise MissingValue(f"I need the voltage of {listed(unknown)}.", unknown)
    if not circuit.rails and not any(p.family.endswith("_source") or p.parameters.get("ic") for p in circuit.parts):
        raise CannotSimulate("This circuit has no source or supply voltage, so nothing flows in it.")


def refuse_broken_ties(circuit: Circuit) -> None:
    for part in circuit.parts:
        for name in part.followed:
            if name not in circuit.by_name:
                raise CannotSimulate(f"{part.name} follows {name}, which is not in the circuit.")
    if coils := impossibly_coupled(circuit):
        raise CannotSimulate(f"No real coils are coupled as {listed(coils)} are; is a pair's K line missing?")


def _about_supplies(circuit: Circuit) -> list[str]:
    """Where there are sources as well, a supply's name might have meant the other thing."""
    fed = {net for part in circuit.parts if part.family == "voltage_source" for net in terminals(part)}
    if not any(part.value and is_source(part) for part in circuit.parts):
        return []
    return [
        f"{net} is an ideal supply." if net in circuit.rails else f"No source is connected straight to {net}."
        for net in circuit.nets
        if is_supply(net) and net not in fed
    ]


def _refuse_floating_inputs(circuit: Circuit, floating: list[list[str]]) -> None:
    for nets in floating:
        for name, pin in (pin for net in nets for pin in circuit.nets[net]):
            part = circuit.by_name[name]
            senses = pin.startswith(("gate", "in+", "in-", "control+", "control-", "trigger", "threshold", "sense"))
            if senses and (part.kind == "opamp" or not set(part.nets) <= set(nets)):
                net = part.pins[pin]
                raise MissingValue(
                    f"Nothing sets the voltage at {name}'s {pin} pin. I need the voltage of {net}.", [net]
                )


def _undivided(circuit: Circuit, at_dc: bool) -> frozenset[str]:
    loops = stiff_loops(circuit, at_dc)
    for loop in loops:
        if any(drives(circuit, name) for name in loop):
            what = f"{listed(loop)} form a loop with no resistance" if len(loop) > 1 else f"{loop[0]} is shorted out"
            raise CannotSimulate(f"{what}, so there is no {'DC ' * at_dc}solution.")
    return frozenset(name for loop in loops for name in loop)


def _with_loops_broken(circuit: Circuit) -> Circuit:
    """ngspice cannot start from a loop with no resistance, however harmless."""
    for loop in stiff_loops(circuit):
        passive = [name for name in loop if not drives(circuit, name)]
        circuit = circuit.with_parameters(passive[-1], rser=_LOOP_BREAKER)
    return circuit


def prepare(circuit: Circuit, at_dc: bool = True) -> Prepared:
    """Away from DC, capacitors conduct and inductors resist, so less is refused."""
    given, circuit, reference = circuit, _without_named_supplies(circuit.unwound()), reference_net(circuit)
    _refuse_unpowered(circuit, reference)
    refuse_broken_ties(circuit)
    undivided, groups = _undivided(circuit, at_dc), islands(circuit, at_dc)
    floating = [nets for nets in groups if reference not in nets]
    _refuse_floating_inputs(circuit, floating)
    held = [reference if reference in nets else nets[0] for nets in groups]
    bled = [] if at_dc else [nets[0] for nets in islands(circuit) if set(held).isdisjoint(nets)]
    deck = Deck(_with_loops_broken(circuit), held, bled)
    assumptions = deck.forms.assumptions + [
        f"Nothing is connected to the terminal {net}."
        for net in dict.fromkeys(circuit.net_labels.values())
        if len(circuit.nets.get(net, ())) == 1 and net not in circuit.rails and net != GROUND
    ]
    assumptions += _about_supplies(circuit)
    if reference != GROUND:
        assumptions.append(f"No ground is marked, so net {reference} is taken as 0 V.")
    return Prepared(given, circuit, deck, reference, floating, undivided, tuple(assumptions))
