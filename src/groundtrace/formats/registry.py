"""Every format, in the order in which they are tried."""

from groundtrace.formats import exchanges
from groundtrace.formats.base import DocumentFormat, LogFormat, TextFormat

JSON_FORMATS: tuple[DocumentFormat | LogFormat, ...] = (
    DocumentFormat("openai-chat", exchanges.matches, exchanges.read),
)
TEXT_FORMATS: tuple[TextFormat, ...] = ()

FORMATS = tuple(dict.fromkeys([entry.name for entry in JSON_FORMATS] + [entry.name for entry in TEXT_FORMATS]))
