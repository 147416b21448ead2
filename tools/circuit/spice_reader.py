"""Read a SPICE netlist, as ngspice, LTspice or KiCad saves it, with its subcircuits expanded.

Nothing in the file is ever run, and no other file is opened: `.include`, `.lib` and `.control` are left out,
and the circuit's notes say so.
"""

import json
import re
from collections.abc import Callable, Iterator

from ..errors import UnreadableInput
from .kinds import KINDS
from .model import GROUND, Circuit, Control, Doubt, Part
from .names import is_ground, listed
from .spice_cards import Card, Deck, Scope, arguments, read_deck
from .spice_elements import OWN_PREFIX, Numbers, polarity_is_a_guess, read_element

MAX_PARTS = 50_000
_MAX_NESTING = 100


def _is_title(first: Card, others: list[Card], scope: Scope) -> bool:
    """SPICE takes any first line for the title, but people often leave the title out."""
    known = {word.lower().removeprefix("/") for card in others for word in card.words()[1:6]} | {GROUND, "gnd"}
    name, *words = first.words()
    shared = [word.lower().removeprefix("/") in known for word in words[:2]]
    is_designator = bool(re.fullmatch(r"(?i)[a-z]{1,3}\d+|[rclvi]\w?", name))
    try:
        part = read_element(first, Numbers(scope, {}), str)
    except UnreadableInput:
        return not (is_designator and any(shared))
    is_complete = part.value is not None or part.waveform or "{" in first.text or len(part.pins) > 2
    return not (is_designator and (any(shared) or not others) or all(shared) and (is_complete or len(name) < 5))


def _called(card: Card, scope: Scope) -> Scope | None:
    """The subcircuit that an X card calls, if the file defines it and it is not one of ours."""
    if card.text[0] not in "xX":
        return None
    name = [word for word in card.words() if "=" not in word and word.lower() != "params:"][-1].lower()
    found = (outer.subcircuits[name] for outer in scope.outwards() if name in outer.subcircuits)
    return None if name.startswith(OWN_PREFIX) else next(found, None)


def _size(scope: Scope, callers: list[int], sizes: dict[int, int]) -> int:
    if id(scope) not in sizes:
        total = 0
        for card in scope.elements:
            inner = _called(card, scope)
            if id(inner) in callers or len(callers) > _MAX_NESTING:
                raise card.error("this subcircuit contains itself")
            total += max(1, _size(inner, [*callers, id(inner)], sizes)) if inner else 1
        sizes[id(scope)] = total
    return sizes[id(scope)]


