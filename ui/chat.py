"""The Gradio chat: the conversation, beside the picture with what was read drawn over it."""

from collections.abc import Iterator
from pathlib import Path
from threading import Thread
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


def _replies(answer: Answer) -> Iterator[gr.ChatMessage]:
    for step in answer.steps:
        arguments = "".join(f"{name}: {value}\n" for name, value in step.arguments.items())
        yield gr.ChatMessage(f"{arguments}→ {step.outcome}", metadata={"title": f"Tool: {step.tool}", "status": "done"})
    yield gr.ChatMessage(answer.text)


def _respond(entry: dict[str, Any], history: list[Any], conversation: Conversation | None) -> Iterator[tuple[Any, ...]]:
    text, files = entry.get("text") or "", [Path(file) for file in entry.get("files") or []]
    conversation = conversation or Conversation()
    said = "\n".join([*(f"📎 {file.name}" for file in files), text]).strip()
    history = [*history, gr.ChatMessage(said, role="user")] if said else history
    yield None, history, conversation, gr.skip(), gr.skip()
    answer = conversation.ask(text, files)
    history = [*history, *_replies(answer)]
    yield gr.skip(), history, conversation, gr.skip(), gr.skip()
    if circuit := conversation.circuit:
        picture = conversation.picture
        overlay = draw_overlay(circuit, picture, answer.parts, answer.nets) if picture and picture.exists() else None
        yield gr.skip(), gr.skip(), conversation, overlay, _rows(circuit)


def _respond_to_example(chosen: gr.SelectData, conversation: Conversation | None) -> Iterator[tuple[Any, ...]]:
    name, question = list(_EXAMPLE_QUESTIONS.items())[chosen.index]
    yield from _respond({"text": question, "files": [EXAMPLES / name]}, [], conversation)


def build() -> gr.Blocks:
    with gr.Blocks(title="Wiresight", analytics_enabled=False, fill_width=True, delete_cache=(3600, _DAY_S)) as page:
        gr.Markdown("# Wiresight\nUpload a schematic, ask about it, and get an answer that was computed.")
        conversation = gr.State()
        with gr.Row():
            with gr.Column(min_width=340):
                # Without Markdown, labels and file names can only ever be text.
                history = gr.Chatbot(
                    show_label=False,
                    render_markdown=False,
                    height="65vh",
                    group_consecutive_messages=False,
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
        outputs = [entry, history, conversation, overlay, table]
        quiet = {"show_progress": "hidden", "api_visibility": "private", "concurrency_limit": 4}
        entry.submit(_respond, [entry, history, conversation], outputs, **quiet)
        history.example_select(_respond_to_example, conversation, outputs, **quiet)
        history.clear(lambda: (None, None, None), None, [conversation, overlay, table], **quiet)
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
