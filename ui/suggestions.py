"""First questions that fit a circuit."""

from ..tools.circuit import KINDS, Circuit
from ..tools.circuit.kinds import TRANSISTORS
from ..tools.edits import size_of
from ..tools.topology import is_source, parts_of_kind

_MOST = 4


def suggestions(circuit: Circuit, has_another: bool) -> list[str]:
    """A simulation is suggested only where the circuit is powered and has its values."""
    resistors, stores = parts_of_kind(circuit, ["resistor"]), parts_of_kind(circuit, ["capacitor", "inductor"])
    transistors, sources = parts_of_kind(circuit, TRANSISTORS), list(filter(is_source, circuit.parts))
    valued = [part for part in circuit.parts if KINDS[part.kind].spice in "RCLVI"]
    questions = ["Do the two circuits match?"] * has_another + ["What does this circuit do?"]
    if (sources or circuit.rails) and all(part.waveform or size_of(part) is not None for part in valued):
        questions += [f"What region is {name} in?" for name in transistors[:1]]
        if len(sources) == 1 and resistors and not transistors:
            questions += [f"Plot the frequency response across {name}." for name in stores[-1:]]
        if circuit.rails or any(source.value and not source.kind.startswith("ac_") for source in sources):
            questions += [f"What is the current through {name}?" for name in resistors[:1]]
            questions += ["Which resistor dissipates the most power?"] * (len(resistors) > 1)
    questions += [f"What is connected to {part.name}?" for part in circuit.parts[:1]]
    return [*questions, "How many nodes are there?"][:_MOST]
