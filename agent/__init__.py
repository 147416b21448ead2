from .answer import Answer
from .conversation import Conversation

__all__ = ["Answer", "Conversation"]
