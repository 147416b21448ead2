"""Each part as SPICE elements. Export and simulation share this, and differ only in how they name things."""

import math
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from .device_models import (
    MODEL_TYPES,
    OPAMP_DATA_SHEETS,
    SUBCIRCUITS,
    data_sheet,
    semiconductor_model,
)
from .kinds import KINDS
from .model import Part
from .names import listed
from .spice_elements import OWN_PREFIX

_INSTANCE_PARAMETERS = {"R": ("m",), "C": ("ic", "m"), "L": ("ic", "m"), "M": ("w", "l", "m")}
_PLAIN_SUBCIRCUITS = {"ammeter": "short", "fuse": "short", "voltmeter": "open", "ne555": "ne555"}
_IDEAL_WINDING = 1e4  # henries
_PARASITICS = {"rpar": ("R", False), "cpar": ("C", False), "rser": ("R", True), "lser": ("L", True)}
_OURS = "ac ac_phase beta closed position reactance l1 l2 k rser2 avol gbw".split()
_RATINGS = "v irms ipk tol pwr ad as pd ps nrd nrs".split()
_ACCOUNTED_FOR = frozenset([*_PARASITICS, *_OURS, *_RATINGS])
_LTSPICE_IDEAL_DIODE = ("ron", "roff", "vfwd", "vrev")


def _unused_parameters(part: Part, passed_on: Collection[str]) -> list[str]:
    """What would change the result, and is not simulated."""
    given = (key for key, value in part.parameters.items() if value and key.isidentifier())
    unused = [key for key in given if key not in _ACCOUNTED_FOR and key not in passed_on]
    if (wave := part.waveform) and any(wave.arguments[{"sin": 6, "pulse": 7}.get(wave.shape, len(wave.arguments)) :]):
        unused.append("count of cycles")
    return unused + [key for key in _LTSPICE_IDEAL_DIODE if key in (part.model_parameters or {})]


@dataclass(frozen=True)
class Element:
    letter: str
    name: str
    """Without its letter."""
    nets: list[str]
    rest: str

    def line(self, written_name: str = "") -> str:
        return " ".join([written_name or self.letter + self.name, *self.nets, self.rest])


