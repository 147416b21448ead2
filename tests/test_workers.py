import json
import multiprocessing
import os
import socket
import subprocess
import sys
import time
from contextlib import closing
from itertools import count
from pathlib import Path

import psutil
import pytest
from circuits import DIVIDER, text_of
from stand_ins import square, threads
from test_cli import in_process, json_lines, wiresight
from wiresight.tools.errors import WiresightError
from wiresight.tools.workers import FEW, Crash, Workers
from wiresight.weights import cores

COMMAND = Path(sys.executable).with_name("wiresight")


def test_results_keep_their_order_and_a_death_costs_one_item():
    items = ["slow", 1, "die", 2, None, "die", *range(3, 40)]
    given, results = zip(*Workers(2).map(square, items), strict=True)
    assert list(given) == items
    assert [place for place, result in enumerate(results) if isinstance(result, Crash)] == [2, 4, 5]
    assert [result for result in results if not isinstance(result, Crash)] == [n**2 for n in range(40)]
    assert "Killed" in results[2].reason and results[4].reason.startswith("TypeError")


def test_endless_items_are_taken_only_a_little_ahead_and_closing_ends_the_workers():
    taken, before = count(), set(multiprocessing.active_children())
    with closing(Workers(1).map(square, taken)) as results:
        assert [next(results) for _ in range(200)][-1] == (199, 199**2)
        time.sleep(0.1)
        assert next(taken) < 220
        [worker] = set(multiprocessing.active_children()) - before
    worker.join(5)
    assert not worker.is_alive()


@pytest.mark.parametrize("workers", [0, 1])
def test_a_bad_setting_stops_the_run(workers):
    with pytest.raises(WiresightError, match="The setting is wrong"):
        list(Workers(workers).map(square, [1, "bad setting", 2]))


def test_a_worker_keeps_to_one_thread():
    assert list(Workers(1).map(threads, [0])) == [(0, (1, 1))]


def test_cores_are_counted_by_affinity(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {3, 5, 7}, raising=False)
    assert cores() == 3


def test_a_short_run_starts_no_workers_unless_asked_to(saved, monkeypatch):
    monkeypatch.setitem(sys.modules, "wiresight.tools.workers.processes", None)
    file = saved(text_of(DIVIDER))
    assert len(json_lines(in_process("parse", *[file] * FEW).stdout)) == FEW
    for arguments in ([file] * (FEW + 1), [file, "--workers", 1]):
        with pytest.raises(ImportError):
            in_process("parse", *arguments)


def test_parse_prints_the_same_with_any_number_of_workers(saved):
    files = [saved(text_of(DIVIDER.replace("4k", f"{n}k")), f"{n}.cir") for n in range(1, 9)] + ["gone.cir"]
    alone, shared = (in_process("parse", *files, "--workers", workers) for workers in (0, 2))
    assert (alone.exit_code, alone.stdout, alone.stderr) == (shared.exit_code, shared.stdout, shared.stderr)
    assert [line["source"] for line in json_lines(shared.stdout)] == list(map(str, files))


def test_a_batch_on_a_pipe_is_answered_line_by_line_and_outlives_its_worker(saved):
    item = json.dumps({"files": [str(saved(text_of(DIVIDER)))], "turns": ["how many resistors are there?"]})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "ask", "--batch", "/dev/stdin"], **pipes) as batch:
        print(item, file=batch.stdin, flush=True)
        assert json.loads(batch.stdout.readline())["value"] == 2
        [worker] = [
            child for child in psutil.Process(batch.pid).children() if "spawn_main" in " ".join(child.cmdline())
        ]
        worker.kill()
        while worker.status() != psutil.STATUS_ZOMBIE or worker.num_threads() > 1:
            time.sleep(0.01)
        assert json.loads(batch.communicate(item)[0])["value"] == 2
    assert batch.returncode == 0


def test_a_cluster_that_is_not_there_is_told_at_once(saved):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        done = wiresight("parse", saved(text_of(DIVIDER)), "--ray", f"127.0.0.1:{unheard.getsockname()[1]}")
    assert done.returncode == 1 and done.stderr.startswith("No Ray cluster answers") and done.stderr.count("\n") == 1
