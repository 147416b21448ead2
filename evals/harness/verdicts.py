"""Judge a reading against its reference netlist: strict success, its four dimensions, and pairs of terminals."""

from collections import Counter
from collections.abc import Iterator
from itertools import product
from math import comb
from typing import Literal, get_args

import numpy as np
from pydantic import BaseModel
from scipy.optimize import linear_sum_assignment

from ...tools.circuit import GROUND, KINDS, Circuit, Part
from ...tools.circuit.model import Pin
from ...tools.comparison import diff
from ..matching import matched
from .exact_match import Match, exact_match
from .likeness import comparable, has_kind, has_name, has_value, role

Dimension = Literal["components", "connectivity", "text", "terminals"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
_ROUNDS = 3
Pins = dict[Pin, Pin]
"""From the reference's to the reading's."""


class Fault(BaseModel):
    dimension: Dimension
    message: str
    parts: list[str] = []
    """By their names in the reading."""


class Pairs(BaseModel):
    right: int
    false: int
    missed: int

    @property
    def edits(self) -> int:
        return self.false + self.missed


class Verdict(BaseModel):
    strict: bool
    wiring: bool
    faults: list[Fault]
    terminal_pairs: Pairs


def _is_read_as_written(true: Part, read: Part) -> bool:
    return has_kind(true, read) and has_name(true, read) and has_value(true, read)


def is_wired_as(reference: Circuit, reading: Circuit) -> bool:
    return bool(exact_match(reference, comparable(reference, reading), signed=False))


def behaves_as(reference: Circuit, reading: Circuit) -> bool:
    """Strict, but for names."""
    return bool(
        exact_match(reference, comparable(reference, reading), True, lambda a, b: has_kind(a, b) and has_value(a, b))
    )


def _best_pairs(gains: dict[tuple[str, str], float]) -> dict[str, str]:
    rows, columns = (sorted({pair[side] for pair in gains}) for side in (0, 1))
    table = np.reshape([gains.get(pair, 0) for pair in product(rows, columns)], (len(rows), len(columns)))
    chosen = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return {rows[row]: columns[column] for row, column in chosen if table[row, column]}


def _paired_pins(reference: Circuit, reading: Circuit, match: Match) -> Pins:
    """By net before role, so that a part which is turned round has wrong terminals and not wrong connections."""
    pins = {}
    for name, other in match.parts.items():
        true, read = reference.by_name[name], reading.by_name[other]
        gains = {
            (a, b): 1
            + 20 * (match.nets.get(true.pins[a]) == read.pins[b])
            + (role(true, a, True) == role(true, b, True))
            for a, b in product(true.pins, read.pins)
        }
        pins |= {Pin(name, a): Pin(other, b) for a, b in _best_pairs(dict(gains)).items()}
    return pins


def _shared(reference: Circuit, reading: Circuit, pins: Pins) -> Counter[tuple[str, str]]:
    """How many pins each net of the reference has on each net of the reading."""
    return Counter((reference.net_of(ours) or "", reading.net_of(theirs) or "") for ours, theirs in pins.items())


def _with_nets(reference: Circuit, reading: Circuit, parts: dict[str, str]) -> Match:
    """Parts vote for the pairing of nets. Then pins and nets are each paired by the other, in turn."""
    votes: dict[tuple[str, str], float] = {(GROUND, GROUND): 0.01}
    for name, other in parts.items():
        true, read = reference.by_name[name], reading.by_name[other]
        for (a, ours), (b, theirs) in product(true.pins.items(), read.pins.items()):
            vote = 1 if role(true, a, True) == role(true, b, True) else 0.9 if len(true.pins) == 2 else 0.4
            votes[ours, theirs] = votes.get((ours, theirs), 0) + vote
    match = Match(parts, _best_pairs(votes))
    for _ in range(_ROUNDS):
        shared = _shared(reference, reading, _paired_pins(reference, reading, match))
        match = Match(parts, _best_pairs({nets: pins + votes[nets] / 1000 for nets, pins in shared.items()}))
    return match


def _likely_pairings(reference: Circuit, reading: Circuit) -> Iterator[dict[str, str]]:
    if not (reference.parts and reading.parts):
        yield {}
    elif all(part.box for part in (*reference.parts, *reading.parts)):
        found = matched(reading, [part.box for part in reference.parts if part.box])
        yield {reference.parts[place].name: part.name for place, part in found.items()}
    else:
        yield diff(reference, reading).pairs
        blind = (
            [p.changed(value=None, text=None, model=None, label=None) for p in c.parts] for c in (reference, reading)
        )
        yield diff(*(Circuit(parts=tuple(parts)) for parts in blind)).pairs


def _part_faults(true: Part, read: Part, pins: Pins) -> Iterator[tuple[Dimension, str]]:
    if not has_kind(true, read):
        yield "components", f"is read as {KINDS[read.kind].noun}, and should be {KINDS[true.kind].noun}"
    if not has_name(true, read):
        yield (
            "text",
            f"is read with {f'the name {read.label}' if read.label else 'no name'}, and should be {true.label}",
        )
    if not has_value(true, read):
        yield "text", f"is read with {f'the value {read.text}' if read.text else 'no value'}, and should be {true.text}"
    roles = {pin: pins[Pin(true.name, pin)].name for pin in true.pins if Pin(true.name, pin) in pins}
    wrong = [pin for pin, other in roles.items() if role(true, pin, True) != role(true, other, True)]
    if true.family == read.family and (wrong or len(true.pins) != len(read.pins)):
        swaps = ", ".join(f"{roles[pin]} in place of {pin}" for pin in wrong)
        yield "terminals", f"has {swaps or f'{len(read.pins)} pins in place of {len(true.pins)}'}"


def _faults(reference: Circuit, reading: Circuit, match: Match, pins: Pins) -> Iterator[Fault]:
    for true in reference.parts:
        if true.name not in match.parts:
            yield Fault(dimension="components", message=f"{true.name} ({KINDS[true.kind].noun}) is missed.")
            if true.label or true.value is not None:
                yield Fault(dimension="text", message=f"{true.name}'s label is missed with it.")
            if len({role(true, pin, True) for pin in true.pins}) > 1:
                yield Fault(dimension="terminals", message=f"{true.name}'s terminals are missed with it.")
            continue
        read = reading.by_name[match.parts[true.name]]
        for dimension, words in _part_faults(true, read, pins):
            yield Fault(dimension=dimension, message=f"{read.name} {words}.", parts=[read.name])
    for read in reading.parts:
        if read.name not in match.parts.values():
            message = f"{read.name} ({KINDS[read.kind].noun}) is not in the reference."
            yield Fault(dimension="components", message=message, parts=[read.name])
    if GROUND in match.nets and match.nets[GROUND] != GROUND:
        yield Fault(dimension="terminals", message=f"Net {match.nets[GROUND]} should be ground.")


def _under(reference: Circuit, reading: Circuit, match: Match) -> tuple[list[Fault], Pairs]:
    pins = _paired_pins(reference, reading, match)
    right = sum(comb(count, 2) for count in _shared(reference, reading, pins).values())
    there, read = (sum(comb(len(net), 2) for net in circuit.nets.values()) for circuit in (reference, reading))
    pairs = Pairs(right=right, false=read - right, missed=there - right)
    faults = list(_faults(reference, reading, match, pins))
    if pairs.edits:
        astray = {
            b.part: None for a, b in pins.items() if match.nets.get(reference.net_of(a) or "") != reading.net_of(b)
        }
        message = f"Pairs of terminals: {pairs.false} false and {pairs.missed} missed"
        message += f", at {', '.join(astray)}." if astray else "."
        faults.append(Fault(dimension="connectivity", message=message, parts=list(astray)))
    return faults, pairs


def judge(reference: Circuit, reading: Circuit) -> Verdict:
    """`strict` and `wiring` are exact. The rest is under the best pairing of parts that is found."""
    reading = comparable(reference, reading)
    wired = exact_match(reference, reading, signed=False)
    if strict := wired and exact_match(reference, reading, True, _is_read_as_written):
        matches = [strict]
    else:
        matches = [_with_nets(reference, reading, parts) for parts in _likely_pairings(reference, reading)]
    if wired and not strict:
        near = exact_match(reference, reading, False, _is_read_as_written), exact_match(reference, reading, True)
        matches += filter(None, (*near, wired))
    outcomes = (_under(reference, reading, match) for match in matches)
    faults, pairs = min(outcomes, key=lambda outcome: (outcome[1].edits, len(outcome[0])))
    return Verdict(strict=bool(strict), wiring=bool(wired), faults=faults, terminal_pairs=pairs)
