"""Token counts, estimated without any model's tokeniser."""

import re

_USUAL_BYTES = 3.5
# Ids and figures take more tokens than prose does, and a request that overflows is a wasted call.
_CAUTIOUS_BYTES = 3
_SMALLEST_CONTEXT = 1000
_AT_LEAST_A_TOKEN = re.compile(r"[A-Za-z]+|\d{1,3}")


def size(text: str) -> int:
    return len(text.encode(errors="replace"))


def estimate(text: str) -> int:
    return round(size(text) / _USUAL_BYTES)


def bytes_in(tokens: int) -> int:
    """How much text will safely fit in so many tokens."""
    return tokens * _CAUTIOUS_BYTES


def is_too_few(counted: int, text: str) -> bool:
    """Whether no tokeniser gives so few. A tiny count is no sign: some servers leave out what they had cached."""
    return _SMALLEST_CONTEXT <= counted < 0.9 * len(_AT_LEAST_A_TOKEN.findall(text))


def is_a_usual_limit(counted: int) -> bool:
    """At or just under a power of two, as a full context is."""
    return counted >= _SMALLEST_CONTEXT and (1 << (counted - 1).bit_length()) - counted < 8
