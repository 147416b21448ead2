"""Time the features on small and large generated inputs: python -m wiresight.evals.benchmark [PICTURE...]"""

import os
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

Section = StrEnum("Section", "start pictures own features growth batches")
_ROW = "{:<20}{:<15}{:<15}{:>10}{:>9}  {}"
_MOST_NOTED = 70


def main(
    pictures: Annotated[
        list[Path] | None, typer.Argument(exists=True, dir_okay=False, help="For the section `own`.")
    ] = None,
    only: Annotated[list[Section] | None, typer.Option(help="Run just this section. Repeat for more.")] = None,
    repeats: Annotated[int, typer.Option(min=1, help="Each time is the median of this many.")] = 3,
    seed: Annotated[int, typer.Option(min=0, help="Another seed draws other inputs.")] = 0,
) -> None:
    """Time each feature through Python, the command line and the chat, beside RapidOCR and bare ngspice."""
    from .speed.sections import Bench  # each measuring process imports this file, and must stay small

    for name in [name for name in os.environ if name.startswith(("WIRESIGHT_LLM", "WIRESIGHT_MLLM", "WIRESIGHT_ANS"))]:
        del os.environ[name]  # it is the tools that are timed, and no server of the user's should be asked
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), seed, repeats, pictures or [])
        for section in only or Section:
            if section != "own" or pictures:
                print("\n" + _ROW.format(section.upper(), "input", "through", "ms", "peak MB", ""))
            for *names, timing in getattr(bench, section)():
                peak = f"{timing.peak_mb:.0f}" if timing.peak_mb else ""
                print(_ROW.format(*names, f"{timing.ms:.2f}", peak, timing.note[:_MOST_NOTED]).rstrip(), flush=True)


if __name__ == "__main__":
    typer.run(main)
