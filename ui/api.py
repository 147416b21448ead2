"""The agent for programs, through Gradio's API and MCP server. The docstrings are what an MCP client is told.

Every argument is text, and every result is JSON text: Gradio takes some objects for files to open.
"""

import base64
import binascii
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import gradio as gr
from gradio.events import api
from gradio_client.utils import strip_invalid_filename_characters

from ..agent.abilities import TOOLS
from ..tools.errors import UnreadableInput, WiresightError
from .chats import Chats, new_id, owner_of
from .downloads import EXPORTS
from .uploads import Inbox


@contextmanager
def _as_program(request: gr.Request) -> Iterator[str]:
    """Programs have no cookie. Their chats cannot be listed, so a chat's id is its key."""
    try:
        yield owner_of("program", request.username)
    except WiresightError as error:
        raise gr.Error(str(error), print_exception=False) from None


def _bytes_of(content: str) -> bytes:
    try:
        is_url = content.startswith("data:")
        return base64.b64decode(content.partition(",")[2]) if is_url else content.encode(errors="replace")
    except (binascii.Error, ValueError):
        raise UnreadableInput("The data: URL does not hold base64.") from None


def add_endpoints(chats: Chats, inbox: Inbox) -> None:
    """To the Blocks being built."""

    def open_circuit(request: gr.Request, content: str, name: str = "circuit", chat: str = "") -> str:
        """Read a circuit, and return a summary with the `chat` id that the other calls need.

        Args:
            content: A SPICE netlist, circuit JSON, or any file such as a picture as a base64 data: URL.
            name: What to call it.
            chat: An earlier chat's id, to compare two circuits in it. Empty starts a new chat.
        """
        with _as_program(request) as owner, inbox.scratch() as folder:
            file = Path(folder, strip_invalid_filename_characters(Path(name).name).strip(". ") or "circuit")
            file.write_bytes(_bytes_of(content))
            with chats.turn(owner, chat or new_id(), create=not chat) as opened:
                return json.dumps({"chat": opened.id} | opened.conversation.ask("", [file]).model_dump(mode="json"))

    def ask(request: gr.Request, chat: str, question: str) -> str:
        """Ask about the chat's circuit in English, or correct it. The answer is computed.

        Args:
            chat: The id from open_circuit.
            question: Such as "What is the current through R1?" or "R2 is 47k".
        """
        with _as_program(request) as owner, chats.turn(owner, chat) as opened:
            return opened.conversation.ask(question).model_dump_json()

    def list_tools() -> str:
        """The circuit tools that call_tool can run, each with the JSON Schema of its arguments."""
        return json.dumps({name: tool.arguments.model_json_schema() for name, tool in TOOLS.items()})

    def call_tool(request: gr.Request, chat: str, tool: str, arguments: str = "{}") -> str:
        """Run one circuit tool on the chat's circuit.

        Args:
            chat: The id from open_circuit.
            tool: A name from list_tools.
            arguments: A JSON object, as text.
        """
        with _as_program(request) as owner, chats.turn(owner, chat) as opened:
            try:
                given = json.loads(arguments)
            except ValueError as error:
                raise UnreadableInput(f"The arguments are not JSON: {error}.") from None
            if not isinstance(given, dict):
                raise UnreadableInput("The arguments are not a JSON object.")
            return opened.conversation.call(tool, given).model_dump_json()

    def export(request: gr.Request, chat: str, form: str = "spice") -> str:
        """The chat's circuit, with its corrections.

        Args:
            chat: The id from open_circuit.
            form: spice or json.
        """
        with _as_program(request) as owner, chats.opened(owner, chat) as opened:
            if form not in EXPORTS or not (circuit := opened.conversation.circuit):
                raise WiresightError("Export needs a chat with a circuit, and the form spice or json.")
            return EXPORTS[form](circuit)

    def delete_chat(request: gr.Request, chat: str) -> str:
        """Delete a chat and its uploads.

        Args:
            chat: The id from open_circuit.
        """
        with _as_program(request) as owner:
            chats.delete(owner, chat)
        return json.dumps({"deleted": chat})

    for endpoint in (open_circuit, ask, list_tools, call_tool, export, delete_chat):
        api(endpoint, api_name=endpoint.__name__, concurrency_limit=None)
