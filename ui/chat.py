"""The Gradio page: the conversation, beside the picture with what was read drawn over it.

The page holds only its chat's id. All else comes from the saved chat, so a reload or a restart changes nothing.
"""

import asyncio
import json
import logging
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr

from ..agent.graph import MAX_QUESTION_CHARACTERS
from ..tools.errors import WiresightError
from .chats import Chat, Chats, NoSuchChat, new_id
from .guard import visitor_of
from .panels import EXAMPLE_QUESTIONS, EXAMPLES, bar_html, parts_html, picture_html, table_edit
from .templates import WEB, render
from .transcript import Progress, transcript
from .uploads import Inbox

MOST_AT_ONCE = 200
_FIRST_SECONDS, _PROGRESS_SECONDS = 0.05, 0.25
_REDRAWN = "watch('value', () => element.dispatchEvent(new Event('redrawn', {bubbles: true})))"
Shown = dict[Any, Any]
Turn = Callable[[Chat, Progress], object]


def _owner(request: gr.Request) -> str:
    try:
        return visitor_of(request.username, request.request.cookies if request.request else {})
    except WiresightError as error:
        raise gr.Error(str(error), duration=None, print_exception=False) from None


def _warn(error: BaseException, otherwise: str) -> None:
    if not isinstance(error, WiresightError):
        logging.getLogger(__name__).error(otherwise, exc_info=error)
    gr.Warning(escape(str(error)) if isinstance(error, WiresightError) else otherwise)


def _ask(message: str, files: list[Path], selected: list[str], chat: Chat, progress: Progress) -> None:
    if not all(file.is_file() for file in files):
        raise WiresightError("An attachment is no longer here. Please attach it again.")
    progress.begin(chat.conversation, message, files, selected)
    chat.conversation.ask(message, files, progress.on_text, progress.on_step, selected)


def _correct(cell: dict[str, str], chat: Chat, _: Progress) -> None:
    if circuit := chat.conversation.circuit:
        chat.conversation.call("correct", {"edits": [table_edit(circuit, cell["part"], cell["column"], cell["text"])]})


def _undo(chat: Chat, _: Progress) -> None:
    chat.conversation.call("undo")


def _panel(name: str) -> gr.HTML:
    return gr.HTML(elem_id=name, js_on_load=_REDRAWN, apply_default_css=False)


