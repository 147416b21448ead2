"""A worker's side of a job, wherever the worker runs."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ... import weights
from ..errors import WiresightError

Job = Callable[[Any], Any]
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


@dataclass(frozen=True)
class Crash:
    """Stands for the result of an item whose job raised, or whose worker died."""

    reason: str
    stops_the_run: bool = False


def attempt(job: Job, item: object) -> object:
    """A job deals with its own item's WiresightErrors. One that gets out is about a setting, and fails them all."""
    try:
        return job(item)
    except WiresightError as error:
        return Crash(str(error), stops_the_run=True)
    except Exception as error:
        return Crash(f"{type(error).__name__}: {error}")


def use_one_thread() -> None:
    """The other cores have workers of their own. Libraries read these settings as they load."""
    weights.most_threads = 1
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    for name in _THREAD_COUNTS:
        os.environ.setdefault(name, "1")
    if loaded := sys.modules.get("cv2"):
        loaded.setNumThreads(1)
