"""Recognise common blocks. Larger ones are looked for first, and a block inside another is not reported."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

from .circuit import Circuit
from .patterns import Match, Matcher
from .topology import between, parts_on

_MOST_MATCHES = 2000  # of one pattern: a dense mesh holds astronomically many
Test = Callable[[Match, Matcher], bool]


@dataclass(frozen=True)
class Block:
    name: str
    parts: tuple[str, ...]
    nets: dict[str, str]
    """By role, such as `in` and `out`."""


def _one_polarity(match: Match, _: Matcher) -> bool:
    return len({part.kind for part in match.parts if len(part.pins) > 2}) == 1


def _signal_nets(*variables: str) -> Test:
    return lambda match, matcher: all(match.nets[variable] not in matcher.rails for variable in variables)


def _driven(match: Match, matcher: Matcher) -> bool:
    """The block's `in` is fed by a source, a stage or a terminal, and its `low` is the common side."""
    circuit, nets = matcher.circuit, match.nets

    def feeders(net: str) -> list[str]:
        own = {part.name for part in match.parts}
        return [circuit.by_name[name].family for name in parts_on(circuit, net) if name not in own]

    low_is_common = nets["low"] == matcher.common or (nets["low"] in matcher.rails and nets["in"] in matcher.rails)
    fed = nets["in"] in matcher.rails or not set(feeders(nets["in"])) & {"resistor", "capacitor", "inductor"}
    fed = fed or bool({"voltage_source", "opamp"} & set(feeders(nets["in"])))
    return low_is_common and fed and nets["in"] != matcher.common and nets["out"] not in matcher.rails


def _filter(match: Match, matcher: Matcher) -> bool:
    """A capacitor into a transistor's bias network couples, and one across an emitter resistor bypasses."""
    touching = (
        matcher.circuit.by_name[name] for name in parts_on(matcher.circuit, match.nets["in"], match.nets["out"])
    )
    return _driven(match, matcher) and not any(part.kind in _BJT.split("|") + _FET.split("|") for part in touching)


def _stage(signal: str, *roles: str) -> Test:
    """The named pin is held still: on a rail, or bypassed to one by a capacitor."""

    def held(net: str, matcher: Matcher) -> bool:
        parts = (matcher.circuit.by_name[name] for name in parts_on(matcher.circuit, net))
        return net in matcher.rails or any(p.family == "capacitor" and matcher.rails & set(p.nets) for p in parts)

    return lambda match, matcher: (
        held(match.nets[signal], matcher) and not any(held(match.nets[r], matcher) for r in roles)
    )


def _series_loop(match: Match, matcher: Matcher) -> bool:
    return len(matcher.circuit.nets[match.nets["mid"]]) == 2 and _filter(match, matcher)


def _from_common(match: Match, matcher: Matcher) -> bool:
    return match.nets["low"] == matcher.common


def _chain(match: Match, matcher: Matcher) -> bool:
    return _driven(match, matcher) and not between(matcher.circuit, match.nets["out"], match.nets["low"])


def _across_last(match: Match, matcher: Matcher) -> bool:
    return _series_loop(match, matcher) and "out" not in match.nets["mid"].lower()


def _pair(match: Match, matcher: Matcher) -> bool:
    return _one_polarity(match, matcher) and match.nets["tail"] not in matcher.rails


def _stacked(match: Match, matcher: Matcher) -> bool:
    return _one_polarity(match, matcher) and len(matcher.circuit.nets[match.nets["mid"]]) == 2


def _rectifies(match: Match, _: Matcher) -> bool:
    return match.parts[1].kind == "diode"


