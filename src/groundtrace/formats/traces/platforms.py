"""The exports of Langfuse and LangSmith, as spans with OpenInference's attribute names."""

from collections.abc import Iterator
from typing import Any

from groundtrace.formats.base import Record
from groundtrace.formats.messages import has_messages
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, dig, fields, first, items, keyword, label, unpacked
from groundtrace.formats.traces.span import Span, nanoseconds

_SESSION_KEYS = ("threadid", "sessionid", "conversationid")
_LANGFUSE_TYPES = ("span", "event", "agent", "tool", "chain", "retriever", "evaluator", "embedding", "guardrail")
_LANGFUSE_LABELS = ("sessionId", "userId", "release", "version", "environment", "tags", "metadata")


def is_langfuse(document: Fields) -> bool:
    if "observations" in document:
        return "trace" in document or any(_is_observation(fields(one)) for one in items(document["observations"])[:1])
    entry = fields(next(iter(items(document.get("data"))), None))
    return _is_observation(document) or _is_observation(entry) or "observations" in entry


def langfuse_spans(value: Any, place: Place) -> Iterator[Span]:
    for entry in items(dig(value, "data") or value):
        document = fields(entry)
        trace = fields(document.get("trace")) or document
        listed = document.get("observations") or trace.get("observations")
        labels = {key: trace.get(key.lower()) for key in _LANGFUSE_LABELS}
        for observation in [entry] if _is_observation(document) else items(listed):
            yield _observation(fields(observation), trace, place.of(observation, 0), labels)


def _is_observation(record: Fields) -> bool:
    return "traceid" in record and "type" in record and "id" in record and "starttime" in record


def _observation(observation: Fields, trace: Fields, place: Place, labels: dict[str, Any]) -> Span:
    metadata = fields(unpacked(observation.get("metadata")))
    original = unpacked(metadata.get("attributes"))
    kind = keyword(observation.get("type"))
    # A type that is new here must not cost the reply that it holds.
    if kind not in _LANGFUSE_TYPES and has_messages(items(unpacked(observation.get("input")))):
        kind = "generation"
    own = {
        "openinference.span.kind": "llm" if kind == "generation" else None if kind == "span" else kind,
        "input.value": observation.get("input"),
        "output.value": observation.get("output"),
        "llm.model_name": observation.get("model"),
        "llm.token_count.prompt": first(observation, "inputusage", "prompttokens")
        or dig(observation.get("usage"), "input"),
        "metadata": observation.get("metadata"),
        "session.id": trace.get("sessionid") or first(metadata, *_SESSION_KEYS),
    }
    failed = keyword(observation.get("level")) == "error"
    return Span(
        label(observation.get("traceid") or trace.get("id")) or "",
        label(observation.get("id")) or "",
        label(observation.get("parentobservationid")),
        label(observation.get("name")) or "",
        nanoseconds(observation.get("starttime")),
        nanoseconds(observation.get("endtime")),
        {**(original if isinstance(original, dict) else {}), **_present(own)},
        error=label(observation.get("statusmessage")) or "" if failed else None,
        place=place.origin,
        labels=labels,
    )


def is_langsmith(document: Fields) -> bool:
    run = fields(next(iter(items(document.get("runs"))), None)) or document
    return "runtype" in run or "dottedorder" in run


def langsmith_spans(records: list[Record]) -> Iterator[Span]:
    """The SDK sends a run in two parts, one as it starts and one as it ends."""
    runs: dict[Any, tuple[Fields, Place]] = {}
    for value, place in records:
        waiting: list[tuple[Any, Fields]] = [(run, {}) for run in items(dig(value, "runs") or value)]
        for raw, parent in waiting:
            run = {**parent, **fields(raw)}
            id = _uuid(run.get("id")) or len(runs)
            earlier = runs[id][0] if id in runs else {}
            runs[id] = earlier | {key: item for key, item in run.items() if item != {}}, place.of(raw, 0)
            lineage = {"parentrunid": id, "traceid": run.get("traceid", id)}
            waiting += [(child, lineage) for child in items(run.get("childruns"))]
    ordered = sorted(runs.values(), key=lambda run: label(run[0].get("dottedorder")) or "")
    return (_run(run, place) for run, place in ordered)


def _run(run: Fields, place: Place) -> Span:
    extra = fields(run.get("extra"))
    metadata = fields(extra.get("metadata"))
    kind = keyword(run.get("runtype"))
    inputs, outputs = run.get("inputs"), run.get("outputs")
    attributes = {
        "openinference.span.kind": kind,
        "input.value": _sole(inputs, "input") if kind == "tool" and isinstance(dig(inputs, "input"), str) else inputs,
        "output.value": _sole(outputs, "output", "outputs"),
        "llm.model_name": metadata.get("lsmodelname"),
        "llm.token_count.prompt": run.get("prompttokens"),
        "gen_ai.tool.definitions": dig(extra.get("invocationparams"), "tools"),
        "gen_ai.tool.call.id": extra.get("toolcallid"),
        "gen_ai.agent.name": metadata.get("lcagentname"),
        "session.id": first(metadata, *_SESSION_KEYS),
    }
    return Span(
        _uuid(first(run, "traceid", "parentrunid", "id")) or "",
        _uuid(run.get("id")) or "",
        _uuid(run.get("parentrunid")),
        label(run.get("name")) or "",
        nanoseconds(run.get("starttime")),
        nanoseconds(run.get("endtime")),
        _present(attributes),
        error=label(run.get("error")),
        place=place.origin,
        labels={"metadata": extra.get("metadata"), "session_name": run.get("sessionname"), "tags": run.get("tags")},
    )


def _uuid(value: Any) -> str | None:
    return str(value) if hasattr(value, "urn") else label(value)


def _sole(value: Any, *keys: str) -> Any:
    """LangSmith wraps what is not an object in one."""
    if isinstance(value, dict) and len(value) == 1 and (key := next(iter(value))) in keys:
        return "null" if value[key] is None else value[key]
    return value


def _present(attributes: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in attributes.items() if value is not None}
