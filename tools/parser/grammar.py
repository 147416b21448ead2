"""What a spelling would mean beside a part of some kind, and how well it fits there."""

import math
import re
from dataclasses import dataclass, replace
from functools import lru_cache

from ..circuit import KINDS, Waveform
from ..circuit.kinds import BIPOLARS, TRANSISTORS
from ..circuit.names import is_ground, is_supply
from ..circuit.values import read_written

_NAME = re.compile(r"([A-Za-z])([A-Za-z]{0,5}\d{0,3}(?:[A-Za-z]\d?)?|[πµ]\d?)(\(t\))?")
_SIZED = re.compile(r"([A-Z]\w{1,3}) ?\(.{1,7}\)")  # Q1(8x), M2 (W/L)
_MODEL = re.compile(r"\d[A-Z]{1,2}\d{2,5}\w{0,3}|[A-Zu]{1,5}\d{2,5}[A-Z]{0,3}\d?|\d{3,4}|[NP]MOS|NPN|PNP|LED", re.I)
_SINE = re.compile(r"(-?[\d.]*)(sin|cos)\(?([\d.]*)(π?)t([+-][\d.]+)?°?\)?([mkµ]?)[VA]?")
_SIGNAL = re.compile(r"-?[\d.]*(sin|cos|∠|u\(t).*|[\d.]+[mkµu]?[VA](pk|rms|pp|p|ac)", re.I)
_PHASOR = re.compile(r"([\d.]+)∠(-?\d+(?:\.\d+)?)°?([mkµ]?)[VA]?")
_REACTANCE = re.compile(r"(-?j)?([\d.]+k?(?(1)Ω?|Ω))")
_BETA = re.compile(r"(?:β|beta|hfe)(?:DC)?=(\d{2,4})", re.I)
_CONTROLLED = re.compile(r"-?[\d.]*(gm\d?|[βµmk])?[ *]?[iIvV]\w{0,4}(\(t\))?")
_SWITCHING = re.compile(r"t=[\d.]+[mµu]?s?")
_NET = re.compile(r"[+-]?[A-Za-z][A-Za-z0-9]{0,8}(\(t\))?[+-]?")
_INITIALS = {
    "resistor": "RrZ", "potentiometer": "RPV", "capacitor": "Cc", "inductor": "LZ",
    "ammeter": "AM", "voltmeter": "VM", "transformer": "TL", "motor": "M",
    "voltage_source": "VvEeUuB",
    "current_source": "IiJ", "diode": "DZLV", "switch": "SsK", "lamp": "LBXH", "opamp": "UAIOX",
    "amplifier": "UA", "diff_amplifier": "UA", "ic": "UI",
} | dict.fromkeys(TRANSISTORS, "QMTmNPJ")  # fmt: skip


@dataclass(frozen=True)
class Meaning:
    misfit: float
    """0 for just what is expected; 1 is as unlikely as lying a symbol's length further off."""
    name: str | None = None
    text: str | None = None
    value: float | None = None
    model: str | None = None
    waveform: Waveform | None = None
    parameters: tuple[tuple[str, float], ...] = ()


def _as_name(text: str, kind: str) -> Meaning | None:
    match = _NAME.fullmatch(text)
    is_word = re.fullmatch(r".(?!load|bias|sense|tail|comp)[a-z]{4,}\w*|AC|DC", text) or text.lower() in map(
        str.lower, KINDS[kind].words
    )
    if not match or is_word or re.search(r"\d{3}", text[2:]):
        return None
    usual = bool(re.fullmatch(r"\d{1,2}[A-Za-z]?|[A-Z]\d{0,2}|[a-z]\d?", match[2]))
    if match[1] in _INITIALS.get(KINDS[kind].family, KINDS[kind].prefix[0]):
        return Meaning(0 if usual else 0.6 if is_supply(text) or len(text) == 1 else 0.35, name=text)
    if match[1] in "VvIiUu" or not usual or match[1].islower():
        return None  # a marked voltage or current, or a word
    return Meaning(1.3, name=text)


