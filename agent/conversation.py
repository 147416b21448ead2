"""One user's conversation with the agent."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command
from langsmith import tracing_context
from pydantic_core import to_json

from ..serving.model import AnswerWith, Mllm, Model
from ..tools.circuit import Circuit
from .answer import Answer, Exchange, Step
from .graph import Setting, Turn, agent_graph
from .llm_planner import Endpoint
from .memory import Memory, Shelf, Upload
from .saving import SavedShelf, open_database

File = str | os.PathLike[str]
_THREAD: RunnableConfig = {"configurable": {"thread_id": "only"}}


def _ignore(_: object) -> None:
    pass


class Conversation:
    """Each file is read once. Questions are about the latest circuit; a comparison takes the last two.

    With an `endpoint`, or one named by WIRESIGHT_LLM_URL, a language model plans the tool calls. With a `folder`,
    each turn is saved there before it returns, and what is there already is taken up again. With a `model`, or
    one in the settings, Circuit-MLLM is asked too; `answer_with` chooses `tools`, `model` or `both`.
    """

    def __init__(
        self,
        *files: File,
        endpoint: Endpoint | None = None,
        folder: File | None = None,
        model: Model | None = None,
        answer_with: AnswerWith | str | None = None,
    ) -> None:
        self._model = model or Mllm.from_settings()
        self._answer_with = AnswerWith(answer_with or ("both" if model else AnswerWith.from_settings()))
        self._unread, self._endpoint = list(files), endpoint or Endpoint.from_settings()
        self._database, self._shelf, saver = None, Shelf(), InMemorySaver()
        if folder is not None:
            folder = Path(folder).absolute()
            self._database = open_database(folder)
            self._shelf, saver = SavedShelf(folder, self._database), SqliteSaver(self._database)
        self._graph = agent_graph().copy({"checkpointer": saver})
        # A turn's words and its effect on memory are in one checkpoint, so a crash keeps both or neither.
        saved = list(saver.list(_THREAD))
        states = [each.checkpoint["channel_values"] for each in reversed(saved)]
        self.exchanges = [Exchange(**json.loads(state["exchange"])) for state in states if state.get("exchange")]
        self._memory = Memory.model_validate_json(states[-1].get("memory", "{}") if states else "{}")
        self._is_paused = bool(states and self._graph.get_state(_THREAD).interrupts)
        self._version_seen = self._version()

    def _version(self) -> object:
        return self._database and self._database.execute("PRAGMA data_version").fetchone()

    @property
    def is_stale(self) -> bool:
        """Whether another program has written to the folder since it was opened."""
        return self._version() != self._version_seen

    def close(self) -> None:
        if self._database:
            self._database.close()

    @property
    def uploads(self) -> list[Upload]:
        """The last two, with the user's corrections; the current one last."""
        return [self._shelf.corrected(held) for held in self._memory.held]

    @property
    def circuit(self) -> Circuit | None:
        """With the user's corrections. None until a turn has read one."""
        return self.uploads[-1].circuit if self._memory.held else None

    @property
    def picture(self) -> Path | None:
        return self.uploads[-1].picture if self._memory.held else None

    def ask(
        self,
        message: str = "",
        files: Iterable[File] = (),
        on_text: Callable[[str], None] = _ignore,
        on_step: Callable[[Step], None] = _ignore,
        selected: Iterable[str] = (),
    ) -> Answer:
        """Bad input gives an answer with another status, never an exception. No message asks for a summary.

        `on_text` is given a language model's reply so far, each time that it grows. `on_step` is given each tool
        call as it starts, with no outcome, and again as it ends. "It" and "this" mean the `selected` parts.
        """
        said = message.encode(errors="replace").decode()
        return self._take(Turn(message=said, selected=list(selected), call=""), list(files), on_text, on_step)

    def call(self, tool: str, arguments: Mapping[str, Any] | None = None) -> Answer:
        """A turn that runs one of the agent's tools with no planner, such as `correct` or `undo`."""
        call = to_json([tool, arguments or {}]).decode()
        return self._take(Turn(message="", selected=[], call=call), [], _ignore, _ignore)

    def _take(
        self, turn: Turn, files: list[File], on_text: Callable[[str], None], on_step: Callable[[Step], None]
    ) -> Answer:
        paths = [str(file) for file in self._unread + files]
        turn |= Turn(files=paths, memory=self._memory.model_dump_json(), exchange="")
        given, self._is_paused = Command(resume=turn) if self._is_paused else turn, False
        with tracing_context(enabled=False):  # a LANGSMITH_TRACING set for other work must not send circuits out
            setting = Setting(self._shelf, self._endpoint, self._model, self._answer_with, on_text, on_step)
            done = self._graph.invoke(given, _THREAD, context=setting, durability="exit")
        self._is_paused = "__interrupt__" in done
        self._memory = Memory.model_validate_json(done["memory"])
        if self._memory.held or files:
            self._unread = []
        self.exchanges.append(Exchange(**json.loads(done["exchange"])))
        return self.exchanges[-1].answer
