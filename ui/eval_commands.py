"""`wiresight eval`. Like the other commands, each imports what it needs as it runs."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..tools.errors import WiresightError
from .options import Json, Ray, WorkerCount

if TYPE_CHECKING:
    from ..evals.harness.summaries import Summary

app = typer.Typer(help="Score the parser, or any answerer of questions about pictures.", no_args_is_help=True)
AnswererName = StrEnum("AnswererName", "tools agent mllm vision commonest")
Folders = Annotated[list[Path], typer.Argument(help="Each with circuits.nets, pages.jsonl or published/*.json.")]
Out = Annotated[Path, typer.Option(help="The results, as JSON lines. A run that stopped is taken up again.")]
Html = Annotated[Path | None, typer.Option(help="Also write a report that shows each failure on its picture.")]
Seed = Annotated[int, typer.Option(min=0)]


def _print(summary: "Summary", as_json: bool) -> None:
    typer.echo(summary.as_json() if as_json else summary.as_text())


def _check_html(html: Path | None, *others: Path) -> None:
    if html and (html.suffix.lower() not in (".html", ".htm") or html.resolve() in map(Path.resolve, others)):
        raise typer.BadParameter("Give a file of its own, ending in .html.", param_hint="--html")


def _counts_by_task(given: list[str]) -> dict[str, int]:
    from ..evals.tasks import TASKS

    counts: dict[str, int] = dict.fromkeys(TASKS, 1)
    for text in sorted(given, key=lambda text: "=" in text):
        task, _, count = text.rpartition("=")
        if not count.isdecimal() or task not in ("", *TASKS):
            raise typer.BadParameter(f"Give N or TASK=N; the tasks are {', '.join(TASKS)}.", param_hint="--each")
        counts |= dict.fromkeys([task] if task else TASKS, int(count))
    return counts


@app.command()
def pages(
    folder: Path,
    count: Annotated[int, typer.Option(min=1)] = 100,
    seed: Seed = 0,
    fonts: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="A folder that scripts/fetch-fonts filled.")
    ] = None,
    workers: WorkerCount = None,
    ray: Ray = None,
) -> None:
    """Generate a folder of pictures with exact references."""
    from ..evals.harness.generated import write_pages
    from ..evals.pages.lettering import Fonts
    from ..tools.workers import Workers

    letters = Fonts.in_folder(fonts.resolve()) if fonts else Fonts()
    write_pages(folder, count, seed, letters, Workers(workers, ray).suited_to(count))


@app.command()
def questions(
    folders: Folders,
    out: Annotated[Path, typer.Option(help="The new file of questions.")],
    each: Annotated[
        list[str] | None, typer.Option(metavar="[TASK=]N", help="The most on a picture, of each task or of one. [1]")
    ] = None,
    lettered: Annotated[bool, typer.Option("--lettered/--open", help="Whether kinds and parts are options.")] = True,
    seed: Seed = 0,
) -> None:
    """Make questions of the five tasks from pictures with reference netlists."""
    if out.exists():
        raise WiresightError(f"{out} is there already. Choose another --out, or delete it.")
    counts = _counts_by_task(each or [])
    from ..evals.harness.question_sets import make_questions
    from ..evals.harness.references import References
    from ..evals.harness.results import write_whole

    made = make_questions(References(folders), out.parent, counts, lettered, seed)
    if not (count := write_whole(out, (asked.model_dump_json() + "\n" for asked in made))):
        raise WiresightError("No question can be made: they need a picture's netlist, and names for some tasks.")
    typer.echo(f"Wrote {count} questions to {out}", err=True)


@app.command()
def qa(
    file: Annotated[Path, typer.Argument(help="Questions, as our JSON lines or the Circuit-MLLM authors'.")],
    out: Out,
    answerer: AnswererName = AnswererName.tools,
    model: Annotated[str | None, typer.Option(help="A name or a folder. By default as in the settings.")] = None,
    url: Annotated[str | None, typer.Option(help="Its OpenAI-compatible server, if it has one.")] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="In a reply of mllm or vision. [96]")] = None,
    pictures: Annotated[Path | None, typer.Option(help="Where paths start. By default the file's folder.")] = None,
    html: Html = None,
    workers: WorkerCount = None,
    ray: Ray = None,
    as_json: Json = False,
) -> None:
    """Score an answerer on the Circuit-MLLM paper's five tasks."""
    _check_html(html, file, out)
    if answerer == "vision" and not model:
        raise typer.BadParameter("The vision answerer needs one.", param_hint="--model")
    if answerer in ("tools", "commonest") and (model or url):
        raise typer.BadParameter(f"{answerer} asks no model; choose agent, mllm or vision.", param_hint="--answerer")
    if max_tokens and answerer not in ("mllm", "vision"):
        raise typer.BadParameter("Only mllm and vision take it.", param_hint="--max-tokens")
    from dataclasses import replace

    from ..evals.harness.answerers import Answerer
    from ..evals.harness.qa import examine
    from ..evals.harness.question_sets import QuestionSet
    from ..serving.model import Mllm
    from ..tools.workers import Workers

    asked, usual = QuestionSet(file, pictures), Mllm.from_settings()
    chosen = replace(usual, name=model or usual.name, url=usual.url if url is None else url)
    answering = Answerer(str(answerer), replace(chosen, most_tokens=max_tokens or chosen.most_tokens), asked.commonest)
    examine(asked, answering, out, Workers(workers, ray))
    report(out, html, None if ray else workers, as_json)


@app.command()
def parser(
    folders: Folders, out: Out, html: Html = None, workers: WorkerCount = None, ray: Ray = None, as_json: Json = False
) -> None:
    """Score the parser on labelled pictures, by the hand-drawn parsing paper's protocol."""
    _check_html(html, out)
    from ..evals.harness.parser import evaluate
    from ..evals.harness.references import References
    from ..tools.workers import Workers

    evaluate(References(folders), out, Workers(workers, ray))
    report(out, html, None if ray else workers, as_json)


@app.command()
def report(results: Path, html: Html = None, workers: WorkerCount = None, as_json: Json = False) -> None:
    """Sum up a file of results, finished or not."""
    _check_html(html, results)
    from ..evals.harness.summaries import summary_of

    _print(summary := summary_of(results), as_json)
    if html:
        from ..evals.harness.report import write_report
        from ..tools.workers import Workers

        write_report(results, summary, html, Workers(workers))
        typer.echo(f"Wrote {html}", err=True)


@app.command()
def compare(first: Path, second: Path, as_json: Json = False) -> None:
    """Give the first results' figures less the second's, with paired intervals."""
    from ..evals.harness.summaries import difference

    _print(difference(first, second), as_json)
