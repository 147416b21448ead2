"""Times and peak memory. Each measurement has a process to itself, so that the peak is its own."""

import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any, TypeVar

from ...tools.errors import WiresightError

Result = TypeVar("Result")
WIRESIGHT = Path(sys.executable).with_name("wiresight")
# A child's peak starts from its parent's, so commands are started by this small program.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, used.ru_maxrss, os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Timing:
    ms: float
    peak_mb: float | None = None
    note: str = ""


Row = tuple[str, str, str, Timing]
"""What was done, to which input, through what."""


def peak_mb(process: int | str = "self") -> float | None:
    """Only Linux tells."""
    status = Path(f"/proc/{process}/status")
    return int(status.read_text().split("VmHWM:")[1].split()[0]) / 1024 if status.exists() else None


def once(action: Callable[[], Result]) -> tuple[float, Result]:
    start, result = time.perf_counter(), action()
    return 1000 * (time.perf_counter() - start), result


def warm(action: Callable[[], Any], repeats: int, note: Callable[[Any], str] = lambda _: "") -> Timing:
    """The median, after one run that loads the libraries. A refusal takes time too, and is noted."""

    def tried() -> str:
        try:
            return note(action())
        except WiresightError as error:
            return f"FAILED: {error}"

    said = tried()
    return Timing(median(once(tried)[0] for _ in range(repeats)), peak_mb(), said)


def apart(function: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(function, *arguments).result()


def cold(command: Sequence[str | Path], repeats: int, exits: int = 0) -> Timing:
    """The median, from start to exit. The peak is that of its largest process."""
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    runs = [subprocess.run(launch, capture_output=True, text=True, check=True) for _ in range(repeats)]
    seconds, peaks, codes = zip(*(map(float, run.stdout.split()) for run in runs), strict=True)
    note = "" if set(codes) == {exits} else "FAILED: " + runs[-1].stderr.strip().rpartition("\n")[2]
    return Timing(1000 * median(seconds), max(peaks) / (2**20 if sys.platform == "darwin" else 2**10), note)
