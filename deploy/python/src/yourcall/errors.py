"""What the package raises."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .decision import Decision


class YourcallError(Exception):
    """The base of the errors below."""


class ApiError(YourcallError):
    """The server refused a request. `code` is stable, and `message` is for people."""

    def __init__(self, status: int, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.status = status
        self.code = code
        self.message = message


class Unavailable(YourcallError):
    """The retries ran out. The last failure is the `__cause__`."""


class DecisionReplaced(YourcallError):
    """The id now names another decision, whose answer must not be taken for this one's."""


class StillOpen(YourcallError):
    """The time-out passed. The decisions stay open, and can be waited for again."""

    def __init__(self, decisions: Sequence[Decision]) -> None:
        super().__init__(", ".join(f"{decision.id} is open" for decision in decisions))
        self.decisions = tuple(decisions)
        self.decision = decisions[0]


class QuestionAsked(YourcallError):
    """A person asked something back. Reply, and wait again."""

    def __init__(self, decision: Decision, text: str) -> None:
        super().__init__(f"{decision.id} is open, and waits for a reply to: {text}")
        self.decision = decision
        self.text = text


class NotAnswered(YourcallError):
    """An answer was needed from a decision that has none."""

    def __init__(self, decision: Decision) -> None:
        super().__init__(f"{decision.id} is {decision.state}")
        self.decision = decision
