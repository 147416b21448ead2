"""The hand-drawn parsing paper's metrics, from measured pictures."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import mean, median

from ...tools.circuit import Circuit
from .detections import Curves, Detections
from .figures import Figure, Key, Share, Tables, Tally, wilson
from .funnel import STEPS
from .results import Result
from .verdicts import DIMENSIONS, Pairs, Verdict

_MOST_PARTS = {"up to 15 parts": 15, "16 to 29 parts": 29, "30 parts or more": float("inf")}
_STRATA = (*_MOST_PARTS, "with crossings", "without crossings")
_RATES = [
    *(("pictures", name) for name in ("strict", *DIMENSIONS, "wiring", "no_doubts", "strict_if_no_doubts")),
    *(("published", name) for name in ("exact", "exact_as_read", "wiring_as_either")),
    *((stratum, name) for stratum in _STRATA for name in ("strict", "connectivity")),
    *(("funnel", step) for step in STEPS),
]
"""Shares of pictures, which have Wilson intervals."""
_RATIOS = [
    *((pairs, name) for pairs in ("terminal pairs", "part pairs") for name in ("precision", "recall", "f1", "edits")),
    ("labels", "exact"),
]


def _pair_shares(title: str, pairs: Pairs) -> Iterator[Share]:
    yield Share((title, "precision"), 100 * pairs.right, pairs.right + pairs.false)
    yield Share((title, "recall"), 100 * pairs.right, pairs.right + pairs.missed)
    yield Share((title, "f1"), 200 * pairs.right, 2 * pairs.right + pairs.edits)
    yield Share((title, "edits"), pairs.edits)


class Measured(Result):
    """None means that the reference does not tell."""

    parts: int | None
    crossings: int | None
    doubts: int
    verdict: Verdict | None
    published: bool | None
    published_as_read: bool | None
    part_pairs: Pairs | None
    labels: int
    misread_labels: list[str]
    detections: Detections | None
    funnel: dict[str, bool]
    not_simulated: str | None
    ms: dict[str, float]
    reading: Circuit | None = None
    """Only of a failure."""

    @property
    def failures(self) -> list[str]:
        if self.error:
            return [self.error]
        lines = [fault.message for fault in self.verdict.faults] if self.verdict else []
        lines += ["The wiring is not that of the published netlist."] * (self.published is False)
        if self.part_pairs and self.part_pairs.edits:
            lines.append(f"Pairs of parts: {self.part_pairs.false} false and {self.part_pairs.missed} missed.")
        return lines + [f"The label {text} is missed or misread." for text in self.misread_labels]

    def _netlist_outcomes(self, verdict: Verdict) -> Iterator[tuple[Key, bool]]:
        passed = {name: not self.error and all(f.dimension != name for f in verdict.faults) for name in DIMENSIONS}
        is_sure = not (self.error or self.doubts)
        outcomes = {"strict": verdict.strict, "wiring": verdict.wiring, "no_doubts": is_sure, **passed}
        outcomes |= {"strict_if_no_doubts": verdict.strict} if is_sure else {}
        yield from ((("pictures", name), outcome) for name, outcome in outcomes.items())
        strata = [next(name for name, most in _MOST_PARTS.items() if (self.parts or 0) <= most)]
        strata += [] if self.crossings is None else ["with crossings" if self.crossings else "without crossings"]
        yield from (((stratum, name), outcomes[name]) for stratum in strata for name in ("strict", "connectivity"))

    def outcomes(self) -> Iterator[tuple[Key, bool]]:
        if self.verdict:
            yield from self._netlist_outcomes(self.verdict)
        if self.published is not None:
            yield ("published", "exact"), self.published
            yield ("published", "exact_as_read"), bool(self.published_as_read)
            yield (
                ("published", "wiring_as_either"),
                bool(self.published_as_read or self.verdict and self.verdict.wiring),
            )
        yield from ((("funnel", step), passed) for step, passed in self.funnel.items())

    def shares(self) -> Iterator[Share]:
        yield from (Share(key, 100 * outcome) for key, outcome in self.outcomes())
        if self.verdict:
            yield from _pair_shares("terminal pairs", self.verdict.terminal_pairs)
        if self.part_pairs:
            yield from _pair_shares("part pairs", self.part_pairs)
        if self.labels:
            yield Share(("labels", "exact"), 100 * (self.labels - len(self.misread_labels)), self.labels)

    @staticmethod
    def tally(results: Iterable["Measured"]) -> Tally:
        return Tally.of(_RATES + _RATIOS, ((result.group, result.shares()) for result in results))

    @staticmethod
    def tables(results: Iterable["Measured"]) -> Tables:
        counts, curves, edits, times = Counter(), Curves(), array("i"), defaultdict(lambda: array("f"))

        def noted(result: Measured) -> Measured:
            counts.update(result.outcomes())
            edits.extend([result.verdict.terminal_pairs.edits] if result.verdict else [])
            if result.detections:
                curves.add(result.detections)
            for stage, ms in ({} if result.error else result.ms | {"whole": sum(result.ms.values())}).items():
                times[stage].append(ms)
            return result

        tables = Measured.tally(map(noted, results)).tables()
        for key in _RATES:
            if of := counts[key, True] + counts[key, False]:
                tables[key[0]][key[1]] = wilson(counts[key, True], of)
        if edits:
            tables["terminal pairs"]["median_edits"] = Figure(median(edits), of=len(edits))
        if boxes := curves.there.total():
            precisions = curves.mean_precisions()
            figures = {"map_50": precisions[0], "map_50_95": mean(precisions)}
            tables["detector"] = {name: Figure(100 * value, of=boxes) for name, value in figures.items()}
        if times:
            tables["median ms"] = {stage: Figure(median(each), of=len(each)) for stage, each in times.items()}
        return tables
