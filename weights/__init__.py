"""The shipped networks."""

import os
from functools import cache
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parent
most_threads = 4
"""For each network that is loaded from now on."""


def cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def folder_in_use() -> Path:
    return Path(os.environ.get("WIRESIGHT_WEIGHTS", FOLDER))


@cache
def _session(name: str) -> Any:
    import onnxruntime  # slow to import, and netlists do not need it

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # Idle threads that spin would starve the Python code that runs between the networks.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    options.intra_op_num_threads = min(most_threads, cores())
    options.enable_mem_pattern = False  # every page has another shape
    file = folder_in_use() / f"{name}.onnx"
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


def run(name: str, ink: Any = None, **others: Any) -> list[Any]:
    """Run a network on (N, H, W) uint8 ink, or on other inputs by their names."""
    return _session(name).run(None, others or {"ink": ink[:, None]})
