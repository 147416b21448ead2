"""Tools that change the circuit for the rest of the conversation, and take changes back."""

from ...tools.circuit.names import listed
from ...tools.edits import Edit
from ..targets import Target, Unclear
from ..toolbox import Bench, Finding, tool


@tool
def correct(bench: Bench, edits: list[Edit]) -> Finding:
    """Change the circuit for good. Only for what the user orders or corrects, never for a what-if."""
    edited = bench.upload.edited(*edits)
    text = f"Noted: {listed(edited.changes[len(bench.upload.changes) :])}."
    parts = [name for edit in edits for name in (edit.part, edit.text) if name in edited.circuit.by_name]
    return Finding(None, text, parts=parts, corrections=(*bench.held[-1].corrections, tuple(edits)))


@tool
def undo(bench: Bench, everything: bool = False, of: Target | None = None) -> Finding:
    """Take back the last correction, all of them, or those of one part or rail."""
    held = bench.held[-1]
    kept = () if everything else held.corrections[:-1]
    if of:
        groups = (tuple(e for e in group if (e.part or e.nets) != (of.part or (of.net,))) for group in held.corrections)
        kept = tuple(filter(None, groups))
    if kept == held.corrections:
        if not of:
            raise Unclear("There is no change to take back.")
        return Finding(None, f"{of} is as it was read.", corrections=kept)
    left = bench.shelf.corrected(held.changed(corrections=kept)).changes
    gone = [change for change in bench.upload.changes if change not in left]
    return Finding(None, f"Taken back: {listed(gone or bench.upload.changes[-1:])}.", corrections=kept)
