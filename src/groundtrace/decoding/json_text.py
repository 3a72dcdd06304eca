"""JSON and JSON Lines."""

import json
from typing import Any

import msgspec

from groundtrace.decoding.nodes import NOT_DECODED, Row


def decode_json(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        if not text.startswith(("{", "[")):
            return NOT_DECODED
    # The standard library also takes NaN, lone surrogates and raw line breaks in strings.
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        return NOT_DECODED


def decode_json_lines(text: str) -> Any:
    if not text.startswith("{") or "}\n" not in text.replace("\r", ""):
        return NOT_DECODED
    rows = [Row(number, decode_json(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    return NOT_DECODED if any(row.data is NOT_DECODED for row in rows) else rows
