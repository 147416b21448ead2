"""Parse each labelled picture, and measure whatever its reference allows."""

from collections.abc import Iterator
from pathlib import Path

from ...tools.workers import Crash, Workers
from .detections import class_of, detections
from .funnel import funnel, has_simulator
from .page_labels import misread_labels, part_pairs
from .parser_figures import Measured
from .references import Reference, References
from .results import Digest, parser_settings, record
from .stages import Parse
from .verdicts import is_wired_as, judge


def _crossings(reference: Reference) -> int | None:
    """A set that labels junctions also labels crossovers."""
    labels = [symbol.label for symbol in reference.symbols or ()]
    is_told = reference.crossings is None and {"junction", "crossover"}.intersection(labels)
    return labels.count("crossover") if is_told else reference.crossings


def _measured(item: int, reference: Reference, parse: Parse) -> Measured:
    true, published, read, symbols = reference.circuit, reference.published, parse.circuit, reference.symbols
    boxes = [(name, symbol.box) for symbol in symbols or () if (name := class_of(symbol.label))]
    steps, stopped = funnel(true, read)
    measured = Measured(
        item=item,
        group=item,
        picture=reference.image,
        error=parse.error,
        parts=len(true.parts) if true else None,
        crossings=_crossings(reference),
        doubts=len(read.doubts),
        verdict=judge(true, read) if true else None,
        published=is_wired_as(published, parse.unjoined) if published else None,
        published_as_read=is_wired_as(published, read) if published else None,
        part_pairs=None if reference.nets is None else part_pairs(read, symbols or (), reference.nets),
        labels=sum(bool(text.text) for text in reference.texts or ()),
        misread_labels=misread_labels(reference.texts or (), parse.texts),
        detections=None if symbols is None else detections(boxes, parse.symbols),
        funnel=steps,
        not_simulated=stopped,
        ms=parse.ms,
    )
    return measured.model_copy(update={"reading": read}) if measured.failures and read.parts else measured


def measure(numbered: tuple[int, Reference]) -> Measured:
    return _measured(*numbered, Parse.of(Path(numbered[1].image)))


def _digest(references: References) -> str:
    digest = Digest()
    for reference in references:
        digest.add_file(Path(reference.image))
        digest.add(reference.model_dump_json(exclude={"image"}, exclude_defaults=True))
    return str(digest)


def evaluate(references: References, out: Path, workers: Workers) -> None:
    def results_but(done: set[int]) -> Iterator[Measured]:
        for numbered, result in workers.map(measure, (each for each in enumerate(references) if each[0] not in done)):
            yield _measured(*numbered, Parse(result.reason)) if isinstance(result, Crash) else result

    run = {"protocol": "parser", "items": _digest(references), "count": len(references), "ngspice": has_simulator()}
    record(out, run | parser_settings(), results_but)
