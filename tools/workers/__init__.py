from .jobs import Crash
from .ordering import FEW, Workers

__all__ = ["FEW", "Crash", "Workers"]
