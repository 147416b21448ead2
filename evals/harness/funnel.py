"""How far a reading gets on its way to a right simulation."""

import shutil

from ...tools.circuit import Circuit
from ...tools.circuit.spice_reader import read_netlist
from ...tools.circuit.spice_writer import write_netlist
from ...tools.errors import WiresightError
from ...tools.spice.operating_point import operating_point, prepare_dc
from .verdicts import behaves_as

STEPS = ("exported", "eligible", "simulated", "correct")


def has_simulator() -> bool:
    return bool(shutil.which("ngspice"))


def funnel(reference: Circuit | None, reading: Circuit) -> tuple[dict[str, bool], str | None]:
    """The steps that can be judged here, and why it stopped. What is simulated is the export, read back."""
    passed: dict[str, bool] = dict.fromkeys(STEPS[: 2 if not has_simulator() else 4 if reference else 3], False)
    if not reading.parts:
        return passed, None
    try:
        exported = read_netlist(write_netlist(reading))
        passed["exported"] = True
        prepare_dc(exported)
        passed["eligible"] = True
        if "simulated" in passed:
            operating_point(exported)
            passed["simulated"] = True
    except WiresightError as error:
        return passed, str(error)
    if reference and "correct" in passed:
        passed["correct"] = behaves_as(reference, exported)
    return passed, None
