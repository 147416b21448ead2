"""Our own device models: generic ones, a few tuned to data sheets, and subcircuits for what SPICE lacks."""

import math
import re

from .kinds import KINDS
from .model import Part
from .values import engineering

MODEL_TYPES = {"diode": "d", "zener": "d", "led": "d", "njfet": "njf", "pjfet": "pjf", "controlled_switch": "sw"}
IDEAL_DIODE = ("ron", "roff", "rrev", "vfwd", "vrev")
_GENERIC: dict[str, tuple[dict[str, float], str]] = {
    "diode": ({"is": 1e-14}, "0.7 V at 5 mA"),
    "zener": ({"is": 1e-14, "ibv": 5e-3}, "a sharp knee at 5 mA"),
    "led": ({"is": 1e-18, "n": 2, "rs": 5}, "red, 2 V at 15 mA"),
    "npn": ({"is": 1e-14, "bf": 100}, "β = 100"),
    "pnp": ({"is": 1e-14, "bf": 100}, "β = 100"),
    "nmos": ({"vto": 1, "kp": 2e-3}, "threshold 1 V, 2 mA/V² for W = L"),
    "pmos": ({"vto": -1, "kp": 2e-3}, "threshold -1 V, 2 mA/V² for W = L"),
    "njfet": ({"vto": -4, "beta": 6.25e-4}, "pinch-off at 4 V, IDSS 10 mA"),
    "pjfet": ({"vto": -4, "beta": 6.25e-4}, "pinch-off at 4 V, IDSS 10 mA"),
}
_LEAST_OHMS = 1e-6
_SMALL_SIGNAL: dict[str, float] = {"is": 1e-14, "vaf": 100, "cje": 5e-12, "cjc": 3.5e-12, "tf": 4e-10}
# Round figures that put the forward voltage, gain or threshold at the data sheet's typical value.
_DATA_SHEETS: dict[str, dict[str, float]] = {
    "1n4148|1n914": {"is": 3e-9, "n": 1.8, "rs": 0.6, "cjo": 2e-12, "bv": 100},
    r"1n400\d": {"is": 1e-8, "n": 1.85, "rs": 0.04, "cjo": 1.5e-11},
    r"1n581\d|bat\d\d": {"is": 1e-6, "n": 1.05, "rs": 0.1},
    "2n390[46]|2n2222|2n2907": _SMALL_SIGNAL | {"bf": 200.0},
    "bc5[45][6-9]": _SMALL_SIGNAL | {"bf": 290.0},
    "2n700[02]|bs170": {"vto": 2.1, "kp": 0.15, "rd": 1},
    "irf5[34]0|irfz44": {"vto": 3.5, "kp": 10, "rd": 0.04},
}
_ZENER_VOLTS = dict(
    zip(
        range(4728, 4745),
        (3.3, 3.6, 3.9, 4.3, 4.7, 5.1, 5.6, 6.2, 6.8, 7.5, 8.2, 9.1, 10, 11, 12, 13, 15),
        strict=True,
    )
) | dict(zip(range(746, 760), (3.3, 3.6, 3.9, 4.3, 4.7, 5.1, 5.6, 6.2, 6.8, 7.5, 8.2, 9.1, 10, 12), strict=True))

