"""Read reference netlists: the .nets format, and Image2Net's JSON."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from ...tools.circuit import KINDS, Circuit, Part
from ...tools.circuit.names import plain, unused
from ...tools.circuit.values import read_written
from ...tools.errors import UnreadableInput
from ...tools.text_files import checked, numbered_lines

_WITH_PLAIN_VALUES = {"resistor", "capacitor", "inductor", "voltage_source", "current_source"}
# Each of Image2Net's types: our kind, then its ports in the order of that kind's pins.
_PUBLISHED: dict[str, Sequence[str]] = {
    row.split()[0]: row.split()[1:]
    for row in """
        Res resistor Pos Neg | Cap capacitor Pos Neg | Ind inductor Pos Neg | Diode diode In Out
        | Voltage voltage_source Positive Negative | Current current_source In Out | Switch switch Pos Neg
        | NPN npn Collector Base Emitter | PNP pnp Collector Base Emitter
        | NMOS nmos Drain Gate Source Body | PMOS pmos Drain Gate Source Body
        | Siso_amp amplifier In Out | Diso_amp opamp InP InN Out | Dido_amp diff_amplifier InP InN OutP OutN
    """.split("|")
}


def _plain_value(kind: str, text: str) -> float | None:
    """None for a waveform, a gain, a model's name or another part's unit, which have no one right number."""
    if KINDS[kind].family not in _WITH_PLAIN_VALUES or kind.startswith("ac_") or not KINDS[kind].unit:
        return None
    written = read_written(text)
    return written.value if written and written.unit in ("", KINDS[kind].unit) else None


def _part(kind: str, label: str | None, text: str | None, pins: dict[str, str], taken: set[str]) -> Part:
    if kind not in KINDS:
        raise ValueError(f"{kind} is not a kind of part")
    name = label if label and plain(label) not in taken else unused(f"{label or KINDS[kind].prefix}#", taken)
    taken.add(plain(name))
    try:
        return Part(name=name, label=label, kind=kind, text=text, value=_plain_value(kind, text or ""), pins=pins)
    except ValidationError:
        raise ValueError(f"{kind} takes the pins {', '.join(KINDS[kind].pins)}") from None


def _listed_part(line: str, taken: set[str]) -> Part:
    fields = line.split()
    wiring = [field.partition("=") for field in fields[3:]]
    pins = {pin: net for pin, _, net in wiring if net}
    if not pins or len(pins) < len(wiring):
        raise ValueError("a part's line is KIND NAME VALUE PIN=NET..., with - for no name or value")
    label, text = (None if field == "-" else field for field in fields[1:3])
    return _part(fields[0].lower(), label, text, pins, taken)


def read_nets(path: Path) -> Iterator[tuple[str, Circuit]]:
    """Each `@ picture` line's picture, with the parts listed below it."""
    image, parts, taken, seen = None, [], set(), set()
    for number, line in numbered_lines(path):
        try:
            if line.startswith("@"):
                if image is not None:
                    yield image, Circuit(parts=tuple(parts))
                image, parts, taken = line[1:].strip(), [], set()
                if image in seen:
                    raise ValueError(f"{image} is listed twice")
                seen.add(image)
            elif not line.startswith("#"):
                if image is None:
                    raise ValueError("the first line must be @ and a picture's path")
                parts.append(_listed_part(line, taken))
        except ValueError as error:
            raise UnreadableInput(f"{path}, line {number}: {error}.") from None
    if image is not None:
        yield image, Circuit(parts=tuple(parts))


class _Device(BaseModel):
    component_type: str
    port_connection: dict[str, str]


class _Published(BaseModel):
    ckt_netlist: list[_Device]


def read_published(path: Path) -> Circuit:
    parts, taken = [], set()
    for device in checked(_Published, " ".join(line for _, line in numbered_lines(path)), str(path)).ckt_netlist:
        try:
            kind, *ports = _PUBLISHED[device.component_type]
            pin_of = dict(zip(ports, KINDS[kind].pins + KINDS[kind].optional_pins, strict=False))
            pins = {pin_of[port]: net for port, net in device.port_connection.items()}
            parts.append(_part(kind, None, None, pins, taken))
        except (KeyError, ValueError):
            ports = ", ".join(device.port_connection)
            raise UnreadableInput(f"{path}: a {device.component_type} with the ports {ports} is not known.") from None
    return Circuit(parts=tuple(parts))
