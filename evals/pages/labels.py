"""Random labels of the sorts found on schematics, in `lettering`'s markup."""

import string
from random import Random

_UNITS = {
    "R": ("Ω", "Ω", "Ω", "kΩ", "kΩ", "k", "k", "K", "KΩ", "MΩ", "M", "", "R", "meg", "mΩ", "ohm"),
    "C": ("µF", "µF", "uF", "nF", "pF", "F", "mF", "u", "n", "p", "µ"),
    "L": ("H", "mH", "mH", "µH", "uH", "nH", "m"),
    "V": ("V", "V", "V", "V", "v", "mV", "kV", "Vdc", "Vpk", "Vrms"),
    "I": ("A", "A", "mA", "mA", "µA", "uA"),
}
_MODELS = {
    "Q": "2N3904 2N3906 2N2222 2N2222A BC547 BC548B BC557 TIP31 NPN PNP 2SC1815 BD139 β=100",
    "M": "IRF540 2N7000 BS170 NMOS PMOS IRFZ44N 10/1 W/L 20/0.5 BSS84",
    "D": "1N4148 1N4007 1N4001 LED 1N4733A 5V1 BAT54 1N5819",
    "U": "LM741 LM358 TL072 NE555 7805 LM317 74HC00 OP07 uA741 555 CD4017 74LS04 7400 ATtiny85 PC817 LM386 LM393"
    " MAX232",
    "S": "t=0 t=0 t=0s t=2s SW1 Switch K Key",
    "X": "Lamp Bulb 60W 6V 12V 10W A_1 V_1 Ammeter Voltmeter Motor",
}
_SUBSCRIPTS = (
    "L S C E B D G F f s in out x o a b 0 1 2 eq REF B1 B2 E1 C1 C2 ss SS bias TH sig π p n Z z M m i I O"
    " BIAS tail SS ref"
)
_NETS = (
    "V_CC V_DD V_SS V_EE VCC VDD VSS Vcc Vdd GND V_in V_out Vin Vout v_o v_i V_o V_b V_B1 V_b2 V_REF IN OUT"
    " +5V +12V -12V +9V +15V -15V +3.3V +V_CC -V_EE -V_SS a b c d A B C D X Y CLK V_in+ V_in- Output Input"
    " V_bias V_BIAS1 V_bn V_bp V_cm V_CMFB V_ip V_inp V_inn V_op V_on V_out+ V_out- v_1 v_2 V_X V_Y INP INN OUTP OUTN"
    " VB1 VB2 VB3 VBN VBP EN TRIG THR DIS RST CTRL CV Trigger Threshold Discharge Reset Control ADJ VI VO Q D0 SDA 0V"
)
_WORDS = (
    "Figure Fig. circuit amplifier stage input output load bias the of and with Example Problem voltage"
    " current source resistor Resistor Capacitor Inductor Switch Battery Diode supply DC AC gain filter sine"
    " square mirror (a) (b) (c) Find equivalent lamp Motor t=0 t=0s t>0 t<0 1kHz 50Hz 60Hz 0° ~220V .tran ω"
)


_NOUNS = "Voltage Source Supply Resistor Capacitor Inductor Diode Switch Battery Load Lamp Motor DC AC Ground"


def number(chance: Random) -> str:
    roll = chance.random()
    if roll < 0.3:
        return str(chance.randint(1, 9))
    if roll < 0.6:
        return str(chance.randint(10, 99))
    if roll < 0.77:
        return chance.choice(("10", "10", "12", "15", "22", "33", "47", "56", "68", "82", "50")) + "0" * chance.choice(
            (0, 1, 1, 2)
        )
    if roll < 0.85:
        return str(chance.randint(100, 999))
    whole = chance.choice(("0", str(chance.randint(1, 9)), str(chance.randint(1, 40))))
    return whole + chance.choice(".........,") + chance.choice(("", "", "", "0", "2")) + str(chance.randint(1, 9))


