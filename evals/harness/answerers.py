"""Whatever can be asked a question about a picture."""

from dataclasses import dataclass, field
from pathlib import Path

from PIL import Image

from ...agent import Conversation, Endpoint
from ...agent.answer import Value
from ...agent.memory import Upload
from ...agent.second_opinion import picture_of
from ...prompts import prompt
from ...serving.errors import ModelFailed
from ...serving.model import Mllm
from ...tools.circuit import KINDS, Circuit
from ...tools.errors import WiresightError
from .question_sets import Asked
from .results import Run, digest_of, parser_settings


@dataclass(frozen=True)
class Reply:
    marked: str
    shown: str = ""
    """What a user would see, where that is more."""


def _in_words(value: Value) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(value)
    return KINDS[value].noun if isinstance(value, str) and value in KINDS else "" if value is None else str(value)


@dataclass(frozen=True)
class Answerer:
    name: str
    """tools, agent, mllm, vision or commonest."""
    model: Mllm = Mllm()
    commonest: dict[str, str] = field(default_factory=dict)

    @property
    def has_model(self) -> bool:
        return self.name in ("agent", "mllm", "vision")

    def settings(self) -> Run:
        settings: Run = {"answerer": self.name}
        if self.name in ("tools", "agent"):
            planner = Endpoint.from_settings()
            settings |= parser_settings() | ({"planner": planner.model} if planner else {})
        if self.has_model:
            files = digest_of(place.iterdir()) if (place := Path(self.model.place)).is_dir() else None
            settings |= {"model": self.model.name, "model_files": files, "served": bool(self.model.url)}
        if self.name in ("mllm", "vision"):
            settings["most_tokens"] = self.model.most_tokens
        return settings | ({"prompt": prompt("final_answer").strip()} if self.name == "vision" else {})

    def _cannot_start(self, failure: ModelFailed) -> WiresightError:
        return WiresightError(f"The model {self.model.name} {failure}.")

    def check_server(self) -> None:
        """A server that is down must not pass for a model that gets everything wrong."""
        try:
            if self.has_model and self.model.url:
                self.model.reply(Image.new("RGB", (64, 64), "white"), "Is this blank?")
        except ModelFailed as failure:
            raise self._cannot_start(failure) from None

    def load_model(self) -> None:
        """Nor must a model that does not load."""
        try:
            if self.has_model and not self.model.url:
                self.model.in_process()
        except ModelFailed as failure:
            raise self._cannot_start(failure) from None

    def reply(self, asked: Asked) -> Reply:
        """Each question is a conversation of its own, so that none leans on another."""
        if self.name == "commonest":
            return Reply(self.commonest[asked.form])
        if self.name in ("mllm", "vision"):
            added = f"\n{prompt('final_answer').strip()}" if self.name == "vision" else ""
            picture = picture_of(Upload(Circuit(parts=()), Path(asked.picture)))
            return Reply(self.model.reply(picture, asked.question + added))
        answer_with = "both" if self.name == "agent" else "tools"
        answer = Conversation(asked.picture, model=self.model, answer_with=answer_with).ask(asked.question)
        if answer.status == "error":
            raise WiresightError(answer.text)
        return Reply(_in_words(answer.value) if answer.status == "answered" else "", answer.text)
