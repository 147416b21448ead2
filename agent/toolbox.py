"""The typed tools that both planners call, and the one place where a call is checked and run."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from ..tools.circuit import Circuit
from ..tools.circuit.model import Topic
from ..tools.edits import Edit
from .answer import Plot, Result, Value
from .memory import Held, Shelf, Upload
from .targets import Sort, Target


@dataclass(frozen=True)
class Bench:
    """What a tool works on."""

    upload: Upload
    """The current circuit, with any what-if."""
    shelf: Shelf
    held: tuple[Held, ...]

    @property
    def circuit(self) -> Circuit:
        return self.upload.circuit


@dataclass(frozen=True)
class Finding:
    value: Value
    text: str
    unit: str = ""
    parts: list[str] = field(default_factory=list)
    nets: list[str] = field(default_factory=list)
    rests_on: tuple[Topic, ...] = ()
    """The sorts of doubt that could change it."""
    local: bool = True
    """Whether only doubts about `parts` could."""
    assumptions: tuple[str, ...] = ()
    also: tuple[Result, ...] = ()
    """Further results, which `text` already gives in words."""
    plots: tuple[Plot, ...] = ()
    corrections: tuple[tuple[Edit, ...], ...] | None = None
    """The current circuit's corrections from now on, if they change."""
    checked: bool = True
    """False for what Circuit-MLLM alone says."""


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)


def faults_in(error: ValidationError) -> list[str]:
    return [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()]


def _tied(argument: Any, circuit: Circuit) -> Any:
    """With every name in it spelt as the circuit spells it."""
    if isinstance(argument, Target | Sort):
        return argument.within(circuit)
    if isinstance(argument, BaseModel) and not isinstance(argument, Edit):
        return argument.model_copy(update={name: _tied(value, circuit) for name, value in argument})
    return [_tied(each, circuit) for each in argument] if isinstance(argument, list) else argument


@dataclass(frozen=True)
class Tool:
    function: Callable[..., Finding]
    """Takes the Bench, then its own arguments. Its docstring is what a language model is told."""
    simulates: bool

    @cached_property
    def arguments(self) -> type[BaseModel]:
        own = list(inspect.signature(self.function).parameters.values())[1:]
        fields: dict[str, Any] = {p.name: (p.annotation, ... if p.default is p.empty else p.default) for p in own}
        if not self.function.__module__.endswith("corrections"):
            fields["suppose"] = list[Edit], Field([], description="What-if changes, for this call only.")
        settings = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)
        return create_model(self.function.__name__, __doc__=self.function.__doc__, __config__=settings, **fields)

    def run(self, bench: Bench, given: dict[str, Any]) -> Finding:
        """Raises pydantic's ValidationError or a WiresightError."""
        arguments = dict(self.arguments.model_validate(given))
        supposed = bench.upload.edited(*arguments.pop("suppose", ()), keep_place=self.simulates)
        tied = {name: _tied(argument, supposed.circuit) for name, argument in arguments.items()}
        finding = self.function(replace(bench, upload=supposed), **tied)
        if changes := supposed.changes[len(bench.upload.changes) :]:
            return replace(finding, text=f"{finding.text} That is if {' and '.join(changes)}.")
        return finding


TOOLS: dict[str, Tool] = {}


def tool(function: Callable[..., Finding]) -> Callable[..., Finding]:
    TOOLS[function.__name__] = Tool(function, function.__module__.endswith("analyses"))
    return function
