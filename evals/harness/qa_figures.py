"""The Circuit-MLLM paper's metrics, from marked replies."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from .figures import Share, Tables, Tally, f1
from .results import Result

_SIX = ("total_count", "type_count", "element_class", "judgement", "identification_f1", "identification_exact")
_ROWS = (*_SIX, "average", "total_count_mse", "type_count_mse")
_MOST_PARTS = {"easy": 7, "medium": 15, "hard": float("inf")}


class Marked(Result):
    task: str
    question: str
    answer: str
    parts: int | None
    about: list[str]
    reply: str
    expected: list[str]
    given: list[str]
    right: bool
    seconds: float

    @property
    def failures(self) -> list[str]:
        outcome = self.error or f"Given: {', '.join(self.given) or 'nothing'}.\nReply: {self.reply}"
        return [] if self.right else [f"{self.question}\nExpected: {', '.join(self.expected)}. {outcome}"]

    def _scores(self) -> Iterator[tuple[str, float]]:
        if self.task == "identification":
            yield "identification_f1", 100 * f1(self.expected, self.given)
        yield self.task.replace("identification", "identification_exact"), 100 * self.right
        if self.task.endswith("count") and self.expected[0].isdigit():
            # No number counts as 0, or declining the hard ones would lower the error.
            yield f"{self.task}_mse", (int(self.expected[0]) - int(self.given[0] if self.given else 0)) ** 2

    def shares(self) -> Iterator[Share]:
        strata = [name for name, most in _MOST_PARTS.items() if self.parts is not None and self.parts <= most]
        return (Share((title, name), score) for title in ("all", *strata[:1]) for name, score in self._scores())

    @staticmethod
    def tally(results: Iterable["Marked"]) -> Tally:
        titles = ("all", *_MOST_PARTS)
        averages = {(title, "average"): [(title, name) for name in _SIX] for title in titles}
        keys = [(title, name) for title in titles for name in _ROWS]
        return replace(Tally.of(keys, ((result.group, result.shares()) for result in results)), averages=averages)

    @staticmethod
    def tables(results: Iterable["Marked"]) -> Tables:
        return Marked.tally(results).tables()
