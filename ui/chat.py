"""The Gradio chat: the conversation, beside the picture with what was read drawn over it."""

import html
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from threading import Lock, Thread
from typing import Any

import gradio as gr
from gradio.themes import Default

from ..agent import Answer, Conversation
from ..agent.targets import value_words
from ..tools.circuit import KINDS, Circuit
from ..tools.loading import MAX_FILE_MB, load
from ..tools.overlay import draw_overlay

EXAMPLES = Path(__file__).parent / "examples"
_EXAMPLE_QUESTIONS = {
    "divider-sketch.jpg": "What is the current through R1?",
    "amplifier.png": "Is R3 connected to Q1's base?",
    "bridge-dark.png": "How many resistors are there?",
}
_COLUMNS = ["Name", "Kind", "Value", "Nets"]
_DAY_S = 24 * 3600


def _rows(circuit: Circuit) -> list[list[str]]:
    return [
        [part.name, KINDS[part.kind].noun, value_words(part) or "", ", ".join(part.nets)]
        for part in circuit.parts[:500]
    ]


def _message(text: str, **options: Any) -> gr.ChatMessage:
    """Gradio renders HTML even with Markdown off."""
    return gr.ChatMessage(html.escape(text, quote=False), **options)


def _said(text: str, files: list[Path]) -> list[gr.ChatMessage]:
    said = "\n".join([*(f"📎 {file.name}" for file in files), text]).strip()
    return [_message(said, role="user")] if said else []


def _replies(answer: Answer) -> Iterator[gr.ChatMessage]:
    for step in answer.steps:
        arguments = "".join(f"{name}: {value}\n" for name, value in step.arguments.items())
        yield _message(f"{arguments}→ {step.outcome}", metadata={"title": f"Tool: {step.tool}", "status": "done"})
    yield _message(answer.text)


class _Visit:
    """Kept on the server, so that a question sent before the last is answered waits its turn and is not lost."""

    def __init__(self) -> None:
        self.conversation, self.busy = Conversation(), Lock()
        self.messages: list[gr.ChatMessage] = []

    def __deepcopy__(self, _: object) -> "_Visit":
        return _Visit()


_Shown = tuple[Any, Any, Any, Any]
"""The entry box, the messages, the overlay and the table."""


def _turn(visit: _Visit, text: str, files: list[Path], on_text: Callable[[str], None]) -> _Shown:
    with visit.busy:
        conversation = visit.conversation
        answer = conversation.ask(text, files, on_text)
        visit.messages += [*_said(text, files), *_replies(answer)]
        circuit, picture, overlay = conversation.circuit, conversation.picture, None
        if circuit and picture and picture.exists():
            overlay = draw_overlay(circuit, picture, answer.parts, answer.nets)
        return gr.skip(), list(visit.messages), overlay, _rows(circuit) if circuit else None


def _respond(entry: dict[str, Any], visit: _Visit) -> Iterator[_Shown]:
    text, files = entry.get("text") or "", [Path(file) for file in entry.get("files") or []]
    asked, drafts = visit.messages + _said(text, files), SimpleQueue[str | None]()
    yield None, asked, gr.skip(), gr.skip()
    with ThreadPoolExecutor(1) as worker:
        turn = worker.submit(_turn, visit, text, files, drafts.put)
        turn.add_done_callback(lambda _: drafts.put(None))
        for draft in iter(drafts.get, None):
            yield gr.skip(), [*asked, _message(draft)], gr.skip(), gr.skip()
        yield turn.result()


def _respond_to_example(chosen: gr.SelectData, visit: _Visit) -> Iterator[_Shown]:
    name, question = list(_EXAMPLE_QUESTIONS.items())[chosen.index]
    yield from _respond({"text": question, "files": [EXAMPLES / name]}, visit)


def build() -> gr.Blocks:
    with gr.Blocks(title="Wiresight", analytics_enabled=False, fill_width=True, delete_cache=(3600, _DAY_S)) as page:
        gr.Markdown("# Wiresight\nUpload a schematic, ask about it, and get an answer that was computed.")
        visit = gr.State(_Visit())  # each visitor gets a copy, which is a new visit
        with gr.Row():
            with gr.Column(min_width=340):
                history = gr.Chatbot(
                    show_label=False,
                    render_markdown=False,
                    height="65vh",
                    buttons=["copy"],
                    placeholder="Attach or paste a picture below, or try an example.",
                    examples=[{"text": q, "files": [str(EXAMPLES / name)]} for name, q in _EXAMPLE_QUESTIONS.items()],
                    elem_id="history",
                )
                entry = gr.MultimodalTextbox(
                    show_label=False,
                    placeholder="Attach a schematic or netlist, and ask…",
                    file_count="multiple",
                    autofocus=True,
                    elem_id="entry",
                )
            with gr.Column(min_width=340):
                overlay = gr.Image(
                    label="What was read",
                    interactive=False,
                    format="jpeg",
                    height="48vh",
                    buttons=["download", "fullscreen"],
                    elem_id="overlay",
                )
                table = gr.Dataframe(
                    headers=_COLUMNS, datatype="str", interactive=False, max_height=260, elem_id="parts"
                )
        shown = [entry, history, overlay, table]
        quiet = {"show_progress": "hidden", "api_visibility": "private", "concurrency_limit": 4}
        entry.submit(_respond, [entry, visit], shown, trigger_mode="multiple", **quiet)
        history.example_select(_respond_to_example, visit, shown, **quiet)
        history.clear(lambda: (_Visit(), None, None), None, [visit, overlay, table], **quiet)
    return page


def launch(port: int | None, open_browser: bool) -> None:
    Thread(target=load, args=[EXAMPLES / "amplifier.png"], daemon=True).start()  # so the first upload is quick
    build().launch(
        server_name="127.0.0.1",
        server_port=port,
        share=False,
        inbrowser=open_browser,
        max_file_size=f"{MAX_FILE_MB}mb",
        theme=Default(font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        css="#history .message { white-space: pre-wrap }",
        footer_links=[],
        ssr_mode=False,
    )
