"""One table of `wiresight eval parser`, alone: python -m wiresight.evals.pairs FOLDER"""

import sys
from pathlib import Path

from .harness.parser import measure
from .harness.parser_figures import Measured
from .harness.references import References

if __name__ == "__main__":
    pages = (page for page in References([Path(sys.argv[1])]) if page.nets is not None)
    figures = Measured.tables(map(measure, enumerate(pages)))["part pairs"]
    print(", ".join(f"{name} {figures[name.lower()].value / 100:.3f}" for name in ("precision", "recall", "F1")))
