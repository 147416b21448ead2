"""The agent's tools. Importing this fills `TOOLS`."""

from ..toolbox import TOOLS
from . import analyses, connections, corrections, inventory, overview

__all__ = ["TOOLS", "analyses", "connections", "corrections", "inventory", "overview"]
