"""Which pictures stand beside the conversation, and what is marked on them."""

from dataclasses import dataclass
from pathlib import Path
from threading import BoundedSemaphore

from ..agent import Answer, Conversation
from ..agent.memory import Upload
from ..tools.circuit import Circuit
from ..tools.comparison import diff
from ..tools.markup import Backdrop, Layout, backdrop_of, lay_out

_REMARKS = {
    "added": "only here", "removed": "only here", "kind": "other kind", "value": "other value",
    "reversed": "reversed", "pin_moved": "wired otherwise",
}  # fmt: skip
_OPENERS = BoundedSemaphore(4)  # after a restart a whole class reloads at once, and a vast picture takes 800 MB


@dataclass(frozen=True)
class Figure:
    caption: str
    layout: Layout
    parts: list[str]
    """With `nets`, what is highlighted."""
    nets: list[str]
    is_current: bool
    """Whether questions are about its circuit."""


def _backdrop(circuit: Circuit, picture: Path) -> Backdrop:
    with _OPENERS:
        return backdrop_of(circuit, picture)


def _remarks(first: Circuit, second: Circuit) -> list[dict[str, str]]:
    found = [each for each in diff(first, second).differences if each.change in _REMARKS]
    return [
        {name: _REMARKS[each.change] for each in found if (name := getattr(each, side))} for side in ("first", "second")
    ]


def _nets_about(answer: Answer, circuit: Circuit) -> list[str]:
    """What is measured of one part, such as its current or voltage, is also about the wires at its ends."""
    if answer.nets or len(answer.parts) != 1 or all(step.tool not in ("measure", "plot") for step in answer.steps):
        return answer.nets
    return circuit.by_name[answer.parts[0]].nets


class Figures:
    """One chat's. It keeps the latest, since opening a picture and placing its tags are slow."""

    def __init__(self) -> None:
        self._turns, self._figures = 0, list[Figure]()
        self._laid_out: dict[tuple[Path, str], tuple[Circuit, dict[str, str], Layout]] = {}

    def _layout(self, circuit: Circuit, picture: Path, remarks: dict[str, str]) -> Layout:
        key = picture, str(circuit.excerpt)
        known = self._laid_out.pop(key, None)
        if known is None or known[:2] != (circuit, remarks):
            backdrop = known[2].backdrop if known else _backdrop(circuit, picture)
            known = circuit, remarks, lay_out(circuit, backdrop, remarks)
        self._laid_out = dict(list(self._laid_out.items())[-1:]) | {key: known}
        return known[2]

    def _drawn(self, conversation: Conversation) -> list[Figure]:
        uploads, answer = conversation.uploads, conversation.exchanges[-1].answer
        pictured: list[tuple[int, Upload, Path]] = [
            (at, each, each.picture) for at, each in enumerate(uploads) if each.picture and each.picture.exists()
        ]
        if pictured and len(uploads) == 2 and any(step.tool == "compare" for step in answer.steps):
            remarks = _remarks(uploads[0].circuit, uploads[1].circuit)
            return [
                Figure(
                    f"{('First', 'Second')[at]}: {each.circuit.source}",
                    self._layout(each.circuit, picture, remarks[at]), list(remarks[at]), [], at == 1,
                )
                for at, each, picture in pictured
            ]  # fmt: skip
        if not pictured:
            return []
        _, upload, picture = pictured[-1]
        layout, name = self._layout(upload.circuit, picture, {}), upload.circuit.source
        if upload is uploads[-1]:
            return [Figure(name, layout, answer.parts, _nets_about(answer, upload.circuit), True)]
        return [Figure(f"Earlier: {name}. Questions are about {uploads[-1].circuit.source}.", layout, [], [], False)]

    def of(self, conversation: Conversation) -> list[Figure]:
        if self._turns != len(conversation.exchanges):
            self._figures, self._turns = self._drawn(conversation), len(conversation.exchanges)
        return self._figures
