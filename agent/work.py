"""One turn's work: the tools that were called, what they found, and what that changes in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from pydantic import BaseModel

from ..tools.circuit import Circuit
from ..tools.edits import Edit
from ..tools.errors import WiresightError
from .abilities import TOOLS
from .answer import Status, Step
from .memory import Memory, Shelf, Upload
from .targets import Sort, Target
from .toolbox import Bench, Call, Finding


def _shown(argument: object) -> str:
    if isinstance(argument, BaseModel):
        return ", ".join(f"{name} {_shown(value)}" for name, value in argument if value or isinstance(value, float))
    if isinstance(argument, list | tuple):
        return "; ".join(map(_shown, argument))
    return argument.noun if isinstance(argument, Sort) else str(argument)


def _targets_in(argument: object) -> list[Target]:
    if isinstance(argument, BaseModel):
        return _targets_in([value for _, value in argument])
    if isinstance(argument, list):
        return [target for each in argument for target in _targets_in(each)]
    return [argument] if isinstance(argument, Target) else []


@dataclass
class Work:
    shelf: Shelf
    memory: Memory
    findings: list[Finding] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    stop: tuple[Status, str] | None = None
    """Why the turn ended early, if it did."""
    reply: str | None = None
    """A language model's own words, in place of the findings'."""
    unread: Path | None = None
    """This turn's picture, where the parser saw no circuit in it."""
    notes: list[str] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)
    on_step: Callable[[Step], None] = lambda _: None

    @property
    def upload(self) -> Upload:
        return self.shelf.corrected(self.memory.held[-1])

    @property
    def circuit(self) -> Circuit:
        return self.upload.circuit

    def _still_wanted(self, call: Call) -> tuple[Target, ...]:
        given = {
            name
            for edit in call.arguments.get("edits", ())
            if isinstance(edit, Edit)
            for name in (edit.part, *edit.nets)
        }
        return tuple(target for target in self.memory.wanted if (target.part or target.net) not in given)

    def record(self, step: Step) -> None:
        self.steps.append(step)
        self.on_step(step)

    def run(self, call: Call) -> Finding:
        """A failure is recorded as a step, and raised."""
        held = self.memory.held
        shown = {name: _shown(value) for name, value in call.arguments.items() if value not in (None, [], False)}
        self.on_step(Step(tool=call.tool, arguments=shown, outcome=""))
        try:
            finding = TOOLS[call.tool].run(Bench(self.upload, self.shelf, held), call.arguments)
        except WiresightError as error:
            self.record(Step(tool=call.tool, arguments=shown, outcome=str(error)))
            raise
        self.record(Step(tool=call.tool, arguments=shown, outcome=finding.text))
        if finding.corrections is not None:
            self.memory = self.memory.with_corrections(finding.corrections).changed(wanted=self._still_wanted(call))
        parts = self.circuit.by_name
        self.findings.append(replace(finding, parts=[name for name in finding.parts if name in parts]))
        answered = finding.value if isinstance(finding.value, list) else [finding.value]
        focus = [Target(name) for name in answered if len(answered) <= 2 and isinstance(name, str) and name in parts]
        focus += [t for t in _targets_in(list(call.arguments.values())) if t.part in parts or t.net]
        focus = focus or [Target(name) for name in finding.parts[:2] if name in parts]
        self.memory = self.memory.changed(focus=tuple(focus[:4]) or self.memory.focus)
        return finding
