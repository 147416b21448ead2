"""Solve a linear circuit in letters, by modified nodal analysis on SymPy."""

import re
from dataclasses import dataclass

import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMError

from .circuit import GROUND, KINDS, Circuit, Part
from .circuit.names import is_supply
from .errors import CannotSimulate
from .spice.probes import Current, Probe
from .spice.sources import is_source, with_input
from .topology import reference_net

MAX_LETTERS, MAX_NETS = 12, 30
S = sympy.Symbol("s")


@dataclass(frozen=True)
class Formula:
    name: str
    expression: sympy.Expr
    """In the Laplace variable `s` where there are capacitors or inductors."""

    def __str__(self) -> str:
        text = str(self.expression).replace("**", "^").replace("*", "·").replace(" ", "")
        return f"{self.name} = {text}"


def _exact(value: float) -> sympy.Expr:
    return sympy.Rational(f"{value:.12g}")


class _Equations:
    """Unknowns are the nets' voltages and a current for each part, so any part may control a source."""

    def __init__(self, circuit: Circuit, all_letters: bool) -> None:
        self.all_letters, self.reference = all_letters, reference_net(circuit)
        self.volts = {net: sympy.Dummy() for net in circuit.nets if net != self.reference}
        self.amps = {part.name: sympy.Dummy() for part in circuit.parts}
        leaving: dict[str, sympy.Expr] = dict.fromkeys(self.volts, sympy.S.Zero)
        self.rows = [self._law(part) for part in circuit.parts]
        for part in circuit.parts:
            ends = (part.pins["out"], GROUND) if part.kind == "opamp" else part.nets[:2]
            for net, sign in zip(ends, (1, -1), strict=True):
                if net in leaving:
                    leaving[net] += sign * self.amps[part.name]
        sourced = {net for part in circuit.parts if part.family == "voltage_source" for net in part.nets}
        for net, current in leaving.items():
            is_rail = (net in circuit.rails or is_supply(net)) and net not in sourced
            level = _exact(circuit.rails[net]) if net in circuit.rails else sympy.Symbol(net.lstrip("+-"))
            self.rows.append(self.volts[net] - level if is_rail else current)

    def across(self, net: str, other: str) -> sympy.Expr:
        return self.volts.get(net, sympy.S.Zero) - self.volts.get(other, sympy.S.Zero)

    def _size(self, part: Part) -> sympy.Expr:
        if part.value is not None and not self.all_letters:
            return _exact(part.value)
        written = re.fullmatch(r"([\d.]*)\*?([A-Za-zβµ]\w*)", part.text or "") if part.value is None else None
        if written and re.fullmatch(r"\d*\.?\d+|", written[1]):
            return _exact(float(written[1] or 1)) * sympy.Symbol(written[2])
        return sympy.Symbol(part.label or part.name)  # a drawing that labels two parts R means them equal

    def _law(self, part: Part) -> sympy.Expr:
        letter, amps = KINDS[part.kind].spice, self.amps[part.name]
        if part.kind == "opamp":
            return self.across(part.pins["in+"], part.pins["in-"])
        is_meter = part.kind in ("ammeter", "fuse", "voltmeter") or "closed" in part.parameters and len(part.pins) == 2
        if not is_meter and (letter not in "RCLVIEG" or letter in "EG" and len(part.pins) < 4 and not part.control):
            raise CannotSimulate(
                f"I have no linear law for {part.name} ({KINDS[part.kind].noun}), so I cannot give a formula."
            )
        volts = self.across(*part.nets[:2]) - _exact(part.parameters.get("rser", 0)) * amps
        if is_meter:
            return amps if part.kind == "voltmeter" or part.parameters.get("closed") == 0 else volts
        size = self._size(part)
        if letter in "EG":
            size *= self.amps[part.control.current_through] if part.control else self.across(*part.nets[2:])
        laws = {"R": volts - size * amps, "C": amps - S * size * volts, "L": volts - S * size * amps}
        return laws.get(letter, (volts if letter in "VE" else amps) - size)

    def solve(self, wanted: sympy.Expr) -> sympy.Expr:
        unknowns = [*self.amps.values(), *self.volts.values()]
        left, right = sympy.linear_eq_to_matrix(self.rows, unknowns)
        if len((left.free_symbols | right.free_symbols) - {S}) > MAX_LETTERS:
            raise CannotSimulate(f"A formula can have at most {MAX_LETTERS} letters; give some parts values.")
        try:
            matrix, column = DomainMatrix.from_Matrix(left).unify(DomainMatrix.from_Matrix(right))
            solved = matrix.to_field().lu_solve(column.to_field()).to_Matrix()
        except (DMError, ValueError, NotImplementedError):
            raise CannotSimulate("The circuit's equations have no single solution.") from None
        return sympy.factor(wanted.subs(dict(zip(unknowns, solved, strict=True))))


def formula(circuit: Circuit, probe: Probe, all_letters: bool = False) -> Formula:
    """Parts without a value are letters; with `all_letters`, every part is. Op-amps are ideal."""
    if len(circuit.nets) > MAX_NETS:
        raise CannotSimulate(f"Formulas are limited to circuits of {MAX_NETS} nets.")
    if not any(map(is_source, circuit.parts)) and not circuit.rails and not any(map(is_supply, circuit.nets)):
        circuit, source = with_input(circuit)
        letter = source.nets[0] if source.nets[0][0] in "vV" else f"V{source.nets[0]}"
        circuit = circuit.with_part(source.changed(value=None, label=letter))
    equations = _Equations(circuit, all_letters)
    if isinstance(probe, Current):
        part = circuit.part(probe.part)
        if probe.pin and probe.pin not in part.pin_order[:2] or part.kind == "opamp":
            raise CannotSimulate(f"A formula gives the current through two-terminal parts, not {probe}.")
        sign = -1 if probe.pin == part.pin_order[1] else 1
        return Formula(f"I{part.name}", equations.solve(sign * equations.amps[part.name]))
    net, reference = circuit.net(probe.net), circuit.net(probe.reference)
    name = ("" if net[0] in "vV" else "V") + net + reference * (reference != GROUND)
    return Formula(name, equations.solve(equations.across(net, reference)))