def _sine(text: str) -> Waveform | None:
    match = _SINE.fullmatch(text)
    if not match:
        return None
    amplitude, rate = read_written((match[1] or "1") + match[6]), read_written(match[3] or "1")
    phase = read_written(match[5] or "0")
    if not (amplitude and rate and phase):
        return None
    hertz = rate.value / (2 if match[4] else 2 * math.pi)
    return Waveform(shape="sin", arguments=(0, amplitude.value, hertz, 0, 0, phase.value + 90 * (match[2] == "cos")))


def _as_value(text: str, kind: str) -> Meaning | None:
    unit, is_source = KINDS[kind].unit, KINDS[kind].family.endswith("_source")
    if "switch" in kind:
        return Meaning(0.1, text=text) if _SWITCHING.fullmatch(text) else None
    if kind.startswith("dependent"):
        return Meaning(0.1, text=text) if _CONTROLLED.fullmatch(text) else None
    if is_source and (phasor := _PHASOR.fullmatch(text)) and (size := read_written(phasor[1] + phasor[3])):
        return Meaning(0.1, text=text, parameters=(("ac", size.value), ("ac_phase", float(phasor[2]))))
    if unit in ("F", "H") and (ohms := _REACTANCE.fullmatch(text)) and (size := read_written(ohms[2])):
        fits = ohms[1] == ("-j" if unit == "F" else "j")
        return Meaning(0.1 if fits else 0.7 if ohms[1] else 1.1, text=text, parameters=(("reactance", size.value),))
    if kind in BIPOLARS and (beta := _BETA.fullmatch(text)):
        return Meaning(0.1, text=text, parameters=(("beta", float(beta[1])),))
    if is_source and _SIGNAL.fullmatch(text):
        return Meaning(0.1, text=text, waveform=_sine(text))
    quantity = read_written(text)
    if quantity and unit and not re.match(r"0\d", text) and (quantity.value > 0 or is_source):
        value = None if kind.startswith("ac_") else quantity.value
        if quantity.unit == unit:
            is_rare = text.endswith("mF")  # and a handwritten µ is much like an m
            return Meaning(0.5 * (quantity.value == 0) + 0.3 * is_rare, text=text, value=value)
        if not quantity.unit and text[-1].isdigit() and not re.search("[A-Za-zµ]", text):
            return Meaning(0.9 if len(text) == 1 else 0.6, text=text, value=value)
        if not quantity.unit and (quantity.value < 1) == (unit in "FHA"):
            return Meaning(0.15, text=text, value=value)
        if quantity.unit in ("Ω", "F", "H", "V", "A"):
            return Meaning(1.4, text=text)
    if (not unit or kind == "zener") and _MODEL.fullmatch(text):
        return Meaning(0.3, text=text, model=text)
    return None


@lru_cache(maxsize=20_000)
def meanings(text: str, kind: str) -> tuple[Meaning, ...]:
    """As a name, as a value, or as both at once: `R1=2kΩ`."""
    if len(halves := re.split(r" ?= ?| (?=\d)", text)) == 2 and halves[0] != "t":
        name, value = _as_name(halves[0], kind), _as_value(halves[1], kind)
        if name and value:
            return (replace(value, misfit=min(name.misfit + value.misfit, 1.5) - 0.3, name=name.name),)
    text = text.lstrip("=,: ").rstrip("=.,: ")
    if kind in TRANSISTORS and (sized := _SIZED.fullmatch(text)):
        text = sized[1]
    found = _as_name(text.replace(" ", ""), kind), _as_value(text.replace(" ", ""), kind)
    if not any(found) and len(words := text.split()) == 2:  # two labels that touch
        return tuple(
            replace(m, misfit=m.misfit + 0.5) for w in words if len(w) > 2 for m in meanings(w, kind) if m.misfit < 0.2
        )
    return tuple(meaning for meaning in found if meaning)


def as_net_label(text: str) -> tuple[str, float | None] | None:
    """A net's name and, for a rail such as `+12V` or `VCC=9V`, its voltage."""
    name, _, amount = text.replace(" ", "").partition("=")
    quantity = read_written(amount or name)
    if quantity and quantity.unit == "V" and (not amount or is_supply(name)):
        return name, quantity.value
    return (name, None) if _NET.fullmatch(name) or (is_ground(name) and name != "0") else None
