"""The command line's side of Circuit-MLLM: serve it, or start it for one run."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Annotated

import typer

PASSED_THROUGH = {"allow_extra_args": True, "ignore_unknown_options": True}
# The default of 90% is for a server that has its GPU to itself, and the chat may need some for heat maps.
_FOR_ONE_CHAT = ("--gpu-memory-utilization", "0.7", "--max-num-seqs", "16")


def serve_model(
    context: typer.Context,
    model: Annotated[
        str | None, typer.Option(help="An adapter's or checkpoint's folder, or its name. By default the shipped one.")
    ] = None,
) -> None:
    """Serve Circuit-MLLM with vLLM on 127.0.0.1:8000. Other options go to `vllm serve`."""
    from dataclasses import replace

    from ..serving.errors import ModelFailed
    from ..serving.launcher import command_for
    from ..serving.model import Mllm

    chosen = Mllm.from_settings()
    try:
        command, settings = command_for(replace(chosen, name=model or chosen.name), context.args)
    except ModelFailed as failure:
        sys.exit(f"Circuit-MLLM {failure}.")
    os.execvpe(command[0], command, settings)


def _has_a_gpu() -> bool:
    return bool(shutil.which("nvidia-smi")) and not subprocess.run(["nvidia-smi"], capture_output=True).returncode


@contextmanager
def model_started() -> Iterator[None]:
    """On vLLM where that and a GPU are there, or else in this process. The settings then lead to it."""
    from ..serving.errors import ModelFailed
    from ..serving.launcher import running, vllm_python
    from ..serving.model import Mllm

    model = Mllm.from_settings()
    os.environ.setdefault("WIRESIGHT_ANSWER_WITH", "both")
    with ExitStack() as started:
        if not model.url and vllm_python() and _has_a_gpu():
            try:
                model = started.enter_context(running(model, _FOR_ONE_CHAT))
                os.environ["WIRESIGHT_MLLM_URL"] = model.url
            except ModelFailed as failure:
                typer.echo(f"Circuit-MLLM {failure}. It will run in this process instead.", err=True)
        try:
            if not model.url:
                model.in_process()
        except ModelFailed as failure:
            sys.exit(f"Circuit-MLLM {failure}.")
        yield
