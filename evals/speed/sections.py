"""The benchmark's sections."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from statistics import median

import numpy as np

from ...weights import cores
from . import inputs, pictures
from .chat import chat_start, in_chat
from .features import FEATURES, diff_in_python, in_python
from .libraries import importing, libraries_of
from .measuring import WIRESIGHT, Row, Timing, apart, cold

_QUESTION = "What is the current through R1?"
_SIZES = (5, 12, 25, 50, 100, 200)
_BATCH = 100


def _beside(timing: Timing, floor: Timing) -> Timing:
    return replace(timing, note=timing.note or f"{timing.ms - floor.ms:+.0f} ms on its libraries")


@dataclass(frozen=True)
class Bench:
    folder: Path
    seed: int
    repeats: int
    own_pictures: list[Path]

    def _command(self, *arguments: str | Path, exits: int = 0) -> Timing:
        return cold([WIRESIGHT, *arguments], self.repeats, exits)

    def _networks(self, parts: int) -> tuple[Path, Path]:
        first, second = (self.folder / f"{name} {parts}.cir" for name in ("network", "disguised"))
        first.write_text(inputs.network(parts, self.seed))
        second.write_text(inputs.network(parts, self.seed, disguise=True))
        return first, second

    def start(self) -> Iterator[Row]:
        picture = inputs.saved_mesh(self.folder, 5, self.seed)
        ask = "ask", str(picture), "-q", _QUESTION
        yield "--help", "", "command", self._command("--help")
        for_ask = libraries_of("from wiresight.ui.cli import main; main()", *ask)
        yield "ask", "", "imports alone", (floor := importing(for_ask, self.repeats))
        yield "ask", picture.stem, "command", _beside(self._command(*ask), floor)
        for_chat, (ready, answered) = (
            libraries_of("import wiresight.ui.server"),
            chat_start(_QUESTION, picture, self.repeats),
        )
        for name, libraries, timing in (
            ("ready chat", for_chat, ready),
            ("first answer", for_chat + for_ask, answered),
        ):
            yield name, "", "imports alone", (floor := importing(libraries, self.repeats))
            yield name, picture.stem * (timing is answered), "chat", _beside(timing, floor)

    def pictures(self) -> Iterator[Row]:
        for picture, parts in inputs.sample_pictures(self.folder, self.seed):
            name = picture.stem
            yield "parse", name, "Python", apart(pictures.parse, picture, parts, self.repeats)
            if find_spec("rapidocr"):
                yield "text alone", name, "RapidOCR", apart(pictures.ocr_each, [picture], self.repeats)[0]
            yield "parse and overlay", name, "Python", apart(pictures.parse_and_draw, picture, self.repeats)
            yield "parse", name, "command", self._command("parse", picture)
            yield "ask", name, "command", self._command("ask", picture, "-q", _QUESTION)
            turns = {"upload": ("", picture), "follow-up": (_QUESTION, None)}
            yield from ((turn, name, "chat", timing) for turn, timing in in_chat(turns, self.repeats).items())

    def own(self) -> Iterator[Row]:
        readers = {"Python": pictures.parse_each} | ({"RapidOCR": pictures.ocr_each} if find_spec("rapidocr") else {})
        for way, reader in readers.items() if self.own_pictures else ():
            timings = apart(reader, self.own_pictures, self.repeats)
            failed = sum(bool(timing.note) for timing in timings)
            middle = Timing(median(t.ms for t in timings), timings[-1].peak_mb, f"{failed} FAILED" * bool(failed))
            yield "median picture", f"{len(timings)} given", way, middle

    def features(self) -> Iterator[Row]:
        for parts in (5, 200):
            (file, other), size = self._networks(parts), f"{parts} parts"
            turns = {"upload": ("", file)} | {name: (feature.message, None) for name, feature in FEATURES.items()}
            chat = in_chat(turns | {"diff": ("Compare the two circuits.", other)}, self.repeats)
            yield "upload", size, "chat", chat["upload"]
            for name, feature in FEATURES.items():
                yield from ((name, size, *each) for each in apart(in_python, name, file, self.repeats).items())
                yield name, size, "command", self._command(*feature.arguments(file))
                yield name, size, "chat", chat[name]
            yield "diff", size, "Python", apart(diff_in_python, file, other, self.repeats)
            yield "diff", size, "command", self._command("diff", file, other, exits=1)
            yield "diff", size, "chat", chat["diff"]

    def growth(self) -> Iterator[Row]:
        times = []
        for parts in _SIZES:
            timing = apart(pictures.parse, inputs.saved_mesh(self.folder, parts, self.seed), parts, self.repeats)
            power = f"; as parts^{np.log(timing.ms / times[-1][1]) / np.log(parts / times[-1][0]):.2f}" if times else ""
            times.append((parts, timing.ms))
            note = f"{timing.note}; {timing.ms / parts:.1f} ms each{power}"
            yield "parse", f"{parts} parts", "Python", replace(timing, note=note)
        for parts in (1000, 10_000):
            yield "diff", f"{parts} parts", "Python", apart(diff_in_python, *self._networks(parts), self.repeats)

    def batches(self) -> Iterator[Row]:
        picture, items = inputs.saved_mesh(self.folder, 12, self.seed), self.folder / "items.jsonl"
        items.write_text(f"{json.dumps({'files': [str(picture)], 'turns': [_QUESTION]})}\n" * _BATCH)
        for name, arguments in (("parse", ["parse", *[picture] * _BATCH]), ("ask --batch", ["ask", "--batch", items])):
            for workers in (0, cores()):
                timing = self._command(*arguments, "--workers", str(workers))
                note = timing.note or f"{1000 * _BATCH / timing.ms:.1f} a second"
                yield name, f"{_BATCH} pictures", f"--workers {workers}", replace(timing, note=note)
