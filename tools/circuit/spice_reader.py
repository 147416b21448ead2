"""Read a SPICE netlist, as ngspice, LTspice or KiCad saves it, with its subcircuits expanded.

Nothing in the file is ever run, and no other file is opened: `.include`, `.lib` and `.control` are left out,
and the circuit's notes say so.
"""

import json
import re
from collections.abc import Callable, Iterator

from ..errors import UnreadableInput
from .kinds import KINDS
from .model import GROUND, Circuit, Control, Part
from .names import is_ground, listed
from .spice_cards import Card, Deck, Scope, arguments, read_deck
from .spice_elements import OWN_PREFIX, Numbers, read_element
from .values import read_spice

MAX_PARTS = 50_000
_MAX_NESTING = 100


def _is_title(first: Card, others: list[Card]) -> bool:
    """SPICE takes any first line for the title; people often leave the title out."""
    name, *words = first.words()
    known = {word.lower() for card in others for word in card.words()[1:6]}
    shared = [word.lower() in known for word in words[:2]]
    if len(shared) < 2 or name[0].lower() not in "rclvidqmjefghxbk":
        return True
    has_value = len(words) > 2 and (read_spice(words[2]) is not None or words[2].lower() in ("dc", "ac"))
    element_like = has_value or bool(re.fullmatch(r"\w{1,3}\d+", name)) and any(shared)
    return not (element_like or all(shared) and len(name) < 7)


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
        self.couplings: list[tuple[Card, str]] = []

    def net(self, word: str) -> str:
        word = word.removeprefix("/") or word  # KiCad's sheet path
        return GROUND if is_ground(word) else self.spellings.setdefault(word.lower(), word)

    def read(self, numbers: Numbers, path: str, net: Callable[[str], str]) -> None:
        for card in numbers.scope.elements:
            if inner := _called(card, numbers.scope):
                self._expand(card, inner, numbers, path, net)
            elif card.text[0] in "kK":
                self.couplings.append((card, path))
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

        try:
            given = numbers.keyed(arguments(card.words())[1])
        except ValueError as error:
            raise card.error(str(error)) from None
        self.read(Numbers(inner, given, numbers), inside, inner_net)

    def couple(self) -> None:
        for card, path in self.couplings:
            name, *coils = card.words()
            found = [self.parts.pop((path + coil).lower(), None) for coil in coils[:-1]]
            windings = [part for part in found if part and part.kind == "inductor" and part.value]
            coupling = read_spice(coils[-1]) if coils else None
            if len(found) != 2 or len(windings) != 2 or coupling is None:
                raise card.error(f"{name} must couple just two inductors, each with a value, by a number")
            pins = dict(zip(KINDS["transformer"].pins, windings[0].nets + windings[1].nets, strict=True))
            parameters = {"l1": windings[0].value or 0, "l2": windings[1].value or 0, "k": coupling}
            self._add(card, Part(name=name, label=name, kind="transformer", pins=pins, parameters=parameters), path)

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
        if part.kind == "resistor" and re.fullmatch(r"[\d.]+M(Ω|ohms?)?", part.text or ""):
            yield f"In SPICE, {part.name}'s {part.text} means milliohms; a million is written Meg."


def read_netlist(text: str) -> Circuit:
    deck = read_deck(text)
    elements, first_line = deck.top.elements, text[: len(text) - len(text.lstrip())].count("\n") + 1
    if elements and elements[0].line == first_line and _is_title(elements[0], elements[1:]):
        del elements[0]
    if _size(deck.top, [], {}) > MAX_PARTS:
        raise UnreadableInput(f"it has over {MAX_PARTS:,} parts once its subcircuits are expanded.")
    reader = _Reader(deck)
    reader.read(Numbers(deck.top, {}), "", reader.net)
    reader.couple()
    parts = tuple(reader.resolved())
    return Circuit(parts=parts, rails=reader.rails, notes=tuple(_notes(deck, parts)))
