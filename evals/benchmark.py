"""Time the features on small and large inputs: python -m wiresight.evals.benchmark [PICTURE...]

Pictures default to the chat's examples. Where RapidOCR is installed, its read of the same pictures is timed too.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from random import Random
from statistics import median

from PIL import Image

from ..agent import Conversation
from ..tools import topology
from ..tools.circuit.spice_reader import read_netlist
from ..tools.comparison import diff
from ..tools.errors import UnreadableInput
from ..tools.loading import load
from ..tools.spice import operating_point
from ..tools.spice.deck import Deck
from ..tools.spice.ngspice import run_deck

Row = tuple[str, float, str]
_EXAMPLES = Path(__file__).parent.parent / "ui" / "examples"
_COMMAND = Path(sys.executable).with_name("wiresight")
_PEAK_MEMORY = (
    "import sys; from wiresight.tools import load; load(sys.argv[1]);"
    " print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
)


def _ms(action: Callable[[], object], repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - start))
    return median(times)


def _network(parts: int, disguise: bool = False) -> str:
    """A random resistor network. Disguised, it is shuffled and renamed, and one pin has moved."""
    chance, nets = Random(parts), parts // 2 + 1
    ends = [(i + 1, chance.randint(max(0, i - 9), i)) for i in range(nets - 1)]
    ends += [(i + 2, chance.randint(max(0, i - 9), i)) for i in range(parts - nets)]
    values = [chance.choice(("1k", "2.2k", "47k")) for _ in ends]
    net, name = ("m", "Rx") if disguise else ("n", "R")
    if disguise:
        ends[-1] = ends[-1][0], 0
    lines = [
        f"{name}{i} {a and f'{net}{a}'} {b and f'{net}{b}'} {value}"
        for i, ((a, b), value) in enumerate(zip(ends, values, strict=True))
    ]
    return "\n".join(["* network", f"V1 {net}1 0 5", *(chance.sample(lines, len(lines)) if disguise else lines)])


def _tools() -> Iterator[Row]:
    for parts in (10, 200):
        circuit = read_netlist(_network(parts))
        deck = f"{Deck(circuit).text}\n.op\n.end\n"
        yield f"neighbours, {parts} parts", _ms(lambda c=circuit: topology.neighbours(c, "R1"), 21), "ms"
        yield f"path, {parts} parts", _ms(lambda c=circuit: topology.path(c, ["n1"], ["n5"]), 21), "ms"
        yield f"operating point, {parts} parts", _ms(lambda c=circuit: operating_point(c), 21), "ms"
        yield f"bare ngspice, {parts} parts", _ms(lambda d=deck: run_deck(d), 21), "ms"
    for parts in (1000, 10_000):
        first, second = _network(parts), _network(parts, disguise=True)
        timed = _ms(lambda a=first, b=second: diff(read_netlist(a), read_netlist(b)), 3)
        yield f"read two and diff, {parts} parts", timed, "ms"


def _parse(picture: Path) -> None:
    try:
        load(picture)
    except UnreadableInput as error:
        print(error, file=sys.stderr)


def _pictures(pictures: list[Path]) -> Iterator[Row]:
    _parse(pictures[0])
    yield f"parse, median of {len(pictures)}", median(_ms(lambda p=p: _parse(p)) for p in pictures), "ms"
    if find_spec("rapidocr"):
        read_page = import_module("rapidocr").RapidOCR()
        read_page(pictures[0])
        yield "RapidOCR, same pictures", median(_ms(lambda p=p: read_page(p)) for p in pictures), "ms"
    with tempfile.TemporaryDirectory() as folder:
        huge = Path(folder, "huge.jpg")
        Image.open(_EXAMPLES / "divider-sketch.jpg").resize((8000, 6000)).save(huge)
        yield "parse, 48 megapixels", _ms(lambda: load(huge), 3), "ms"
        if sys.platform == "linux":
            peak = subprocess.run([sys.executable, "-c", _PEAK_MEMORY, huge], capture_output=True, check=True)
            yield "peak memory, 48 megapixels", int(peak.stdout) / 1024, "MB"


def _interfaces() -> Iterator[Row]:
    picture = _EXAMPLES / "amplifier.png"
    conversation = Conversation(picture)
    conversation.ask("what is the current through R1?")
    yield "follow-up question", _ms(lambda: conversation.ask("is R3 connected to Q1's base?"), 21), "ms"
    yield "follow-up that simulates", _ms(lambda: conversation.ask("R2 is 56k. Current through R1?"), 21), "ms"
    for arguments in (["--help"], ["parse", picture], ["ask", picture, "-q", "current through R1"]):
        timed = _ms(lambda a=arguments: subprocess.run([_COMMAND, *a], capture_output=True, check=True), 3)
        yield f"wiresight {arguments[0]}, from cold", timed, "ms"


def main(pictures: list[Path]) -> None:
    for rows in (_pictures(pictures or sorted(_EXAMPLES.iterdir())), _tools(), _interfaces()):
        for name, figure, unit in rows:
            print(f"{name:<36}{figure:>9.2f} {unit}", flush=True)


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:]])
