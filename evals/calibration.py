"""Read generated pages that no network trained on, and see how well the doubts' chances hold.

python -m wiresight.evals.calibration FONTS [PAGES]. It prints the share of each kind that is read rightly, and for
each sort of doubt how often the reading was in fact wrong, by the chance that was stated.
"""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..tools.circuit import KINDS, Circuit, Part
from ..tools.circuit.names import plain
from ..tools.errors import UnreadableInput
from ..tools.parser.picture import Picture
from ..tools.parser.pipeline import read_picture
from .matching import matched
from .pages.lettering import Fonts
from .pages.page import Page, Symbol
from .pages.render import random_picture

_BANDS = (0, 0.095, 0.2, 0.35, 1)


@dataclass(frozen=True)
class Outcome:
    about: str
    chance: float
    """As stated; 0 where no doubt was raised."""
    is_wrong: bool


def _true_pin(symbol: Symbol, at: tuple[int, int]) -> str:
    return min(symbol.pins, key=lambda pin: float(np.hypot(*np.subtract(symbol.pins[pin], at))))


def _is_of_kind(part: Part, kind: str) -> bool:
    return kind in (part.kind, "ic" * (part.family == "ic"))


def _part_outcomes(circuit: Circuit, page: Page, symbol: Symbol, part: Part) -> Iterator[Outcome]:
    stated = {d.about: d.chance or 0.5 for d in circuit.doubts if d.parts == (part.name,)}
    yield Outcome("kind", stated.get("kind", 0), not _is_of_kind(part, symbol.kinds[0]))
    kind = KINDS[part.kind]
    if (
        part.kind == symbol.kinds[0]
        and kind.pins[:1] in (("anode",), ("tail",), ("collector",))
        or part.kind in ("battery", "voltage_source")
        and "p" in symbol.pins
    ):
        first = kind.pins[0]
        yield Outcome("polarity", stated.get("polarity", 0), _true_pin(symbol, part.pin_points[first]) != first)
    written = {
        plain(half) for text in page.texts for half in [text.text or "", *(text.text or "").replace("=", " ").split()]
    }
    for about, text in (("name", part.label), ("value", part.text)):
        if text:
            yield Outcome(about, stated.get(about, 0), plain(text) not in written)


def _link_outcomes(circuit: Circuit, page: Page, parts: dict[int, Part]) -> Iterator[Outcome]:
    net_of = {pin: number for number, net in enumerate(page.nets) for pin in net}
    true_net = {
        (part.name, pin): net_of.get((number, _true_pin(page.symbols[number], at)))
        for number, part in parts.items()
        for pin, at in part.pin_points.items()
    }
    for doubt in circuit.doubts:
        if doubt.sides and doubt.chance and "label" not in doubt.message:
            first, second = ({true_net.get(pin) for pin in side} - {None} for side in doubt.sides)
            is_joined = circuit.net_of(doubt.sides[0][0]) == circuit.net_of(doubt.sides[1][0])
            yield Outcome("wiring", doubt.chance, bool(first & second) != is_joined)


def main(fonts: Fonts, pages: int) -> None:
    outcomes, seen, right = defaultdict(list), Counter(), Counter()
    for seed in range(pages):  # training takes its seeds from 10,000,000 on
        picture, page = random_picture(fonts, seed)
        numbers = [number for number, symbol in enumerate(page.symbols) if symbol.kinds != ("ground",)]
        seen.update(page.symbols[number].kinds[0] for number in numbers)
        try:
            circuit = read_picture(Picture(picture, 1))
        except UnreadableInput:
            continue
        parts = {numbers[at]: part for at, part in matched(circuit, [page.symbols[n].box for n in numbers]).items()}
        right.update(kind for n, part in parts.items() if _is_of_kind(part, kind := page.symbols[n].kinds[0]))
        found = [o for n, part in parts.items() for o in _part_outcomes(circuit, page, page.symbols[n], part)]
        for outcome in [*found, *_link_outcomes(circuit, page, parts)]:
            outcomes[outcome.about, int(np.searchsorted(_BANDS, outcome.chance))].append(outcome.is_wrong)
    print(
        f"{right.total()} of {seen.total()} parts:",
        ", ".join(f"{kind} {right[kind]}/{n}" for kind, n in seen.most_common()),
    )
    for (about, band), wrong in sorted(outcomes.items()):
        stated = f"{_BANDS[band - 1]:.0%} to {_BANDS[band]:.0%}" if band else "no doubt"
        print(f"{about}, {stated}: {sum(wrong)} of {len(wrong)} wrong ({np.mean(wrong):.0%})")


if __name__ == "__main__":
    main(Fonts.in_folder(Path(sys.argv[1])), int(sys.argv[2]) if sys.argv[2:] else 300)