@dataclass
class Forms:
    """Collects the elements, models and subcircuits of one deck.

    Every word comes from `name_of`, `net_of`, a float or a fixed string, never from the part's own text.
    """

    name_of: Callable[[str], str]
    net_of: Callable[[str], str]
    models: dict[str, tuple[str, dict[str, float]]] = field(default_factory=dict)
    subcircuits: dict[str, str] = field(default_factory=dict)
    assumptions: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    unmodelled: list[str] = field(default_factory=list)

    def sensor(self, part_name: str, pin_number: int) -> str:
        """The zero-volt source that measures the current into a pin."""
        return f"Vsense{pin_number}_{self.name_of(part_name)}"

    def elements(self, part: Part, sensed: Collection[int] = ()) -> list[Element]:
        """The part's own element first, then its sensors and series resistance."""
        name, nets, helpers = self.name_of(part.name), [self.net_of(net) for net in part.nets], []
        for number in sensed:
            inner = f"sense{number}_{name}"
            helpers.append(Element("V", self.sensor(part.name, number)[1:], [nets[number], inner], "0"))
            nets[number] = inner
        for key, (letter, in_series) in _PARASITICS.items():
            if value := part.parameters.get(key):
                inner = f"{key}_{name}"
                helpers.append(Element(letter, inner, [nets[0], inner if in_series else nets[1]], repr(value)))
                nets[0] = inner if in_series else nets[0]
        letter, nets, rest = self._form(part, nets)
        wanted = _INSTANCE_PARAMETERS.get(letter, ("area", "m") if letter in "DQJ" else ())
        if unused := _unused_parameters(part, wanted):
            self.unmodelled.append(f"{part.name}'s {listed(unused)}")
        keyed = [f"{key}={part.parameters[key]!r}" for key in wanted if key in part.parameters]
        return [Element(letter, name, nets, " ".join([rest, *keyed])), *helpers]

    def _number(self, part: Part, value: float | None) -> str:
        if value is None or math.isnan(value):
            self.missing.append(part.name)
            return f"{{unknown_{self.name_of(part.name)}}}"  # ngspice stops, never guesses
        return repr(value)

    def _form(self, part: Part, nets: list[str]) -> tuple[str, list[str], str]:
        letter = KINDS[part.kind].spice
        if letter in "RCL":
            return letter, nets, self._number(part, part.value)
        if letter in "VI":
            return letter, nets, self._drive(part)
        if letter in "EG" and part.control:
            sensor = self.sensor(part.control.current_through, 0)
            return "H" if letter == "E" else "F", nets[:2], f"{sensor} {self._number(part, part.value)}"
        if letter in "EG" and len(nets) == 4:
            return letter, nets, self._number(part, part.value)
        if letter in "DQMJ":
            return letter, nets + nets[2:] * (letter == "M" and len(nets) == 3), self._model(part)
        return "X", *self._subcircuit(part, nets)

    def _drive(self, part: Part) -> str:
        words, parameters = [], part.parameters
        if part.value is not None or not (part.waveform or "ac" in parameters or part.kind.startswith("ac_")):
            words.append(f"DC {self._number(part, part.value)}")
        if "ac" in parameters:
            words += ["AC", *(repr(parameters[key]) for key in ("ac", "ac_phase") if key in parameters)]
        if part.waveform:
            words.append(f"{part.waveform.shape.upper()}({' '.join(map(repr, part.waveform.arguments))})")
        return " ".join(words) or "DC 0"

    def _model(self, part: Part) -> str:
        parameters, assumption = semiconductor_model(part)
        self.assumptions += [assumption] if assumption else []
        if math.isnan(parameters.get("bv", 0)):
            self.missing.append(part.name)
        model = (
            MODEL_TYPES.get(part.kind, part.kind),
            {k: v for k, v in parameters.items() if re.fullmatch(r"[a-z]\w*", k, re.ASCII) and not math.isnan(v)},
        )
        name = next((name for name, known in self.models.items() if known == model), None)
        name = name or f"{OWN_PREFIX}{part.kind}{len(self.models) + 1}"
        self.models[name] = model
        return name

    def _subcircuit(self, part: Part, nets: list[str]) -> tuple[list[str], str]:
        given, name, parameters = part.parameters, _PLAIN_SUBCIRCUITS.get(part.kind), {}
        if part.kind == "switch":
            self._number(part, given.get("closed"))
            name = "short" if given.get("closed") else "open"
        elif part.kind == "spdt_switch":
            name, parameters = "changeover", {"closed": given.get("closed")}
        elif part.kind == "potentiometer":
            name, parameters = "potentiometer", {"r": part.value, "position": given.get("position", 0.5)}
            self.assumptions += [f"{part.name}'s wiper is at the middle."] * ("position" not in given)
        elif part.kind == "transformer":
            name, parameters = "coupled", {key: given.get(key) for key in ("l1", "l2", "k")}
            parameters["rser2"] = given.get("rser2", 1e-9)
            if part.value:  # the turns ratio of an ideal one
                parameters = {"l1": _IDEAL_WINDING, "l2": _IDEAL_WINDING / part.value**2, "k": 1}
        elif part.kind == "opamp":
            sheet, has_rails = data_sheet(part, OPAMP_DATA_SHEETS), len(nets) == 5
            name, nets = "railed_opamp" if has_rails else "opamp", nets if has_rails else nets[:3]
            parameters = {key: v for key, v in (sheet or {}).items() if has_rails or key != "headroom"}
            written = {ours: given[key] for key, ours in (("avol", "gain"), ("gbw", "gbw")) if key in given}
            parameters |= written
            self.assumptions.append(
                f"{part.name} {f'has the typical gain and bandwidth of a {part.model}' if sheet else 'is ideal'}"
                f"{', but for the figures given' * bool(written)}"
                f"{'' if has_rails else ', with no supply limits'}."
            )
        if name is None:
            self.unmodelled.append(f"{part.name} ({part.text or KINDS[part.kind].noun})")
            return nets, f"{OWN_PREFIX}no_model_for_{part.kind}"
        self.subcircuits[name] = f".subckt {OWN_PREFIX}{name} {SUBCIRCUITS[name]}\n.ends"
        return nets, " ".join([OWN_PREFIX + name, *(f"{k}={self._number(part, v)}" for k, v in parameters.items())])
