"""The one Circuit that parser, readers, tools, agent and chat pass around. An edit returns a new one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, model_validator

from ..errors import InvalidEdit, NotInCircuit
from .kinds import KINDS
from .names import is_ground, plain, unused

GROUND = "0"
Topic = Literal["presence", "kind", "name", "value", "polarity", "wiring"]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    def changed(self, **changes: Any) -> Self:
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | changes)


class Waveform(Frozen):
    shape: Literal["sin", "pulse", "pwl", "exp"]
    arguments: tuple[float, ...]
    """In the order of SPICE's function of that name."""


class Control(Frozen):
    """What a dependent source follows, where it has no `control+` and `control-` pins."""

    current_through: str
    """A part's name. The current is positive from its first pin to its second."""


class Behaviour(Frozen):
    """What a behavioural source gives."""

    expression: str
    """In `time`, the voltages at the pins `sense1`, `sense2`..., and `current1`, `current2`..."""
    currents: tuple[str, ...] = ()
    """The parts whose currents those are."""


class Part(Frozen):
    name: str
    label: str | None = None
    kind: str
    value: float | None = None
    """In SI units; a dependent source's gain."""
    text: str | None = None
    pins: dict[str, str]
    box: tuple[int, int, int, int] | None = None
    pin_points: dict[str, tuple[int, int]] = {}
    model: str | None = None
    model_parameters: dict[str, float] | None = None
    """A netlist's own `.model`, by SPICE's lower-case names."""
    parameters: dict[str, float] = {}
    """This part's own: w, l, ic, ac, beta, position, closed and the like."""
    waveform: Waveform | None = None
    control: Control | None = None
    behaviour: Behaviour | None = None
    couplings: dict[str, float] = {}
    """An inductor's coefficient with each other inductor. Pin `a` has the dot."""
    windings: tuple[str, str] | None = None
    """The names of the inductors that a netlist's transformer was made from."""

    @model_validator(mode="after")
    def _has_the_pins_of_its_kind(self) -> Self:
        kind = KINDS.get(self.kind)
        if kind is None:
            raise ValueError(f"{self.name} has the unknown kind {self.kind!r}")
        if kind.pins and self.pins.keys() - set(kind.optional_pins) != set(kind.pins):
            raise ValueError(f"{self.name} needs the pins {', '.join(kind.pins)}")
        return self

    @property
    def family(self) -> str:
        return KINDS[self.kind].family

    @property
    def stands_for_opamp(self) -> bool:
        """Netlists often write an op-amp as an E source of very high gain."""
        return self.kind == "dependent_voltage_source" and len(self.pins) == 4 and (self.value or 0) >= 1e4

    @property
    def followed(self) -> tuple[str, ...]:
        """The parts whose currents control this one."""
        return (self.control.current_through,) if self.control else self.behaviour.currents if self.behaviour else ()

    @property
    def coils(self) -> tuple["Part", ...]:
        """A transformer of known inductances, as two coupled inductors."""
        given = self.parameters
        if self.kind != "transformer" or self.value or not given.keys() >= {"l1", "l2", "k"}:
            return ()
        names, rest = self.windings or (f"{self.name}.p", f"{self.name}.s"), sorted(given.keys() - {"l1", "l2", "k"})
        return tuple(
            Part(
                name=names[n], label=names[n], kind="inductor", value=given[f"l{n + 1}"],
                pins={"a": self.pins[f"{side}1"], "b": self.pins[f"{side}2"]}, couplings={names[1 - n]: given["k"]},
                parameters={key.removesuffix("2"): given[key] for key in rest if key.endswith("2") == (side == "s")},
            )
            for n, side in enumerate("ps")
        )  # fmt: skip

    def is_of(self, kinds: Collection[str]) -> bool:
        """A family's name stands for all its kinds."""
        return self.kind in kinds or self.family in kinds or (self.stands_for_opamp and "opamp" in kinds)

    @cached_property
    def pin_order(self) -> list[str]:
        kind = KINDS[self.kind]
        return [pin for pin in kind.pins + kind.optional_pins if pin in self.pins] or list(self.pins)

    @property
    def nets(self) -> list[str]:
        return [self.pins[pin] for pin in self.pin_order]


class Pin(NamedTuple):
    part: str
    name: str


class Doubt(Frozen):
    message: str
    parts: tuple[str, ...] = ()
    about: Topic = "wiring"
    chance: float | None = None
    """That the other reading is the right one, where the parser can estimate it."""
    sides: tuple[tuple[Pin, ...], ...] = ()
    """For two wires that may or may not join, the pins on each."""
    at: tuple[int, int] | None = None
    """Its place on the picture, where that is not a part's."""

    def renamed(self, old: str, new: str) -> "Doubt":
        return self.changed(
            parts=[new if name == old else name for name in self.parts],
            sides=[[(new if part == old else part, pin) for part, pin in side] for side in self.sides],
        )


class Marked(Frozen):
    """A current or voltage that the drawing names."""

    name: str
    into: tuple[str, str] | None = None
    """A current flows into this part at this pin."""
    across: tuple[str, str] | None = None
    """A voltage is the first net's less the second's."""


class Excerpt(Frozen):
    """What was read, of a file with several pages or a page with several circuits."""

    page: int = 1
    pages: int = 1
    circuit: int | None = None
    """None where all the page's circuits were read as one."""
    circuits: int = 1

    def __str__(self) -> str:
        which = f"this is circuit {self.circuit}" if self.circuit else "they are read together"
        pages = [f"The file has {self.pages} pages, and this is page {self.page}."] * (self.pages > 1)
        circuits = [f"The picture shows {self.circuits} separate circuits, and {which}."] * (self.circuits > 1)
        return " ".join(pages + circuits)


