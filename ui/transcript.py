"""The conversation as Gradio's messages. Gradio renders HTML even with Markdown off, so all text is escaped here."""

from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path

import gradio as gr

from ..agent import Conversation
from ..agent.answer import Step
from ..agent.second_opinion import STEP
from .plots import plot_html
from .suggestions import suggestions


def _text(text: str, kind: str = "words") -> str:
    return f'<div class="{kind}">{escape(text, quote=False)}</div>'


def _said(message: str, files: Sequence[str | Path], selected: Sequence[str]) -> list[gr.ChatMessage]:
    asides = [*(f"File: {Path(file).name}" for file in files), *(f"Selected: {name}" for name in selected)]
    shown = "".join(_text(aside, "aside") for aside in asides) + (_text(message) if message.strip() else "")
    return [gr.ChatMessage(shown, role="user")] if shown else []


def _step(step: Step) -> gr.ChatMessage:
    title = "Asked Circuit-MLLM" if step.tool == STEP else f"Tool: {step.tool.replace('_', ' ')}"
    if step.tool == "read":
        name = step.arguments["file"]
        title = f"Read {name}: {step.outcome}" if step.outcome else f"Reading {name}"
    lines = [*(f"{name}: {value}" for name, value in step.arguments.items()), f"→ {step.outcome or '…'}"]
    status = "done" if step.outcome else "pending"
    return gr.ChatMessage(_text("\n".join(lines), "step"), metadata={"title": escape(title), "status": status})


def _messages(conversation: Conversation) -> Iterator[gr.ChatMessage]:
    for exchange in conversation.exchanges:
        answer = exchange.answer
        is_an_edit = any(step.tool in ("correct", "undo") for step in answer.steps)
        wordless = gr.ChatMessage(_text("In the table" if is_an_edit else "Summary", "aside"), role="user")
        yield from _said(exchange.message, exchange.files, exchange.selected) or [wordless]
        yield from map(_step, answer.steps)
        yield gr.ChatMessage(_text(answer.text, f"words {answer.status}") + "".join(map(plot_html, answer.plots)))


def transcript(conversation: Conversation) -> list[gr.ChatMessage]:
    """After an upload, it ends with what could be said next."""
    messages, circuit = list(_messages(conversation)), conversation.circuit
    for answer in (exchange.answer for exchange in conversation.exchanges[-1:]):
        offered = list(answer.choices)
        if circuit and any(step.tool == "read" for step in answer.steps) and answer.status == "answered":
            is_compared = any(step.tool == "compare" for step in answer.steps)
            offered += suggestions(circuit, len(conversation.uploads) > 1 and not is_compared)
        messages[-1].options = [{"value": text} for text in offered if text != conversation.exchanges[-1].message]
    return messages


class Progress:
    """The messages while a turn runs. The turn's thread replaces `messages`, and the page's shows them."""

    def __init__(self) -> None:
        self.messages: list[gr.ChatMessage] | None = None
        self._settled: list[gr.ChatMessage] = []

    def begin(self, conversation: Conversation, message: str, files: list[Path], selected: list[str]) -> None:
        self._settled = [*_messages(conversation), *_said(message, files, selected)]
        self.messages = [*self._settled, gr.ChatMessage(_text("Working…", "aside"))]

    def on_step(self, step: Step) -> None:
        self.messages = [*self._settled, _step(step)]
        self._settled = self.messages if step.outcome else self._settled

    def on_text(self, draft: str) -> None:
        self.messages = [*self._settled, gr.ChatMessage(_text(draft))]
