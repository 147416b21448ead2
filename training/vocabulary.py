"""The real sets' class names, each as the kinds that it may stand for."""

_SOURCES = "voltage_source battery ac_voltage_source dependent_voltage_source"
_DIODES = "diode zener led"
_LABELS = {
    "resistor variable_resistor potentiometer": "resistor resistor2",
    "variable_resistor potentiometer": "resistor-adjustable resistor2_3",
    "capacitor polarized_capacitor variable_capacitor": "capacitor capacitor-3",
    "capacitor": "capacitor-unpolarized",
    "polarized_capacitor": "capacitor-polarized",
    "inductor": "inductor inductor-3 inductor-ferrite",
    _SOURCES: "voltage voltage_source voltage-DC",
    "ac_voltage_source voltage_source ac_current_source": "ac_source",
    "ac_voltage_source": "voltage-AC",
    "battery": "voltage-lines voltage-battery",
    "current_source ac_current_source dependent_current_source": "current current_source",
    "ground": "gnd ground",
    "nmos": "nmos nmos-bulk nmos-cross",
    "pmos": "pmos pmos-bulk pmos-cross",
    "npn": "npn npn-cross",
    "pnp": "pnp pnp-cross",
    "npn pnp": "transistor transistor-BJT",
    "nmos pmos njfet pjfet": "transistor-FET",
    _DIODES: "diode",
    "led": "diode-LED",
    "zener": "diode-zener",
    "switch spdt_switch": "switch switch-3",
    "opamp": "single-end-amp opamp",
    "amplifier not": "single-input-single-end-amp",
    "diff_amplifier": "diff-amp",
    "ic": "IC IC-NE555 IC-voltage-reg",
    "phototransistor": "transistor-photo",
    "photoresistor": "resistor-photo",
    "ammeter": "probe-current",
    "unknown": "unknown socket",
}
_SAME = (
    "dependent_voltage_source dependent_current_source thyristor triac varistor transformer lamp speaker"
    " fuse microphone optocoupler relay antenna and nor not"
)
REAL_KINDS = {label: tuple(kinds.split()) for kinds, labels in _LABELS.items() for label in labels.split()}
REAL_KINDS |= {kind: (kind,) for kind in _SAME.split()}