_BJT, _FET, _SOURCE = "npn|pnp", "nmos|pmos|njfet|pjfet", "voltage_source|current_source"
_ANY = f"{_BJT}|{_FET}"
_PATTERNS: list[tuple[str, str, Test | None]] = [
    ("bridge rectifier", "diode in out; diode in2 out; diode low in; diode low in2", None),
    ("full-wave rectifier", "transformer _ _ in _; diode in out; diode in2 out", None),
    ("full-wave rectifier", "winding in low; winding in2 low; diode in out; diode in2 out", None),
    ("Wheatstone bridge", f"{_SOURCE} in low; resistor in a; resistor a low; resistor in b; resistor b low", None),
    ("zener regulator", "zener low out; resistor in out", _signal_nets("out")),
    ("difference amplifier", "opamp p n o; resistor n o; resistor n in; resistor p in2; resistor p rail", None),
    ("summing amplifier", "opamp rail n out; resistor n out; resistor n in; resistor n in2", None),
    ("inverting amplifier", "opamp rail n out; resistor n out; resistor n in", None),
    ("inverting amplifier", "opamp p n out; resistor n out; resistor n in; resistor p rail", _signal_nets("in")),
    ("integrator", "opamp rail n out; capacitor n out; resistor n in", None),
    ("differentiator", "opamp rail n out; resistor n out; capacitor n in", None),
    ("non-inverting amplifier", "opamp in n out; resistor n out; resistor n rail", None),
    ("Schmitt trigger", "opamp p in out; resistor p out; resistor p _", None),
    ("voltage follower", "opamp in out out", None),
    ("transimpedance amplifier", "opamp rail in out; resistor in out", None),
    ("current mirror", f"{_ANY} in in low; {_ANY} out in low", _one_polarity),
    ("differential pair", f"{_ANY} _ in tail; {_ANY} _ in2 tail", _pair),
    ("Darlington pair", f"{_BJT} out in mid; {_BJT} out mid _", _one_polarity),
    ("cascode", f"{_ANY} mid in _; {_ANY} out bias mid", _stacked),
    ("CMOS inverter", "nmos out in rail; pmos out in rail2", None),
    ("emitter follower", f"{_BJT} rail in out", _signal_nets("out")),
    ("source follower", f"{_FET} rail in out", _signal_nets("out")),
    ("common-base stage", f"{_BJT} out bias in", _stage("bias", "in", "out")),
    ("common-gate stage", f"{_FET} out bias in", _stage("bias", "in", "out")),
    ("common-emitter stage", f"{_BJT} out in low", _signal_nets("out")),
    ("common-source stage", f"{_FET} out in low", _signal_nets("out")),
    ("half-wave rectifier", "ac_voltage_source in low; diode in out; resistor out low", _rectifies),
    ("half-wave rectifier", "ac_voltage_source in low; diode out in; resistor out low", _rectifies),
    ("half-wave rectifier", "transformer _ _ in low; diode in out; resistor out low", None),
    ("diode clamp", "ac_voltage_source in low; capacitor in out; diode out low", _from_common),
    ("diode clamp", "ac_voltage_source in low; capacitor in out; diode low out", _from_common),
    ("RLC band-pass filter", "inductor in mid; capacitor mid out; resistor out low", _series_loop),
    ("RLC band-pass filter", "capacitor in mid; inductor mid out; resistor out low", _series_loop),
    ("RLC band-pass filter", "inductor out low; capacitor out low; resistor in out", _filter),
    ("RLC band-stop filter", "inductor in out; capacitor in out; resistor out low", _filter),
    ("RLC low-pass filter", "inductor mid out; resistor in mid; capacitor out low", _across_last),
    ("RLC low-pass filter", "inductor in mid; resistor mid out; capacitor out low", _series_loop),
    ("RLC low-pass filter", "inductor in out; capacitor out low; resistor out low", _filter),
    ("RLC high-pass filter", "capacitor mid out; resistor in mid; inductor out low", _across_last),
    ("RLC high-pass filter", "capacitor in out; inductor out low; resistor out low", _filter),
    ("RLC band-stop filter", "inductor out mid; capacitor mid low; resistor in out", _series_loop),
    ("RLC band-stop filter", "capacitor out mid; inductor mid low; resistor in out", _series_loop),
    ("RC low-pass filter", "capacitor out low; resistor in out", _filter),
    ("RC high-pass filter", "capacitor in out; resistor out low", _filter),
    ("RL low-pass filter", "inductor in out; resistor out low", _filter),
    ("RL high-pass filter", "inductor out low; resistor in out", _filter),
    ("voltage divider", "resistor in out; resistor out mid; resistor mid low", _chain),
    ("voltage divider", "resistor in out; resistor out low", _driven),
]  # fmt: skip


def find_blocks(circuit: Circuit) -> list[Block]:
    matcher, blocks = Matcher(circuit), []
    claimed: dict[str, set[int]] = {part.name: set() for part in circuit.parts}
    for name, pattern, test in _PATTERNS:
        for match in islice(matcher.find(pattern), _MOST_MATCHES):
            names = tuple(part.name for part in match.parts)
            # An op-amp plays one role, and a part has one partner in a divider or a filter.
            cores = names[:1] if pattern.startswith("opamp") or test in (_driven, _filter) else names
            if not set.intersection(*(claimed[part] for part in cores)) and (test is None or test(match, matcher)):
                for part in names:
                    claimed[part].add(len(blocks))
                blocks.append(Block(name, names, match.nets))
    return blocks


def find_bridge(circuit: Circuit) -> Block | None:
    """Four resistors in a ring, with one corner on the common net, however the opposite corner is fed."""
    matcher = Matcher(circuit)
    for match in islice(matcher.find("resistor in a; resistor a low; resistor in b; resistor b low"), _MOST_MATCHES):
        if match.nets["low"] == matcher.common:
            return Block("Wheatstone bridge", tuple(part.name for part in match.parts), match.nets)
    return next((block for block in find_blocks(circuit) if block.name == "Wheatstone bridge"), None)
