"""The errors that users are meant to see."""


class ModelFailed(Exception):
    """The message finishes "Circuit-MLLM ..."."""


class BadSetting(ValueError):
    """An environment variable with a value that makes no sense."""
