"""Each feature, as a call in Python, as a command and as a message in the chat."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from ... import tools
from ...tools import spice, topology
from ...tools.circuit import Circuit
from ...tools.formula import formula
from ...tools.spice import deck
from .measuring import Timing, warm

_OUT = spice.Voltage("out", "0")


@dataclass(frozen=True)
class Feature:
    call: Callable[[Circuit], object]
    message: str
    options: str = ""
    """After `wiresight`, with the file second. With none, the message is asked."""

    def arguments(self, file: Path) -> list[str | Path]:
        command, *rest = self.options.split() or ("ask", "-q", self.message)
        return [command, file, *rest]


FEATURES = {
    "count": Feature(lambda c: topology.parts_of_kind(c, ["resistor"]), "How many resistors are there?"),
    "neighbours": Feature(lambda c: topology.neighbours(c, "R1"), "What is connected to R1?"),
    "path": Feature(lambda c: topology.path(c, ["n1"], ["out"]), "What is the path from n1 to out?"),
    "checks": Feature(lambda c: tools.check(c), "Is anything wrong?"),
    "export": Feature(lambda c: tools.write_netlist(c), "Give me the netlist", "parse --format spice"),
    "operating point": Feature(spice.operating_point, "What is the voltage at out?", "simulate"),
    "sweep": Feature(
        lambda c: spice.dc_sweep(c, "V1", _OUT, (0, 5)),
        "Plot the voltage at out as V1 goes from 0 to 5 V.",
        "simulate sweep -p V(out) --part V1 --from 0 --to 5",
    ),
    "frequency response": Feature(
        lambda c: spice.frequency_response(c, _OUT), "What is the cutoff frequency at out?", "simulate ac -p V(out)"
    ),
    "step response": Feature(
        lambda c: spice.step_response(c, _OUT),
        "Plot the voltage at out over time after V1 is switched on.",
        "simulate step -p V(out)",
    ),
    "thevenin": Feature(
        lambda c: spice.thevenin(c, "out", "0"),
        "What is the Thevenin equivalent between out and ground?",
        "simulate thevenin -p V(out)",
    ),
    "formula": Feature(
        lambda c: formula(c, _OUT), "Give a formula for the voltage at out.", "simulate formula -p V(out)"
    ),
}


def in_python(name: str, file: Path, repeats: int) -> dict[str, Timing]:
    """Beside it, ngspice alone on the very decks that the feature runs."""
    circuit, call = tools.load(file), FEATURES[name].call
    timings = {"Python": warm(lambda: call(circuit.changed()), repeats)}  # a copy has nothing cached
    if not timings["Python"].note:
        with patch.object(deck, "run_deck", wraps=deck.run_deck) as watched:
            call(circuit)
        if decks := [each.args[0] for each in watched.call_args_list]:
            bare = warm(lambda: list(map(deck.run_deck, decks)), repeats)
            timings["bare ngspice"] = Timing(bare.ms, note=f"{len(decks)} runs" if decks[1:] else "")
    return timings


def diff_in_python(first: Path, second: Path, repeats: int) -> Timing:
    return warm(lambda: tools.diff(tools.load(first), tools.load(second)), repeats)