def designator(letter: str, chance: Random) -> str:
    roll = chance.random()
    if letter in "VI" and roll < 0.3:
        return f"{letter.lower()}_{chance.choice('123456sx')}" + chance.choice(("", "(t)"))
    if roll > 0.93:
        return letter
    index = chance.choice(_SUBSCRIPTS.split()) if roll > 0.72 else chance.randint(0, chance.choice((4, 9, 30))) or 1
    if letter in "MQR" and chance.random() < (0.3 if letter == "M" else 0.06):
        tag, count = chance.choice("abABNPnpcCLRSDo"), chance.randint(0, chance.choice((9, 15)))
        index = chance.choice((f"{count}{tag}", f"{tag}{count}", f"{count}{tag}", f"{tag}{tag.upper()}{count}"))
    letter = chance.choice({"M": "MMMMMMMMNPT", "Q": "QQQQT", "V": "VVVVVVEU", "X": "LLXB"}.get(letter, letter))
    return f"{letter}{chance.choice(('', '_'))}{index}"


def value(letter: str, chance: Random) -> str:
    if letter == "E":
        gain = chance.choice((number(chance), number(chance), "g_m'", "β", "-2", "0.5", "µ"))
        return f"{gain}{chance.choice(('', chr(39)))}{chance.choice('iiIvvV')}_{chance.choice('xxxo0123abπ')}"
    if letter not in _UNITS:
        return chance.choice(_MODELS.get(letter, _WORDS).split())
    roll, gap = chance.random(), chance.choice(("", "'"))
    if letter in "VI" and roll < 0.2:
        unit, amount, angle = _UNITS[letter][0], number(chance), chance.randint(0, 90)
        wave, rate = chance.choice(("sin", "cos")), chance.choice((number(chance), "", "ω"))
        return chance.choice(
            (
                f"{amount}{gap}{wave}({rate}t){gap}{unit}",
                f"{amount}{wave}({rate}t{chance.choice('+-')}{angle}°){unit}",
                f"{amount}∠{chance.choice(('', '-'))}{angle}°{gap}{unit}",
                f"{amount}u(t){gap}{unit}",
                f"-{amount}{gap}{unit}",
            )
        )
    if letter in "RC" and roll < 0.05:
        return f"{chance.randint(1, 9)}{chance.choice('kkRM' if letter == 'R' else 'nu')}{chance.randint(1, 9)}"
    if letter in "CL" and roll > 0.95:
        return f"{'-' * (letter == 'C')}j{number(chance)}{gap}Ω"
    return number(chance) + gap + chance.choice(_UNITS[letter])


def part_lines(letter: str, chance: Random) -> list[str]:
    name, amount, roll = designator(letter, chance), value(letter, chance), chance.random()
    if letter in "MQ" and chance.random() < 0.7:
        return [name]
    if letter in "ES" and chance.random() < 0.7:
        return [amount]
    if roll < 0.1:
        return [name + chance.choice(("=", "'='", "'='", " ")) + amount]
    return [name] if roll < 0.4 else [amount] if roll < 0.65 else [name, amount]


def net_name(chance: Random) -> str:
    return chance.choice(_NETS.split())


def prose(chance: Random, most_words: int) -> str:
    return " ".join(chance.choices(_WORDS.split(), k=chance.randint(1, most_words)))


def any_label(chance: Random) -> str:
    roll = chance.random()
    if roll < 0.04:
        return chance.choice(_NOUNS.split())
    if roll < 0.76:
        return chance.choice(part_lines(chance.choice("RRRRRRRRCCCLLVVVIIQMMDUE"), chance))
    if roll < 0.86:
        return net_name(chance)
    if roll < 0.92:
        return prose(chance, 2)
    if roll < 0.925:
        return chance.choice("+-")
    if roll < 0.95:
        return number(chance)
    return "".join(chance.choices(string.ascii_letters + string.digits + "+-/*:()", k=chance.randint(1, 6)))