class Circuit(Frozen):
    format: Literal[1] = 1
    source: str = ""
    parts: tuple[Part, ...]
    doubts: tuple[Doubt, ...] = ()
    rails: dict[str, float] = {}
    """Volts, for the nets that a label such as +12V supplies."""
    net_labels: dict[str, str] = {}
    """From each written label to its net."""
    marks: tuple[Marked, ...] = ()
    wires: dict[str, list[list[tuple[int, int]]]] = {}
    """Each net's paths on the picture."""
    notes: tuple[str, ...] = ()
    """What a reader left out or wants to point out."""
    excerpt: Excerpt | None = None

    @model_validator(mode="after")
    def _has_unique_names(self) -> Self:
        repeated = [name for name, uses in Counter(part.name for part in self.parts).items() if uses > 1]
        if repeated:
            raise ValueError(f"more than one part is named {repeated[0]}")
        return self

    @cached_property
    def by_name(self) -> dict[str, Part]:
        return {part.name: part for part in self.parts}

    @cached_property
    def nets(self) -> dict[str, list[Pin]]:
        pins = defaultdict(list)
        for part in self.parts:
            for pin, net in part.pins.items():
                pins[net].append(Pin(part.name, pin))
        return dict(pins)

    def with_value(self, name: str, value: float) -> "Circuit":
        """Set a part's value, which settles any doubt about it. A signal source becomes a DC one."""
        part = self.part(name)
        kind = KINDS[part.kind]
        if not (kind.unit or kind.spice in "EG" or part.kind == "transformer"):
            raise InvalidEdit(f"{part.name} ({kind.noun}) takes no value.")
        if value <= 0 and kind.unit in ("Ω", "F", "H"):
            raise InvalidEdit(f"{part.name}'s value must be above zero.")
        doubts = [doubt for doubt in self.doubts if (doubt.about, doubt.parts) != ("value", (part.name,))]
        return self.with_part(part.changed(value=value, text=None, waveform=None)).changed(doubts=doubts)

    def with_switch(self, name: str, closed: bool) -> "Circuit":
        """A changeover switch is closed when `common` meets `a`."""
        if "switch" not in self.part(name).kind:
            raise InvalidEdit(f"{name} is not a switch.")
        return self.with_parameters(name, closed=float(closed))

    def with_rail(self, net: str, volts: float) -> "Circuit":
        fed = [
            p.name for p in self.parts if p.family == "voltage_source" and p.nets[:2] in ([net, GROUND], [GROUND, net])
        ]
        if fed or net == GROUND:
            raise InvalidEdit(
                f"{fed[0]} sets the voltage of {net}; change its value instead." if fed else "Ground is 0 V."
            )
        return self.changed(rails=self.rails | {net: volts})

    def with_parameters(self, name: str, **parameters: float) -> "Circuit":
        part = self.part(name)
        if not 0 <= parameters.get("position", 0) <= 1:
            raise InvalidEdit("A wiper's position runs from 0 to 1.")
        return self.with_part(part.changed(parameters=part.parameters | parameters))

    def with_part(self, new: Part) -> "Circuit":
        """Replace the part of that name, or add it."""
        if new.couplings and new.name not in self.by_name and new.name in (unwound := self.unwound()).by_name:
            return unwound.with_part(new)
        return self.changed(parts=tuple((self.by_name | {new.name: new}).values()))

    def with_added(self, kind: str, nets: Sequence[str], value: float | None, **parameters: float) -> "Circuit":
        """Add a part with a free name, as the last of `parts`."""
        name = unused(KINDS[kind].prefix, set(map(plain, self.by_name)))
        pins = dict(zip(KINDS[kind].pins, nets, strict=True))
        return self.with_part(Part(name=name, kind=kind, value=value, pins=pins, parameters=parameters))

    def part(self, name: str) -> Part:
        """By a name in any case or spelling."""
        found = self.by_name.get(name) or next((p for p in self.parts if plain(p.name) == plain(name)), None)
        found = found or next((c for p in self.parts for c in p.coils if plain(c.name) == plain(name)), None)
        if found is None:
            raise NotInCircuit(f"This circuit has no part named {name}.")
        return found

    def net(self, name: str) -> str:
        """By its name or a label on it, in any case or spelling."""
        if name in self.nets or is_ground(name):
            return name if name in self.nets else GROUND
        known = {plain(label): net for label, net in ({n: n for n in self.nets} | self.net_labels).items()}
        if (found := known.get(plain(name.removeprefix("/")))) is None:
            raise NotInCircuit(f"This circuit has no net named {name}.")
        return found

    def net_of(self, pin: Pin) -> str | None:
        return self.by_name[pin.part].pins.get(pin.name) if pin.part in self.by_name else None

    def renamed(self, old: str, new: str) -> "Circuit":
        if any(old in (*part.followed, *part.couplings) for part in self.parts):
            raise InvalidEdit(f"{old} cannot be renamed, because another part refers to it.")
        return self.changed(
            parts=[part.changed(name=new, label=new) if part.name == old else part for part in self.parts],
            doubts=[doubt.renamed(old, new) for doubt in self.doubts],
            marks=[m.changed(into=(new, m.into[1])) if m.into and m.into[0] == old else m for m in self.marks],
        )

    def unwound(self) -> "Circuit":
        """With each transformer that has `coils` replaced by them."""
        if not any(part.kind == "transformer" for part in self.parts):
            return self
        return self.changed(parts=[each for part in self.parts for each in part.coils or (part,)])

    def without(self, *names: str) -> "Circuit":
        if any(coil.name in names for part in self.parts for coil in part.coils):
            return self.changed(parts=[p for p in self.parts if p.name not in names]).unwound().without(*names)
        return self.changed(parts=tuple(part for part in self.parts if part.name not in names))
