"""What an evaluation needs of an agent."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from groundtrace.conversation import Message
from groundtrace.evals.cases import EvalCase, Invocation

Ask = Callable[[Invocation, Sequence[Message]], Any]
"""From an invocation and the messages before it to the agent's output, which may be awaitable or iterable."""


class Agent(ABC):
    is_async = False

    @abstractmethod
    def begin(self, case: EvalCase) -> Ask:
        """Start a conversation of its own for this case."""
