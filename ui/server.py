"""Start the chat's server, with every one of Gradio's ways out switched off."""

import os
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Thread

import gradio as gr
from gradio.themes import Default
from platformdirs import user_data_path
from starlette.middleware import Middleware
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from ..agent import Conversation, Endpoint
from ..tools.errors import UnreadableInput, WiresightError
from ..tools.text_files import numbered_lines
from .api import add_endpoints
from .chat import MOST_AT_ONCE, Page
from .chats import Chats
from .downloads import download
from .guard import Guard
from .panels import EXAMPLES
from .templates import WEB
from .uploads import MAX_FILE_BYTES, Inbox

_GRADIO_SETTINGS = {
    "GRADIO_ANALYTICS_ENABLED": "False",
    # Or it summarises its last 10,000 events with pandas after each one, for a dashboard that is off.
    "GRADIO_ANALYTICS_CACHE_FREQUENCY": str(10**12),
    "GRADIO_ANALYTICS_MAX_EVENTS": "100",
}


def read_logins(file: Path) -> list[tuple[str, str]]:
    logins = []
    for number, line in numbered_lines(file):
        name, _, password = (field.strip() for field in line.partition(":"))
        if not (name and password):
            raise UnreadableInput(f"{file}, line {number}: write name:password.")
        logins.append((name, password))
    if not logins:
        raise UnreadableInput(f"{file} holds no name:password line.")
    return logins


def _warm_up() -> None:
    """Loads the networks and the simulator's libraries, so that the first visitor does not wait for them."""
    question = "" if Endpoint.from_settings() else "What is the current through R1?"
    Conversation(EXAMPLES / "divider-sketch.jpg", answer_with="tools").ask(question)


def serve(host: str, port: int | None, open_browser: bool, logins: Path | None, data: Path | None, mcp: bool) -> None:
    if mcp and not find_spec("mcp"):
        raise WiresightError("--mcp needs the mcp extra: in the clone, run scripts/setup mcp.")
    Conversation()  # a misspelt setting stops the start, and not each visitor
    auth = read_logins(logins) if logins else None
    data = (data or user_data_path("wiresight", appauthor=False)).resolve()
    for private in (data / "chats", data / "inbox"):
        private.mkdir(mode=0o700, parents=True, exist_ok=True)
    chats, inbox = Chats(data / "chats"), Inbox(data / "inbox")
    os.environ.update(_GRADIO_SETTINGS, GRADIO_TEMP_DIR=str(inbox.folder))
    with gr.Blocks(title="Wiresight", analytics_enabled=False, fill_width=True) as blocks:
        Page(blocks, chats, inbox)
        add_endpoints(chats, inbox)
    routes = [
        Route("/gradio_api/upload", inbox.receive, methods=["POST"]),
        Route("/gradio_api/upload_progress", Response(status_code=204)),
        Route("/chats/{chat}/{name}", partial(download, chats)),
        Mount("/examples", StaticFiles(directory=EXAMPLES)),
    ]
    Thread(target=_warm_up, daemon=True).start()
    _, address, _ = blocks.launch(
        server_name=host,
        server_port=port,
        inbrowser=open_browser,
        auth=auth,
        mcp_server=mcp,
        quiet=True,
        prevent_thread_lock=True,
        share=False,
        run_history=False,
        enable_monitoring=False,
        ssr_mode=False,
        footer_links=[],
        app_kwargs={"routes": routes, "middleware": [Middleware(Guard, inbox=inbox)]},
        max_file_size=MAX_FILE_BYTES,
        max_threads=MOST_AT_ONCE,
        state_session_capacity=64,  # Gradio keeps a copy of each page, which nothing here reads
        theme=Default(primary_hue="blue", font=["system-ui", "sans-serif"], font_mono=["ui-monospace", "monospace"]),
        css_paths=WEB / "chat.css",
    )
    print(f"The chat is at {address} and saves to {data}. Ctrl+C stops it.", flush=True)
    blocks.block_thread()
