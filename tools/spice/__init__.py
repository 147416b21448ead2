from .ac import Phasors, Response, frequency_response, impedance, impedance_and_assumptions, phasors
from .curves import Curve
from .equivalents import Thevenin, resistance, thevenin
from .operating_point import OperatingPoint, operating_point
from .probes import Current, Probe, Voltage, read_probe
from .sweeps import dc_sweep, find_value
from .transient import step_response, switching, transient

__all__ = [
    "Current", "Curve", "OperatingPoint", "Phasors", "Probe", "Response", "Thevenin", "Voltage", "dc_sweep",
    "find_value", "frequency_response", "impedance", "impedance_and_assumptions", "operating_point", "phasors",
    "read_probe", "resistance", "step_response", "switching", "thevenin", "transient",
]  # fmt: skip
