"""Run a job on many items at once, and give the results in the items' order, holding only a few at a time."""

from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from queue import SimpleQueue
from threading import Semaphore, Thread
from typing import TYPE_CHECKING, Any, TypeVar

from ...weights import cores
from ..errors import WiresightError
from .jobs import Crash, attempt

if TYPE_CHECKING:
    from concurrent.futures import Future

Item = TypeVar("Item")
Result = TypeVar("Result")
FEW = 24
"""So few items are done before workers would have paid for their start."""
_AHEAD = 16
"""How many items each worker may get ahead of a slow one."""


def _in_order(run: Callable[[Any], Any], count: int, items: Iterable[Item]) -> Iterator[tuple[Item, Any]]:
    from concurrent.futures import ThreadPoolExecutor  # a short run does not need it

    threads, room = ThreadPoolExecutor(count), Semaphore(_AHEAD * count)
    started: SimpleQueue[tuple[Item, Future] | Exception | None] = SimpleQueue()

    def feed() -> None:
        """Apart, since items may come down a pipe from a program that waits for each result."""
        try:
            for item in items:
                room.acquire()
                started.put((item, threads.submit(run, item)))
            started.put(None)
        except Exception as error:
            started.put(error)

    Thread(target=feed, daemon=True).start()
    try:
        while entry := started.get():
            if isinstance(entry, Exception):
                raise entry
            yield entry[0], entry[1].result()
            room.release()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        room.release()


def _unless_stopped(outcomes: Iterable[tuple[Item, Any]]) -> Iterator[tuple[Item, Any]]:
    for item, result in outcomes:
        if isinstance(result, Crash) and result.stops_the_run:
            raise WiresightError(result.reason)
        yield item, result


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    """By default one for each core. 0 works in this process, which an outright crash then ends."""
    ray: str | None = None
    """A cluster's address."""

    def by_default(self, count: int) -> "Workers":
        """With that count, unless a count or a cluster was chosen."""
        return replace(self, count=count) if self == Workers() else self

    def suited_to(self, items: int) -> "Workers":
        return self.by_default(0) if items <= FEW else self

    def map(
        self, job: Callable[[Item], Result], items: Iterable[Item]
    ) -> Generator[tuple[Item, Result | Crash], None, None]:
        """Each item with its result. All three must pickle. Closing the generator ends the workers."""
        if self.ray:
            from .cluster import on_cluster

            hired = on_cluster(job, self.count, self.ray)
        elif self.count != 0:
            from .processes import on_processes

            hired = on_processes(job, self.count or cores())
        else:
            yield from _unless_stopped((item, attempt(job, item)) for item in items)
            return
        with hired as (run, count):
            yield from _unless_stopped(_in_order(run, count, items))
