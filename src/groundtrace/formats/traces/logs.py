"""Each trace format as a log: a file's spans are gathered, since one trace may be spread over many lines."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.formats.base import LogFormat, Record
from groundtrace.formats.place import Place
from groundtrace.formats.traces import envelopes, platforms
from groundtrace.formats.traces.assembly import conversations_of
from groundtrace.formats.traces.span import Span

NO_AGENT_SPANS = (
    "no span is a model call or a tool call; instrument the agent under the GenAI, OpenInference or OpenLLMetry"
    " conventions"
)


def _read(spans: Iterable[Span]) -> list[Conversation]:
    conversations = conversations_of(spans)
    if not conversations:
        raise InputError(NO_AGENT_SPANS)
    return conversations


def _read_each(spans_of: Callable[[Any, Place], Iterable[Span]], records: list[Record]) -> list[Conversation]:
    return _read(span for value, place in records for span in spans_of(value, place))


TRACE_FORMATS = (
    LogFormat("otlp", envelopes.is_otlp, partial(_read_each, envelopes.otlp_spans)),
    LogFormat("jaeger", envelopes.is_jaeger, partial(_read_each, envelopes.jaeger_spans)),
    LogFormat("langfuse", platforms.is_langfuse, partial(_read_each, platforms.langfuse_spans)),
    LogFormat("langsmith", platforms.is_langsmith, lambda records: _read(platforms.langsmith_spans(records))),
    LogFormat("spans", envelopes.is_flat, partial(_read_each, envelopes.flat_spans)),
)
