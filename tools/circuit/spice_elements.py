"""Read one SPICE element card as a Part."""

import re
from collections.abc import Callable
from typing import Any

from .kinds import KINDS
from .model import Control, Part, Waveform
from .spice_behaviours import is_behavioural, read_behaviour
from .spice_cards import Card, arguments, unbracketed, unkeyed
from .spice_models import model_card, own_model, semiconductor_kind
from .spice_numbers import Numbers
from .values import read_spice

OWN_PREFIX = "ws_"
"""Starts the names of the models and subcircuits that we write."""
_PASSIVES = {"r": "resistor", "c": "capacitor", "l": "inductor"}
_PINS_OF_UNMODELLED = {"w": 2, "t": 4, "o": 4, "z": 3}
_MODEL_TYPES = {"d": ("d",), "q": ("npn", "pnp", "lpnp"), "m": ("nmos", "pmos"), "j": ("njf", "pjf")}
_WAVEFORMS = {"sin": "sin", "sine": "sin", "pulse": "pulse", "pwl": "pwl", "exp": "exp"}
_OPAMP = re.compile(r"op_?amp|741|lm3(24|58)|tl0[678]\d|op\d\d|opa\d|ne553\d|^level\.?\d", re.I)
_FIVE_PIN_OPAMP = re.compile(r"lt1\d{3}|ltc[26][02]\d\d|ad8[256]\d\d|mcp60\d", re.I)  # with three, it is a regulator
_RATING = re.compile(r"(?i)(?<=[\w.])[/_ ]+(?:\d/)?[\d.]+[km]?[vw%](?![^/_ ])")
_FLAGS = ("on", "off", "noiseless")


def _value(word: str, numbers: Numbers) -> dict[str, Any]:
    return {"value": numbers.maybe(word), "text": word.strip("{}'")}


def _passive(kind: str, words: list[str], numbers: Numbers) -> dict[str, Any]:
    text = _RATING.sub("", " ".join(words))  # KiCad passes on values such as 100n/50V, which is no division
    # `4,7k` is a decimal comma, though SPICE would take the comma for a space.
    text = re.sub(r"^(\d+),(\d{1,2}(?!\d))", r"\1.\2", text)
    plain, keyed = arguments([re.sub(r"(?i)\btc[12]?=\S+", "", text)])  # all is simulated at its nominal temperature
    letter = KINDS[kind].spice.lower()
    plain = [word for word in plain if word.lower() not in _FLAGS] + ([keyed.pop(letter)] if letter in keyed else [])
    if len(plain) > 1 and (model := next((word for word in plain if model_card(word, numbers)), None)):
        plain.remove(model)
        model_type, own = own_model(model, numbers)
        if model_type in ("res", "cap", "ind") and (scale := (own or {}).get(letter, 1)) != 1:  # PSpice's multiplier
            plain[0] = f"{{{plain[0]}*{scale!r}}}"
    if not plain:
        raise ValueError("it has no value")
    if len(plain) > 1:
        raise ValueError(f"{' '.join(words)} is not one value; write it without spaces, as in 4.7k")
    return {"kind": kind, "parameters": numbers.keyed(keyed)} | _value(plain[0], numbers)


def _waveform(shape: str, words: list[str], numbers: Numbers) -> Waveform:
    if len(words) < 2:
        raise ValueError(f"its {shape.upper()} needs at least two numbers")
    values = [*map(numbers.one, words)]
    if shape == "pwl":
        for at in range(2, len(words), 2):
            values[at] += values[at - 2] * words[at].startswith("+")  # LTspice counts +1m from the time before
        if len(values) % 2 or sorted(values[::2]) != values[::2]:
            raise ValueError("its PWL needs pairs of a time and a level, with the times in order")
    return Waveform.model_validate({"shape": shape, "arguments": values})


