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


def was_cut(prompt: str, counted: int) -> bool:
    """Whether a server that counted so many prompt tokens has dropped some, as Ollama does without a word.

    Either the count is lower than any tokeniser gives, or it is low and stops at a power of two, as contexts do. A
    count under any real context's size is no sign: some servers leave out what they had cached.
    """
    if counted < _SMALLEST_CONTEXT:
        return False
    is_at_a_limit = (1 << (counted - 1).bit_length()) - counted < 8
    return counted < (estimate(prompt) if is_at_a_limit else 0.9 * len(_AT_LEAST_A_TOKEN.findall(prompt)))
