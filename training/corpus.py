"""Training material, made once on all cores and kept in the run's folder."""

import pickle
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

import cv2
from tqdm import tqdm

from ..evals.pages.lettering import Fonts
from ..evals.pages.page import Page
from ..evals.pages.render import random_page
from ..tools.parser.arrays import Box
from . import model_labels, real_pages, symbol_recipe, text_recipe

Made = TypeVar("Made")


@dataclass
class Corpus:
    data: Path
    font_folder: Path
    run: Path
    seed: int

    def _kept(self, name: str, make: Callable[[Any], Made], jobs: Callable[[], Sequence[Any]]) -> list[Made]:
        file = self.run / f"{name}.pickle"
        if not file.exists():
            todo = jobs()
            with ProcessPoolExecutor(initializer=cv2.setNumThreads, initargs=(1,)) as pool:
                made = pool.map(make, todo, chunksize=max(1, len(todo) // 40))
                file.with_suffix(".new").write_bytes(pickle.dumps(list(tqdm(made, name, len(todo)))))
            file.with_suffix(".new").replace(file)
        return pickle.loads(file.read_bytes())

    def _seeds(self, count: int) -> range:
        first = (self.seed + 1) * 10**7  # tests and examples use small seeds, which stay unseen
        return range(first, first + count)

    @cached_property
    def real(self) -> list[Page]:
        pages = self._kept("real", real_pages.load, lambda: list(real_pages.records(self.data)))
        model_labels.apply(pages)
        return pages

    @cached_property
    def fonts(self) -> Fonts:
        return replace(Fonts.in_folder(self.font_folder), cut_outs=text_recipe.cut_out_glyphs(self.real))

    def pages(self, count: int) -> list[Page]:
        return self._kept("pages", partial(random_page, self.fonts), lambda: self._seeds(count))

    def false_alarms(self, pages: list[Page]) -> list[list[Box]]:
        return self._kept("false-alarms", symbol_recipe.false_alarms, lambda: pages)

    def labels(self, count: int) -> list[text_recipe.Sample]:
        return self._kept("labels", partial(text_recipe.generated_sample, self.fonts), lambda: self._seeds(count))
