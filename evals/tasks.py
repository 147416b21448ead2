"""The Circuit-MLLM paper's five tasks, as questions about a circuit whose parts and nets are known."""

from collections import Counter
from dataclasses import dataclass
from random import Random
from string import ascii_uppercase

from ..agent.targets import plural
from ..prompts import with_options, wordings
from ..serving.formats import YES_OR_NO
from ..tools import topology
from ..tools.circuit import KINDS, Circuit, Part
from ..tools.circuit.kinds import TRANSISTORS
from ..tools.circuit.names import natural_order, plain

TASKS = ("total_count", "type_count", "element_class", "judgement", "identification")
_COMMON = "resistor capacitor inductor diode voltage_source current_source nmos pmos npn pnp opamp".split()
_GROUPS = {"transistor": (*sorted(TRANSISTORS), "phototransistor")}
_MOST_OPTIONS = 4
_SHARE_OF_ABSENT_KINDS = 0.12


@dataclass(frozen=True)
class Question:
    task: str
    text: str
    answer: str
    """A count, option letters such as `A, C`, a kind's noun, or part names."""
    root: str | None = None
    """The part that it starts from."""
    reached: tuple[str, ...] = ()
    """The parts that are counted, or that the root's wires lead to."""
    chosen: str = ""
    """What the right options say, where there are more than yes and no."""


def named_parts(circuit: Circuit) -> list[Part]:
    """Those that a question can point to: each has a plain label that no other has."""
    uses = Counter(plain(part.label or "") for part in circuit.parts)
    return [p for p in circuit.parts if p.label and p.label.isalnum() and uses[plain(p.label)] == 1]


def _noun(part: Part) -> str:
    return KINDS[part.family].noun


def _labels(parts: list[Part]) -> list[str]:
    return sorted((part.label or "" for part in parts), key=natural_order)


@dataclass(frozen=True)
class Examiner:
    circuit: Circuit
    chance: Random

    def _worded(self, task: str, **slots: object) -> str:
        ways = wordings(task)
        return self.chance.choice(ways + ways[:1] * 2).format(**slots)

    def _lettered(self, asked: Question, right: list[str], wrong: list[str]) -> Question:
        options = self.chance.sample(right + wrong, len(right + wrong))
        letters = {letter: option for letter, option in zip(ascii_uppercase, options, strict=False) if option in right}
        text, chosen = with_options(asked.text, options), ", ".join(letters.values())
        return Question(asked.task, text, ", ".join(letters), asked.root, asked.reached, chosen)

    def _total_count(self) -> Question:
        names = tuple(self.circuit.by_name)
        return Question("total_count", self._worded("total_count"), str(len(names)), reached=names)

    def _type_count(self) -> Question:
        present = {_noun(part): (part.family,) for part in self.circuit.parts if part.kind != "unknown"}
        present |= {noun: kinds for noun, kinds in _GROUPS.items() if topology.parts_of_kind(self.circuit, kinds)}
        if not present or self.chance.random() < _SHARE_OF_ABSENT_KINDS:
            present = {KINDS[kind].noun: (kind,) for kind in _COMMON} | _GROUPS
        noun = self.chance.choice(sorted(present))
        names = tuple(topology.parts_of_kind(self.circuit, present[noun]))
        text = self._worded("type_count", kinds=plural(noun))
        return Question("type_count", text, str(len(names)), reached=names)

    def _element_class(self, root: Part, lettered: bool) -> Question:
        asked = Question("element_class", self._worded("element_class", part=root.label), _noun(root), root.name)
        others = [KINDS[kind].noun for kind in _COMMON if kind != root.family]
        return (
            self._lettered(asked, [asked.answer], self.chance.sample(others, _MOST_OPTIONS - 1)) if lettered else asked
        )

    def _connection(self, task: str, root: Part, lettered: bool) -> Question | None:
        chance, reached = self.chance, tuple(topology.neighbours(self.circuit, root.name))
        others = [part for part in named_parts(self.circuit) if part is not root]
        near, far = ([part for part in others if (part.name in reached) == joined] for joined in (True, False))
        if task == "judgement":
            if not (near and far):  # or the answer could be told from the size of the circuit
                return None
            other = chance.choice(chance.choice((near, far)))
            text = with_options(self._worded(task, part=root.label, other=other.label), YES_OR_NO)
            return Question(task, text, "A" if other in near else "B", root.name, reached)
        asked = Question(task, self._worded(task, part=root.label), ", ".join(_labels(near)), root.name, reached)
        if not lettered:
            return asked if near and len(near) == len(reached) else None
        if not (near and far):
            return None
        right = chance.sample(near, min(len(near), chance.randint(1, _MOST_OPTIONS - 1)))
        wrong = chance.sample(far, min(len(far), _MOST_OPTIONS - len(right)))
        return self._lettered(asked, _labels(right), _labels(wrong))

    def question(self, task: str, lettered: bool = True, off_rails: bool = True) -> Question | None:
        """None where the circuit has no such question.

        `lettered` gives the class and identification tasks options, as the paper does. `off_rails` starts only from
        parts that touch no ground or supply, so that no convention decides what is connected.
        """
        if task.endswith("count"):
            return self._total_count() if task == "total_count" else self._type_count()
        roots = [part for part in named_parts(self.circuit) if part.kind != "unknown"]
        for root in self.chance.sample(roots, len(roots)):
            if task == "element_class":
                return self._element_class(root, lettered)
            is_allowed = not (off_rails and any(topology.is_rail(self.circuit, net) for net in root.nets))
            if is_allowed and (asked := self._connection(task, root, lettered)):
                return asked
        return None
