"""Options that several commands share."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
WorkerCount = Annotated[
    int | None,
    typer.Option("--workers", min=0, help="How many processes work. By default one a core; 0 works in this one."),
]
Ray = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Work on this Ray cluster. Needs the ray extra.")]
