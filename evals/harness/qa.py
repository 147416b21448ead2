"""Put a set's questions to an answerer, and mark the replies."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ...serving.errors import ModelFailed
from ...tools.errors import WiresightError
from ...tools.parser.pipeline import readings_kept
from ...tools.workers import Crash, Workers
from ...tools.workers.jobs import attempt
from ...weights import cores
from .answerers import Answerer, Reply
from .qa_figures import Marked
from .question_sets import Asked, QuestionSet
from .results import record

_MOST_MODELS_BY_DEFAULT = 2
Numbered = list[tuple[int, Asked]]
Timed = tuple[Reply | Crash, float]


def _reply(answerer: Answerer, asked: Asked) -> Reply | Crash:
    try:
        return answerer.reply(asked)
    except ModelFailed as failure:
        return Crash(f"The model {failure}.")
    except WiresightError as error:
        return Crash(str(error))


def _replies(answerer: Answerer, picture: tuple[int, Numbered]) -> list[Timed]:
    """One picture's questions stay together, since the parser and a model both keep what they made of it."""
    answerer.load_model()
    replies = []
    with readings_kept():
        for _, asked in picture[1]:
            start = time.perf_counter()
            replies.append((attempt(partial(_reply, answerer), asked), time.perf_counter() - start))
    return replies


def _marked(item: int, group: int, asked: Asked, outcome: Reply | Crash, seconds: float) -> Marked:
    reply, error = (Reply(""), outcome.reason) if isinstance(outcome, Crash) else (outcome, None)
    expected, given = asked.chosen_by(asked.answer), asked.chosen_by(reply.marked)
    return Marked(
        item=item, group=group, error=error, **asked.model_dump(), reply=reply.shown or reply.marked,
        expected=expected, given=given, right=given == expected, seconds=round(seconds, 4),
    )  # fmt: skip


def examine(questions: QuestionSet, answerer: Answerer, out: Path, workers: Workers) -> None:
    if answerer.has_model and not answerer.model.url:  # each worker holds a copy
        workers = workers.by_default(min(cores(), _MOST_MODELS_BY_DEFAULT))

    def results_but(done: set[int]) -> Iterator[Marked]:
        if len(done) < questions.count:
            answerer.check_server()
        left = ([each for each in numbered if each[0] not in done] for numbered in questions)
        pictures = (picture for picture in enumerate(left) if picture[1])
        for (group, numbered), replies in workers.map(partial(_replies, answerer), pictures):
            timed = [(replies, 0.0)] * len(numbered) if isinstance(replies, Crash) else replies
            yield from (_marked(item, group, asked, *t) for (item, asked), t in zip(numbered, timed, strict=True))

    run = {"protocol": "qa", "items": questions.digest(), "count": questions.count} | answerer.settings()
    record(out, run, results_but)
