"""Train the meeting network: whether wires meet at a dot, hop over one another, or plainly touch."""

from collections import Counter
from random import Random

import numpy as np
from torch import Tensor

from ..evals.pages.page import WIRE, Page
from ..evals.pages.strokes import rotation
from ..tools.parser.arrays import Array
from ..tools.parser.ink import resized
from ..tools.parser.skeleton import thin_out
from ..tools.parser.views import MEETING_SIDE, MEETINGS, UNIT, warped
from .loop import Recipe
from .networks import MeetingNetwork
from .wear import about, any_orientation, worn

Spot = tuple[Page, Array, tuple[str, ...]]
_BATCH = 96
_ALLOWED = {"dot": ("dot",), "hop": ("hop",), "plain": ("plain",), "crossover": ("hop", "plain")}


def _spots(page: Page) -> list[Spot]:
    marked = [(np.add(b[:2], b[2:]) / 2, kinds) for mark, kinds in _ALLOWED.items() for b in page.marks.get(mark, [])]
    if page.symbols and not page.name.startswith(("cghd/", "exercises/")):
        # The other hand-drawn sets label no meetings, but are nearly all undotted.
        zoom, taken = UNIT / page.unit, np.reshape([at for at, _ in marked], (-1, 2))
        for meeting in thin_out((resized(page.wires, zoom) > WIRE / 3).astype(np.uint8)).meetings:
            at = meeting.centre / zoom
            if len(meeting.arms) > 2 and np.hypot(*(taken - at).T).min(initial=np.inf) > 0.3 * page.unit:
                marked += [(at, ("plain",))] * (3 if len(meeting.arms) > 3 else 1)
    return [(page, at, kinds) for at, kinds in marked]


def _sample(page: Page, at: Array, kinds: tuple[str, ...], chance: Random) -> list[Array]:
    tilt = chance.uniform(-45, 45) if chance.random() < 0.1 else chance.gauss(0, 3)
    zoom = MEETING_SIDE / page.unit * 2 ** chance.gauss(0, 0.3)
    target = np.array([MEETING_SIDE / 2 + chance.gauss(0, 1.4) for _ in "xy"])
    to_view = about(any_orientation(chance) @ rotation(tilt) * (chance.uniform(0.7, 1.3), 1) * zoom, at, target)
    return [worn(warped(page.ink, to_view, MEETING_SIDE, MEETING_SIDE), chance)[None], np.isin(MEETINGS, kinds)]


def _losses(logits: Tensor, allowed: Tensor) -> dict[str, Tensor]:
    return {"kind": -logits.log_softmax(1).masked_fill(~allowed, -1e4).logsumexp(1).mean()}


def recipe(pages: list[Page]) -> Recipe:
    spots = [spot for page in pages for spot in _spots(page)]
    groups = [(page.name.split("/")[0], kinds) for page, _, kinds in spots]
    sizes = Counter(groups)
    weights = np.cumsum([(sizes[group] + 300) ** -0.6 for group in groups]).tolist()

    def batch(chance: Random) -> list[Array]:
        samples = (_sample(*spot, chance) for spot in chance.choices(spots, cum_weights=weights, k=_BATCH))
        return [np.stack(column) for column in zip(*samples, strict=True)]

    return Recipe(MeetingNetwork(), batch, _losses)
