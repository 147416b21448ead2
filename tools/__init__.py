"""The circuit tools. Each loads on first use, so that none pays for another's libraries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .checks import check
    from .circuit import Circuit, Part
    from .circuit.spice_reader import read_netlist
    from .circuit.spice_writer import write_netlist
    from .comparison import diff
    from .errors import WiresightError
    from .loading import load
    from .overlay import draw_overlay
    from .spice import operating_point

_HOMES = {
    "check": "checks", "Circuit": "circuit", "Part": "circuit", "read_netlist": "circuit.spice_reader",
    "write_netlist": "circuit.spice_writer", "diff": "comparison", "WiresightError": "errors",
    "load": "loading", "draw_overlay": "overlay", "operating_point": "spice",
}  # fmt: skip
__all__ = [
    "Circuit", "Part", "WiresightError", "check", "diff", "draw_overlay", "load", "operating_point",
    "read_netlist", "write_netlist",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)
