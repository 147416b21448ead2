"""Run ngspice: one process a run, in an empty folder, with a clean environment and a time limit."""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import numpy.typing as npt

from ..errors import CannotSimulate

TIME_LIMIT_S = 20.0
Vectors = dict[str, npt.NDArray[np.float64 | np.complex128]]


class NoConvergence(CannotSimulate):
    pass


def _read_raw(raw: bytes) -> Vectors:
    header, _, body = raw.partition(b"Binary:\n")
    names = re.findall(r"^\t\d+\t(\S+)", header.decode(), re.MULTILINE)
    table = np.frombuffer(body, np.complex128 if b"Flags: complex" in header else np.float64)
    return dict(zip(names, table.reshape(-1, len(names)).T, strict=True))


def run_deck(deck: str, time_limit: float = TIME_LIMIT_S) -> Vectors:
    """The vectors of the deck's one analysis, the swept one first. Only decks that we built may come here."""
    program = shutil.which("ngspice")
    if program is None:
        raise CannotSimulate(
            "Simulation needs ngspice, which is not installed: get it with `sudo apt install ngspice`,"
            " `brew install ngspice`, or from ngspice.sourceforge.io."
        )
    with tempfile.TemporaryDirectory(prefix="wiresight-") as folder:
        try:
            done = subprocess.run(
                [program, "-b", "-n", "-r", "out.raw"],
                input=deck.encode("ascii"),
                cwd=folder,
                env={"HOME": folder, "OMP_NUM_THREADS": "1"},  # ngspice 39 crashes without a HOME
                capture_output=True,
                timeout=time_limit,
            )
        except subprocess.TimeoutExpired:
            raise CannotSimulate(f"The simulation was stopped at its time limit of {time_limit:g} s.") from None
        raw = Path(folder, "out.raw")
        # After a failed operating point ngspice falls back on a transient, and exits 0 with a wrong number.
        trouble = re.search(rb"Transient op started|[Tt]imestep too small|aborted", done.stderr)
        if done.returncode or trouble or not raw.exists():
            raise NoConvergence("ngspice found no solution for this circuit.")
        return _read_raw(raw.read_bytes())
