"""Voltages and currents written as symbols: Vab, V(out), I_R2, Vce, iL, and those that the drawing marks."""

import re
from dataclasses import dataclass

from ...tools.circuit.names import plain
from ..targets import Target
from .mentions import Linker
from .vocabulary import PIN_LETTERS

_FORM = re.compile(r"([vuipzxr])(?:\((.+?)(?:,(.+))?\)|(\w+))")
_PIN = f"({'|'.join(PIN_LETTERS.values())})"
_BETWEEN_PINS = re.compile(
    rf"(?i)(?:the )?(?:(\w+)'s )?(?:dc )?{_PIN}[- –/]+(?:to[- ])?{_PIN}(?: voltage| junction| drop)?"
)
_OF_PINS = re.compile(r"[vui][bcegds]{1,2}q?")
_KIND_OF_LETTER = {"r": "resistor", "c": "capacitor", "l": "inductor", "d": "diode", "z": "zener", "s": "source"}
_LETTERS = {"voltage": "vu", "current": "i", "power": "p", "impedance": "zxr"}


@dataclass(frozen=True)
class Ends:
    of: Target
    to: Target | None = None
    source: Target | None = None


def _marked(linker: Linker, key: str) -> Ends | None:
    for mark in linker.circuit.marks:
        if plain(mark.name).replace("0", "o") == key.replace("0", "o"):
            if mark.into:
                return Ends(Target(*mark.into), source=Target(*mark.into))
            return Ends(*(Target(net=net) for net in mark.across)) if mark.across else None
    return None


def _subscript(linker: Linker, letter: str, rest: str, is_capital: bool) -> Ends | None:
    circuit, is_voltage = linker.circuit, letter in "vu"
    pins = [PIN_LETTERS.get(character) for character in rest]
    has_pins = len(rest) <= 1 + is_voltage and any(
        set(pins) <= part.pins.keys() for part in linker.owners or circuit.parts
    )
    only = [part for part in circuit.parts if part.family == _KIND_OF_LETTER.get(rest)]
    if has_pins and (len(rest) == 2 or linker.owners or not is_voltage or rest not in linker.nets):
        return Ends(*(linker.one(f"{pin} pin") for pin in pins))
    if is_voltage and rest in linker.nets and not (is_capital and len(only) == 1):
        return Ends(Target(net=linker.nets[rest]))
    if rest in linker.parts:
        return Ends(linker.one(linker.parts[rest][0].name))
    if len(rest) == 2 and set(rest) <= linker.nets.keys():
        return Ends(*(Target(net=linker.nets[name]) for name in rest))
    if rest in ("o", "0", "out", "i", "in", "load", "led"):
        return Ends(linker.one({"o": "output", "0": "output", "i": "input"}.get(rest, rest), True))
    if rest == "l" and not only:
        return Ends(linker.one("load"))
    if rest in _KIND_OF_LETTER:
        return Ends(linker.one(f"the {_KIND_OF_LETTER[rest]}"))
    if numbered := re.fullmatch(r"([bcegds]{1,2})(\d+)", rest):  # Ic2 is Q2's, and I2 is R2's
        linker.owners = [p for p in circuit.parts if len(p.pins) > 2 and re.fullmatch(rf"\D+{numbered[2]}", p.name)]
        return _subscript(linker, letter, numbered[1], False) if linker.owners else None
    return Ends(linker.one(f"R{rest}")) if rest.isdigit() and f"r{rest}" in linker.parts and not is_voltage else None


def ends_of(linker: Linker, text: str, quantity: str) -> Ends | None:
    """None where the text is no symbol for that sort of quantity."""
    if quantity == "voltage" and (pins := _BETWEEN_PINS.fullmatch(text)):
        linker.owners = [linker.one(pins[1]).whole(linker.circuit)] if pins[1] else linker.owners
        return Ends(*(linker.one(f"{pin} pin") for pin in pins.groups()[1:]))
    words = [word for word in text.split() if word.lower() not in ("the", "dc", "of")]
    if len(words) == 2 and len(owners := [w for w in words if linker.names_a_part(w.removesuffix("'s"))]) == 1:
        symbol = next(word for word in words if word not in owners)
        if _OF_PINS.fullmatch(plain(symbol)):  # Q1 Vbe
            linker.owners, words = linker.parts[plain(owners[0].removesuffix("'s"))], [symbol]
    if len(words) == 1 and _OF_PINS.fullmatch(plain(words[0])) and not linker.names_a_part(words[0]):
        text = words[0].rstrip("qQ")  # ICQ is IC at the quiescent point
    key, letters = re.sub(r"\((s|jω|jw|[\d.]+[+-]?|∞)\)$", "", plain(text).strip("|")), _LETTERS.get(quantity, "")
    key = plain(text) if len(key) == 1 and "(" in text and plain(text)[2:-1] in linker.nets else key
    if len(sides := re.split(r"(?<=[\w)])-(?=[vu])", key)) == 2:
        high, low = (ends_of(linker, side, quantity) for side in sides)
        return Ends(high.of, low.of) if high and low else None
    if marked := _marked(linker, key):
        return marked
    match = _FORM.fullmatch(key)
    if not match or match[1] not in letters or key in linker.parts or key in linker.nets:
        return None
    if match[2]:
        return Ends(*(linker.one(name, match[1] in "vu") for name in match.groups()[1:3] if name))
    return None if " " in text.strip() else _subscript(linker, match[1], match[4], text.rstrip("(t)")[-1].isupper())
