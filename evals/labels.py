"""One figure of `wiresight eval parser`, alone: python -m wiresight.evals.labels FOLDER"""

import sys
from pathlib import Path

from .harness.parser import measure
from .harness.references import References

if __name__ == "__main__":
    pages = [measure((0, page)) for page in References([Path(sys.argv[1])]) if page.texts]
    there = sum(page.labels for page in pages)
    right = there - sum(len(page.misread_labels) for page in pages)
    print(f"{right} of {there} labels read exactly: {100 * right / there:.1f}%")
