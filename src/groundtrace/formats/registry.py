"""Every format, in the order in which they are tried."""

from functools import cache, partial

from groundtrace.formats import exchanges, react, tables
from groundtrace.formats.agents import atif, claude_code, codex, copilot, cursor, gemini_cli, inspect_ai, swe_agent
from groundtrace.formats.base import DocumentFormat, LogFormat, TextFormat
from groundtrace.formats.traces.logs import TRACE_FORMATS

MESSAGE_FORMATS = (
    *("openai-chat", "openai-responses", "anthropic", "gemini", "bedrock"),
    *("langchain", "pydantic-ai", "adk", "vercel", "sharegpt", "autogen", "cline", "swe-agent"),
)
ENVELOPES: tuple[DocumentFormat | LogFormat, ...] = (
    *TRACE_FORMATS,
    LogFormat("claude-code", claude_code.is_line, claude_code.read, has_asides=True),
    LogFormat("codex", codex.is_line, codex.read, has_asides=True),
    LogFormat("cursor", cursor.is_line, cursor.read, has_asides=True),
    DocumentFormat("gemini-cli", gemini_cli.is_session, gemini_cli.read),
    LogFormat("gemini-cli", gemini_cli.is_line, gemini_cli.read_log),
    DocumentFormat("copilot", copilot.is_chat, copilot.read),
    DocumentFormat("swe-agent", swe_agent.is_trajectory, swe_agent.read),
    DocumentFormat("inspect", inspect_ai.is_log, inspect_ai.read),
    DocumentFormat("atif", atif.is_trajectory, atif.read),
    DocumentFormat("table", tables.is_row, tables.read_json),
)
TEXT_FORMATS: tuple[TextFormat, ...] = (TextFormat("table", tables.read_text), TextFormat("react", react.read))

FORMATS = tuple(
    dict.fromkeys([*MESSAGE_FORMATS, *(one.name for one in ENVELOPES), *(one.name for one in TEXT_FORMATS)])
)


@cache
def json_formats(name: str | None) -> list[DocumentFormat | LogFormat]:
    """The formats that JSON may be in: all of them, or only the named one."""
    formats = [envelope for envelope in ENVELOPES if name in (None, envelope.name)]
    if name is None or name in MESSAGE_FORMATS:
        matches = partial(exchanges.matches_format, name) if name else exchanges.matches
        formats.append(DocumentFormat("messages", matches, exchanges.read))
        formats.append(LogFormat("messages", partial(exchanges.is_message_of, name), exchanges.read_log))
    return formats
