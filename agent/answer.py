"""What a turn gives back."""

from typing import Literal

from pydantic import BaseModel

Status = Literal["answered", "needs_input", "declined", "error"]
Value = bool | int | float | str | list[str] | None


class Result(BaseModel):
    value: Value = None
    unit: str = ""
    text: str


class Step(BaseModel):
    """One tool call, for people to inspect."""

    tool: str
    arguments: dict[str, str]
    outcome: str


class Plot(BaseModel):
    """One curve. The labels include the units."""

    x_label: str
    y_label: str
    x: list[float]
    y: list[float]
    logarithmic_x: bool = False


class Answer(BaseModel):
    status: Status
    value: Value = None
    """The first result's."""
    unit: str = ""
    text: str
    """The results, then the doubts and assumptions that bear on them."""
    checked: bool = True
    """False where Circuit-MLLM answered alone."""
    results: list[Result] = []
    doubts: list[str] = []
    assumptions: list[str] = []
    parts: list[str] = []
    """With `nets`, what to highlight."""
    nets: list[str] = []
    plots: list[Plot] = []
    steps: list[Step] = []
    choices: list[str] = []
    """The messages that choose another page or circuit of the file just read."""


class Exchange(BaseModel):
    """One turn, as it is saved and shown."""

    message: str
    files: list[str]
    selected: list[str]
    answer: Answer
