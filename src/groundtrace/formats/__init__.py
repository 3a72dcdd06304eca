"""Files, objects and traces to `Conversation`."""

from groundtrace.formats.inputs import is_transcript_name, list_inputs
from groundtrace.formats.objects import read_message, read_object
from groundtrace.formats.registry import FORMATS
from groundtrace.formats.streams import is_line_by_line, read_bytes, read_lines, read_paths, read_stream

__all__ = [
    "FORMATS",
    "is_line_by_line",
    "is_transcript_name",
    "list_inputs",
    "read_bytes",
    "read_lines",
    "read_message",
    "read_object",
    "read_paths",
    "read_stream",
]
