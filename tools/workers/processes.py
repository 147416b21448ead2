"""Workers on this machine. Each has one item at a time, so a death is charged to the right one.

The standard pools cannot do that: one death breaks an executor, and hangs a multiprocessing.Pool.
"""

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import get_context
from multiprocessing.connection import Connection
from queue import LifoQueue
from threading import Lock

from .jobs import Crash, Job, attempt, use_one_thread

_FRESH = get_context("spawn")  # a fork can inherit a lock that a library's thread holds


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent hears Ctrl-C too, and ends its workers
    os.dup2(2, 1)  # what a library prints must not land among the results
    use_one_thread()
    with suppress(EOFError, ConnectionError):  # the parent is gone
        while True:
            pipe.send(attempt(*pipe.recv()))


class _Worker:
    """It starts when first needed, and again after a death."""

    def __init__(self) -> None:
        self._process, self._is_closed, self._starting = None, False, Lock()

    def run(self, job: Job, item: object) -> object:
        with self._starting:
            if self._is_closed:
                return Crash("The run was stopped.")
            if not (self._process and self._process.is_alive()):
                self._pipe, theirs = _FRESH.Pipe()
                self._process = _FRESH.Process(target=_serve, args=(theirs,), daemon=True)
                self._process.start()
                theirs.close()
        try:
            self._pipe.send((job, item))
            return self._pipe.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            code = self._process.exitcode or 0
            return Crash(f"The worker died ({signal.strsignal(-code) if code < 0 else f'exit status {code}'}).")

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
            if self._process:
                self._process.kill()


@contextmanager
def on_processes(job: Job, count: int) -> Iterator[tuple[Callable[[object], object], int]]:
    """A function that runs the job on an item, and how many threads may call it at once."""
    workers, idle = [_Worker() for _ in range(count)], LifoQueue[_Worker]()  # the one last used is warm
    for worker in workers:
        idle.put(worker)

    def run(item: object) -> object:
        worker = idle.get()
        try:
            return worker.run(job, item)
        finally:
            idle.put(worker)

    try:
        yield run, count
    finally:
        for worker in workers:
            worker.close()
