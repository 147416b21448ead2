"""Build a deck with PySpice, from a fixed title, generated names and plain floats, and run it.

Pins that carry current get a zero-volt source in series, so that one mechanism gives the current into any pin
of any part in any analysis.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySpice.Spice.Netlist import Circuit as PySpiceCircuit

from ..circuit import GROUND, KINDS, Circuit, Part
from ..circuit.coupling import coupled_pairs
from ..circuit.names import listed
from ..circuit.spice_forms import Element, Forms
from ..errors import CannotSimulate, MissingValue
from ..topology import terminals
from .ngspice import Vectors, run_deck

_BLEED = 1e14  # ohms


def _sensed(part: Part, followed: set[str]) -> range:
    """A two-terminal part needs one sensor, and a plain resistor none unless a source follows it.

    Any parameter, such as `m` or `swept`, means that a resistor's current is not its voltage over its value.
    """
    if part.kind == "resistor" and part.value and not part.parameters and part.name not in followed:
        return range(0)
    return range(1 if len(terminals(part)) == 2 else 3 if part.kind == "opamp" else len(part.pins))


@dataclass(frozen=True)
class Traces:
    """The outcome of one analysis, by the circuit's own names. Each trace has a value for each point."""

    deck: "Deck"
    vectors: Vectors

    @property
    def swept(self) -> np.ndarray:
        return next(iter(self.vectors.values())).real

    def voltage(self, net: str, reference: str = GROUND) -> np.ndarray:
        def level(of: str) -> np.ndarray:
            return self.vectors.get(f"v({self.deck.nets[of]})", 0 * self.swept)

        return level(net) - level(reference)

    def current(self, name: str, pin: str | None = None) -> np.ndarray:
        """Into the pin; without one, into the first."""
        part = self.deck.circuit.by_name[name]
        number = part.pin_order.index(pin) if pin else 0
        if number in self.deck.sensed[name]:
            return self.vectors[f"i({self.deck.forms.sensor(name, number).lower()})"]
        if number == 0:
            return self.voltage(*part.nets) / (part.value or 1)
        return -self.current(name) if number == 1 else 0 * self.swept

    def tie_current(self, net: str) -> np.ndarray:
        """What a rail or a held net takes from the circuit."""
        return self.vectors[f"i(vtie{self.deck.nets[net]})"]


class Deck:
    def __init__(self, circuit: Circuit, held: Sequence[str] = (), bled: Sequence[str] = ()) -> None:
        """`held` nets are tied to ground, to give their islands a reference. `bled` ones start at 0 V."""
        self.circuit = circuit = circuit.unwound()
        self.nets = {net: f"n{i}" for i, net in enumerate(circuit.nets | circuit.rails)} | {GROUND: "0"}
        names = {part.name: f"p{i}" for i, part in enumerate(circuit.parts)}
        self.forms = Forms(names.__getitem__, self.nets.__getitem__)
        followed = {name for part in circuit.parts for name in part.followed}
        self.sensed = {part.name: _sensed(part, followed) for part in circuit.parts}
        elements = [element for part in circuit.parts for element in self.forms.elements(part, self.sensed[part.name])]
        self._refuse_what_is_lacking()
        for number, (first, second, coefficient) in enumerate(coupled_pairs(circuit)):
            elements.append(Element("K", str(number), [self.element(first), self.element(second)], repr(coefficient)))
        deck = PySpiceCircuit("wiresight")
        # The lines are finished, and an object for each would cost as much time as ngspice takes to solve them.
        deck.raw_spice = "\n".join(element.line() for element in elements)
        for net, volts in (dict.fromkeys(held, 0.0) | circuit.rails).items():
            deck.V(f"tie{self.nets[net]}", self.nets[net], "0", raw_spice=f"DC {volts!r}")
        for net in bled:
            deck.R(f"bleed{self.nets[net]}", self.nets[net], "0", _BLEED)
        for name, (kind, parameters) in self.forms.models.items():
            deck.model(name, kind, **{key: repr(value) for key, value in parameters.items()})
        self.text = "\n".join([str(deck), *self.forms.subcircuits.values()])

    def _refuse_what_is_lacking(self) -> None:
        if self.forms.unmodelled:
            raise CannotSimulate(f"I have no model for {listed(self.forms.unmodelled)}, so I cannot simulate this.")
        if missing := list(dict.fromkeys(self.forms.missing)):
            raise MissingValue(f"I need {listed(map(self._wanted, missing))}.", missing)

    def _wanted(self, name: str) -> str:
        part = self.circuit.by_name[name]
        if "switch" in part.kind:
            return f"to know whether {name} is open or closed"
        what = {"zener": "voltage", "transformer": "turns ratio"}.get(part.kind, "value")
        return f"the {'resistance' if part.kind in ('lamp', 'motor', 'speaker') else what} of {name}"

    def run(self, analysis: str) -> Traces:
        return Traces(self, run_deck(f"{self.text}\n.options reltol=1e-5\n{analysis}\n.end\n"))

    def element(self, name: str) -> str:
        """What the deck calls a part or a rail."""
        if name not in self.circuit.by_name:
            return f"Vtie{self.nets[name]}"
        return KINDS[self.circuit.by_name[name].kind].spice + self.forms.name_of(name)
