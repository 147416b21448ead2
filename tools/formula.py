"""Solve a linear circuit in letters, by modified nodal analysis on SymPy."""

import math
import re
from dataclasses import dataclass

import sympy
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMError

from .circuit import GROUND, KINDS, Circuit, Part
from .errors import CannotSimulate
from .spice.operating_point import refuse_latching
from .spice.preparation import refuse_broken_ties
from .spice.probes import Current, Probe
from .spice.sources import with_input
from .topology import is_source, reference_net, unset_supplies

MAX_LETTERS, MAX_NETS = 12, 30
_MULTIPLE = re.compile(r"(-?)(\d*\.?\d+)?\*?([A-Za-zβµ]\w*)(?:/(\d+))?")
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
        self.parts = circuit.by_name
        self.letters: dict[str, sympy.Symbol] = {}
        self.volts = {net: sympy.Dummy() for net in circuit.nets if net != self.reference}
        self.amps = {part.name: sympy.Dummy() for part in circuit.parts}
        leaving: dict[str, sympy.Expr] = dict.fromkeys(self.volts, sympy.S.Zero)
        self.rows = [self._law(part) for part in circuit.parts]
        for part in circuit.parts:
            ends = (part.pins["out"], GROUND) if part.kind == "opamp" else part.nets[:2]
            for net, sign in zip(ends, (1, -1), strict=True):
                if net in leaving:
                    leaving[net] += sign * self.amps[part.name]
        levels = {net: _exact(volts) for net, volts in circuit.rails.items()}
        levels |= {
            net: (-1 if net[0] == "-" else 1) * self._letter(net.lstrip("+-")) for net in unset_supplies(circuit)
        }
        self.rows += [self.volts[net] - levels[net] if net in levels else current for net, current in leaving.items()]

    def across(self, net: str, other: str) -> sympy.Expr:
        return self.volts.get(net, sympy.S.Zero) - self.volts.get(other, sympy.S.Zero)

    def _letter(self, name: str) -> sympy.Symbol:
        return self.letters.setdefault(name.lower(), sympy.Symbol("S" if name == S.name else name))

    def _size(self, part: Part) -> sympy.Expr:
        if extras := part.parameters.keys() & {"m", "rpar", "cpar", "lser", "scale"}:
            raise CannotSimulate(f"A formula cannot take in {part.name}'s {min(extras)}.")
        if part.value is not None:
            return self._letter(part.name) if self.all_letters else _exact(part.value)
        if written := _MULTIPLE.fullmatch(part.text or ""):
            sign, times, letter, divisor = written.groups()
            return _exact(float(sign + (times or "1")) / (float(divisor or 1) or 1)) * self._letter(letter)
        if part.text and not is_source(part) or re.search(r"[*/]", part.text or ""):
            raise CannotSimulate(f"A formula cannot take in {part.name}'s value {part.text}; give it one letter.")
        return self._letter(part.label or part.name)  # a drawing that labels two parts R means them equal

    def _mutual(self, coil: Part, other: Part, coefficient: float) -> sympy.Expr:
        if coil.value and other.value and not self.all_letters:
            return _exact(coefficient * math.sqrt(abs(coil.value * other.value)))
        return self._letter("M_" + "_".join(sorted((coil.name, other.name))))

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
        for other, coefficient in part.couplings.items():
            if other in self.amps:
                volts -= S * self._mutual(part, self.parts[other], coefficient) * self.amps[other]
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
    if not any(map(is_source, circuit.parts)) and not circuit.rails and not unset_supplies(circuit):
        circuit, source = with_input(circuit)
        letter = source.nets[0] if source.nets[0][0] in "vV" else f"V{source.nets[0]}"
        circuit = circuit.with_part(source.changed(value=None, label=letter))
    refuse_latching(circuit)
    given, circuit = circuit, circuit.unwound()
    refuse_broken_ties(circuit)
    equations = _Equations(circuit, all_letters)
    if isinstance(probe, Current):
        probe = probe.on_coil(given)
        part = circuit.part(probe.part)
        if probe.pin and probe.pin not in part.pin_order[:2] or part.kind == "opamp":
            raise CannotSimulate(f"A formula gives the current through two-terminal parts, not {probe}.")
        sign = -1 if probe.pin == part.pin_order[1] else 1
        return Formula(f"I{part.name}", equations.solve(sign * equations.amps[part.name]))
    net, reference = circuit.net(probe.net), circuit.net(probe.reference)
    name = ("" if net[0] in "vV" else "V") + net + reference * (reference != GROUND)
    return Formula(name, equations.solve(equations.across(net, reference)))


def transfer(circuit: Circuit, probe: Probe, all_letters: bool = False) -> Formula:
    """The output over the input. The circuit is linear, so that is the output's slope in the input."""
    circuit, source = with_input(circuit)
    found = formula(circuit.with_part(source.changed(value=None, text=None, label=None)), probe, all_letters)
    return Formula(f"{found.name}/{source.name}", sympy.factor(found.expression.diff(sympy.Symbol(source.name))))
