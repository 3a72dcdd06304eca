"""How large and how deep an input may be."""

from typing import Any

from groundtrace.errors import InputError

MAX_BYTES = 256 * 2**20
"""Of one JSON value, and of a file that must be read whole. A 2-million-token conversation takes about 10 MiB."""
MAX_DEPTH = 200
MAX_EXPANSION = 300
"""Logs compress up to about 50 times, and gzip bombs about 1,000 times."""
FREE_EXPANSION_BYTES = 32 * 2**20

TOO_LARGE = f"is over the limit of {MAX_BYTES >> 20} MiB; save it as JSON Lines, one conversation a line"
TOO_DEEP = f"the data is nested more than {MAX_DEPTH} levels deep, which is the limit"


def is_too_deep(value: Any) -> bool:
    level = [value] if isinstance(value, dict | list) else []
    for _ in range(MAX_DEPTH):
        if not level:
            return False
        # By identity, so that a Python object that contains itself twice does not double each level.
        below = {
            id(child): child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if type(child) is dict or type(child) is list
        }
        level = list(below.values())
    return bool(level)


def require_shallow(value: Any) -> None:
    if is_too_deep(value):
        raise InputError(TOO_DEEP)