_GAIN_STAGE = (
    f"G1 0 pole inp inn {{gain}}\nI1 0 pole {{gain*vos}}\nR1 pole 0 1\nC1 pole 0 {{gain/({2 * math.pi!r}*gbw)}}"
)
SUBCIRCUITS = {
    "short": "a b\nV1 a b 0",
    "open": "a b\nI1 a b 0",
    "potentiometer": "a b w params: r=1 position=0.5\nR1 a w {r*position+1e-6}\nR2 w b {r*(1-position)+1e-6}",
    "changeover": "a b c params: closed=1\nR1 c a {closed>0?1e-6:1e13}\nR2 c b {closed>0?1e13:1e-6}",
    # Ideal: its windings are so large that they draw next to no current of their own.
    "transformer": "p1 p2 s1 s2 params: ratio=1\nL1 p1 p2 1e4\nR2 s1 s 1e-9\nL2 s s2 {1e4/ratio/ratio}\nK1 L1 L2 1",
    "ideal_diode": "a k params: gon=1 goff=1e-12 grev=0 vfwd=0 vrev=0\n"
    "B1 a k I=goff*v(a,k)+(gon-goff)*uramp(v(a,k)-vfwd)-grev*uramp(-v(a,k)-vrev)",
    # The logarithm of its resistance follows a cubic from one threshold to the other.
    "smooth_switch": "a b cp cn params: vt=0 vh=-1 ron=1 roff=1e12\n"
    "B1 x 0 V=min(max((v(cp,cn)-vt)/(-vh),-1),1)\n"
    "B2 a b I=v(a,b)/sqrt(ron*roff)*exp(ln(roff/ron)*(3*v(x)-v(x)*v(x)*v(x))/4)",
    "opamp": f"inp inn out params: gain=1e9 gbw=1e15 vos=0\n{_GAIN_STAGE}\nE1 out 0 pole 0 1",
    # The clamp draws the excess from the pole, so that saturation does not wind it up.
    "railed_opamp": "inp inn out vp vn params: gain=1e6 gbw=1e8 headroom=0 vos=0\n"
    f"{_GAIN_STAGE}\n"
    "B1 pole 0 I=gain*1e3*(uramp(v(pole)-v(vp)+headroom)-uramp(v(vn)+headroom-v(pole)))\n"
    "E1 out 0 pole 0 1",
    # One switch with hysteresis is the flip-flop: its control is +1 to set, -1 to reset, 0 to hold.
    "ne555": "low trig out reset ctrl thres dis vcc\n"
    "R1 vcc ctrl 5k\nR2 ctrl third 5k\nR3 third low 5k\nR4 vcc reset 10Meg\n"
    "B1 ask low V=v(reset,low)<0.7?-1:v(trig)<v(third)?1:v(thres)>v(ctrl)?-1:0\n"
    "R5 ask latch 1k\nC1 latch low 10p\n"
    "S1 vcc out latch low high\nS2 out low low latch rest ON\nS3 dis low low latch rest ON\n"
    ".model high sw(vt=0 vh=0.5 ron=5 roff=1e10)\n.model rest sw(vt=0 vh=0.5 ron=5 roff=1e10)",
}
OPAMP_DATA_SHEETS = {
    "741": {"gain": 2e5, "gbw": 1e6, "headroom": 1.5},
    "358|324": {"gain": 1e5, "gbw": 1e6},
    r"tl0[78]\d": {"gain": 2e5, "gbw": 3e6, "headroom": 1.5},
}


def data_sheet(part: Part, sheets: dict[str, dict[str, float]]) -> dict[str, float] | None:
    return next((sheet for number, sheet in sheets.items() if re.search(number, part.model or "", re.I)), None)


def zener_volts(part: Part) -> float | None:
    if number := re.search(r"1n(\d+)", part.model or "", re.I):
        return part.value or _ZENER_VOLTS.get(int(number[1]))
    written = re.search(r"(\d+)v(\d?)|bzx\d+c(\d+)$", part.model or "", re.I)
    return part.value or (written and float(written[3] or f"{written[1]}.{written[2]}0"))


def is_ideal_diode(part: Part) -> bool:
    """LTspice's, of straight lines, which any one of its parameters selects."""
    return not (part.model_parameters or {}).keys().isdisjoint(IDEAL_DIODE) and part.family == "diode"


def ideal_diode(part: Part) -> dict[str, float]:
    given = (part.model_parameters or {}) | ({"vrev": part.value} if part.value else {})
    ron, roff = given.get("ron", 1) or _LEAST_OHMS, given.get("roff") or 1e12
    breakdown = {"vrev": given["vrev"], "grev": 1 / (given.get("rrev") or ron)} if "vrev" in given else {}
    return {"gon": 1 / ron, "goff": 1 / roff, "vfwd": given.get("vfwd", 0)} | breakdown


def switch_model(part: Part) -> dict[str, float]:
    """Empty unless it has a model and is left to follow its control. A negative `vh` makes its change gradual."""
    if part.kind != "controlled_switch" or part.model_parameters is None or "closed" in part.parameters:
        return {}
    given = part.model_parameters
    ron, roff = given.get("ron", 1) or _LEAST_OHMS, given.get("roff") or 1e12
    if given.keys() & {"von", "voff"}:  # PSpice's VSWITCH
        on, off, roff = given.get("von", 1), given.get("voff", 0), given.get("roff") or 1e6
        ron, roff = (ron, roff) if on >= off else (roff, ron)
        return {"vt": (on + off) / 2, "vh": -abs(on - off) / 2, "ron": ron, "roff": roff}
    return {"vt": given.get("vt", 0), "vh": given.get("vh", 0), "ron": ron, "roff": roff}


def semiconductor_model(part: Part) -> tuple[dict[str, float], str | None]:
    """The parameters to simulate with, and the assumption that they rest on."""
    generic, summary = _GENERIC[part.kind]
    sheet = data_sheet(part, _DATA_SHEETS)
    written = {"bf": part.parameters["beta"]} if "beta" in part.parameters else {}
    if part.model_parameters is not None:
        return part.model_parameters | written | ({"bv": part.value} if part.value else {}), None
    if part.kind == "zener":
        written["bv"] = zener_volts(part) or math.nan
        summary = f"{engineering(written['bv'], 'V')} at 5 mA" if written["bv"] > 0 else summary
    elif written:
        summary = f"β = {written['bf']:g}"
    if sheet:
        return sheet | written, f"{part.name} has typical data-sheet figures for a {part.model}."
    return generic | written, f"{part.name} is a generic {KINDS[part.kind].noun} ({summary})."
