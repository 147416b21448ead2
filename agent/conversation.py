"""One user's conversation with the agent."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command
from langsmith import tracing_context

from ..tools.circuit import Circuit
from .answer import Answer
from .graph import Setting, Turn, agent_graph
from .llm_planner import Endpoint
from .memory import Memory, Shelf, Upload

Files = Iterable[str | os.PathLike[str]]
_THREAD = {"configurable": {"thread_id": "only"}}


class Conversation:
    """Each file is read once. Questions are about the latest circuit; a comparison takes the last two.

    With an `endpoint`, or one named by WIRESIGHT_LLM_URL, a language model plans the tool calls.
    """

    def __init__(self, *files: str | os.PathLike[str], endpoint: Endpoint | None = None) -> None:
        self._shelf, self._memory, self._unread = Shelf(), Memory(), list(files)
        self._endpoint = endpoint or Endpoint.from_settings()
        self._is_paused = False
        self._graph = agent_graph().copy({"checkpointer": InMemorySaver()})

    @property
    def _upload(self) -> Upload | None:
        return self._shelf.corrected(self._memory.held[-1]) if self._memory.held else None

    @property
    def circuit(self) -> Circuit | None:
        """With the user's corrections. None until a turn has read one."""
        return self._upload.circuit if self._upload else None

    @property
    def picture(self) -> Path | None:
        return self._upload.picture if self._upload else None

    def ask(self, message: str = "", files: Files = (), on_text: Callable[[str], None] = lambda _: None) -> Answer:
        """Bad input gives an answer with another status, never an exception. No message asks for a summary.

        `on_text` is given a language model's reply so far, each time that it grows.
        """
        files = list(files)
        paths, said = [str(file) for file in self._unread + files], message.encode(errors="replace").decode()
        turn = Turn(message=said, files=paths, memory=self._memory.model_dump_json())
        given, self._is_paused = Command(resume=turn) if self._is_paused else turn, False
        with tracing_context(enabled=False):  # a LANGSMITH_TRACING set for other work must not send circuits out
            setting = Setting(self._shelf, self._endpoint, on_text)
            done = self._graph.invoke(given, _THREAD, context=setting, durability="exit")
        self._is_paused = "__interrupt__" in done
        self._memory = Memory.model_validate_json(done["memory"])
        if self._memory.held or files:
            self._unread = []
        return done["answer"]
