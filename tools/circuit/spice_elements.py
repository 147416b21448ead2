"""Read one SPICE element card as a Part."""

import re
from collections.abc import Callable
from typing import Any

from .expressions import evaluate
from .kinds import KINDS, TRANSISTORS
from .model import Control, Part, Waveform
from .spice_cards import Card, Scope, arguments
from .values import read_spice

OWN_PREFIX = "ws_"
"""Starts the names of the models and subcircuits that we write."""
_PASSIVES = {"r": "resistor", "c": "capacitor", "l": "inductor"}
_PINS_OF_UNMODELLED = {"b": 2, "w": 2, "s": 4, "t": 4, "o": 4, "z": 3}
_WAVEFORMS = {"sin": "sin", "sine": "sin", "pulse": "pulse", "pwl": "pwl", "exp": "exp"}
_OPAMP = re.compile(r"op_?amp|741|lm3(24|58)|tl0[678]\d|op\d\d|opa\d|lt1\d{3}|ne553\d|^level\.?\d", re.I)
_P_TYPE = re.compile(
    r"^p(np|mos|jf|ch|fet)?(mod)?_?\d?$|pnp|pmos|pjf|(2n|pn|mmbt)(390[56]|290\d|440[23]|540\d|546\d)|^2?s[abj]\d"
    r"|bc([358]5[6-9]|32[78]|80[78])|bd1(36|38|40)|tip(3[02]|42|12[5-7]|2955)|s(8550|9012|9015)|^j17\d"
    r"|irf[rpu]?(9|4905|5305)|irlml(640|930)|ao340[17]|si2301|fq[pd]\d+p|bs250|bss84",
    re.I,
)
_N_TYPE = re.compile(
    r"^n(pn|mos|jf|ch|fet)?(mod)?_?\d?$|npn|nmos|njf|(2n|pn|mmbt)(390[34]|2222|440[01]|555\d|3055|3819|545\d|700\d)"
    r"|^2?s[cdk]\d|bc([58]4[6-9]|33[78]|81[78])|bd13[579]|tip(3[1]|41|12[0-2])|irf[5-8]\d0|irfz|bs170|bss138",
    re.I,
)
_LOW_BREAKDOWN = 50
_DEFAULT_WIDTH = 1e-4  # of a MOSFET in ngspice, in metres


class _Unset(Exception):
    """A name that no .param gives a value."""


class Numbers:
    """Reads the numbers of one scope. `given` overrides its parameters, as a subcircuit's caller may."""

    def __init__(self, scope: Scope, given: dict[str, float], outer: "Numbers | None" = None) -> None:
        self.scope, self._known, self._outer = scope, dict(given), outer

    def _look_up(self, name: str) -> float:
        if name not in self._known and self.scope.parameters.get(name, name).strip("{}'") != name:
            self._known[name] = evaluate(self.scope.parameters[name], self._look_up)
        if name in self._known:
            return self._known[name]
        if self._outer is None:
            raise _Unset(name)
        return self._outer._look_up(name)

    def maybe(self, word: str) -> float | None:
        """None for a symbol such as `R` or `{Rload}` that stands for an unknown."""
        try:
            number = read_spice(word)
            return evaluate(word, self._look_up) if number is None else number
        except _Unset:
            return None

    def one(self, word: str) -> float:
        if (number := self.maybe(word)) is None:
            raise ValueError(f"{word} has no value")
        return number

    def keyed(self, words: dict[str, str]) -> dict[str, float]:
        """Words such as mfg=Philips are not numbers, and change nothing."""
        numeric = {key: word for key, word in words.items() if key not in ("mfg", "type", "pn")}
        return {key: self.one(word) for key, word in numeric.items() if re.fullmatch(r"\w+", key, re.ASCII)}


def _value(word: str, numbers: Numbers) -> dict[str, Any]:
    return {"value": numbers.maybe(word), "text": word.strip("{}'")}


