"""`Policy`: what to do about a finding while the agent runs."""

import pkgutil
import sys
from collections.abc import AsyncIterable, AsyncIterator, Iterable, Iterator
from typing import Any, overload

from groundtrace.errors import SettingsError
from groundtrace.integrations.review import Review
from groundtrace.integrations.rulebook import Rulebook
from groundtrace.integrations.streaming import Chunk, Retry, checked_async_stream, checked_stream


class Policy(Rulebook):
    """Log, advise, retry or block, by severity, rule and tool. One policy may serve many agents and threads."""

    def review(self, conversation: Any, *, conversation_id: str | None = None) -> Review:
        """Start on the model's next message. `conversation` is all that the model is given, in any supported format."""
        return Review(self, lambda: conversation, conversation_id=conversation_id)

    @overload
    def stream(
        self,
        chunks: AsyncIterable[Chunk],
        conversation: Any,
        *,
        retry: Retry | None = None,
        conversation_id: str | None = None,
    ) -> AsyncIterator[str]: ...
    @overload
    def stream(
        self,
        chunks: Iterable[Chunk],
        conversation: Any,
        *,
        retry: Retry | None = None,
        conversation_id: str | None = None,
    ) -> Iterator[str]: ...
    def stream(self, chunks: Any, conversation: Any, *, retry: Any = None, conversation_id: str | None = None) -> Any:
        """Relay a streamed reply a sentence at a time, each once it has passed.

        At a fault the source is closed. `retry` is given the messages to add to the conversation, and returns a new
        stream to go on with. Without it, the safe reply follows.
        """
        relay = checked_async_stream if isinstance(chunks, AsyncIterable) else checked_stream
        review = Review(self, lambda: conversation, can_retry=retry is not None, conversation_id=conversation_id)
        return relay(chunks, review, retry)


def import_policy(name: str) -> Policy:
    """The `Policy` that `module:name` names, in an installed module or one in the working folder."""
    sys.path.append("")
    if not isinstance(found := pkgutil.resolve_name(name), Policy):
        raise SettingsError(f"the policy {name} is a {type(found).__name__}, not a Policy")
    return found
