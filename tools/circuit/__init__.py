from .kinds import KINDS, Kind
from .model import GROUND, Behaviour, Circuit, Control, Doubt, Part, Pin, Waveform

__all__ = ["GROUND", "KINDS", "Behaviour", "Circuit", "Control", "Doubt", "Kind", "Part", "Pin", "Waveform"]