def _passive(kind: str, words: list[str], numbers: Numbers) -> dict[str, Any]:
    # `4,7k` is a decimal comma, though SPICE would take the comma for a space.
    plain, keyed = arguments([re.sub(r"^(\d+),(\d{1,2}(?!\d))", r"\1.\2", word) for word in words])
    plain += [keyed.pop(key) for key in "rcl" if key in keyed]
    if not plain:
        raise ValueError("it has no value")
    if len(plain) > 1 and not any(plain[1].lower() in scope.models for scope in numbers.scope.outwards()):
        raise ValueError(f"{' '.join(words)} is not one value; write it without spaces, as in 4.7k")
    return {"kind": kind, "parameters": numbers.keyed(keyed)} | _value(plain[0], numbers)


def _source(kind: str, words: list[str], numbers: Numbers) -> dict[str, Any]:
    plain, keyed = arguments([re.sub(r"(?i)^(dc|ac)=", r"\1 ", word) for word in words])
    groups: dict[str, list[str]] = {"dc": []}
    current = groups["dc"]
    for word in plain:
        if word.lower() in ("dc", "ac", *_WAVEFORMS):
            current = groups.setdefault(_WAVEFORMS.get(word.lower(), word.lower()), [])
        else:
            current.append(word)
    level, fields = groups.pop("dc"), {"kind": kind, "parameters": numbers.keyed(keyed)}
    if len(level) > 1:
        raise ValueError(f"{' '.join(level)} is not a value or a waveform that can be read")
    if not level and ("sin" in groups or groups.keys() == {"ac"}):
        fields["kind"] = f"ac_{kind}"
    if "ac" in groups:
        fields["parameters"] |= zip(("ac", "ac_phase"), map(numbers.one, groups.pop("ac") or ["1"]), strict=False)
    for shape, values in groups.items():
        if not values:
            continue  # LTspice writes SINE() for a waveform that was never filled in
        if len(values) < 2:
            raise ValueError(f"its {shape.upper()} needs at least two numbers")
        fields["waveform"] = Waveform.model_validate({"shape": shape, "arguments": [*map(numbers.one, values)]})
    return fields | (_value(level[0], numbers) if level else {})


def own_model(name: str, numbers: Numbers) -> tuple[str, dict[str, float] | None]:
    """The type and parameters of the netlist's own model of that name."""
    card = next((s.models[name.lower()] for s in numbers.scope.outwards() if name.lower() in s.models), None)
    if card is None:
        return "", None
    plain, keyed = arguments(card.words()[2:])
    plain, parameters = [word.lower() for word in plain] or [""], numbers.keyed(keyed)
    if plain[0].startswith("ako:") and (base := plain[0][4:] or "".join(plain[1:2])) != name.lower():
        model_type, inherited = own_model(base, numbers)
        return model_type, None if inherited is None else inherited | parameters
    if plain[0] == "vdmos":
        square_law = {key: parameters[key] for key in ("vto", "kp", "lambda", "rs", "rd") if key in parameters}
        for own, per_metre in (("cgs", "cgso"), ("cgdmin", "cgdo")):
            square_law |= {per_metre: parameters[own] / _DEFAULT_WIDTH} if own in parameters else {}
        return "pmos" if "pchan" in plain else "nmos", square_law
    return plain[0], parameters


def semiconductor_kind(letter: str, name: str, model_type: str, own: dict[str, float] | None) -> str:
    if letter == "d":
        low_breakdown = (own or {}).get("bv", _LOW_BREAKDOWN) < _LOW_BREAKDOWN
        known_zener = own is None and re.search(r"zen|bz[xtv]|1n(47[2-6]\d|7[45]\d|52[2-6]\d)", name, re.I)
        return "led" if "led" in name.lower() else "zener" if low_breakdown or known_zener else "diode"
    p_type = model_type.startswith("p") if model_type else bool(_P_TYPE.search(name))
    return {"q": ("npn", "pnp"), "m": ("nmos", "pmos"), "j": ("njfet", "pjfet")}[letter][p_type]


