"""The share of a set's transcribed labels that are found and read exactly.

python -m wiresight.evals.labels FOLDER, where FOLDER holds pages.jsonl. Spaces do not count, and u is µ.
"""

import json
import sys
from pathlib import Path

import numpy as np

from ..tools.parser.detection import detect, shared_area
from ..tools.parser.ink import ink_of
from ..tools.parser.picture import open_picture
from ..tools.parser.symbols import classify
from ..tools.parser.text import read_labels


def exact_labels(folder: Path) -> list[bool]:
    outcomes = []
    for page in map(json.loads, (folder / "pages.jsonl").read_text(encoding="utf-8").splitlines()):
        picture = open_picture(folder / page["image"])
        sheet = detect(ink_of(picture.rgb))
        truths = [text for text in page["texts"] if text["text"]]
        if sheet is None:
            outcomes += [False] * len(truths)
            continue
        labels = read_labels(sheet, classify(sheet))
        for truth in truths:
            box = (np.multiply(truth["box"], picture.zoom) - np.tile(sheet.origin, 2)) * sheet.zoom
            read = [label.text.replace(" ", "") for label in labels if shared_area(label.mark.box, tuple(box)) > 0.5]
            outcomes.append(truth["text"].replace("µ", "u") in [text.replace("µ", "u") for text in read])
    return outcomes


if __name__ == "__main__":
    found = exact_labels(Path(sys.argv[1]))
    print(f"{sum(found)} of {len(found)} labels read exactly: {100 * sum(found) / len(found):.1f}%")
