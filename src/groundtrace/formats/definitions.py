"""Tool definitions, as every provider and framework writes them."""

from typing import Any

from groundtrace.conversation import ToolDefinition
from groundtrace.formats.shapes import dig, fields, first, items, label, unpacked

_SCHEMA_NAMES = ("parameters", "inputschema", "parametersjsonschema", "paramsjsonschema")


def read_definitions(value: Any) -> tuple[ToolDefinition, ...]:
    """A provider's built-in tool has no name or schema, and is left out."""
    found: dict[str, ToolDefinition] = {}
    for entry in items(unpacked(value)):
        group = fields(unpacked(entry))
        for member in items(first(group, "functiondeclarations", "tools")) or [group]:
            tool = fields(member)
            tool = fields(first(tool, "function", "custom", "toolspec")) or tool
            if name := label(tool.get("name")):
                schema = unpacked(first(tool, *_SCHEMA_NAMES))
                schema = unpacked(dig(schema, "json")) or schema
                parameters = schema if isinstance(schema, dict) else None
                found[name] = ToolDefinition(name, label(tool.get("description")) or "", parameters)
    return tuple(found.values())
