"""Sets of questions about pictures: read ours or the Circuit-MLLM authors', and make ours from references."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, field_validator, model_validator

from ...agent.language.choices import split_options
from ...serving.replies import final_answer, verdict_in
from ...tools.errors import UnreadableInput
from ...tools.text_files import checked, numbered_lines
from ..tasks import TASKS, Examiner, Question
from .references import Reference, References, picture_at
from .replies import choices_in, families_in
from .results import Digest
from .spool import Spool

_TRIES_FOR_EACH = 8
_IMAGE_TOKEN = re.compile(r"<image>")


def _task_of(question: str, answer: str) -> str:
    """The authors' lines do not name it."""
    stem, options = split_options(question)
    if re.search(r"(?i)how many|number of|\bcount\b", stem) or not options and answer.isdigit():
        counted = re.split(r"(?i),? \(?(?:such as|including|e\.g)", stem)[0]
        has_a_kind = families_in(counted) or re.search(r"(?i)transistor|source|gate|fet|\bmos|bjt", counted)
        if not (has_a_kind or re.search(r"(?i)component|part|element|device", stem)):
            raise ValueError('what is counted is unclear; add "task": "total_count" or "type_count"')
        return "type_count" if has_a_kind else "total_count"
    if all(re.match(r"(?i)(yes|no|true|false)\b", text) for text in options.values()) and (
        options or verdict_in(answer) is not None
    ):
        return "judgement"
    is_about_wiring = re.search(r"(?i)connect|share|wired|joined|attached", stem)
    return (
        "identification"
        if is_about_wiring and not re.search(r"(?i)(what|which) (type|kind) ", stem)
        else "element_class"
    )


class Asked(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    picture: str = Field(validation_alias=AliasChoices("picture", "image_input"))
    task: str = ""
    question: str = Field(validation_alias=AliasChoices("question", "text_input"), min_length=1)
    answer: str = Field(validation_alias=AliasChoices("answer", "original_final_answer"))
    parts: int | None = None
    """How many the circuit has."""
    about: list[str] = []
    """The parts to point out in a report."""

    @field_validator("picture", mode="before")
    @classmethod
    def _only_one(cls, given: object) -> object:
        if isinstance(given, list) and len(given) != 1:
            raise ValueError("a question must have one picture")
        return given[0] if isinstance(given, list) else given

    @field_validator("answer", mode="before")
    @classmethod
    def _as_text(cls, given: object) -> object:
        if isinstance(given, bool):
            return "yes" if given else "no"
        return ", ".join(map(str, given)) if isinstance(given, list) else given

    @model_validator(mode="after")
    def _can_be_marked(self) -> Self:
        self.question, self.answer = _IMAGE_TOKEN.sub("", self.question).strip(), final_answer(self.answer)
        self.task = self.task or _task_of(self.question, self.answer)
        if self.task not in TASKS:
            raise ValueError(f"the task must be one of {', '.join(TASKS)}")
        if not self.chosen_by(self.answer):
            raise ValueError(f"{self.answer!r} is no answer to a question of the task {self.task}")
        return self

    def chosen_by(self, reply: str) -> list[str]:
        return choices_in(reply, self.task, self.question)

    @property
    def form(self) -> str:
        """Questions of one form have answers that can stand for each other."""
        return f"{self.task}, {'lettered' if split_options(self.question)[1] else 'open'}"


class QuestionSet:
    """Read and checked at once, and then kept on disk. Each `picture` is an absolute path."""

    def __init__(self, path: Path, pictures: Path | None = None) -> None:
        self._spool, self.count, answers = Spool(), 0, Counter[tuple[str, str]]()
        for number, line in numbered_lines(path):
            asked = checked(Asked, line, f"{path}, line {number}")
            if not (picture := picture_at(pictures or path.parent, asked.picture)).is_file():
                raise UnreadableInput(f"{path}, line {number}: there is no {picture}; --pictures gives the folder.")
            self._spool.add(str(picture), (self.count, asked.model_copy(update={"picture": str(picture)})))
            answers[asked.form, ", ".join(asked.chosen_by(asked.answer))] += 1
            self.count += 1
        if not self.count:
            raise UnreadableInput(f"{path} holds no questions.")
        self.commonest = dict(sorted(sorted(answers, reverse=True), key=lambda answer: answers[answer]))
        """By form. Of answers that tie, the first in the alphabet."""

    def __iter__(self) -> Iterator[list[tuple[int, Asked]]]:
        """Each picture's questions, with their places in the file. A total count gives the circuit's size."""
        for _, numbered in self._spool:
            totals = (asked.answer for _, asked in numbered if asked.task == "total_count" and asked.answer.isdigit())
            total = next(map(int, totals), None)
            yield [(place, a.model_copy(update={"parts": a.parts or total})) for place, a in numbered]

    def digest(self) -> str:
        digest = Digest()
        for numbered in self:
            digest.add_file(Path(numbered[0][1].picture))
            digest.add([(place, asked.task, asked.question, asked.answer, asked.parts) for place, asked in numbered])
        return str(digest)


def _questions_on(reference: Reference, each: Mapping[str, int], lettered: bool, seed: int) -> Iterator[Question]:
    assert reference.circuit
    for task, wanted in each.items():
        # Seeded apart, so that adding a folder or a task leaves the other questions as they were.
        examiner = Examiner(reference.circuit, Random(f"{seed} {Path(reference.image).name} {task}"))
        labels, found = {part.label for part in reference.circuit.parts}, {}
        for _ in range(_TRIES_FOR_EACH * wanted):
            if len(found) < wanted and (question := examiner.question(task, lettered)):
                named = labels.intersection(re.findall(r"\w+", split_options(question.text)[0]))
                found.setdefault(frozenset(named) if question.root else question.reached, question)
        yield from found.values()


def make_questions(
    references: References, folder: Path, each: Mapping[str, int], lettered: bool, seed: int
) -> Iterator[Asked]:
    """At most `each[task]` for a picture, no two on the same parts. Paths are relative to `folder`."""
    for reference in references:
        if reference.circuit and reference.circuit.parts:
            picture, size = os.path.relpath(reference.image, folder.resolve()), len(reference.circuit.parts)
            for made in _questions_on(reference, each, lettered, seed):
                about = [made.root] if made.root else []
                yield Asked(
                    picture=picture, task=made.task, question=made.text, answer=made.answer, parts=size, about=about
                )
