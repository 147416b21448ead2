"""Time the chat, by the requests that its page makes to a real server."""

import time
from collections import defaultdict
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from ..visitors import Visitor, running
from .measuring import Timing, once, peak_mb

Turns = Mapping[str, tuple[str, Path | None]]
"""By name: a message, and a file to go with it."""


def _say(visitor: Visitor, message: str, file: Path | None) -> str:
    return visitor.send(message, *([visitor.attach(file.name, file.read_bytes())] if file else []))


def in_chat(turns: Turns, repeats: int) -> dict[str, Timing]:
    """Each repeat is a new chat, after one that warms the server. A peak is the server's so far in that first one."""
    times, firsts = defaultdict(list), {}
    with TemporaryDirectory() as data, running(Path(data)) as server:
        for _ in range(1 + repeats):
            with closing((visitor := Visitor(server.address)).web):
                for name, turn in turns.items():
                    ms, reply = once(partial(_say, visitor, *turn))
                    times[name].append(ms)
                    firsts.setdefault(name, (peak_mb(server.process.pid), " ".join(reply.split())))
    return {name: Timing(median(each[1:]), *firsts[name]) for name, each in times.items()}


def chat_start(message: str, picture: Path, repeats: int) -> tuple[Timing, Timing]:
    """From the command until its page is served, and until its first answer."""
    ready, answered, peak = [], [], None
    for _ in range(repeats):
        start = time.perf_counter()
        with TemporaryDirectory() as data, running(Path(data)) as server:
            with closing((visitor := Visitor(server.address)).web):
                ready.append(1000 * (time.perf_counter() - start))
                _say(visitor, message, picture)
                answered.append(1000 * (time.perf_counter() - start))
            peak = peak_mb(server.process.pid)
    return Timing(median(ready)), Timing(median(answered), peak)
