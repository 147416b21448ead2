"""Run a tool that the user or a program chose, with no planner."""

from pydantic import ValidationError

from ..tools.errors import CannotSimulate, MissingValue, WiresightError
from .abilities import TOOLS
from .builtin_planner import ask_all
from .toolbox import Call, faults_in
from .work import Work


def run_directly(work: Work, call: Call) -> None:
    """A correction that gives a missing value takes up the questions that waited for it."""
    if call.tool not in TOOLS:
        work.stop = "error", f"There is no tool named {call.tool}. The tools are {', '.join(TOOLS)}."
        return
    before = work.memory
    try:
        typed = TOOLS[call.tool].arguments.model_validate(call.arguments)  # so that the step reads as a planner's does
        call = Call(call.tool, {name: getattr(typed, name) for name in call.arguments})
        if work.run(call).corrections is not None and before.waiting:
            work.memory = work.memory.changed(waiting=(), wanted=())
            ask_all(work, list(before.waiting), before.options)
    except ValidationError as error:
        work.stop = "error", f"The arguments do not fit {call.tool}. {'; '.join(faults_in(error))}."
    except WiresightError as error:
        is_unsolved = isinstance(error, CannotSimulate) and not isinstance(error, MissingValue)
        work.stop = "declined" if is_unsolved else "needs_input", str(error)