def _source(kind: str, words: list[str], numbers: Numbers) -> dict[str, Any]:
    plain, keyed = arguments([re.sub(r"(?i)^(dc|ac)=", r"\1 ", word) for word in words])
    groups: dict[str, list[str]] = {"dc": []}
    current = groups["dc"]
    for word in plain:
        if word.lower() in ("dc", "ac", *_WAVEFORMS):
            current = groups.setdefault(_WAVEFORMS.get(word.lower(), word.lower()), [])
        else:
            current.append(word)
    if "r" in keyed:
        keyed = {key: word for key, word in keyed.items() if key != "r"} | {"repeat": "1"}  # even r=0 repeats a PWL
    level, fields = groups.pop("dc"), {"kind": kind, "parameters": numbers.keyed(keyed)}
    if len(level) > 1:
        raise ValueError(f"{' '.join(level)} is not a value or a waveform that can be read")
    if not level and ("sin" in groups or groups.keys() == {"ac"}):
        fields["kind"] = f"ac_{kind}"
    if "ac" in groups:
        phasor = [*map(numbers.one, groups.pop("ac") or ["1"])]
        if phasor[0] or not level:  # schematic editors write AC 0 on plain supplies
            fields["parameters"] |= zip(("ac", "ac_phase"), phasor, strict=False)
    for shape, values in groups.items():
        if values:  # LTspice writes SINE() for a waveform that was never filled in
            fields["waveform"] = _waveform(shape, values, numbers)
    return fields | (_value(level[0], numbers) if level else {})


def _switch(words: list[str], numbers: Numbers) -> tuple[list[str], dict[str, Any]]:
    if len(words) > 2 and words[2].startswith("("):
        words = words[:2] + arguments(words[2:])[0]
    if len(words) < 5:
        raise ValueError("it needs two nets, two more to follow, and a model")
    fields = {"kind": "controlled_switch", "model": words[4], "text": words[4]}
    starts_on = {"on": 1.0} if "on" in map(str.lower, words[5:]) else {}
    return words[:4], fields | {"model_parameters": own_model(words[4], numbers)[1], "parameters": starts_on}


def _semiconductor(letter: str, words: list[str], numbers: Numbers) -> tuple[list[str], dict[str, Any]]:
    plain = unkeyed(words)
    plain = plain[:-1] if plain and plain[-1].lower() == "off" else plain
    parameters, count = numbers.keyed(arguments(words)[1]), 2 if letter == "d" else 3
    ends_in_number = len(plain) > count + 1 and read_spice(plain[-1]) is not None and not model_card(plain[-1], numbers)
    if ends_in_number and (model_card(plain[-2], numbers) or re.fullmatch(r"[\d.]{1,3}", plain[-1])):
        parameters["area"] = numbers.one(plain.pop())
    name = plain.pop() if len(plain) > count else ""
    if len(plain) > count + (letter in "qm"):
        raise ValueError("it has too many nets")
    model_type, own = own_model(name, numbers)
    if model_type and model_type not in _MODEL_TYPES[letter]:
        raise ValueError(f"its model {name} is of type {model_type.upper()}, which is for another kind of part")
    kind = semiconductor_kind(letter, name, model_type, own)
    tied_body = letter == "m" and len(plain) == 4 and plain[3].lower() == plain[2].lower()
    nets = plain[:3] if letter == "q" or tied_body else plain
    return nets, {
        "kind": kind,
        "model": name or None,
        "text": name or None,
        "model_parameters": own,
        "parameters": parameters,
    }


def _dependent(letter: str, words: list[str], numbers: Numbers) -> tuple[list[str], dict[str, Any]]:
    fields: dict[str, Any] = {"kind": f"dependent_{'voltage' if letter in 'eh' else 'current'}_source"}
    if "".join(words[2:3]).startswith("("):
        words = words[:2] + arguments(words[2:])[0]
    if len(words) != (5 if letter in "eg" else 4):
        raise ValueError(f"it needs two nets, {'two more' if letter in 'eg' else 'a source'} to follow, and a gain")
    if letter in "fh":
        return words[:2], fields | {"control": Control(current_through=words[2])} | _value(words[3], numbers)
    return words[:4], fields | _value(words[4], numbers)


