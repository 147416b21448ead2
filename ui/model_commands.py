"""The command line's side of Circuit-MLLM: serve it, or start it for one run."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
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

    from ..serving.launcher import command_for
    from ..serving.model import Mllm, ModelFailed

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
    from ..serving.launcher import running, vllm_python
    from ..serving.model import Mllm, ModelFailed

    model = Mllm.from_settings()
    os.environ.setdefault("WIRESIGHT_ANSWER_WITH", "both")
    try:
        if model.url:
            yield
        elif vllm_python() and _has_a_gpu():
            for ending in (signal.SIGTERM, signal.SIGHUP):  # or the server would outlive a closed terminal
                signal.signal(ending, lambda number, _: sys.exit(128 + number))
            with running(model, _FOR_ONE_CHAT) as served:
                os.environ["WIRESIGHT_MLLM_URL"] = served.url
                yield
        else:
            model.in_process()
            yield
    except ModelFailed as failure:
        sys.exit(f"Circuit-MLLM {failure}.")
