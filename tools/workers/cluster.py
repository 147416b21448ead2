"""Workers on a Ray cluster. Every node needs Wiresight installed, and the files at the same paths."""

import logging
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

from ..errors import WiresightError
from .jobs import Crash, Job, attempt, use_one_thread

_SECONDS_TO_CONNECT = 5


def _as_on_the_caller(job: Job, item: object, folder: str, settings: dict[str, str]) -> object:
    with suppress(OSError):  # absolute paths work without it
        os.chdir(folder)
    os.environ.update(settings)
    use_one_thread()
    return attempt(job, item)


def _check_reachable(address: str) -> None:
    """Ray itself keeps trying for many minutes."""
    try:
        place = urlsplit(address if "//" in address else f"//{address}")
        if not (place.hostname and place.port):
            raise ValueError
        socket.create_connection((place.hostname, place.port), _SECONDS_TO_CONNECT).close()
    except ValueError:
        raise WiresightError(f"The Ray address is {address}; it must be HOST:PORT or auto.") from None
    except OSError as error:
        raise WiresightError(f"No Ray cluster answers at {address}: {error.strerror or error}.") from None


@contextmanager
def on_cluster(job: Job, count: int | None, address: str) -> Iterator[tuple[Callable[[object], object], int]]:
    """Like `on_processes`. By default there is one item in hand for each of the cluster's CPUs."""
    if address != "auto":
        _check_reachable(address)
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    try:
        import ray
        from ray.exceptions import NodeDiedError, OutOfMemoryError, RayError, WorkerCrashedError
    except ImportError:
        raise WiresightError("--ray needs the ray extra: in the clone, run scripts/setup ray.") from None
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise WiresightError(f"Cannot join the Ray cluster at {address}: {' '.join(str(error).split())}") from None
    # One more try, since a node can be lost through no fault of the item.
    task = ray.remote(num_cpus=1, max_retries=1)(_as_on_the_caller)
    folder, settings = os.getcwd(), {name: text for name, text in os.environ.items() if name.startswith("WIRESIGHT_")}
    in_hand = set()

    def run(item: object) -> object:
        in_hand.add(promise := task.remote(job, item, folder, settings))
        try:
            return ray.get(promise)
        except (NodeDiedError, OutOfMemoryError, WorkerCrashedError) as error:
            return Crash(f"The worker died ({type(error).__name__}).")
        except RayError as error:  # such as a node that cannot import Wiresight
            return Crash(f"The Ray cluster failed: {str(error).strip().splitlines()[-1]}", stops_the_run=True)
        finally:
            in_hand.discard(promise)

    try:
        yield run, count or max(1, int(ray.cluster_resources().get("CPU", 1)))
    finally:
        for promise in list(in_hand):
            ray.cancel(promise, force=True)
        ray.shutdown()