def _undefined_subcircuit(words: list[str], numbers: Numbers) -> tuple[dict[str, str], dict[str, Any]]:
    *nets, name = unkeyed(words)
    kind, pins = "ic", ()
    if _OPAMP.search(name) and len(nets) in (3, 5) or _FIVE_PIN_OPAMP.search(name) and len(nets) == 5:
        kind, pins = "opamp", ("in+", "in-", "v+", "v-", "out") if len(nets) == 5 else ("in+", "in-", "out")
        pins = ("in-", "in+", "out") if name.lower() == "opamp" and len(nets) == 3 else pins  # LTspice's order
    elif "555" in name and len(nets) == 8:
        kind, pins = "ne555", KINDS["ne555"].pins
    keyed = {"avol" if key == "aol" else key: word for key, word in arguments(words)[1].items()}
    figures = numbers.keyed({key: word for key, word in keyed.items() if key in ("avol", "gbw", "vos")})
    roles = pins or [f"pin{number}" for number in range(1, len(nets) + 1)]
    return dict(zip(roles, nets, strict=True)), {"kind": kind, "model": name, "text": name, "parameters": figures}


def _unmodelled(letter: str, words: list[str]) -> tuple[list[str], dict[str, Any]]:
    if letter == "a":  # an XSPICE device or one of LTspice's gates: any number of nets, then a model
        *nets, model = [word for word in unkeyed(re.findall(r"[^\s\[\]~]+", " ".join(words))) if word[0] != "%"]
        return nets, {"kind": "unknown", "text": model}
    count = _PINS_OF_UNMODELLED[letter]
    return words[:count], {"kind": "unknown", "text": " ".join(words[count:])}


def _nets_and_fields(
    letter: str, words: list[str], numbers: Numbers, net: Callable[[str], str]
) -> tuple[list[str], dict[str, Any]]:
    if letter in _PASSIVES:
        return words[:2], _passive(_PASSIVES[letter], words[2:], numbers)
    if letter in "vi":
        return words[:2], _source("voltage_source" if letter == "v" else "current_source", words[2:], numbers)
    if letter in "dqmj":
        return _semiconductor(letter, words, numbers)
    if is_behavioural(letter, words):
        return read_behaviour(letter, words, numbers, net)
    if letter in "efgh":
        return _dependent(letter, words, numbers)
    return _switch(words, numbers) if letter == "s" else _unmodelled(letter, words)


def part_name(word: str) -> str:
    """LTspice puts a letter and § before a name that lacks the letter."""
    return word.partition("§")[2] or word


def read_element(card: Card, numbers: Numbers, net: Callable[[str], str]) -> Part:
    name, *words = card.words()
    letter = name[0].lower()
    if letter not in "rclvidqmjefghxbs" and letter not in _PINS_OF_UNMODELLED and not re.match(r"(?i)a\S*\d", name):
        raise card.error(f"{name[:40]} is not a SPICE element")
    name, words = part_name(name), unbracketed(words)
    try:
        if len(unkeyed(words[:3])) < (3 if letter in "qmj" else 2):
            raise ValueError("it has too few nets")
        if letter == "x":
            pins, fields = _undefined_subcircuit(words, numbers)
        else:
            nets, fields = _nets_and_fields(letter, words, numbers, net)
            kind = KINDS[fields["kind"]]
            roles = kind.pins + kind.optional_pins or [f"pin{number + 1}" for number in range(len(nets))]
            pins = dict(zip(roles, nets, strict=False))
        return Part(name=name, label=name, pins={pin: net(word) for pin, word in pins.items()}, **fields)
    except (ValueError, RecursionError) as error:
        raise card.error(f"cannot read {name[:40]}: {str(error).splitlines()[0][:120]}") from None
