"""The agent: read new uploads, ask Circuit-MLLM, let a planner call tools, word the answer, and wait for any value."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, TypedDict

from langgraph.channels import UntrackedValue
from langgraph.graph import END, START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import interrupt

from ..serving.model import AnswerWith, Model
from .answer import Exchange, Step
from .builtin_planner import answer_message
from .direct import run_directly
from .intake import take_in
from .llm_planner import Endpoint, EndpointFailed, consult
from .memory import Memory, Shelf
from .second_opinion import Opinion, opinion_on, weigh
from .selection import naming
from .targets import Target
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
    model: Model
    answer_with: AnswerWith
    on_text: Callable[[str], None]
    on_step: Callable[[Step], None]


class Turn(TypedDict, total=False):
    message: str
    files: list[str]
    selected: list[str]
    call: str
    """A tool and its arguments, in place of a message. This and the next two are JSON."""
    memory: str
    exchange: str
    question: Annotated[str, UntrackedValue]
    """The message, less any netlist or choice of page."""
    work: Annotated[Work, UntrackedValue]
    opinion: Annotated[Opinion | None, UntrackedValue]


def _read(state: Turn, runtime: Runtime[Setting]) -> Turn:
    memory = Memory.model_validate_json(state.get("memory", "{}"))
    work = Work(runtime.context.shelf, memory, on_step=runtime.context.on_step)
    question = take_in(work, state.get("message", ""), state.get("files", [])).strip()
    if not work.stop and not work.memory.held:
        work.stop = "needs_input", "Upload a schematic or a netlist first."
    elif not work.stop and len(question) > MAX_QUESTION_CHARACTERS:
        work.stop = "error", f"The question is over the limit of {MAX_QUESTION_CHARACTERS} characters."
    elif not work.steps and not work.stop:  # a selection was made on the circuit before any new one
        selected = [part for name in state.get("selected", []) if (part := work.circuit.by_name.get(name))]
        work.memory = work.memory.changed(focus=[Target(part.name) for part in selected] or work.memory.focus)
        question = naming(question, selected)
    return {"work": work, "question": question, "opinion": None}


def _work(state: Turn) -> Work:
    assert "work" in state
    return state["work"]


def _is_for_the_model_alone(state: Turn, runtime: Runtime[Setting]) -> bool:
    return runtime.context.answer_with is AnswerWith.model and bool(state.get("question"))


def _mllm(state: Turn, runtime: Runtime[Setting]) -> Turn:
    work, question, setting = _work(state), state.get("question", ""), runtime.context
    if setting.answer_with is AnswerWith.tools or not 0 < len(question) <= MAX_QUESTION_CHARACTERS:
        return {}
    if work.stop and not work.unread:
        return {}
    return {"opinion": opinion_on(setting.model, work, question, _is_for_the_model_alone(state, runtime))}


def _choose_planner(state: Turn, runtime: Runtime[Setting]) -> str:
    if _work(state).stop or _is_for_the_model_alone(state, runtime):
        return "word"
    if state.get("call"):
        return "direct"
    return "llm" if runtime.context.endpoint and state.get("question") else "builtin"


def _direct(state: Turn) -> Turn:
    run_directly(_work(state), Call(*json.loads(state.get("call", ""))))
    return {}


def _llm(state: Turn, runtime: Runtime[Setting]) -> Turn:
    """It works on a copy, so that a model that fails halfway leaves no change behind."""
    work, setting = _work(state), runtime.context
    tried = replace(work, findings=[], steps=list(work.steps), memory=work.memory.changed(waiting=(), wanted=()))
    try:
        assert setting.endpoint
        consult(setting.endpoint, tried, state.get("question", ""), setting.on_text)
    except EndpointFailed as failure:
        work.notes.append(f"The language model {failure}, so the built-in planner answered.")
        return {}
    return {"work": tried}


def _builtin(state: Turn) -> Turn:
    work, question = _work(state), state.get("question")
    if question:
        answer_message(work, question)
    else:
        held, earlier = work.memory.held, Memory.model_validate_json(state.get("memory", "{}")).held
        is_a_pair = len(held) > 1 and held[0] not in earlier
        for tool in ("describe", "compare")[: 1 + is_a_pair]:
            work.run(Call(tool))
    return {"work": work}


def _word(state: Turn, runtime: Runtime[Setting]) -> Turn:
    work = _work(state)
    weigh(work, state.get("opinion"), _is_for_the_model_alone(state, runtime))
    answer = word_answer(work).model_copy(update={"choices": work.choices})
    exchange = Exchange(
        message=state.get("message", "")[: 2 * MAX_QUESTION_CHARACTERS],
        files=[Path(file).name for file in state.get("files", [])],
        selected=state.get("selected", []),
        answer=answer,
    )
    said = (
        *work.memory.said,
        (state.get("question", "")[:MAX_QUESTION_CHARACTERS], answer.text[:MAX_QUESTION_CHARACTERS]),
    )
    memory = work.memory.changed(said=said[-_TURNS_RECALLED:])
    # Pydantic's own JSON would turn an infinite gain into null. A whole message, of megabytes, is not saved.
    return {"exchange": json.dumps(exchange.model_dump()), "memory": memory.model_dump_json(), "message": ""}


def _wait(_: Turn) -> Turn:
    """The user's next message resumes from here."""
    return interrupt("A value is missing.")


@cache
def agent_graph() -> Any:
    """With no checkpointer: each conversation adds its own."""
    graph = StateGraph(Turn, Setting)
    for node in (_read, _mllm, _llm, _builtin, _direct, _word, _wait):
        graph.add_node(node.__name__[1:], node)  # pyright: ignore[reportArgumentType]
    graph.add_edge(START, "read")
    graph.add_edge("read", "mllm")
    graph.add_conditional_edges("mllm", _choose_planner)
    graph.add_conditional_edges("llm", lambda state: "builtin" if _work(state).reply is None else "word")
    graph.add_edge("builtin", "word")
    graph.add_edge("direct", "word")
    graph.add_conditional_edges("word", lambda state: "wait" if _work(state).memory.waiting else END)
    graph.add_edge("wait", "read")
    return graph.compile()
