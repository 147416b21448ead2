"""The symbol network's classes, and which of its pin maps marks each pin."""

_NAMES = """
    nothing ground resistor variable_resistor photoresistor varistor potentiometer capacitor polarized_capacitor
    variable_capacitor inductor fuse lamp switch spdt_switch crystal motor speaker microphone diac triac
    thyristor voltage_source battery ac_voltage_source dependent_voltage_source ammeter voltmeter current_source
    ac_current_source dependent_current_source diode zener led npn pnp phototransistor nmos pmos njfet pjfet
    opamp amplifier diff_amplifier transformer and or xor nand nor not ic relay optocoupler antenna unknown
"""
CLASSES = tuple(_NAMES.split())
AMPLIFIERS = frozenset({"opamp", "amplifier", "diff_amplifier"})

_PINS = {
    "first": "p head anode collector drain in+ in",
    "second": "n tail cathode emitter source in-",
    "control": "base gate wiper common out out+",
    "extra": "body v+ v- out-",
    "through": "through",
}
MAP_OF_PIN = {pin: name for name, pins in _PINS.items() for pin in pins.split()}
"""Pins that are not listed, such as `a` and `b`, show only in the `lead` map."""
