"""The agent: read new uploads, plan tool calls, run them, word the answer."""

import re
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from ..tools.errors import CannotSimulate, InvalidEdit, MissingValue, UnreadableInput
from ..tools.loading import OnlyModels, is_picture, load
from . import simulation_tools, structure_tools
from .answer import Answer, Status, Step
from .mentions import Token, Unclear
from .planner import OutOfScope, plan
from .targets import Target
from .toolbox import Call, Finding, Upload, tools_in
from .wording import word_answer

MAX_QUESTION_CHARACTERS = 2000
_SOUNDS_LIKE_AN_EDIT = re.compile(r"(?i)\b(change|set|make|double|halve|replace|remove|add|undo|reset|if)\b")
_TOOLS = tools_in(structure_tools, simulation_tools)


@dataclass
class Memory:
    """What lasts from turn to turn."""

    uploads: list[Upload] = field(default_factory=list)
    last_question: list[Token] = field(default_factory=list)
    waiting: list[Call] = field(default_factory=list)
    """Calls to take up again once the `wanted` values are given."""
    wanted: list[Target] = field(default_factory=list)


@dataclass
class Turn:
    memory: Memory
    message: str = ""
    files: list[Path] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    stop: tuple[Status, str] | None = None
    answer: Answer | None = None


def _with_file(uploads: list[Upload], file: Path) -> list[Upload]:
    try:
        return [*uploads[-1:], Upload(load(file), file if is_picture(file) else None)]
    except OnlyModels as found:
        if not uploads:
            raise
        return [*uploads[:-1], replace(uploads[-1], circuit=found.models.applied_to(uploads[-1].circuit))]


def _read(turn: Turn) -> dict[str, Any]:
    uploads, steps = turn.memory.uploads, []
    for file in turn.files:
        try:
            uploads = _with_file(uploads, file)
        except UnreadableInput as error:
            return {"stop": ("error", str(error))}
        circuit = uploads[-1].circuit
        outcome = f"{len(circuit.parts)} parts, {len(circuit.nets)} nets, {len(circuit.doubts)} doubts"
        steps.append(Step(tool="read", arguments={"file": file.name}, outcome=outcome))
    return {"memory": Memory(uploads), "steps": steps}


def _plan(turn: Turn) -> dict[str, Any]:
    memory = turn.memory
    if not memory.uploads:
        return {"stop": ("needs_input", "Upload a schematic or a netlist first.")}
    if len(turn.message) > MAX_QUESTION_CHARACTERS:
        return {"stop": ("error", f"The question is over the limit of {MAX_QUESTION_CHARACTERS} characters.")}
    if not turn.message.strip():
        return {"calls": [Call("describe")]}
    try:
        calls, question = plan(turn.message, memory.uploads[-1], memory.last_question, memory.wanted)
    except Unclear as unclear:
        unchanged = " The circuit is unchanged." * bool(_SOUNDS_LIKE_AN_EDIT.search(turn.message))
        return {"stop": ("needs_input", f"{unclear}{unchanged}")}
    except OutOfScope as reason:
        return {"stop": ("declined", str(reason))}
    only_settings = all(call.tool.startswith("set_") for call in calls)
    return {"calls": calls + memory.waiting * only_settings, "memory": Memory(memory.uploads, question)}


def _shown(argument: object) -> str:
    return ", ".join(sorted(argument)) if isinstance(argument, frozenset | list) else str(argument)


def _act(turn: Turn) -> dict[str, Any]:
    memory, findings, steps, stop = turn.memory, [], list(turn.steps), None
    for at, call in enumerate(turn.calls):
        current = memory.uploads[-1]
        try:
            findings.append(_TOOLS[call.tool](memory.uploads, **call.arguments))
        except MissingValue as missing:
            wanted = [Target(part=n) if n in current.circuit.by_name else Target(net=n) for n in missing.names]
            memory = replace(memory, waiting=turn.calls[at:], wanted=wanted)
            stop = "needs_input", f"{missing} Tell me, and I will go on."
        except (Unclear, InvalidEdit) as unclear:
            stop = "needs_input", str(unclear)
        except CannotSimulate as reason:
            stop = "declined", str(reason)
        arguments = {name: _shown(value) for name, value in call.arguments.items() if value is not None}
        steps.append(Step(tool=call.tool, arguments=arguments, outcome=stop[1] if stop else findings[-1].text))
        if stop:
            break
        if edited := findings[-1].edited:
            memory = replace(memory, uploads=[*memory.uploads[:-1], Upload(edited, current.picture)])
    return {"memory": memory, "findings": findings, "steps": steps, "stop": stop}


def _word(turn: Turn) -> dict[str, Any]:
    circuit = turn.memory.uploads[-1].circuit if turn.memory.uploads else None
    return {"answer": word_answer(circuit, turn.findings, turn.steps, turn.stop)}


@cache
def agent_graph() -> CompiledStateGraph[Turn]:
    graph = StateGraph(Turn)
    for name, node in (("read", _read), ("plan", _plan), ("act", _act), ("word", _word)):
        graph.add_node(name, node)  # pyright: ignore[reportArgumentType]
    graph.add_conditional_edges(START, lambda turn: "read" if turn.files else "plan")
    graph.add_conditional_edges("read", lambda turn: "word" if turn.stop else "plan")
    graph.add_conditional_edges("plan", lambda turn: "word" if turn.stop else "act")
    graph.add_edge("act", "word")
    graph.add_edge("word", END)
    return graph.compile()