class _Reader:
    def __init__(self, deck: Deck) -> None:
        self.deck = deck
        self.spellings: dict[str, str] = {}
        self.parts: dict[str, Part] = {}
        self.rails: dict[str, float] = {}
        self.couplings: list[tuple[Card, str, Numbers]] = []

    def net(self, word: str) -> str:
        word = word.removeprefix("/") or word  # KiCad's sheet path
        return GROUND if is_ground(word) else self.spellings.setdefault(word.lower(), word)

    def read(self, numbers: Numbers, path: str, net: Callable[[str], str]) -> None:
        for card in numbers.scope.elements:
            if inner := _called(card, numbers.scope):
                self._expand(card, inner, numbers, path, net)
            elif card.text[0] in "kK":
                self.couplings.append((card, path, numbers))
            elif card.annotation != "helper":
                self._add(card, read_element(card, numbers, net), path)

    def _add(self, card: Card, part: Part, path: str) -> None:
        if card.annotation == "rail" and part.value is not None:
            self.rails[part.nets[0]] = part.value
            return
        try:
            if card.annotation:
                part = Part.model_validate(part.model_dump() | json.loads(card.annotation))
        except (ValueError, TypeError):
            raise card.error("its wiresight comment is damaged") from None
        if path:
            control = part.control and Control(current_through=path + part.control.current_through)
            part = part.changed(name=path + part.name, control=control)
        if part.name.lower() in self.parts:
            raise card.error(f"there is already a part named {part.name}")
        self.parts[part.name.lower()] = part

    def _expand(self, card: Card, inner: Scope, numbers: Numbers, path: str, net: Callable[[str], str]) -> None:
        name, *nets, called = [word for word in card.words() if "=" not in word and word.lower() != "params:"]
        if len(nets) != len(inner.ports):
            raise card.error(f"{called} has {len(inner.ports)} pins, but {name} gives {len(nets)}")
        ports = {port.lower(): net(word) for port, word in zip(inner.ports, nets, strict=True)}
        inside = f"{path}{name.partition('§')[2] or name}."

        def inner_net(word: str) -> str:
            shared = is_ground(word) or word.lower() in self.deck.global_nets
            return ports.get(word.lower()) or self.net(word if shared else inside + word)

        with card.blamed():
            given = numbers.keyed(arguments(card.words())[1])
        if given.get("m", 1) != 1 and "m" not in inner.parameters:
            raise card.error(f"{name}'s multiplier m is not supported; write each copy out")
        self.read(Numbers(inner, given, numbers), inside, inner_net)

    def couple(self) -> None:
        for card, path, numbers in self.couplings:
            name, *coils = card.words()
            found = [self.parts.pop((path + coil).lower(), None) for coil in coils[:-1]]
            windings = sorted((p for p in found if p and p.kind == "inductor" and p.value), key=lambda p: p.name)
            if len(found) != 2 or len(windings) != 2:
                raise card.error(f"{name} must couple just two inductors, each with a value")
            (primary, secondary), pins = windings, KINDS["transformer"].pins
            parameters = primary.parameters | {f"{key}2": value for key, value in secondary.parameters.items()}
            with card.blamed():
                parameters |= {"l1": primary.value or 0, "l2": secondary.value or 0, "k": numbers.one(coils[-1])}
            nets = dict(zip(pins, primary.nets + secondary.nets, strict=True))
            self._add(card, Part(name=name, label=name, kind="transformer", pins=nets, parameters=parameters), path)

    def charge(self, numbers: Numbers) -> Iterator[str]:
        """Turn `.ic` voltages into the capacitors' own; yield a note for any that sets none."""
        try:
            volts = {self.net(net): numbers.one(word) for net, word in self.deck.initial_volts.items()}
        except ValueError as error:
            raise UnreadableInput(f"cannot read its .ic line: {error}.") from None
        unused, volts = set(volts), volts | {GROUND: 0}
        for key, part in self.parts.items():
            if part.family == "capacitor" and set(part.nets) <= volts.keys():
                charged = {"ic": volts[part.nets[0]] - volts[part.nets[1]]}
                self.parts[key], unused = part.changed(parameters=charged | part.parameters), unused - set(part.nets)
        yield from (f"The .ic voltage of {net} is left out: no capacitor holds it." for net in sorted(unused))

    def resolved(self) -> Iterator[Part]:
        for part in self.parts.values():
            if part.control:
                followed = self.parts.get(part.control.current_through.lower())
                if followed is None:
                    raise UnreadableInput(f"{part.name} follows {part.control.current_through}, which is missing.")
                part = part.changed(control=Control(current_through=followed.name))
            yield part


def _notes(deck: Deck, parts: tuple[Part, ...]) -> Iterator[str]:
    if deck.left_out:
        yield f"Left out of the netlist: {listed(dict.fromkeys(deck.left_out))}."
    for part in parts:
        if part.kind == "opamp" and part.model:
            yield (
                f"{part.model} is not in the file, so {part.name} is taken to have "
                + listed(f"{pin} on {net}" for pin, net in part.pins.items())
                + "."
            )
        if part.kind == "resistor" and re.fullmatch(r"[\d.]+M(Ω|ohms?)?", part.text or ""):
            yield f"In SPICE, {part.name}'s {part.text} means milliohms; a million is written Meg."


def read_netlist(text: str) -> Circuit:
    deck = read_deck(text)
    elements, first_line = deck.top.elements, text[: len(text) - len(text.lstrip())].count("\n") + 1
    if elements and elements[0].line == first_line and _is_title(elements[0], elements[1:], deck.top):
        del elements[0]
    if _size(deck.top, [], {}) > MAX_PARTS:
        raise UnreadableInput(f"it has over {MAX_PARTS:,} parts once its subcircuits are expanded.")
    reader = _Reader(deck)
    numbers = Numbers(deck.top, {})
    reader.read(numbers, "", reader.net)
    reader.couple()
    notes, parts = list(reader.charge(numbers)), tuple(reader.resolved())
    doubts = tuple(
        Doubt(
            message=f"{p.name}'s model {p.model} is not in the file, so it may be P-type.",
            parts=(p.name,),
            about="kind",
        )
        for p in parts
        if polarity_is_a_guess(p)
    )
    return Circuit(parts=parts, rails=reader.rails, doubts=doubts, notes=(*notes, *_notes(deck, parts)))
