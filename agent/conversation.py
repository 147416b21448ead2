"""One user's conversation with the agent."""

import os
from collections.abc import Iterable
from pathlib import Path

from langsmith import tracing_context

from ..tools.circuit import Circuit
from .answer import Answer
from .graph import Memory, Turn, agent_graph

Files = Iterable[str | os.PathLike[str]]


class Conversation:
    """Each file is read once. Questions are about the latest circuit; a comparison takes the last two."""

    def __init__(self, *files: str | os.PathLike[str]) -> None:
        self._memory = Memory()
        self._unread: list[Path] = [Path(file) for file in files]

    @property
    def circuit(self) -> Circuit | None:
        """With the user's corrections. None until a turn has read one."""
        return self._memory.uploads[-1].circuit if self._memory.uploads else None

    @property
    def picture(self) -> Path | None:
        return self._memory.uploads[-1].picture if self._memory.uploads else None

    def ask(self, message: str = "", files: Files = ()) -> Answer:
        """Bad input gives an answer with another status, never an exception. No message asks for a summary."""
        turn = Turn(self._memory, message, self._unread + [Path(file) for file in files])
        with tracing_context(enabled=False):  # a LANGSMITH_TRACING set for other work must not send circuits out
            done = agent_graph().invoke(turn)
        if done["memory"].uploads or files:
            self._unread = []
        self._memory = done["memory"]
        return done["answer"]