class Page:
    """Adds itself to the Blocks being built."""

    def __init__(self, blocks: gr.Blocks, chats: Chats, inbox: Inbox) -> None:
        self._chats, self._inbox, self._workers = chats, inbox, ThreadPoolExecutor(MOST_AT_ONCE)
        self._chat_id, selected = gr.Textbox(visible=False), gr.Textbox(visible=False)
        with gr.Column(elem_id="layout"):
            self._bar = _panel("bar")
            with gr.Column(elem_id="talk"):
                self._history = gr.Chatbot(
                    label="Conversation",
                    show_label=False,
                    render_markdown=False,
                    sanitize_html=False,  # it would strip a plot of its viewBox; `transcript` escapes all text
                    latex_delimiters=[],
                    height="100%",
                    buttons=[],
                    placeholder="Attach a schematic or paste a netlist, then ask about it.",
                    elem_id="history",
                )
                script = (WEB / "chat.js").read_text(encoding="utf-8")
                tools = gr.HTML(render("tools"), js_on_load=script, apply_default_css=False, elem_id="tools")
                self._entry = gr.MultimodalTextbox(
                    label="Your question",
                    show_label=False,
                    placeholder="Ask, or attach a file…",
                    file_count="multiple",
                    max_lines=6,
                    max_plain_text_length=MAX_QUESTION_CHARACTERS,  # Gradio makes a file of a longer paste
                    elem_id="entry",
                )
            with gr.Column(elem_id="side"):
                self._picture, self._parts = _panel("picture"), _panel("parts")
        options: dict[str, Any] = {
            "outputs": [self._chat_id, self._bar, self._history, self._picture, self._parts, self._entry],
            "show_progress": "hidden", "api_visibility": "private", "concurrency_limit": None,
            "trigger_mode": "multiple",
        }  # fmt: skip
        with_selection = "(entry, chat) => [entry, chat, window.takeSelection()]"
        turns: list[Any] = [
            self._entry.submit(self.send, [self._entry, self._chat_id, selected], js=with_selection, **options),
            self._history.option_select(self.choose, self._chat_id, **options),
            tools.submit(self.press, self._chat_id, **options),
        ]
        # A running turn goes on, but must not draw its chat over the one switched to.
        tools.select(self.switch, self._chat_id, cancels=turns, **options)
        blocks.load(self.resume, **options)

    def _shown(self, chat_id: str, chat: Chat | None) -> Shown:
        return {
            self._chat_id: chat_id,
            self._history: transcript(chat.conversation) if chat else [],
            self._picture: picture_html(chat),
            self._parts: parts_html(chat),
        }

    def _open(self, owner: str, chat_id: str) -> Shown:
        try:
            with self._chats.opened(owner, chat_id) as chat:
                shown = self._shown(chat_id, chat)
        except Exception as error:  # each visit opens the last chat, so a damaged one must leave the others in reach
            if not isinstance(error, NoSuchChat):
                _warn(error, "This chat cannot be opened. Choose another, or start a new one.")
            shown = self._shown(chat_id, None)
        return shown | {self._bar: bar_html(self._chats.listed(owner), chat_id)}

    def resume(self, request: gr.Request) -> Shown:
        owner = _owner(request)
        return self._open(owner, next((chat.id for chat in self._chats.listed(owner)), new_id()))

    def switch(self, chat_id: str, event: gr.EventData, request: gr.Request) -> Shown:
        if event.action == "delete":
            with suppress(NoSuchChat):
                self._chats.delete(_owner(request), chat_id)
        return self._open(_owner(request), event.chat if event.action == "open" else new_id())

    def _take(self, owner: str, chat_id: str, turn: Turn, progress: Progress, files: list[Path]) -> Shown:
        with self._chats.turn(owner, chat_id, create=True) as chat:
            turn(chat, progress)
            self._inbox.discard(files)
            shown = self._shown(chat_id, chat)
        return shown | {self._bar: bar_html(self._chats.listed(owner), chat_id)}

    async def _run(
        self, request: gr.Request, chat_id: str, turn: Turn, entry: dict[str, Any] | None = None
    ) -> AsyncIterator[Shown]:
        """The turn goes on, and is saved, even if the page is closed. If it fails, the entry is given back."""
        owner, chat_id, progress = _owner(request), chat_id or new_id(), Progress()
        files = [Path(file) for file in entry["files"]] if entry else []
        running = asyncio.wrap_future(self._workers.submit(self._take, owner, chat_id, turn, progress, files))
        unsent, last, seconds = {self._entry: None} if entry else {}, None, _FIRST_SECONDS
        while not (await asyncio.wait([running], timeout=seconds))[0]:
            if (messages := progress.messages) is not last:
                unsent, last = unsent | {self._history: messages}, messages
            if unsent:
                yield unsent
            unsent, seconds = {}, _PROGRESS_SECONDS
        if (error := running.exception()) is None:
            yield unsent | running.result()
            return
        _warn(error, "That failed. The chat is as it was.")
        kept = {self._entry: entry | {"files": [str(file) for file in files if file.is_file()]}} if entry else {}
        yield kept | await asyncio.to_thread(self._open, owner, chat_id)

    async def send(self, entry: dict[str, Any], chat_id: str, chosen: str, request: gr.Request) -> AsyncIterator[Shown]:
        selected = [str(name) for name in json.loads(chosen or "[]")]
        turn = partial(_ask, entry["text"], [Path(file) for file in entry["files"]], selected)
        async for shown in self._run(request, chat_id, turn, entry):
            yield shown

    async def choose(self, chat_id: str, event: gr.SelectData, request: gr.Request) -> AsyncIterator[Shown]:
        async for shown in self._run(request, chat_id, partial(_ask, str(event.value), [], [])):
            yield shown

    async def press(self, chat_id: str, event: gr.EventData, request: gr.Request) -> AsyncIterator[Shown]:
        match event.action:
            case "example":
                turn = partial(_ask, EXAMPLE_QUESTIONS[event.name], [EXAMPLES / event.name], [])
            case "correct":
                turn = partial(_correct, event.cell)
            case _:
                turn = _undo
        async for shown in self._run(request, chat_id, turn):
            yield shown
