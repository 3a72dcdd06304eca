"""How many tokens lie between a place in the history and the message under check."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

from groundtrace.conversation import Message

BYTES_PER_TOKEN = 4
MESSAGE_OVERHEAD = 4
# No tokeniser needs this many times the estimate.
MAX_SCALE = 2.5


def estimate_tokens(text: str) -> float:
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) / BYTES_PER_TOKEN


class Depth(NamedTuple):
    tokens: int
    basis: Literal["counted", "estimated"]


class Ruler:
    """Measures a growing history once, message by message.

    Places are estimated from the text's size. Where the transcript gives a prompt's size, that pins the place of the
    reply to it, and the places between two pins are scaled to fit.
    """

    def __init__(self) -> None:
        self._starts = [0.0]
        self._pin_places, self._pin_tokens = [0.0], [0.0]
        self._last_count = 0

    def catch_up(self, history: Sequence[Message]) -> None:
        for index in range(len(self._starts) - 1, len(history)):
            message = history[index]
            if message.input_tokens and message.role == "assistant":
                self._pin_tokens.append(self._now(message.input_tokens))
                self._pin_places.append(self._starts[-1])
                self._last_count = message.input_tokens
            calls = sum(estimate_tokens(f"{call.name}{call.arguments}") for call in message.calls)
            self._starts.append(self._starts[-1] + estimate_tokens(message.text) + calls + MESSAGE_OVERHEAD)

    def depth(self, message: int, share_before: float, input_tokens: int | None) -> Depth:
        """From `share_before` of the way through a message to the reply whose prompt had `input_tokens`."""
        start, end = self._starts[message : message + 2]
        place, now = start + (end - start) * share_before, self._now(input_tokens)
        pin = bisect_right(self._pin_places, place)
        left = self._pin_places[pin - 1], self._pin_tokens[pin - 1]
        pinned = pin < len(self._pin_places)
        right = (self._pin_places[pin], self._pin_tokens[pin]) if pinned else (self._starts[-1], now)
        then = left[1] + (right[1] - left[1]) * (place - left[0]) / (right[0] - left[0]) if right[0] > left[0] else now
        if pin == 1 and right[1] > MAX_SCALE * right[0]:
            # The first count includes a system prompt or tools that the log lacks. They stand before the evidence.
            then = right[1] - (right[0] - place)
            if not pinned:
                return Depth(round(now - then), "estimated")
        if input_tokens and input_tokens > self._last_count:
            return Depth(min(round(now - then), input_tokens), "counted")
        return Depth(round(now - then), "estimated")

    def _now(self, input_tokens: int | None) -> float:
        # A count that fell was taken after compaction, or leaves out cached tokens: it measures nothing here.
        if input_tokens and input_tokens > self._last_count:
            return self._pin_tokens[-1] + input_tokens - self._last_count
        return self._pin_tokens[-1] + self._starts[-1] - self._pin_places[-1]
