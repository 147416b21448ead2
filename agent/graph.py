"""The agent: read new uploads, let a planner call tools, word the answer, and wait where a value is missing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from ..tools.errors import UnreadableInput
from ..tools.loading import OnlyModels, is_picture, load
from .answer import Answer, Step
from .builtin_planner import answer_message
from .llm_planner import Endpoint, EndpointFailed, consult
from .memory import Held, Memory, Shelf, Upload
from .toolbox import Call
from .wording import word_answer
from .work import Work

MAX_QUESTION_CHARACTERS = 2000
_TURNS_RECALLED = 6


@dataclass(frozen=True)
class Setting:
    """What a conversation has that is not in its checkpoints."""

    shelf: Shelf
    endpoint: Endpoint | None
    on_text: Callable[[str], None]


class Turn(TypedDict, total=False):
    message: str
    files: list[str]
    memory: str
    """As JSON."""
    work: Annotated[Work, UntrackedValue]
    answer: Annotated[Answer, UntrackedValue]


def _with_file(shelf: Shelf, held: tuple[Held, ...], file: Path) -> tuple[Held, ...]:
    try:
        return *held[-1:], shelf.put(Upload(load(file), file if is_picture(file) else None))
    except OnlyModels as found:
        if not held:
            raise
        upload = shelf.as_read[held[-1].place]
        modelled = shelf.put(replace(upload, circuit=found.models.applied_to(upload.circuit)))
        return *held[:-1], held[-1].changed(place=modelled.place)


def _read(state: Turn, runtime: Runtime[Setting]) -> Turn:
    shelf = runtime.context.shelf
    work = Work(shelf, Memory.model_validate_json(state.get("memory", "{}")))
    held, files = work.memory.held, [Path(file) for file in state.get("files", [])]
    for file in files:
        try:
            held = _with_file(shelf, held, file)
        except UnreadableInput as error:
            return {"work": replace(work, steps=[], stop=("error", str(error)))}
        circuit = shelf.as_read[held[-1].place].circuit
        outcome = f"{len(circuit.parts)} parts, {len(circuit.nets)} nets, {len(circuit.doubts)} doubts"
        work.steps.append(Step(tool="read", arguments={"file": file.name}, outcome=outcome))
    work.memory = Memory(held=held) if files else work.memory
    if not held:
        work.stop = "needs_input", "Upload a schematic or a netlist first."
    elif len(state.get("message", "")) > MAX_QUESTION_CHARACTERS:
        work.stop = "error", f"The question is over the limit of {MAX_QUESTION_CHARACTERS} characters."
    return {"work": work}


def _work(state: Turn) -> Work:
    assert "work" in state
    return state["work"]


def _choose_planner(state: Turn, runtime: Runtime[Setting]) -> str:
    if _work(state).stop:
        return "word"
    return "llm" if runtime.context.endpoint and state.get("message", "").strip() else "builtin"


def _llm(state: Turn, runtime: Runtime[Setting]) -> Turn:
    """It works on a copy, so that a model that fails halfway leaves no change behind."""
    work, setting = _work(state), runtime.context
    tried = replace(work, findings=[], steps=list(work.steps), memory=work.memory.changed(waiting=(), wanted=()))
    try:
        assert setting.endpoint
        consult(setting.endpoint, tried, state.get("message", ""), setting.on_text)
    except EndpointFailed as failure:
        return {"work": replace(work, notes=[f"The language model {failure}, so the built-in planner answered."])}
    return {"work": tried}


def _builtin(state: Turn) -> Turn:
    work, message = _work(state), state.get("message", "").strip()
    if message:
        answer_message(work, message)
    else:
        work.run(Call("describe"))
    return {"work": work}


def _word(state: Turn) -> Turn:
    work = _work(state)
    answer = word_answer(work)
    said = (
        *work.memory.said,
        (state.get("message", "")[:MAX_QUESTION_CHARACTERS], answer.text[:MAX_QUESTION_CHARACTERS]),
    )
    return {"answer": answer, "memory": work.memory.changed(said=said[-_TURNS_RECALLED:]).model_dump_json()}


def _wait(_: Turn) -> Turn:
    """The user's next message resumes from here."""
    return interrupt("A value is missing.")


@cache
def agent_graph() -> Any:
    """With no checkpointer: each conversation adds its own."""
    graph = StateGraph(Turn, Setting)
    for name, node in (("read", _read), ("llm", _llm), ("builtin", _builtin), ("word", _word), ("wait", _wait)):
        graph.add_node(name, node)  # pyright: ignore[reportArgumentType]
    graph.add_edge(START, "read")
    graph.add_conditional_edges("read", _choose_planner)
    graph.add_conditional_edges("llm", lambda state: "builtin" if _work(state).reply is None else "word")
    graph.add_edge("builtin", "word")
    graph.add_conditional_edges("word", lambda state: "wait" if _work(state).memory.waiting else END)
    graph.add_edge("wait", "read")
    return graph.compile()
