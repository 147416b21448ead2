"""Write a circuit as a SPICE netlist that plain ngspice runs and that reads back as the same circuit.

What SPICE cannot say, such as that a resistor is a lamp, goes in a comment on the element's line. A missing
value is written as an undefined parameter, so that a simulator stops and never guesses.
"""

import json
import re
from collections.abc import Iterable

from .kinds import KINDS
from .model import GROUND, Circuit, Part
from .names import is_ground, unused
from .spice_cards import ANNOTATION, Card, Scope
from .spice_elements import Numbers, read_element
from .spice_forms import Forms

_KEPT = {"name", "kind", "value", "pins", "model", "model_parameters", "parameters", "waveform", "control"}


def _safe_names(names: Iterable[str]) -> dict[str, str]:
    safe, taken = {}, set()
    for name in names:
        word = re.sub(r"\W", "_", name.replace("+", "p").replace("-", "m"), flags=re.ASCII) or "n"
        clashes = word.lower() in taken or (is_ground(word) and name != GROUND)
        safe[name] = unused(f"{word}_", {t.replace("_", "") for t in taken}, 2) if clashes else word
        taken.add(safe[name].lower())
    return safe


def _annotated(line: str, part: Part, models: Scope) -> str:
    read = read_element(Card(0, line), Numbers(models, {}), lambda word: word)
    meant, plain = part.model_dump(include=_KEPT), read.model_dump(include=_KEPT)
    lost = {field: value for field, value in meant.items() if plain[field] != value}
    if part.value is None and part.text != read.text:
        lost["text"] = part.text
    return f"{line} ; {ANNOTATION}{json.dumps(lost, separators=(',', ':'))}" if lost else line


def write_netlist(circuit: Circuit) -> str:
    def lettered(part: Part) -> str:
        letter = KINDS[part.kind].spice
        letter = {"E": "H", "G": "F"}.get(letter, letter) if part.control else letter
        letter = "X" if letter in "EG" and len(part.pins) < 4 else letter
        return part.name if part.name[:1].upper() == letter else letter + part.name

    by_letter = _safe_names(map(lettered, circuit.parts))
    names = _safe_names(part.name for part in circuit.parts)
    nets = _safe_names([GROUND, *(net for net in circuit.nets | circuit.rails if net != GROUND)])
    forms, scope = Forms(names.__getitem__, nets.__getitem__), Scope()
    followed = {part.control.current_through for part in circuit.parts if part.control}
    made = [(part, forms.elements(part, [0] * (part.name in followed))) for part in circuit.parts]
    for name, (kind, parameters) in forms.models.items():
        scope.models[name] = Card(0, f".model {name} {kind}({' '.join(f'{k}={v!r}' for k, v in parameters.items())})")
    lines, used = ["* Written by Wiresight"], set()
    for part, (own, *helpers) in made:
        name = by_letter[lettered(part)]
        while name.lower() in used:
            name += "_"
        used.add(name.lower())
        renamed = part.changed(pins={pin: nets[net] for pin, net in part.pins.items()})
        lines.append(_annotated(own.line(name), renamed, scope))
        lines += [f"{helper.line()} ; {ANNOTATION}helper" for helper in helpers]
    lines += [
        f"Vrail_{nets[net]} {nets[net]} 0 DC {volts!r} ; {ANNOTATION}rail" for net, volts in circuit.rails.items()
    ]
    lines += [card.text for card in scope.models.values()]
    return "\n".join([*lines, *forms.subcircuits.values(), ".op", ".end", ""])
