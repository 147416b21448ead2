from ..serving.model import Mllm
from .answer import Answer
from .conversation import Conversation
from .llm_planner import Endpoint

__all__ = ["Answer", "Conversation", "Endpoint", "Mllm"]
