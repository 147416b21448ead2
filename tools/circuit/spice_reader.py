"""Read a SPICE netlist, as ngspice, LTspice or KiCad saves it, with its subcircuits expanded.

Nothing in the file is ever run, and no other file is opened: `.include`, `.lib` and `.control` are left out,
and the circuit's notes say so.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from itertools import permutations

from ..errors import UnreadableInput
from .coupling import wound
from .model import GROUND, Circuit, Doubt, Part
from .names import is_ground, listed
from .spice_cards import Card, Deck, Scope, arguments, ports_of, read_deck
from .spice_elements import OWN_PREFIX, part_name, read_element
from .spice_models import polarity_is_a_guess
from .spice_numbers import Numbers

MAX_PARTS = 50_000
_MAX_NESTING, _MAX_COILS = 100, 50
_TOO_LARGE = f"it has over {MAX_PARTS:,} parts once its subcircuits are expanded"
_INITIAL = re.compile(r"(?i)\b([vi])\( ?(\S+?) ?\)=(\{[^}]*\}|[^\s,]+)")
_SCHEMATIC = re.compile(r"\s*(Version 4\S*\s+SHEET|\((kicad_sch|export)\b|EESchema )")


def _is_title(first: Card, others: list[Card], scope: Scope) -> bool:
    """SPICE takes any first line for the title, but people often leave the title out."""
    known = {word.lower().removeprefix("/") for card in others for word in card.words()[1:6]} | {GROUND, "gnd"}
    name, *words = first.words()
    if name[0] in "kK" and words:
        return words[0].lower() not in (card.words()[0].lower() for card in others)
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
    name = "".join(ports_of(card.words()[1:])[-1:]).lower()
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


def _following(part: Part, names: list[str]) -> Part:
    if part.control:
        return part.changed(control=part.control.changed(current_through=names[0]))
    return part.changed(behaviour=part.behaviour.changed(currents=names)) if part.behaviour else part


class _Reader:
    def __init__(self, deck: Deck, has_sheets: bool) -> None:
        self.deck = deck
        self.sizes: dict[int, int] = {}
        self.size = _size(deck.top, [], self.sizes)
        self.top_words = {word for card in deck.top.elements for word in card.text.split()[1:]} if has_sheets else ()
        self.spellings: dict[str, str] = {}
        self.parts: dict[str, Part] = {}
        self.keys: dict[str, str] = {}
        """From a card's name to its key in `parts`, where they differ."""
        self.rails: dict[str, float] = {}
        self.couplings: list[tuple[Card, str, Numbers]] = []

    def net(self, word: str) -> str:
        if word[0] == "/" and (word[1:] not in self.top_words or is_ground(word[1:])):
            word = word[1:] or word  # KiCad's sheet path, unless another net has the bare name
        return GROUND if is_ground(word) else self.spellings.setdefault(word.lower(), word)

    def named(self, name: str) -> Part | None:
        return self.parts.get(self.keys.get(name.lower(), name.lower()))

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
            part = _following(part, [path + name for name in part.followed]).changed(name=path + part.name)
        if part.name.lower() in self.parts:
            raise card.error(f"there is already a part named {part.name}")
        self.parts[part.name.lower()] = part
        if card.annotation or "§" in card.text:
            self.keys[(path + card.words()[0]).lower()] = part.name.lower()

    def _expand(self, card: Card, inner: Scope, numbers: Numbers, path: str, net: Callable[[str], str]) -> None:
        name, *words = card.words()
        *nets, called = ports_of(words) or [""]
        if len(nets) != len(inner.ports):
            raise card.error(f"{called} has {len(inner.ports)} pins, but {name} gives {len(nets)}")
        ports = {port.lower(): net(word) for port, word in zip(inner.ports, nets, strict=True)}
        with card.blamed():
            given = numbers.keyed(arguments(words)[1])
        copies = 1.0 if "m" in inner.parameters else given.pop("m", 1.0)
        if copies < 1 or not copies.is_integer():
            raise card.error(f"{name}'s multiplier m must be a whole number of copies")
        self.size += (int(copies) - 1) * max(1, self.sizes[id(inner)])
        if self.size > MAX_PARTS:
            raise card.error(_TOO_LARGE)
        for copy in range(1, int(copies) + 1):
            inside = f"{path}{part_name(name)}{f'#{copy}' * (copy > 1)}."
            self.read(Numbers(inner, given, numbers), inside, partial(self._inner_net, ports, inside))

    def _inner_net(self, ports: dict[str, str], path: str, word: str) -> str:
        key = word.lower()
        shared = is_ground(word) or key in self.deck.global_nets or key.startswith("$g_")  # LTspice's globals
        return ports.get(key) or self.net(word if shared else path + word)

    def _coupled(self, card: Card, path: str, numbers: Numbers) -> tuple[list[str], float]:
        """The keys of a K card's coils, and their coefficient."""
        name, *words = card.words()
        found = [self.named(path + word) for word in words[:-1]]
        coils = {part.name.lower(): None for part in found if part and part.kind == "inductor"}
        if len(coils) != len(found) or not 2 <= len(coils) <= _MAX_COILS:
            raise card.error(f"{name} must name 2 to {_MAX_COILS} different inductors, and then a coefficient")
        with card.blamed():
            coefficient = numbers.one(words[-1])
        if abs(coefficient) > 1:
            raise card.error(f"{name}'s coefficient must be from -1 to 1")
        return list(coils), coefficient

    def couple(self) -> None:
        coupled = [(card, path, *self._coupled(card, path, numbers)) for card, path, numbers in self.couplings]
        partners: dict[str, dict[str, float]] = defaultdict(dict)
        for card, _, coils, coefficient in coupled:
            for one, other in permutations(coils, 2):
                if self.parts[other].name in partners[one]:
                    raise card.error(f"{self.parts[one].name} and {self.parts[other].name} are already coupled")
                partners[one][self.parts[other].name] = coefficient
        self.parts |= {key: self.parts[key].changed(couplings=couplings) for key, couplings in partners.items()}
        for card, path, coils, _ in coupled:
            if all(len(partners[key]) == 1 and self.parts[key].value for key in coils):
                self._add(card, wound(card.words()[0], *map(self.parts.pop, sorted(coils))), path)

    def charge(self, numbers: Numbers) -> Iterator[str]:
        """Give what `.ic` sets to the capacitors and inductors; yield a note for any that sets none."""
        volts: dict[str, float] = {}
        for card in self.deck.initial:
            for quantity, name, word in _INITIAL.findall(" ".join(card.words())):
                with card.blamed():
                    level = numbers.one(word)
                if quantity in "vV":
                    volts[self.net(name)] = level
                elif (coil := self.named(name)) and coil.kind == "inductor":
                    self.parts[coil.name.lower()] = coil.changed(parameters={"ic": level} | coil.parameters)
                else:
                    raise card.error(f"{name} is not an inductor, so it has no initial current")
        unused, volts = set(volts), volts | {GROUND: 0}
        for key, part in self.parts.items() if unused else ():
            if part.family == "capacitor" and all(net in volts for net in part.nets):
                charged = {"ic": volts[part.nets[0]] - volts[part.nets[1]]}
                self.parts[key] = part.changed(parameters=charged | part.parameters)
                unused.difference_update(part.nets)
        yield from (f"The .ic voltage of {net} is left out: no capacitor holds it." for net in sorted(unused))

    def resolve(self) -> None:
        """Spell the name of each part that is followed as that part does."""
        for key, part in self.parts.items():
            if part.followed:
                found = [self.parts.get(name.lower()) or self.named(name) for name in part.followed]
                if None in found:
                    raise UnreadableInput(f"{part.name} follows {part.followed[found.index(None)]}, which is missing.")
                self.parts[key] = _following(part, [each.name for each in found if each])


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
        if part.kind == "capacitor" and re.fullmatch(r"[\d.]+F", part.text or ""):
            yield f"In SPICE, {part.name}'s {part.text} means femtofarads; farads are written with no letter."


def read_netlist(text: str) -> Circuit:
    if _SCHEMATIC.match(text):
        raise UnreadableInput("it is a schematic editor's own file; export a SPICE netlist or a picture from it.")
    deck = read_deck(text)
    elements, first_line = deck.top.elements, len(text[: len(text) - len(text.lstrip()) + 1].splitlines())
    if elements and elements[0].line == first_line and _is_title(elements[0], elements[1:], deck.top):
        del elements[0]
    reader = _Reader(deck, has_sheets="/" in text)
    if reader.size > MAX_PARTS:
        raise UnreadableInput(f"{_TOO_LARGE}.")
    numbers = Numbers(deck.top, {})
    reader.read(numbers, "", reader.net)
    notes = list(reader.charge(numbers))
    reader.resolve()
    reader.couple()
    parts = tuple(reader.parts.values())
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
