"""Tools that change the circuit for the rest of the conversation, and take changes back."""

from ...tools.circuit.names import listed, plain
from ...tools.edits import Edit
from ..targets import Unclear
from ..toolbox import Bench, Finding, tool


@tool
def correct(bench: Bench, edits: list[Edit]) -> Finding:
    """Change the circuit for good. Only for what the user orders or corrects, never for a what-if."""
    edited = bench.upload.edited(*edits)
    text = f"Noted: {listed(edited.changes[len(bench.upload.changes) :])}."
    parts = [name for edit in edits for name in (edit.part, edit.text) if name in edited.circuit.by_name]
    return Finding(None, text, parts=parts, corrections=(*bench.held[-1].corrections, tuple(edits)))


def _without(corrections: tuple[tuple[Edit, ...], ...], name: str) -> tuple[tuple[Edit, ...], ...]:
    edits = [edit for group in corrections for edit in group]
    names = {plain(name)} | {plain(e.part) for e in edits if e.action == "rename" and plain(e.text) == plain(name)}
    groups = (tuple(e for e in group if plain(e.part or "".join(e.nets)) not in names) for group in corrections)
    return tuple(filter(None, groups))


@tool
def undo(bench: Bench, everything: bool = False, name: str = "") -> Finding:
    """Take back the last correction, all of them, or those of the part or rail with this name."""
    held = bench.held[-1]
    kept = _without(held.corrections, name) if name else () if everything else held.corrections[:-1]
    if kept == held.corrections:
        if name not in (*bench.circuit.by_name, *bench.circuit.nets):
            raise Unclear(f"There is no change to {name} to take back." if name else "There is no change to take back.")
        return Finding(None, f"I have kept no change to {name}.", corrections=kept)
    left = bench.shelf.corrected(held.changed(corrections=kept)).changes
    gone = [change for change in bench.upload.changes if change not in left]
    return Finding(None, f"Taken back: {listed(gone or bench.upload.changes[-1:])}.", corrections=kept)
