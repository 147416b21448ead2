"""Circuits for tests: written out, or random."""

from random import Random

from hypothesis import strategies
from wiresight.tools import read_netlist
from wiresight.tools.circuit import KINDS, Circuit, Control, Part, Waveform

chances = strategies.integers(0, 2**32).map(Random)
DIVIDER = "V1 in 0 12 | R1 in out 2k | R2 out 0 4k"
AMPLIFIER = (
    "VCC vcc 0 12 | Vin in 0 DC 0 AC 1 | C1 in b 10u | R1 vcc b 47k | R3 b 0 10k | RC vcc c 3.3k | RE e 0 1k"
    " | Q1 c b e QM | .model QM NPN(IS=1e-14 BF=150)"
)
_COMMON = "resistor resistor resistor capacitor inductor diode voltage_source current_source npn pnp opamp".split()


def text_of(lines):
    return "* test\n" + "\n".join(line.strip() for line in lines.split("|")) + "\n"


def circuit(lines):
    return read_netlist(text_of(lines))


def with_kind(base, name, kind, pins, **fields):
    return base.with_part(
        Part(name=name, label=name, kind=kind, pins=dict(p.split("=") for p in pins.split()), **fields)
    )


def random_circuit(chance, kinds=_COMMON, values=(1.0, 2.2, 47e3)):
    """Connected, with no part that has two pins on one net."""
    nets, parts = ["0", "n1", "n2"], []
    for number in range(chance.randint(3, 25)):
        kind = KINDS[chance.choice(kinds)]
        roles = kind.pins or ("pin1", "pin2", "pin3")
        roles += kind.optional_pins if chance.random() < 0.5 else ()
        while len(nets) < len(roles) or chance.random() < 0.25:
            nets.append(f"n{len(nets)}")
        name, fields = f"{kind.prefix}{number}", {}
        if kind.unit or kind.spice in "EG":
            fields["value"] = chance.choice(values)
        if kind.spice in "EG" and len(roles) == 2 and parts:
            fields["control"] = Control(current_through=chance.choice(parts).name)
        if kind.name.startswith("ac_"):
            fields = {"waveform": Waveform(shape="sin", arguments=(0, 5, 50))}
        pins = dict(zip(roles, chance.sample(nets, len(roles)), strict=True))
        parts.append(Part(name=name, label=name, kind=kind.name, pins=pins, **fields))
    return Circuit(parts=parts)


def disguised(original, chance, rename_parts=True):
    """The same circuit, shuffled, with other net names and its symmetric parts turned round."""
    nets = {net: f"x{n}" for n, net in enumerate(chance.sample(list(original.nets), len(original.nets)))} | {"0": "0"}
    parts, shuffled = [], chance.sample(original.parts, len(original.parts))
    names = {part.name: f"P{number}" if rename_parts else part.name for number, part in enumerate(shuffled)}
    for part in shuffled:
        pins = {pin: nets[net] for pin, net in part.pins.items()}
        if "a" in pins and chance.random() < 0.5:
            pins["a"], pins["b"] = pins["b"], pins["a"]
        control = part.control and Control(current_through=names[part.control.current_through])
        parts.append(part.changed(name=names[part.name], label=names[part.name], pins=pins, control=control))
    return Circuit(parts=parts)
