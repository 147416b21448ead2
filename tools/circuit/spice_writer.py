"""Write a circuit as a SPICE netlist that plain ngspice runs and that reads back as the same circuit.

What SPICE cannot say, such as that a resistor is a lamp, goes in a comment on the element's line. A missing
value is written as an undefined parameter, so that a simulator stops and never guesses.
"""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import count

from ..errors import NotInCircuit
from .coupling import coupled_pairs
from .model import GROUND, Circuit, Part
from .names import is_ground, plain, unused
from .spice_cards import ANNOTATION, Card, Scope
from .spice_elements import read_element
from .spice_forms import Forms
from .spice_numbers import Numbers

_KEPT = {"name", "kind", "value", "pins", "model", "model_parameters", "parameters", "waveform", "control", "behaviour"}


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
    meant, said = part.model_dump(include=_KEPT), read.model_dump(include=_KEPT)
    lost = {field: value for field, value in meant.items() if said[field] != value}
    if part.value is None and part.text != read.text:
        lost["text"] = part.text
    return f"{line} ; {ANNOTATION}{json.dumps(lost, separators=(',', ':'))}" if lost else line


def _lettered(names: Iterable[tuple[str, str]]) -> dict[str, str]:
    """A safe and distinct element name for each (letter, name)."""
    wanted = {name: name if name[:1].upper() == letter else letter + name for letter, name in names}
    safe, written, used = _safe_names(dict.fromkeys(wanted.values())), {}, set()
    for name, lettered in wanted.items():
        word = safe[lettered]
        while word.lower() in used:
            word += "_"
        used.add(word.lower())
        written[name] = word
    return written


def _coupling_lines(circuit: Circuit, written: dict[str, str]) -> Iterator[str]:
    transformers = {coil.name: part.name for part in circuit.parts for coil in part.coils}
    taken = {plain(name) for name in (*circuit.by_name, *written.values())}
    numbered = (f"K{number}" for number in count(1) if f"k{number}" not in taken)
    for first, second, coefficient in coupled_pairs(circuit.unwound()):
        name = transformers.get(first, "")
        word = name if re.fullmatch(r"K\w*", name, re.ASCII | re.I) else next(numbered)
        note = f" ; {ANNOTATION}{json.dumps({'name': name})}" if name not in ("", word) else ""
        yield f"{word} {written[first]} {written[second]} {coefficient!r}{note}"


def write_netlist(circuit: Circuit) -> str:
    parts = circuit.unwound().parts
    names = _safe_names(part.name for part in parts)
    nets = _safe_names([GROUND, *(net for net in circuit.nets | circuit.rails if net != GROUND)])
    forms, scope = Forms(names.__getitem__, nets.__getitem__), Scope()
    followed = {name: part.name for part in parts for name in part.followed}
    if missing := sorted(followed.keys() - names.keys()):
        raise NotInCircuit(f"{followed[missing[0]]} follows {missing[0]}, which is not in the circuit.")
    made = [(part, forms.elements(part, [0] * (part.name in followed))) for part in parts]
    for name, (kind, parameters) in forms.models.items():
        scope.models[name] = Card(0, f".model {name} {kind}({' '.join(f'{k}={v!r}' for k, v in parameters.items())})")
    lines, written = ["* Written by Wiresight"], _lettered((own.letter, part.name) for part, (own, *_) in made)
    for part, (own, *helpers) in made:
        renamed = part.changed(pins={pin: nets[net] for pin, net in part.pins.items()})
        lines.append(_annotated(own.line(written[part.name]), renamed, scope))
        lines += [f"{helper.line()} ; {ANNOTATION}helper" for helper in helpers]
    lines += _coupling_lines(circuit, written)
    lines += [
        f"Vrail_{nets[net]} {nets[net]} 0 DC {volts!r} ; {ANNOTATION}rail" for net, volts in circuit.rails.items()
    ]
    lines += [card.text for card in scope.models.values()]
    return "\n".join([*lines, *forms.subcircuits.values(), ".op", ".end", ""])
