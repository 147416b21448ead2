"""What to measure."""

import re
from dataclasses import dataclass
from typing import ClassVar

from ..circuit import GROUND, Circuit
from ..circuit.names import listed
from ..errors import NotInCircuit
from ..topology import terminals


@dataclass(frozen=True)
class Voltage:
    net: str
    reference: str = GROUND
    unit: ClassVar[str] = "V"

    def __str__(self) -> str:
        return f"V({self.net})" if self.reference == GROUND else f"V({self.net},{self.reference})"


@dataclass(frozen=True)
class Current:
    """Into that pin of the part; without one, into its first pin."""

    part: str
    pin: str | None = None
    unit: ClassVar[str] = "A"

    def on_coil(self, circuit: Circuit) -> "Current":
        """The same current, as it is named once the circuit is `unwound`."""
        part = circuit.part(self.part)
        if self.pin and self.pin not in part.pins:
            raise NotInCircuit(f"{part.name} has no {self.pin} pin; it has {listed(part.pin_order)}.")
        if not part.coils:
            return Current(part.name, self.pin)
        coil, end = divmod(part.pin_order.index(self.pin or "p1"), 2)
        return Current(part.coils[coil].name, "ab"[end])

    def __str__(self) -> str:
        return f"I({self.part},{self.pin})" if self.pin else f"I({self.part})"


Probe = Voltage | Current


def read_probe(text: str, circuit: Circuit) -> Probe:
    """`V(out)`, `V(a,b)`, `V(R1)` for the voltage across a part, `I(R1)` or `I(Q1,base)`."""
    match = re.fullmatch(r"([vi])\((.+?)(?:,(.+))?\)", text.replace(" ", ""), re.IGNORECASE)
    if not match:
        raise NotInCircuit(f"{text} is not a probe: write V(net), V(net,net), V(part), I(part) or I(part,pin).")
    quantity, first, second = match.groups()
    if quantity in "iI":
        return Current(circuit.part(first).name, second and second.lower())
    try:
        return Voltage(circuit.net(first), circuit.net(second or GROUND))
    except NotInCircuit:
        parts = [part for part in circuit.unwound().parts if part.name.lower() == first.lower()]
        if second or not parts or len(terminals(parts[0])) != 2:
            raise
        return Voltage(*terminals(parts[0]))
