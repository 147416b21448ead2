"""Each part as SPICE elements. Export and simulation share this, and differ only in how they name things."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from .device_models import (
    IDEAL_DIODE,
    MODEL_TYPES,
    OPAMP_DATA_SHEETS,
    SUBCIRCUITS,
    data_sheet,
    ideal_diode,
    is_ideal_diode,
    semiconductor_model,
    switch_model,
)
from .expressions import rewritten
from .kinds import KINDS
from .model import Behaviour, Part, Waveform
from .names import listed
from .spice_elements import OWN_PREFIX
from .waveforms import endless, stopper

_INSTANCE_PARAMETERS = {"R": ("m",), "C": ("ic", "m"), "L": ("ic", "m"), "I": ("m",), "M": ("w", "l", "m")}
_INSTANCE_PARAMETERS |= dict.fromkeys("DQJ", ("area", "m"))
_PLAIN_SUBCIRCUITS = {"ammeter": "short", "fuse": "short", "voltmeter": "open", "ne555": "ne555"}
_PARASITICS = {"rpar": ("R", False), "cpar": ("C", False), "rser": ("R", True), "lser": ("L", True)}
_OURS = "ac ac_phase beta closed on swept position reactance l1 l2 k rser2 avol gbw vos".split()
_RATINGS = "v irms ipk iave vpk tol pwr ad as pd ps nrd nrs tripdv tripdt".split()
_ACCOUNTED_FOR = frozenset([*_PARASITICS, *_OURS, *_RATINGS])
_OPAMP_FIGURES = {"avol": "gain", "gbw": "gbw", "vos": "vos"}
_SWITCH = ("vt", "vh", "von", "voff", "ron", "roff")


def _unused_parameters(part: Part, passed_on: Collection[str]) -> list[str]:
    """What would change the result, and is not simulated."""
    unused = [key for key, value in part.parameters.items() if value and key not in _ACCOUNTED_FOR]
    if part.model_parameters and (part.kind == "controlled_switch" or is_ideal_diode(part)):
        known = {*_RATINGS, *(IDEAL_DIODE if is_ideal_diode(part) else _SWITCH)}
        unused += [key for key, value in part.model_parameters.items() if value and key not in known]
    return [key for key in unused if key not in passed_on and key.isidentifier()]


def _function(wave: Waveform) -> str:
    return f"{wave.shape.upper()}({' '.join(map(repr, wave.arguments))})"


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
    """Collects the elements, models and subcircuits of one deck, whose circuit must be `unwound`.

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
        """The part's own element first, then its sensors, its parasitics and what ends its count of cycles."""
        name, nets, helpers = self.name_of(part.name), [self.net_of(net) for net in part.nets], []
        for number in sensed:
            inner = f"sense{number}_{name}"
            helpers.append(Element("V", self.sensor(part.name, number)[1:], [nets[number], inner], "0"))
            nets[number] = inner
        for key, (letter, in_series) in _PARASITICS.items() if part.parameters else ():
            if value := part.parameters.get(key):
                inner, copies = f"{key}_{name}", self._keyed(part, ("m",))
                ends = [nets[0], inner if in_series else nets[1]]
                helpers.append(Element(letter, inner, ends, " ".join([repr(value), *copies])))
                nets[0] = inner if in_series else nets[0]
        if (letter := KINDS[part.kind].spice) in "VI" and part.waveform and (stop := stopper(part.waveform)):
            inner, in_series = f"stop_{name}", letter == "V"
            ends, words = [nets[0], inner if in_series else nets[1]], ["DC 0", _function(stop)]
            helpers.append(Element(letter, inner, ends, " ".join(words + self._keyed(part, ("m",) * (not in_series)))))
            nets[0] = inner if in_series else nets[0]
        letter, nets, rest = self._form(part, nets)
        wanted = _INSTANCE_PARAMETERS.get(letter, ())
        if unused := _unused_parameters(part, wanted):
            self.unmodelled.append(f"{part.name}'s {listed(unused)}")
        return [Element(letter, name, nets, " ".join([rest, *self._keyed(part, wanted)])), *helpers]

    def _keyed(self, part: Part, keys: Collection[str]) -> list[str]:
        return [f"{key}={part.parameters[key]!r}" for key in keys if key in part.parameters]

    def _number(self, part: Part, value: float | None) -> str:
        if value is None or math.isnan(value):
            self.missing.append(part.name)
            return f"{{unknown_{self.name_of(part.name)}}}"  # ngspice stops, never guesses
        return repr(value)

    def _form(self, part: Part, nets: list[str]) -> tuple[str, list[str], str]:
        letter = KINDS[part.kind].spice
        if letter in "RCL" and not (letter == "R" and part.value == 0):  # ngspice would make that a milliohm
            return letter, nets, self._number(part, part.value)
        if letter in "VI":
            return letter, nets, self._drive(part)
        if letter in "EG" and part.control:
            sensor = self.sensor(part.control.current_through, 0)
            return "H" if letter == "E" else "F", nets[:2], f"{sensor} {self._number(part, part.value)}"
        if letter in "EG" and len(nets) == 4:
            return letter, nets, self._number(part, part.value)
        if letter == "B" and part.behaviour and (expression := self._expression(part, part.behaviour, nets)):
            return letter, nets[:2], f"{'V' if part.family == 'voltage_source' else 'I'}={expression}"
        if letter == "S" and (model := switch_model(part)) and model["vh"] >= 0:
            return letter, nets, self._model_name(part, model) + " ON" * bool(part.parameters.get("on"))
        if letter in "DQMJ" and not is_ideal_diode(part):
            return letter, nets + nets[2:] * (letter == "M" and len(nets) == 3), self._model(part)
        return "X", *self._subcircuit(part, nets)

    def _expression(self, part: Part, behaviour: Behaviour, nets: list[str]) -> str | None:
        """Parsed again, since circuit JSON may hold any text there. None unless it is arithmetic in known names."""
        names = {pin: f"v({net})" for pin, net in zip(part.pin_order[2:], nets[2:], strict=True)} | {"time": "time"}
        names |= {f"current{n}": f"i({self.sensor(name, 0)})" for n, name in enumerate(behaviour.currents, 1)}
        try:
            return rewritten(behaviour.expression, names.__getitem__)
        except (ValueError, KeyError):
            return None

    def _drive(self, part: Part) -> str:
        words, parameters = [], part.parameters
        if part.value is not None or not (part.waveform or "ac" in parameters or part.kind.startswith("ac_")):
            words.append(f"DC {self._number(part, part.value)}")
        if "ac" in parameters:
            words += ["AC", *(repr(parameters[key]) for key in ("ac", "ac_phase") if key in parameters)]
        if part.waveform:
            words.append(_function(endless(part.waveform)))
        return " ".join(words) or "DC 0"

    def _model(self, part: Part) -> str:
        parameters, assumption = semiconductor_model(part)
        self.assumptions += [assumption] if assumption else []
        if math.isnan(parameters.get("bv", 0)):
            self.missing.append(part.name)
        return self._model_name(part, parameters)

    def _model_name(self, part: Part, parameters: dict[str, float]) -> str:
        model = (
            MODEL_TYPES.get(part.kind, part.kind),
            {k: v for k, v in parameters.items() if re.fullmatch(r"[a-z]\w*", k, re.ASCII) and not math.isnan(v)},
        )
        name = next((name for name, known in self.models.items() if known == model), None)
        name = name or f"{OWN_PREFIX}{part.kind}{len(self.models) + 1}"
        self.models[name] = model
        return name

    def _subcircuit(self, part: Part, nets: list[str]) -> tuple[list[str], str]:
        given, name = part.parameters, _PLAIN_SUBCIRCUITS.get(part.kind)
        parameters: Mapping[str, float | None] = {}
        if KINDS[part.kind].spice == "R":
            name = "short"
        elif is_ideal_diode(part):
            name, parameters = "ideal_diode", ideal_diode(part)
        elif parameters := switch_model(part):
            name = "smooth_switch"
            self.assumptions.append(f"{part.name}'s resistance changes smoothly between its two thresholds.")
        elif part.kind == "switch" or (part.kind == "controlled_switch" and "closed" in given):
            self._number(part, given.get("closed"))
            name, nets = "short" if given.get("closed") else "open", nets[:2]
        elif part.kind == "spdt_switch":
            name, parameters = "changeover", {"closed": given.get("closed")}
        elif part.kind == "potentiometer":
            name, parameters = "potentiometer", {"r": part.value, "position": given.get("position", 0.5)}
            self.assumptions += [f"{part.name}'s wiper is at the middle."] * ("position" not in given)
        elif part.kind == "transformer":
            name, parameters = "transformer", {"ratio": part.value or None}
        elif part.kind == "opamp":
            sheet, has_rails = data_sheet(part, OPAMP_DATA_SHEETS), len(nets) == 5
            name, nets = "railed_opamp" if has_rails else "opamp", nets if has_rails else nets[:3]
            written = {ours: given[key] for key, ours in _OPAMP_FIGURES.items() if key in given}
            parameters = {key: v for key, v in (sheet or {}).items() if has_rails or key != "headroom"} | written
            self.assumptions.append(
                f"{part.name} {f'has the typical gain and bandwidth of a {part.model}' if sheet else 'is ideal'}"
                f"{', but for the gain, bandwidth or offset given' * bool(written)}"
                f"{'' if has_rails else ', with no supply limits'}."
            )
        if name is None:
            self.unmodelled.append(f"{part.name} ({part.text or KINDS[part.kind].noun})")
            return nets, f"{OWN_PREFIX}no_model_for_{part.kind}"
        self.subcircuits[name] = f".subckt {OWN_PREFIX}{name} {SUBCIRCUITS[name]}\n.ends"
        return nets, " ".join([OWN_PREFIX + name, *(f"{k}={self._number(part, v)}" for k, v in parameters.items())])
