from .jobs import Crash
from .ordering import Workers

__all__ = ["Crash", "Workers"]
