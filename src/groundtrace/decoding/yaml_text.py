"""YAML as a program dumps it."""

import re
from typing import Any

from groundtrace.decoding.nodes import NOT_DECODED

_YAML_START = re.compile(r"(?:---\n)?(?:- )?[A-Za-z_][\w.-]{0,60}:(?: |\r?\n)")
_NESTING = re.compile(r"^(?:- | +\S)", re.MULTILINE)
_CONSTANTS: dict[str, Any] = {"null": None, "~": None, "": None, "true": True, "false": False}
_MAX_DEPTH = 100


def decode_yaml(text: str) -> Any:
    """Flat `key: value` lines are left to the line decoder, which keeps repeated keys and line numbers."""
    if not _YAML_START.match(text) or not _NESTING.search(text):
        return NOT_DECODED
    import yaml

    try:
        data = _build(yaml.parse(text, Loader=getattr(yaml, "CBaseLoader", yaml.BaseLoader)), text)
    except (yaml.YAMLError, ValueError):
        return NOT_DECODED
    return data if isinstance(data, dict | list) else NOT_DECODED


def _build(events: Any, text: str) -> Any:
    """Works from events, so that aliases never expand and scalars such as `007` and `12:30` stay as written."""
    stack: list[list[Any]] = [[]]
    for event in events:
        kind = type(event).__name__
        if kind == "ScalarEvent":
            end = event.end_mark.index
            if not event.style and text[end : end + 2] == " #":
                raise ValueError("what YAML takes for a comment is data here, as in 'order #12'")
            stack[-1].append(event.value if event.style else _CONSTANTS.get(event.value, event.value))
        elif kind == "AliasEvent":
            stack[-1].append(None)
        elif kind in ("MappingStartEvent", "SequenceStartEvent"):
            stack.append([])
            if len(stack) > _MAX_DEPTH:
                raise ValueError("nested too deeply")
        elif kind == "SequenceEndEvent":
            items = stack.pop()
            stack[-1].append(items)
        elif kind == "MappingEndEvent":
            items = stack.pop()
            mapping = dict(zip(map(str, items[::2]), items[1::2], strict=True))
            if len(mapping) * 2 < len(items):
                raise ValueError("repeated keys would be lost")
            stack[-1].append(mapping)
    return stack[0][0] if len(stack[0]) == 1 else stack[0]
