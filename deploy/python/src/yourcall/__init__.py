"""Ask your team from Python. `yourcall.openai_agents` and `yourcall.langgraph` hold the helpers for those SDKs."""

from .client import AsyncClient, Client
from .decision import Decision, Remark, Resolution
from .errors import ApiError, DecisionReplaced, NotAnswered, QuestionAsked, StillOpen, Unavailable, YourcallError

__all__ = [
    "ApiError",
    "AsyncClient",
    "Client",
    "Decision",
    "DecisionReplaced",
    "NotAnswered",
    "QuestionAsked",
    "Remark",
    "Resolution",
    "StillOpen",
    "Unavailable",
    "YourcallError",
]
