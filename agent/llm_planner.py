"""Answer with a language model behind an OpenAI-compatible endpoint, which calls the same tools.

The model sees the circuit only in tool results, so text from a picture or netlist never enters its instructions.
"""

import json
import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import SecretStr, ValidationError

from ..prompts import prompt
from ..tools.errors import WiresightError
from .abilities import TOOLS
from .toolbox import Call, faults_in
from .unchecked import with_unchecked_marked
from .work import Work

MOST_ROUNDS, MOST_CALLS = 8, 24
_MOST_PARTS_SHOWN, _MOST_CHARACTERS = 150, 20_000
_WITH_CALLS = "Checking."  # some chat templates, SmolVLM's among them, fail on a message with no text


class EndpointFailed(Exception):
    """It is down, slow, or gave nonsense. The message finishes "The language model ..."."""


@dataclass(frozen=True)
class Endpoint:
    url: str
    model: str
    key: str = ""
    seconds: float = 60
    """For a whole answer."""

    @classmethod
    def from_settings(cls) -> "Endpoint | None":
        url, model, key, seconds = (
            os.environ.get(f"WIRESIGHT_LLM_{name}", "") for name in ("URL", "MODEL", "KEY", "SECONDS")
        )
        return cls(url, model or "default", key, float(seconds or cls.seconds)) if url else None


def _inventory(work: Work) -> str:
    circuit, shown = work.circuit, {"name", "kind", "value", "text", "pins"}
    parts = [part.model_dump(include=shown, exclude_none=True) for part in circuit.parts[:_MOST_PARTS_SHOWN]]
    marks, doubts = [m.model_dump(exclude_none=True) for m in circuit.marks], [d.message for d in circuit.doubts]
    told = {"parts": parts, "more_parts": len(circuit.parts) - len(parts), "rails": circuit.rails, "marks": marks}
    told["pointed_at"] = [str(target) for target in work.memory.focus]
    return json.dumps(told | {"doubts": doubts, "uploads": len(work.memory.held)}, ensure_ascii=False)


def _observation(work: Work, call: Mapping[str, Any]) -> str:
    try:
        if call["name"] == "inventory":
            return _inventory(work)
        if call["name"] not in TOOLS or not isinstance(call["args"], dict):
            return json.dumps({"error": f"Call one of {', '.join(TOOLS)}, with a JSON object of arguments."})
        found = work.run(Call(call["name"], call["args"]))
        told = {"value": found.value, "unit": found.unit, "text": found.text, "assumptions": found.assumptions}
    except ValidationError as error:
        told = {"error": faults_in(error)}
    except WiresightError as error:
        told = {"error": str(error)}
    return json.dumps(told, ensure_ascii=False)[:_MOST_CHARACTERS]


def _opening(work: Work, message: str) -> list[Any]:
    earlier = [line for said, answered in work.memory.said for line in (("user", said), ("assistant", answered))]
    call = {"id": "inventory", "name": "inventory", "args": {}}
    looks = {"role": "assistant", "content": _WITH_CALLS, "tool_calls": [call]}
    sees = {"role": "tool", "tool_call_id": "inventory", "content": _inventory(work)}
    return [("system", prompt("planner")), *earlier, ("user", message), looks, sees]


def consult(endpoint: Endpoint, work: Work, message: str, on_text: Callable[[str], None]) -> None:
    """Sets the work's reply, or raises EndpointFailed. `on_text` gets the reply so far, as it grows."""
    from langchain_openai import ChatOpenAI  # slow to import, and the default planner does not need it

    # The key is always given, or the client would send OPENAI_API_KEY to whatever endpoint this is.
    client = ChatOpenAI(
        base_url=endpoint.url,
        model=endpoint.model,
        api_key=SecretStr(endpoint.key or "none"),
        max_retries=0,
        temperature=0,
        use_responses_api=False,
    )
    model = client.bind_tools([tool.arguments for tool in TOOLS.values()], strict=False)
    messages, deadline = _opening(work, message), time.monotonic() + endpoint.seconds
    known = [message, *(said for said, _ in work.memory.said), messages[-1]["content"]]
    for _ in range(MOST_ROUNDS):
        reply: Any = None
        try:
            for chunk in model.stream(messages, timeout=max(0.01, deadline - time.monotonic())):
                reply = chunk if reply is None else reply + chunk
                if time.monotonic() > deadline or len(reply.text) > _MOST_CHARACTERS:
                    raise TimeoutError
                if chunk.text:
                    on_text(with_unchecked_marked(re.sub(r"[\d.,]+$", "", reply.text), known))
        except Exception as error:  # a server that is not what it claims can fail the client in any way
            is_slow = "timeout" in type(error).__name__.lower()
            raise EndpointFailed("took too long" if is_slow else "did not answer") from error
        calls = [*reply.tool_calls, *reply.invalid_tool_calls] if reply else []
        if not calls:
            if not reply or not re.search(r"\w", reply.text) or re.match(r"\s*(<tool_call|[\[{])", reply.text):
                raise EndpointFailed("gave no usable answer")
            work.reply = with_unchecked_marked(reply.text.strip(), known)
            return
        if len(work.steps) + len(calls) > MOST_CALLS:
            break
        results = [{"role": "tool", "tool_call_id": c["id"] or "", "content": _observation(work, c)} for c in calls]
        messages += [reply.model_copy(update={"content": reply.content or _WITH_CALLS}), *results]
        known += [result["content"] for result in results if not result["content"].startswith('{"error"')]
    raise EndpointFailed("went on calling tools without an answer")
