"""Word an answer: the result first, then only the doubts and assumptions that bear on it."""

from ..tools.circuit import Circuit, Doubt
from .answer import Answer, Result
from .targets import description
from .toolbox import Finding
from .work import Work

_MOST_SHOWN = 6


def _bears_on(doubt: Doubt, finding: Finding) -> bool:
    about_these = not doubt.parts or not set(doubt.parts).isdisjoint(finding.parts)
    return (doubt.about in finding.rests_on and not finding.local) or (
        about_these and doubt.about in (*finding.rests_on, *("name",) * bool(finding.assumptions))
    )


def doubts_on(circuit: Circuit, findings: list[Finding]) -> list[str]:
    return [doubt.message for doubt in circuit.doubts if any(_bears_on(doubt, finding) for finding in findings)]


def _paragraph(heading: str, lines: list[str]) -> list[str]:
    rest = len(lines) - _MOST_SHOWN
    return [" ".join([heading, *lines[:_MOST_SHOWN], *[f"({rest} more.)"] * (rest > 0)])] if lines else []


def _results(finding: Finding) -> list[Result]:
    own = Result(value=finding.value, unit=finding.unit, text=finding.text)
    return [own, *finding.also] if finding.corrections is None else []


def word_answer(work: Work) -> Answer:
    circuit, findings, stop = work.circuit if work.memory.held else None, work.findings, work.stop
    doubts = doubts_on(circuit, findings) if circuit else []
    assumptions = list(dict.fromkeys(line for finding in findings for line in finding.assumptions))
    parts = list(dict.fromkeys(name for f in findings for name in f.parts if circuit and name in circuit.by_name))
    made_up_names = [
        f"{part.name} is {description(circuit, part)}."
        for part in map(circuit.by_name.__getitem__, parts[:50])
        if part.box and part.name != part.label
    ] if circuit else []  # fmt: skip
    # Changes to the circuit are always told in the tools' own words.
    paragraphs = [f.text for f in findings if work.reply is None or f.corrections is not None]
    paragraphs = [*filter(None, [work.reply]), *paragraphs, *([stop[1]] if stop else [])]
    paragraphs += _paragraph("The names are mine:", made_up_names)
    paragraphs += _paragraph("Check:", doubts) + _paragraph("Assumed:", assumptions) + work.notes
    results = [result for finding in findings for result in _results(finding)]
    first = results[0] if results and not stop else Result(text="")
    return Answer(
        status=stop[0] if stop else "answered",
        value=first.value,
        unit=first.unit,
        text="\n\n".join(paragraphs),
        checked=all(finding.checked for finding in findings),
        results=results,
        doubts=doubts,
        assumptions=assumptions,
        parts=parts,
        nets=list(dict.fromkeys(net for finding in findings for net in finding.nets)),
        plots=[plot for finding in findings for plot in finding.plots],
        steps=work.steps,
    )
