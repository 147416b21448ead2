"""Sum up a file of results, or the difference between two."""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from ...tools.errors import UnreadableInput
from .figures import Figure, Tables
from .parser_figures import Measured
from .qa_figures import Marked
from .results import Result, Run, read_results

FORMS: dict[str, Any] = {"qa": Marked, "parser": Measured}
"""Each protocol's form of result, which also knows how to sum them up."""


def cells(figure: Figure, sign: str = "") -> tuple[str, str, str]:
    interval = "" if figure.low is None else f"{figure.low:{sign}.2f} to {figure.high:{sign}.2f}"
    return f"{figure.value:{sign}.2f}", interval, str(figure.of or "")


@dataclass(frozen=True)
class Summary:
    about: dict[str, Any]
    tables: Tables
    sign: str = ""

    def as_json(self) -> str:
        figures = {title: {name: asdict(row) for name, row in rows.items()} for title, rows in self.tables.items()}
        return json.dumps(self.about | {"figures": figures}, ensure_ascii=False)

    @property
    def heading(self) -> str:
        return ", ".join(f"{name}: {value}" for name, value in self.about.items() if value is not None)

    def _lines(self) -> Iterator[str]:
        yield self.heading
        row = "{:<30}{:>9}{:>22}{:>8}".format
        for title, figures in self.tables.items():
            yield "\n" + row(title, "", "95% interval", "items")
            yield from (row(f"  {name}", *cells(figure, self.sign)).rstrip() for name, figure in figures.items())

    def as_text(self) -> str:
        return "\n".join(self._lines())


@dataclass(frozen=True)
class Contents:
    run: Run
    items: set[int]
    errors: int

    @classmethod
    def of(cls, path: Path) -> "Contents":
        run, items, errors = {}, set(), 0
        for result in read_results(Result, path):
            run, errors = result.run, errors + bool(result.error)
            items.add(result.item)
        if run.get("protocol") not in FORMS:
            raise UnreadableInput(f"{path} holds no results of `wiresight eval`.")
        return cls(run, items, errors)


def summary_of(path: Path) -> Summary:
    contents = Contents.of(path)
    form = FORMS[contents.run["protocol"]]
    about = contents.run | {"done": len(contents.items), "errors": contents.errors}
    return Summary(about, form.tables(read_results(form, path)))


def difference(first: Path, second: Path) -> Summary:
    """The first's figures less the second's, on the items that both have."""
    ours, theirs = Contents.of(first), Contents.of(second)
    shared = ours.items & theirs.items
    if not shared or any(ours.run[key] != theirs.run[key] for key in ("protocol", "items")):
        raise UnreadableInput(f"{first} and {second} are not results on the same items, so they cannot be paired.")
    form = FORMS[ours.run["protocol"]]
    mine, other = (form.tally(r for r in read_results(form, path) if r.item in shared) for path in (first, second))
    about = {"difference": f"{first} less {second}", "count": ours.run["count"], "paired": len(shared)}
    return Summary(about | {"errors": [ours.errors, theirs.errors]}, mine.tables(less=other), sign="+")
