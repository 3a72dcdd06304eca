"""Where a result in a transcript differs from what the tool returned, however a framework wrote it down."""

import re
from datetime import datetime
from typing import Any, NamedTuple

from groundtrace.tools.response import json_text

MAX_DEPTH = 100
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d")


class Difference(NamedTuple):
    path: str
    returned: str | None
    """None where the tool returned nothing at this path."""
    shown: str | None


def differences(returned: Any, shown: Any, path: str = "", depth: int = 0) -> list[Difference]:
    """Key order, spelling of numbers and times, and fields that are null on one side and absent on the other pass."""
    if depth < MAX_DEPTH and isinstance(returned, dict) and isinstance(shown, dict):
        pairs = [(f"{path}.{key}".lstrip("."), returned.get(key), shown.get(key)) for key in {**returned, **shown}]
    elif depth < MAX_DEPTH and isinstance(returned, list | tuple) and isinstance(shown, list | tuple):
        count = max(len(returned), len(shown))
        pairs = [(f"{path}[{index}]", _at(returned, index), _at(shown, index)) for index in range(count)]
    elif _normal(returned) == _normal(shown):
        return []
    else:
        return [Difference(path, *(None if side is None else json_text(side) for side in (returned, shown)))]
    return [found for place, old, new in pairs for found in differences(old, new, place, depth + 1)]


def _at(items: list[Any] | tuple[Any, ...], index: int) -> Any:
    return items[index] if index < len(items) else None


def _normal(value: Any) -> Any:
    if isinstance(value, float) and value != value:
        return None
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str):
        return value
    text = " ".join(value.split())
    try:
        if _TIMESTAMP.match(text):
            return datetime.fromisoformat(text)
        # A decimal may be written as text. Leading zeros make it an identifier.
        if re.fullmatch(r"-?(?:0|[1-9]\d{0,30})(?:\.\d+)?", text):
            return float(text) if "." in text else int(text)
    except ValueError:
        pass
    return {"True": "true", "False": "false"}.get(text, text)
