"""Training material, made once on all cores and kept in the run's folder."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from typing import Any, TypeVar

import cv2
from tqdm import tqdm

from ..evals.pages.lettering import Fonts
from ..evals.pages.page import Page
from ..evals.pages.render import random_page
from ..tools.parser.arrays import Box
from . import glyphs, model_labels, real_pages, symbol_recipe, text_recipe, text_samples
from .stock_reader import StockTrunk

Made = TypeVar("Made")


@dataclass
class Corpus:
    data: Path
    font_folder: Path
    run: Path
    seed: int
    held_out: tuple[str, ...] = ()

    def _stored(self, name: str, make: Callable[[], list[Made]]) -> list[Made]:
        file = self.run / f"{name}.pickle"
        if not file.exists():
            with file.with_suffix(".new").open("wb") as stream:
                pickle.dump(make(), stream)
            file.with_suffix(".new").replace(file)
        with file.open("rb") as stream:
            return pickle.load(stream)

    def _kept(self, name: str, make: Callable[[Any], Made], jobs: Callable[[], Sequence[Any]]) -> list[Made]:
        def make_all() -> list[Made]:
            todo = jobs()
            # A forked worker would hang on the locks of OpenCV's threads.
            with ProcessPoolExecutor(None, get_context("spawn"), cv2.setNumThreads, (1,)) as pool:
                return list(tqdm(pool.map(make, todo, chunksize=max(1, len(todo) // 40)), name, len(todo)))

        return self._stored(name, make_all)

    def _seeds(self, count: int) -> range:
        first = (self.seed + 1) * 10**7  # tests and examples use small seeds, which stay unseen
        return range(first, first + count)

    @cached_property
    def real(self) -> list[Page]:
        pages = self._kept("real", real_pages.load, lambda: list(real_pages.records(self.data)))
        model_labels.apply(pages)
        return [page for page in pages if not page.name.startswith(self.held_out)]

    @cached_property
    def fonts(self) -> Fonts:
        cut_outs, digits = glyphs.cut_out_glyphs(self.real), glyphs.mnist_digits(self.font_folder / "extra")
        return replace(Fonts.in_folder(self.font_folder), cut_outs=cut_outs, digits=digits)

    def pages(self, count: int) -> list[Page]:
        return self._kept("pages", partial(random_page, self.fonts), lambda: self._seeds(count))

    def false_alarms(self, pages: list[Page]) -> list[list[Box]]:
        return self._kept("false-alarms", symbol_recipe.false_alarms, lambda: pages)

    def labels(self, pages: list[Page], count: int) -> list[text_samples.Sample]:
        """`count` written alone, and those on the real pages and on every other generated one."""
        chance, make = Random(self.seed), partial(text_samples.generated, self.fonts)
        on_pages = [s for page in pages[len(self.real) :: 2] for s in text_samples.on_generated_page(page, chance)]
        alone = self._kept(f"labels-{count}", make, lambda: self._seeds(count))
        return alone + on_pages + text_samples.on_real_pages(self.real, chance)

    @cached_property
    def trunk(self) -> StockTrunk:
        return StockTrunk().load(self.font_folder / "extra" / "PP-OCRv6_rec_small.onnx")

    def features(self, pages: list[Page], count: int) -> list[text_samples.Sample]:
        return self._stored("features", lambda: text_recipe.features(self.trunk, self.labels(pages, count)))
