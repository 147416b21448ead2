"""Parse a picture, keeping each stage's time and what it made."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...tools.circuit import Circuit
from ...tools.circuit.names import is_supply
from ...tools.errors import UnreadableInput
from ...tools.parser.arrays import Box
from ...tools.parser.assembly import assemble
from ...tools.parser.picture import open_picture
from ...tools.parser.pipeline import read_in_stages
from .detections import Found, class_of


@dataclass
class Parse:
    """As far as it got. Boxes are in the original's pixels."""

    error: str | None = None
    ms: dict[str, float] = field(default_factory=dict)
    _made: dict[str, Any] = field(default_factory=dict)
    _clock: float = field(default_factory=time.perf_counter)

    @classmethod
    def of(cls, path: Path) -> "Parse":
        parse = cls()
        try:
            parse._note("opening", picture := open_picture(path))
            read_in_stages(picture, path.name, parse._note)
        except UnreadableInput as error:
            parse.error = str(error)
        return parse

    def _note(self, stage: str, product: object) -> None:
        started, self._clock = self._clock, time.perf_counter()
        self.ms[stage], self._made[stage] = round(1000 * (self._clock - started), 2), product

    def _placed(self, box: Box) -> Box:
        xs, ys = zip(*self._made["detection"](np.array(box)), strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    @property
    def circuit(self) -> Circuit:
        return self._made.get("assembly") or Circuit(parts=())

    @property
    def symbols(self) -> list[Found]:
        """All that the networks offer, before wires and labels weed them."""
        offered = ((class_of(each.likeliest_kind), each) for each in self._made.get("symbols", ()))
        return [Found(name, self._placed(each.mark.box), each.presence) for name, each in offered if name]

    @property
    def texts(self) -> list[tuple[str, Box]]:
        return [(label.text, self._placed(label.mark.box)) for label in self._made.get("text", ())]

    @property
    def unjoined(self) -> Circuit:
        """The circuit where equal labels join no nets but supplies, as in Image2Net's netlists."""
        if "assembly" not in self._made:
            return self.circuit
        reading = self._made["attachment"]
        supplies = {label.path for label in reading.attachment.nets if is_supply(label.name)}
        links = [link for link in reading.tracing.links if link.form != "label" or link.ends[0] in supplies]
        (tracing := replace(reading.tracing, links=links)).rejoin()
        return assemble(replace(reading, tracing=tracing), self._made["detection"])
