"""Read `.model` cards, and tell a device's kind from its model or its part number."""

import re
from itertools import pairwise

from .kinds import TRANSISTORS
from .model import Part
from .spice_cards import Card, arguments
from .spice_numbers import Numbers
from .values import read_spice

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
_SCHOTTKY = re.compile(r"schottky|1n58[12]\d|ba[ts]\d\d|mbr|pmeg|^ss\d\d", re.I)
_LOW_BREAKDOWN = 50
_DEFAULT_WIDTH = 1e-4  # of a MOSFET in ngspice, in metres


def model_card(name: str, numbers: Numbers) -> Card | None:
    return next((s.models[name.lower()] for s in numbers.scope.outwards() if name.lower() in s.models), None)


def own_model(name: str, numbers: Numbers) -> tuple[str, dict[str, float] | None]:
    """The type and parameters of the netlist's own model of that name."""
    if (card := model_card(name, numbers)) is None:
        return "", None
    plain, keyed = arguments(card.words()[2:])
    plain = [word.lower() for word in plain] or [""]
    # SPICE lets `=` be left out.
    keyed |= {key: word for key, word in pairwise(plain[1:]) if key[0].isalpha() and read_spice(word) is not None}
    if "version" in keyed:
        keyed["version"] = ".".join(keyed["version"].split(".")[:2])  # BSIM's 3.3.0
    parameters = numbers.keyed(keyed)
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
        breakdown = (own or {}).get("vrev", (own or {}).get("bv", _LOW_BREAKDOWN))
        low_breakdown = breakdown < _LOW_BREAKDOWN and not _SCHOTTKY.search(name)
        known_zener = own is None and re.search(r"zen|bz[xtv]|1n(47[2-6]\d|7[45]\d|52[2-6]\d)", name, re.I)
        return "led" if "led" in name.lower() else "zener" if low_breakdown or known_zener else "diode"
    p_type = model_type.startswith(("p", "lpnp")) if model_type else bool(_P_TYPE.search(name))
    return {"q": ("npn", "pnp"), "m": ("nmos", "pmos"), "j": ("njfet", "pjfet")}[letter][p_type]


def polarity_is_a_guess(part: Part) -> bool:
    """A transistor whose model is neither in the file nor a part number that we know."""
    name = part.model or ""
    return (
        part.kind in TRANSISTORS
        and part.model_parameters is None
        and bool(name)
        and not (_P_TYPE.search(name) or _N_TYPE.search(name))
    )
