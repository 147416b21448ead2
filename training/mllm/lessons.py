"""Draw each step's pictures and questions, in the paper's mix of tasks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random

from ...evals.tasks import Examiner, Question, named_parts
from .examples import Example

# A picture has just one total count, so every fourth step only counts, on pictures that need no names.
# Four steps make 30% identification, 25% judgement, and 15% of each other task.
_OF_NAMED = ("identification",) * 3 + ("judgement",) * 2 + ("element_class", "total_count", "type_count")
_ONE_MORE = ("judgement", "element_class")
_OF_ANY = ("total_count", "type_count")
_TRIES = 6

Lesson = tuple[Example, list[Question]]


def _questions(example: Example, tasks: Sequence[str], chance: Random) -> list[Question]:
    examiner, found = Examiner(example.circuit, chance), dict[str, Question]()
    for task in tasks:
        tries = (examiner.question(task, chance.random() < 0.5, chance.random() < 0.4) for _ in range(_TRIES))
        if asked := next((asked for asked in tries if asked and asked.text not in found), None):
            found[asked.text] = asked
    return list(found.values())


@dataclass(frozen=True)
class Syllabus:
    examples: Sequence[Example]
    pictures_a_step: int

    @cached_property
    def _named(self) -> list[Example]:
        return [e for e in self.examples if Examiner(e.circuit, Random(0)).question("judgement", off_rails=False)]

    @cached_property
    def _unnamed(self) -> list[Example]:
        return [example for example in self.examples if len(named_parts(example.circuit)) < 3]

    def lessons(self, step: int, chance: Random) -> list[Lesson]:
        if step % 4 == 3 or not self._named:
            drawn = chance.choices([*self.examples, *self._unnamed * 2], k=self.pictures_a_step * 3 // 2)
            return [(example, _questions(example, _OF_ANY, chance)) for example in drawn]
        return [
            (example, _questions(example, (*_OF_NAMED, _ONE_MORE[(step + number) % 2]), chance))
            for number, example in enumerate(chance.choices(self._named, k=self.pictures_a_step))
        ]
