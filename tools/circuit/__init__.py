from .kinds import KINDS, Kind
from .model import GROUND, Circuit, Control, Doubt, Part, Pin, Waveform

__all__ = ["GROUND", "KINDS", "Circuit", "Control", "Doubt", "Kind", "Part", "Pin", "Waveform"]
