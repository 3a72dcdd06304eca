"""Text to structure: JSON, Python reprs, XML, YAML, tables and `key: value` lines."""

from typing import Any

from groundtrace.decoding.json_text import decode_json, decode_json_lines
from groundtrace.decoding.nodes import NOT_DECODED, Row
from groundtrace.decoding.python_repr import decode_repr
from groundtrace.decoding.text_lines import decode_lines
from groundtrace.decoding.wrappers import unescaped, unwrapped
from groundtrace.decoding.xml_text import decode_xml
from groundtrace.decoding.yaml_text import decode_yaml

__all__ = ["NOT_DECODED", "Row", "decode", "decode_lines", "decode_literal", "decode_result", "unescaped"]

_MAX_WRAPPERS = 8


def decode_literal(text: str) -> Any:
    """JSON or a Python repr as plain data, else `NOT_DECODED`."""
    data = decode_json(text)
    return decode_repr(text) if data is NOT_DECODED else data


def decode(text: str) -> Any:
    """A tool's result as plain data. What has no syntax of its own becomes a list of `Row`."""
    stripped = text.strip()
    if stripped.startswith("```") and stripped.endswith("```") and stripped.count("```") == 2:
        stripped = stripped[:-3].partition("\n")[2].strip()
    for decoder in (decode_literal, decode_json_lines, decode_xml, decode_yaml):
        if (data := decoder(stripped)) is not NOT_DECODED:
            return data
    return decode_lines(text, decode_literal)


def decode_result(text: str) -> tuple[str, Any, bool]:
    """A result without its wrappers: the text, its data, and whether a wrapper reported an error."""
    is_error = False
    for _ in range(_MAX_WRAPPERS):
        text = unescaped(text)
        data = decode(text)
        if (inner := unwrapped(data)) is None:
            break
        text, is_error = inner[0], is_error or inner[1]
    return text, data, is_error
