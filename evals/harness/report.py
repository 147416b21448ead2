"""One HTML file with a run's figures, and each failure on its picture."""

import base64
import io
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from ...tools.circuit import Circuit
from ...tools.circuit.names import plain
from ...tools.errors import UnreadableInput
from ...tools.loading import load
from ...tools.overlay import draw_overlay
from ...tools.parser.picture import open_picture
from ...tools.workers import Crash, Workers
from .parser_figures import Measured
from .qa_figures import Marked
from .results import read_results, with_progress, write_whole
from .spool import Spool
from .summaries import FORMS, Summary, cells

_SIDE = 1000


@dataclass(frozen=True)
class Drawn:
    jpeg: str = ""
    """In base 64."""
    caption: str = ""


def _marked_up(failures: list[Marked] | list[Measured]) -> tuple[Circuit | None, set[str], str]:
    """The reading to draw, the parts to light up, and what those are."""
    if isinstance(first := failures[0], Measured):
        faulty = {name for fault in (first.verdict.faults if first.verdict else ()) for name in fault.parts}
        return first.reading, faulty, "at fault"
    with suppress(UnreadableInput):
        reading = load(first.picture)
        asked = {plain(name) for failure in failures if isinstance(failure, Marked) for name in failure.about}
        return reading, {part.name for part in reading.parts if plain(part.label or "") in asked}, "asked about"
    return None, set(), ""


def _draw(failed: tuple[str, list[Marked] | list[Measured]]) -> Drawn:
    path, (reading, parts, why) = Path(failed[0]), _marked_up(failed[1])
    try:
        image = draw_overlay(reading, path, parts) if reading else Image.fromarray(open_picture(path).rgb)
    except UnreadableInput as error:
        return Drawn(caption=str(error) if path.exists() else f"{path} is no longer there.")
    image.thumbnail((_SIDE, _SIDE))
    image.save(saved := io.BytesIO(), "JPEG", quality=70)
    caption = "Wiresight's reading." + f" The parts {why} are yellow." * bool(parts) if reading else ""
    return Drawn(base64.b64encode(saved.getvalue()).decode(), caption)


def write_report(results: Path, summary: Summary, target: Path, workers: Workers) -> None:
    failed = Spool()
    for result in read_results(FORMS[str(summary.about["protocol"])], results):
        if result.failures:
            failed.add(result.picture, result)

    def cards() -> Iterator[tuple[Path, Drawn, list[Marked] | list[Measured]]]:
        for (picture, failures), drawn in with_progress(workers.suited_to(len(failed)).map(_draw, failed), len(failed)):
            yield Path(picture), Drawn(caption=drawn.reason) if isinstance(drawn, Crash) else drawn, failures

    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined)
    values = {"name": results.name, "summary": summary, "cells": cells, "count": len(failed), "cards": cards()}
    write_whole(target, templates.get_template("report.html").generate(values))
