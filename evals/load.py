"""A class on one server: `python -m wiresight.evals.load`. Exits 1 on any error or crossed answer.

The visitors upload a picture at the same moment, each corrects R1 to a value of their own, and then all ask ten
questions. Further classes come and go, to show whether the server's memory levels off.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Annotated

import numpy as np
import psutil
import typer

from ..tools.circuit.values import engineering
from .visitors import Visitor, running

_PICTURE = Path(__file__).parent.parent / "ui" / "examples" / "divider-sketch.jpg"
_VOLTS, _R2 = 12, 4000


@dataclass
class Tally:
    uploads: list[float] = field(default_factory=list)
    follow_ups: list[float] = field(default_factory=list)
    """Both in seconds."""
    faults: list[str] = field(default_factory=list)


def _questions(r1: float) -> list[tuple[str, str]]:
    """Each with what its answer must hold. The what-ifs run ngspice afresh."""
    amps = _VOLTS / (r1 + _R2)
    return [
        ("What is the current through R1?", engineering(amps, "A")),
        ("What is the voltage across R2?", engineering(amps * _R2, "V")),
        ("And R1?", engineering(amps * r1, "V")),
        ("What is the value of R1?", engineering(r1, "Ω")),
        ("How many resistors are there?", "2 resistors"),
        ("What is the current through R2 if R1 doubles?", engineering(_VOLTS / (2 * r1 + _R2), "A")),
        ("Are R1 and R2 in series?", "Yes"),
        ("How much power does R2 dissipate?", engineering(amps**2 * _R2, "W")),
        ("What is the voltage across R1 if R2 is 1k?", engineering(_VOLTS * r1 / (r1 + 1000), "V")),
        ("How much power does R1 dissipate?", engineering(amps**2 * r1, "W")),
    ]


def _r1(number: int) -> int:
    return 1013 + 10 * number


def _arrive(address: str, tally: Tally, number: int) -> Visitor:
    visitor, start = Visitor(address), time.perf_counter()
    visitor.send("", visitor.attach(f"visitor {number}.jpg", _PICTURE.read_bytes()))
    tally.uploads.append(time.perf_counter() - start)
    visitor.correct("R1", "value", str(_r1(number)))
    return visitor


def _ask(tally: Tally, questions: int, pause: float, number: int, visitor: Visitor) -> None:
    chance, asked = Random(number), _questions(_r1(number))[:questions]
    with closing(visitor.web):
        for question, expected in asked:
            time.sleep(chance.uniform(0, 2 * pause))
            start, answer = time.perf_counter(), visitor.send(question)
            tally.follow_ups.append(time.perf_counter() - start)
            if expected not in answer:
                tally.faults.append(f"Visitor {number} asked “{question}”, was due {expected}, and got: {answer}")
    if [message for message in visitor.messages if message.startswith("File:")] != [f"File: visitor {number}.jpg"]:
        tally.faults.append(f"Visitor {number}'s page does not show just their own upload.")


def hold_class(address: str, numbers: range, questions: int, pause: float) -> Tally:
    tally = Tally()
    with ThreadPoolExecutor(len(numbers)) as pool:
        visitors = list(pool.map(partial(_arrive, address, tally), numbers))
        list(pool.map(partial(_ask, tally, questions, pause), numbers, visitors))
    return tally


def main(
    visitors: int = 30,
    classes: Annotated[int, typer.Option(min=1)] = 10,
    pause: Annotated[float, typer.Option(help="The first class's mean seconds before each question.")] = 1.5,
    later_questions: Annotated[int, typer.Option(min=1, max=10, help="For each visitor from the third class on.")] = 1,
) -> None:
    """The second class asks its ten questions with no pause at all."""
    faults = []
    with TemporaryDirectory() as data, running(Path(data)) as server:
        hold_class(server.address, range(1), 10, 0)  # the first answers load libraries
        print("| Chats | Questions each | Pause | Upload, median | Follow-up, median | 95th percentile | Memory |")
        for at in range(classes):
            questions, waited = 10 if at < 2 else later_questions, 0 if at else pause
            tally = hold_class(server.address, range(at * visitors, (at + 1) * visitors), questions, waited)
            seconds = np.median(tally.uploads), *np.percentile(tally.follow_ups, [50, 95])
            memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
            timings = " | ".join(f"{each:.2f} s" for each in seconds)
            print(f"| {(at + 1) * visitors} | {questions} | {waited} s | {timings} | {memory:.0f} MB |", flush=True)
            faults += tally.faults
    print("\n".join(faults) or "No error and no crossed answer.")
    sys.exit(bool(faults))


if __name__ == "__main__":
    typer.run(main)