def _semiconductor(letter: str, words: list[str], numbers: Numbers) -> tuple[list[str], dict[str, Any]]:
    plain = [word for word in words if "=" not in word and word.lower() != "off"]
    parameters, count = numbers.keyed(arguments(words)[1]), 2 if letter == "d" else 3
    if len(plain) > count + 1 and read_spice(plain[-1]) is not None and re.fullmatch(r"[\d.]{1,3}", plain[-1]):
        parameters["area"] = numbers.one(plain.pop())
    name = plain.pop() if len(plain) > count else ""
    if len(plain) > count + (letter in "qm"):
        raise ValueError("it has too many nets")
    model_type, own = own_model(name, numbers)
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
    if re.search(r"(?i)\b(value|poly|table|laplace|vol|cur)\b", " ".join(words[2:3])):
        return words[:2], {"kind": "unknown", "text": " ".join(words[2:])}
    if "".join(words[2:3]).startswith("("):
        words = words[:2] + arguments(words[2:])[0]
    if len(words) != (5 if letter in "eg" else 4):
        raise ValueError(f"it needs two nets, {'two more' if letter in 'eg' else 'a source'} to follow, and a gain")
    if letter in "fh":
        return words[:2], fields | {"control": Control(current_through=words[2])} | _value(words[3], numbers)
    return words[:4], fields | _value(words[4], numbers)


def _undefined_subcircuit(words: list[str], numbers: Numbers) -> tuple[dict[str, str], dict[str, Any]]:
    *nets, name = [word for word in words if "=" not in word and word.lower() != "params:"]
    kind, pins = "ic", ()
    if _OPAMP.search(name) and len(nets) in (3, 5):
        kind, pins = "opamp", ("in+", "in-", "v+", "v-", "out") if len(nets) == 5 else ("in+", "in-", "out")
        pins = ("in-", "in+", "out") if name.lower() == "opamp" and len(nets) == 3 else pins  # LTspice's order
    elif "555" in name and len(nets) == 8:
        kind, pins = "ne555", KINDS["ne555"].pins
    figures = numbers.keyed({key: word for key, word in arguments(words)[1].items() if key in ("avol", "gbw")})
    roles = pins or [f"pin{number}" for number in range(1, len(nets) + 1)]
    return dict(zip(roles, nets, strict=True)), {"kind": kind, "model": name, "text": name, "parameters": figures}


def read_element(card: Card, numbers: Numbers, net: Callable[[str], str]) -> Part:
    name, *words = card.words()
    letter, nets = name[0].lower(), words[:2]
    if letter not in "rclvidqmjefghx" and letter not in _PINS_OF_UNMODELLED:
        raise card.error(f"{name[:40]} is not a SPICE element")
    fields: dict[str, Any]
    name = name.partition("§")[2] or name  # LTspice puts a letter and § before a name that lacks the letter
    try:
        if len(words) < (3 if letter in "qmj" else 2):
            raise ValueError("it has too few nets")
        if letter == "x":
            pins, fields = _undefined_subcircuit(words, numbers)
        else:
            if letter in _PASSIVES:
                fields = _passive(_PASSIVES[letter], words[2:], numbers)
            elif letter in "vi":
                fields = _source("voltage_source" if letter == "v" else "current_source", words[2:], numbers)
            elif letter in _PINS_OF_UNMODELLED:
                nets, fields = (
                    words[: _PINS_OF_UNMODELLED[letter]],
                    {"kind": "unknown", "text": " ".join(words[_PINS_OF_UNMODELLED[letter] :])},
                )
            else:
                nets, fields = (_dependent if letter in "efgh" else _semiconductor)(letter, words, numbers)
            kind = KINDS[fields["kind"]]
            roles = kind.pins + kind.optional_pins or [f"pin{number}" for number in range(1, 5)]
            pins = dict(zip(roles, nets, strict=False))
        return Part(name=name, label=name, pins={pin: net(word) for pin, word in pins.items()}, **fields)
    except (ValueError, RecursionError) as error:
        raise card.error(f"cannot read {name[:40]}: {str(error).splitlines()[0][:120]}") from None


def polarity_is_a_guess(part: Part) -> bool:
    """A transistor whose model is neither in the file nor a part number that we know."""
    name = part.model or ""
    return (
        part.kind in TRANSISTORS
        and part.model_parameters is None
        and bool(name)
        and not (_P_TYPE.search(name) or _N_TYPE.search(name))
    )
