"""What stands around the conversation: the list of chats, the picture and the table of parts."""

from pathlib import Path
from zlib import crc32

from ..tools.circuit import KINDS, Circuit, Part
from ..tools.circuit.values import engineering, read_written
from ..tools.edits import Edit, size_of
from ..tools.errors import InvalidEdit
from .chats import Chat, Listed
from .latent_steps import question_to_trace
from .templates import render

EXAMPLES = Path(__file__).parent / "examples"
EXAMPLE_QUESTIONS = {
    "divider-sketch.jpg": "What is the current through R1?",
    "amplifier.png": "Is R3 connected to Q1's base?",
    "bridge-dark.png": "How many resistors are there?",
}
MOST_ROWS = 500


def bar_html(chats: list[Listed], current: str) -> str:
    return render("bar", chats=chats, current=current, is_saved=any(chat.id == current for chat in chats))


def picture_html(chat: Chat | None) -> str:
    if not chat or not (circuit := chat.conversation.circuit):
        return render("welcome", examples=EXAMPLE_QUESTIONS)
    figures = chat.figures.of(chat.conversation)
    traced_turn = len(chat.conversation.exchanges) if question_to_trace(chat.conversation) else None
    return render("picture", chat=chat.id, figures=figures, circuit=circuit, checksum=crc32, traced_turn=traced_turn)


def _value_cell(part: Part) -> str:
    if (size := size_of(part)) is not None:
        return engineering(size, KINDS[part.kind].unit, 6)
    return part.text or part.model or (part.waveform.shape.upper() if part.waveform else "")


def parts_html(chat: Chat | None) -> str:
    if not chat or not (circuit := chat.conversation.circuit):
        return ""
    answer = chat.conversation.exchanges[-1].answer
    return render(
        "parts",
        chat=chat.id,
        circuit=circuit,
        parts=circuit.parts[:MOST_ROWS],
        kinds=KINDS,
        value_of=_value_cell,
        lit=set(answer.parts),
        changes=chat.conversation.uploads[-1].changes,
    )


def table_edit(circuit: Circuit, name: str, column: str, text: str) -> Edit:
    """What typing `text` into a cell means."""
    if column != "value":
        return Edit(action="rename" if column == "name" else "retype", part=name, text=text.strip())
    quantity, unit = read_written(text), KINDS[circuit.part(name).kind].unit
    if quantity is None or quantity.unit not in ("", unit):
        raise InvalidEdit(f"“{text[:40]}” is no value for {name}. Write it like 4.7k, 4k7 or 470 {unit}".strip() + ".")
    return Edit(action="set", part=name, value=quantity.value)
