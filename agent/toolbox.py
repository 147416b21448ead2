"""The typed tools that a planner may call, each giving its result in words too."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from ..tools.circuit import Circuit
from ..tools.circuit.model import Topic
from .answer import Value
from .mentions import Linker

if TYPE_CHECKING:
    from ..tools.spice import OperatingPoint


@dataclass(frozen=True)
class Upload:
    """One circuit, with what has been worked out about it. An edit makes a new Upload."""

    circuit: Circuit
    picture: Path | None = None

    @cached_property
    def linker(self) -> Linker:
        return Linker(self.circuit)

    @cached_property
    def operating_point(self) -> "OperatingPoint":
        from ..tools.spice import operating_point  # slow to import, and many questions do not need it

        return operating_point(self.circuit)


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
    edited: Circuit | None = None


@dataclass(frozen=True)
class Call:
    tool: str
    arguments: dict[str, Any] = field(default_factory=dict)


Tool = Callable[..., Finding]
"""Takes the conversation's uploads, the current one last, then its own arguments."""


def tools_in(*modules: ModuleType) -> dict[str, Tool]:
    """Every public function that the modules define."""
    return {
        name: function
        for module in modules
        for name, function in inspect.getmembers(module, inspect.isfunction)
        if function.__module__ == module.__name__ and not name.startswith("_")
    }
