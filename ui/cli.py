"""The command line. Results go to stdout, and everything else to stderr.

Each command imports what it needs as it runs, so that `--help` is quick.
"""

import json
import os
import sys
import traceback
from collections.abc import Iterable
from contextlib import closing
from enum import StrEnum
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from ..serving.errors import BadSetting
from ..tools.errors import WiresightError
from . import eval_commands
from .model_commands import PASSED_THROUGH, model_started, serve_model
from .options import Json, Ray, WorkerCount

if TYPE_CHECKING:
    from ..tools.circuit import Circuit
    from .batches import Outcome

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
_FILE_HELP = "A picture, a SPICE netlist or circuit JSON."


class Format(StrEnum):
    json = "json"
    spice = "spice"


AnswerWith = StrEnum("AnswerWith", "tools model both")
Analysis = StrEnum("Analysis", "op sweep ac phasor impedance transient step thevenin find formula")


def _fail(reason: object, code: int = 1) -> NoReturn:
    typer.echo(str(reason), err=True)
    raise typer.Exit(code)


def _warn_of(circuit: "Circuit") -> None:
    from .batches import warnings_of

    for line in warnings_of(circuit):
        typer.echo(line, err=True)


@app.callback(invoke_without_command=True)
def chat(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(help="The chat's port. By default the first free from 7860.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the chat in a browser.")] = True,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 shares the chat.")] = "127.0.0.1",
    logins: Annotated[Path | None, typer.Option(help="Require a login, from this file of name:password lines.")] = None,
    data: Annotated[
        Path | None, typer.Option(envvar="WIRESIGHT_DATA", help="Where chats are saved. By default your data folder.")
    ] = None,
    mcp: Annotated[bool, typer.Option("--mcp", help="Also serve the tools over MCP. Needs the mcp extra.")] = False,
    mllm: Annotated[bool, typer.Option("--mllm", help="Start Circuit-MLLM too, for the chat or a command.")] = False,
    answer_with: Annotated[AnswerWith | None, typer.Option(help="By default both, if there is a model.")] = None,
) -> None:
    """Ask questions about circuit schematics. With no command, open the chat on 127.0.0.1."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import; Gradio's MCP server would call the hub
    if answer_with:
        os.environ["WIRESIGHT_ANSWER_WITH"] = answer_with
    if mllm and context.invoked_subcommand != "serve-model":
        context.with_resource(model_started())
    if context.invoked_subcommand is None:
        from .server import serve

        serve(host, port, browser, logins, data, mcp)


def _save_overlay(stem: str, png: bytes, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    targets = (folder / f"{stem}.overlay{n or ''}.png" for n in range(sys.maxsize))
    target = next(path for path in targets if not path.exists())
    target.write_bytes(png)
    typer.echo(f"Wrote {target}", err=True)


def _print_all(outcomes: Iterable["Outcome"], overlay_folder: Path = Path()) -> NoReturn:
    failed = False
    for outcome in outcomes:
        failed |= outcome.failed
        for line in outcome.warnings:
            typer.echo(line, err=True)
        if outcome.result is not None:
            typer.echo(outcome.result)
        if outcome.overlay:
            _save_overlay(*outcome.overlay, overlay_folder)
    raise typer.Exit(int(failed))


@app.command()
def parse(
    files: Annotated[list[str], typer.Argument(help=_FILE_HELP)],
    form: Annotated[Format, typer.Option("--format")] = Format.json,
    overlay: Annotated[bool, typer.Option("--overlay", help="Also draw each reading as NAME.overlay.png.")] = False,
    overlay_folder: Annotated[Path, typer.Option(help="Where overlays go.")] = Path(),
    workers: WorkerCount = None,
    ray: Ray = None,
) -> None:
    """Read each file, and print its circuit."""
    from ..tools.workers import Crash, Workers
    from .batches import not_parsed, parsed

    as_json = form is Format.json
    job = partial(parsed, as_json=as_json, with_overlay=overlay)
    with closing(Workers(workers, ray).suited_to(len(files)).map(job, files)) as done:
        outcomes = (not_parsed(f, f"{f}: {got.reason}", as_json) if isinstance(got, Crash) else got for f, got in done)
        _print_all(outcomes, overlay_folder)


def _ask_batch(batch: Path, count: int | None, ray: str | None) -> NoReturn:
    from ..tools.text_files import numbered_lines
    from ..tools.workers import FEW, Crash, Workers
    from .batches import answered, has_model_in_process, not_answered

    workers, lines = Workers(count, ray), partial(numbered_lines, batch, errors="replace")
    if has_model_in_process():  # each worker would load a copy
        workers = workers.by_default(0)
    if batch.is_file():  # a pipe cannot be looked into
        workers = workers.suited_to(len(list(islice(lines(), FEW + 1))))
    with closing(workers.map(answered, lines())) as done:
        _print_all(not_answered(got.reason) if isinstance(got, Crash) else got for _, got in done)


@app.command()
def ask(
    files: Annotated[list[Path] | None, typer.Argument(help=_FILE_HELP)] = None,
    questions: Annotated[list[str] | None, typer.Option("--question", "-q", help="Repeat for more turns.")] = None,
    batch: Annotated[Path | None, typer.Option(help='JSON lines of {"files": [...], "turns": [...]}.')] = None,
    as_json: Json = False,
    workers: WorkerCount = None,
    ray: Ray = None,
) -> None:
    """Hold one conversation about the files, or one for each line of a batch."""
    if bool(batch) == bool(files) or (batch and questions):
        _fail("Give either FILE... with -q QUESTION, or --batch ITEMS.jsonl.", 2)
    if batch:
        _ask_batch(batch, workers, ray)
    if workers or ray:
        _fail("--workers and --ray are for --batch.", 2)
    from .batches import turns

    failed = False
    for answer in turns(files or [], questions or []):
        failed |= answer.status == "error"
        if as_json:
            typer.echo(answer.model_dump_json())
        elif answer.status == "error":
            _fail(answer.text)
        else:
            typer.echo(answer.text)
    raise typer.Exit(int(failed))


@app.command()
def diff(first: Path, second: Path, as_json: Json = False) -> None:
    """Compare two circuits. Exits 0 if they are the same, 1 if they differ, 2 on trouble."""
    from ..tools import comparison, loading

    try:
        circuits = loading.load(first), loading.load(second)
        found = comparison.diff(*circuits)
    except Exception as error:  # an uncaught one would exit with 1, which says that they differ
        _fail(error if isinstance(error, WiresightError) else traceback.format_exc(), 2)
    for circuit in circuits:
        _warn_of(circuit)
    lines = "\n".join(difference.message for difference in found.differences) or "The circuits are the same."
    typer.echo(json.dumps({"same": found.same} | found.model_dump(), ensure_ascii=False) if as_json else lines)
    raise typer.Exit(int(not found.same))


@app.command()
def simulate(
    file: Annotated[Path, typer.Argument(help=_FILE_HELP)],
    analysis: Annotated[Analysis, typer.Argument()] = Analysis.op,
    probe: Annotated[str | None, typer.Option("--probe", "-p", help="V(out), V(a,b), V(R1) or I(R1).")] = None,
    part: Annotated[str | None, typer.Option(help="The input source, or the part to sweep or find.")] = None,
    at: Annotated[str | None, typer.Option(help="A frequency or a time, such as 1kHz or 5ms.")] = None,
    start: Annotated[str | None, typer.Option("--from", help="Where a sweep or a step starts.")] = None,
    end: Annotated[str | None, typer.Option("--to", help="Where it ends, or the target to find.")] = None,
    stop: Annotated[str | None, typer.Option(help="How long a transient runs.")] = None,
    without: Annotated[list[str] | None, typer.Option(help="A part to take out, such as the load.")] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="R1=4k7, VCC=9, S1=closed, S1=opens, C1.ic=5")
    ] = None,
    models: Annotated[list[Path] | None, typer.Option(help="A file of .model cards.")] = None,
    as_json: Json = False,
) -> None:
    """Run one analysis; by default the DC operating point."""
    from ..tools.loading import load, with_models
    from .simulate_command import Request, report

    circuit = reduce(with_models, models or [], load(file))
    _warn_of(circuit)
    request = Request(circuit, probe, part, at, start, end, stop, tuple(without or ()))
    made = report(analysis, request.with_settings(settings or []))
    typer.echo(made.as_json() if as_json else made.as_text())


app.add_typer(eval_commands.app, name="eval")
app.command("serve-model", context_settings=PASSED_THROUGH)(serve_model)


def main() -> None:
    try:
        app()
    except (WiresightError, BadSetting, OSError) as error:
        sys.exit(str(error))
