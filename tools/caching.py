"""A cached property for what is slow to work out."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class unlocked_cached_property(Generic[Value]):
    """Python 3.11's own has one lock for all instances, so one user's stuck simulation would stop everyone's."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            raise AttributeError(self._compute.__name__)
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))
