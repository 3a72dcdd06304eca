"""What transports put around a tool's own words: content blocks, escapes and terminal colours."""

import re
from typing import Any

_COLOUR = re.compile(r"(?:\x1b|\\u001b|\\x1b|\\033)\[[0-9;?]{0,30}[A-Za-z]")
_ESCAPE = re.compile(r"\\+u((?![dD][89a-fA-F]|00[0-7])[0-9a-fA-F]{4})")
_BLOCK_FIELDS = frozenset({"type", "text", "annotations", "meta", "_meta"})
_ENVELOPE_FIELDS = frozenset({"content", "isError", "is_error", "meta", "_meta", "structuredContent"})


def unescaped(text: str) -> str:
    """Without colour codes, and with `\\u00e1` as the letter that it stands for."""
    if "\x1b" in text or "\\" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), _COLOUR.sub("", text))
    return text


def unwrapped(data: Any) -> tuple[str, bool] | None:
    """The text of a list of content blocks, and whether the envelope around them says that the call failed."""
    is_error = False
    if type(data) is dict and data.keys() <= _ENVELOPE_FIELDS and not data.get("structuredContent"):
        data, is_error = data.get("content"), bool(data.get("isError") or data.get("is_error"))
    if type(data) is list and data and all(map(_is_text_block, data)):
        return "\n".join(block["text"] for block in data), is_error
    return None


def _is_text_block(block: Any) -> bool:
    is_block = type(block) is dict and block.get("type") == "text" and block.keys() <= _BLOCK_FIELDS
    return is_block and isinstance(block.get("text"), str)
