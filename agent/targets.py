"""The things in a circuit that a question can be about, and how answers name them."""

from dataclasses import dataclass, replace

from ..tools.circuit import GROUND, KINDS, Circuit, Part
from ..tools.circuit.names import listed
from ..tools.circuit.values import engineering
from ..tools.errors import NotInCircuit, WiresightError
from ..tools.topology import terminals

_PIN_WORDS = {
    "p": "+ terminal", "n": "− terminal", "in+": "+ input", "in-": "− input", "out": "output", "in": "input",
    "a": "first end", "b": "second end",
}  # fmt: skip


class Unclear(WiresightError):
    """The question cannot be answered as it stands. The message asks back."""


@dataclass(frozen=True)
class Target:
    """A part, one pin of a part, or a net."""

    part: str | None = None
    pin: str | None = None
    net: str | None = None

    def __str__(self) -> str:
        if self.part is None:
            return net_words(self.net or "")
        return f"{self.part}'s {_PIN_WORDS.get(self.pin, self.pin)}" if self.pin else self.part

    @property
    def is_whole_part(self) -> bool:
        return self.part is not None and self.pin is None

    def nets(self, circuit: Circuit) -> list[str]:
        if self.part is None:
            return [self.net or ""]
        part = circuit.by_name[self.part]
        return [part.pins[self.pin]] if self.pin else list(dict.fromkeys(terminals(part)))

    def whole(self, circuit: Circuit) -> Part:
        if self.part is None:
            raise Unclear(sentence(f"{self} is not a part. Which part do you mean?"))
        return circuit.part(self.part)

    def within(self, circuit: Circuit) -> "Target":
        """Spelt as the circuit spells it."""
        if self.part is None:
            return Target(net=circuit.net(self.net or ""))
        part = circuit.part(self.part)
        if part.kind in ("voltmeter", "ammeter") and self.pin and self.pin not in part.pins:
            raise Unclear(f"{part.name} has no {self.pin} pin once it is taken out or shorted. Name the net instead.")
        if self.pin and self.pin not in part.pins:
            raise NotInCircuit(f"{part.name} has no {self.pin} pin; it has {listed(part.pin_order)}.")
        return Target(part.name, self.pin)


@dataclass(frozen=True)
class Sort:
    """Parts of these kinds or families (all, if none are given), less the kinds and part names in `without`."""

    kinds: tuple[str, ...] = ()
    without: tuple[str, ...] = ()
    without_nets: tuple[str, ...] = ()
    noun: str = "part"
    follows: str | None = None
    """For dependent sources: "voltage" or "current"."""

    def within(self, circuit: Circuit) -> "Sort":
        if unknown := set(self.kinds) - KINDS.keys():
            raise NotInCircuit(f"{listed(sorted(unknown))} is no kind of part. The kinds are {listed(KINDS)}.")
        without = tuple(name if name in KINDS else circuit.part(name).name for name in self.without)
        return replace(self, without=without, without_nets=tuple(map(circuit.net, self.without_nets)))

    def holds(self, part: Part) -> bool:
        is_left_out = part.name in self.without or part.is_of(self.without)
        is_left_out |= self.follows == ("voltage" if part.control else "current" if "control+" in part.pins else "")
        return (not self.kinds or part.is_of(self.kinds)) and not is_left_out


def net_words(net: str) -> str:
    return "ground" if net == GROUND else f"net {net}"


def with_article(noun: str) -> str:
    spelt_out = noun[:2].isupper() and noun[0] in "FHLMNRSX" and not noun.startswith(("NAND", "NO"))
    return f"{'an' if spelt_out or noun[0] in 'aeioAEIO' or noun.startswith('un') else 'a'} {noun}"


def plural(noun: str, count: int = 2) -> str:
    if count == 1 or noun.endswith("MOS"):
        return noun
    return noun[:-1] + "ies" if noun.endswith("ry") else noun + ("es" if noun.endswith("ch") else "s")


def sentence(text: str) -> str:
    """Capitalised, unless it starts with a name, whose case matters."""
    return text[0].upper() + text[1:] if text.startswith(("net ", "ground", "the ")) else text


def value_words(part: Part) -> str | None:
    if part.kind.startswith("dependent") and part.value is not None:
        return f"gain {part.value:g}"
    return part.text or part.model if part.value is None else engineering(part.value, KINDS[part.kind].unit, 6)


def centre(part: Part) -> tuple[float, float]:
    left, top, right, bottom = part.box or (0, 0, 0, 0)
    return (left + right) / 2, (top + bottom) / 2


def place_in_drawing(circuit: Circuit, part: Part) -> tuple[float, float]:
    """From (-1, -1) at the top left to (1, 1) at the bottom right."""
    xs, ys = zip(*map(centre, circuit.parts), strict=True)
    x, y = (
        2 * (at - (min(all_) + max(all_)) / 2) / (max(all_) - min(all_) + 20)
        for at, all_ in zip(centre(part), (xs, ys), strict=True)
    )
    return x, y


def description(circuit: Circuit, part: Part) -> str:
    """the 4.7 kΩ resistor at the top left"""
    words = " ".join(filter(None, ("the", value_words(part), KINDS[part.kind].noun)))
    if not part.box:
        return words
    x, y = place_in_drawing(circuit, part)
    place = f"{'top' * (y < -0.4)}{'bottom' * (y > 0.4)} {'left' * (x < -0.4)}{'right' * (x > 0.4)}".strip()
    return f"{words} at the {place}" if place else f"{words} in the middle"


def flow_words(part: Part, forwards: bool) -> str:
    """Which way a current goes through a two-terminal part, `forwards` being from its first pin."""
    start, end = part.pin_order[:2][:: 1 if forwards else -1]
    nets = f"from {net_words(part.pins[start])} to {net_words(part.pins[end])}"
    if not part.pin_points:
        return f"through {part.name}, {nets}"
    across, down = (b - a for a, b in zip(part.pin_points[start], part.pin_points[end], strict=True))
    way = ("leftwards", "rightwards")[across > 0] if abs(across) > abs(down) else ("up", "down")[down > 0]
    return f"{way} through {part.name}, {nets}"
