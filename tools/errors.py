"""The errors that users are meant to see. Each message is one line that names the cause."""

HOW_TO_CHOOSE = "To choose, add #page=2, #circuit=2 or #page=2&circuit=1 to the file's name."


class WiresightError(Exception):
    pass


class UnreadableInput(WiresightError):
    """A file that is missing, damaged, too large, or not a circuit."""


class NoCircuitSeen(UnreadableInput):
    """A sound picture in which the parser finds no circuit."""


class NotInCircuit(WiresightError):
    """A name that fits no part, pin or net."""


class InvalidEdit(WiresightError):
    """A change that makes no sense for that part or net."""


class CannotSimulate(WiresightError):
    """A circuit with no solution, or a simulator that is missing or failed."""


class MissingValue(CannotSimulate):
    """The user can supply what is missing."""

    def __init__(self, message: str, names: list[str]) -> None:
        super().__init__(message)
        self.names = names
