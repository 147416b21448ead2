"""The table of part kinds. Adding a kind is one row."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    name: str
    pins: tuple[str, ...]
    """In SPICE's order. Empty where a part has however many pins are drawn."""
    optional_pins: tuple[str, ...]
    swappable: tuple[frozenset[str], ...]
    """Groups of pins whose exchange changes nothing."""
    family: str
    unit: str
    prefix: str
    """What its designator usually starts with."""
    spice: str
    """The letter of the SPICE element that stands for it, or X for a subcircuit."""
    words: tuple[str, ...]
    """Everyday names, the usual one first."""

    @property
    def noun(self) -> str:
        return self.words[0]


# `a=b` are pins that may be swapped, and `?` marks a pin that is there only where it is drawn.
_TABLE = """
resistor                 | a=b                      |                | Ω | R  | R | resistor
variable_resistor        | a=b                      | resistor       | Ω | R  | R | variable resistor, rheostat
photoresistor            | a=b                      |                | Ω | R  | R | photoresistor, LDR
varistor                 | a=b                      |                |   | RV | X | varistor, MOV
potentiometer            | a=b wiper                |                | Ω | RV | X | potentiometer, pot
capacitor                | a=b                      |                | F | C  | C | capacitor, cap, condenser
polarized_capacitor      | p n                      | capacitor      | F | C  | C | polarized capacitor, polarised capacitor, electrolytic capacitor, electrolytic
variable_capacitor       | a=b                      | capacitor      | F | C  | C | variable capacitor
inductor                 | a=b                      |                | H | L  | L | inductor, coil, choke
transformer              | p1 p2 s1 s2              |                |   | T  | X | transformer
fuse                     | a=b                      |                | A | F  | X | fuse
lamp                     | a=b                      |                | Ω | LP | R | lamp, light bulb, bulb
switch                   | a=b                      |                |   | S  | X | switch
spdt_switch              | a=b common               |                |   | S  | X | changeover switch, SPDT switch
controlled_switch        | a=b control+ control-    | switch         |   | S  | S | voltage controlled switch, controlled switch
crystal                  | a=b                      |                |   | Y  | X | crystal
motor                    | a=b                      |                | Ω | M  | R | motor
speaker                  | a=b                      |                | Ω | LS | R | speaker, loudspeaker
microphone               | a=b                      |                |   | MK | X | microphone, mic
voltage_source           | p n                      |                | V | V  | V | voltage source, power supply, supply
battery                  | p n                      | voltage_source | V | V  | V | battery, cell
ac_voltage_source        | p n                      | voltage_source | V | V  | V | AC voltage source, AC source, signal source
dependent_voltage_source | p n control+? control-?  | voltage_source |   | E  | E | dependent voltage source, controlled voltage source
current_source           | tail head                |                | A | I  | I | current source
ac_current_source        | tail head                | current_source | A | I  | I | AC current source
dependent_current_source | tail head control+? control-? | current_source | | G | G | dependent current source, controlled current source
behavioural_voltage_source | p n sense1? sense2? sense3? sense4? sense5? sense6? sense7? sense8? | voltage_source | | B | B | behavioural voltage source, behavioral voltage source
behavioural_current_source | tail head sense1? sense2? sense3? sense4? sense5? sense6? sense7? sense8? | current_source | | B | B | behavioural current source, behavioral current source
ammeter                  | p n                      |                |   | AM | X | ammeter
voltmeter                | p n                      |                |   | VM | X | voltmeter
diode                    | anode cathode            |                |   | D  | D | diode
zener                    | anode cathode            | diode          | V | D  | D | zener diode, zener
led                      | anode cathode            | diode          |   | D  | D | LED, light emitting diode
diac                     | a=b                      |                |   | D  | X | diac
thyristor                | anode cathode gate       |                |   | Q  | X | thyristor, SCR
triac                    | a=b gate                 |                |   | Q  | X | triac
npn                      | collector base emitter   |                |   | Q  | Q | NPN transistor, NPN
pnp                      | collector base emitter   |                |   | Q  | Q | PNP transistor, PNP
phototransistor          | collector emitter        |                |   | Q  | X | phototransistor
nmos                     | drain gate source body?  |                |   | M  | M | NMOS transistor, NMOS, n channel MOSFET
pmos                     | drain gate source body?  |                |   | M  | M | PMOS transistor, PMOS, p channel MOSFET
njfet                    | drain gate source        |                |   | J  | J | N-channel JFET, NJFET
pjfet                    | drain gate source        |                |   | J  | J | P-channel JFET, PJFET
opamp                    | in+ in- out v+? v-?      |                |   | U  | X | op-amp, opamp, operational amplifier
amplifier                | in out                   |                |   | U  | X | amplifier, buffer
diff_amplifier           | in+ in- out+ out-        |                |   | U  | X | differential amplifier
and                      | in1=in2 out              |                |   | U  | X | AND gate
or                       | in1=in2 out              |                |   | U  | X | OR gate
xor                      | in1=in2 out              |                |   | U  | X | XOR gate
nand                     | in1=in2 out              |                |   | U  | X | NAND gate
nor                      | in1=in2 out              |                |   | U  | X | NOR gate
not                      | in out                   |                |   | U  | X | NOT gate, inverter
ic                       |                          |                |   | U  | X | IC, integrated circuit, chip
ne555                    | gnd trigger out reset control threshold discharge vcc | ic             |   | U  | X | 555 timer, NE555
regulator                |                          | ic             |   | U  | X | voltage regulator, regulator
relay                    |                          |                |   | K  | X | relay
optocoupler              |                          |                |   | U  | X | optocoupler
antenna                  | port                     |                |   | AE | X | antenna, aerial
unknown                  |                          |                |   | X  | X | unknown part
"""  # noqa: E501


def _kind(row: str) -> Kind:
    name, pins, family, unit, prefix, spice, words = (cell.strip() for cell in row.split("|"))
    listed = pins.replace("=", " ").split()
    return Kind(
        name,
        tuple(pin for pin in listed if not pin.endswith("?")),
        tuple(pin[:-1] for pin in listed if pin.endswith("?")),
        tuple(frozenset(group.split("=")) for group in pins.split() if "=" in group),
        family or name,
        unit,
        prefix,
        spice,
        tuple(words.split(", ")),
    )


KINDS = {kind.name: kind for kind in map(_kind, _TABLE.strip().splitlines())}
BIPOLARS = frozenset({"npn", "pnp"})
MOSFETS = frozenset({"nmos", "pmos"})
FETS = MOSFETS | {"njfet", "pjfet"}
TRANSISTORS = BIPOLARS | FETS
