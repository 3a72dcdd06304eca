"""The bodies of requests and answers, as `/openapi.json` describes them."""

from typing import Any, Literal

import msgspec
from msgspec import Struct

from groundtrace.audit.labels import Answer
from groundtrace.findings import Finding, Unchecked, Verdict
from groundtrace.server.web.refusals import JSON, JSON_LINES, PROTOBUF

REFERENCE = "#/components/schemas/{name}"


class Report(Struct):
    """One line of `groundtrace check --output jsonl`. More keys may be added."""

    schema: Literal[1]
    id: str
    verdict: Verdict
    tool_calls: int
    tool_results: int
    findings: list[Finding]
    unchecked: list[Unchecked]
    model: str | None = None
    dimensions: dict[str, str] = {}


class StoredFinding(Finding, frozen=True, kw_only=True):
    """A finding as a report has it, with what the server knows of it."""

    id: str
    url: str
    time: str
    conversation: str
    model: str | None
    dimensions: dict[str, str]
    tool: str | None
    label: Answer | None
    withdrawn: bool


class Findings(Struct):
    findings: list[StoredFinding]
    next: int | None


class NewLabel(Struct, forbid_unknown_fields=True):
    label: Answer
    labeller: str = ""


class LatestLabel(Struct):
    label: Answer | None


class Error(Struct):
    error: str


def _json(shape: type) -> dict[str, Any]:
    return {JSON: {"schema": {"$ref": REFERENCE.format(name=shape.__name__)}}}


def _operation(answer: dict[str, Any], body: dict[str, Any] | None = None, error: Any = None) -> dict[str, Any]:
    refused = {"description": "Refused. 429 and 503 carry Retry-After.", "content": error or _json(Error)}
    return {
        "responses": {200: {"content": answer}, "default": refused},
        "openapi_extra": body and {"requestBody": {"required": True, "content": body}},
    }


_TEXT = {"schema": {"type": "string"}}
_OTLP = {JSON: {"schema": {"type": "object"}}, PROTOBUF: {"schema": {"type": "string", "format": "binary"}}}

EXPORT = _operation(_OTLP, _OTLP, _OTLP)
CHECK = _operation(_json(Report) | {JSON_LINES: _TEXT}, {JSON: {"schema": {}}, JSON_LINES: _TEXT, "text/plain": _TEXT})
FINDINGS = _operation(_json(Findings))
FINDING = _operation(_json(StoredFinding))
PUT_LABEL = _operation(_json(LatestLabel), _json(NewLabel))
DELETE_LABEL = _operation(_json(LatestLabel))
LINES = _operation({JSON_LINES: _TEXT})


def completed(description: dict[str, Any]) -> dict[str, Any]:
    """FastAPI's description of the routes, with the shapes that they refer to."""
    _, schemas = msgspec.json.schema_components(
        (Report, Findings, NewLabel, LatestLabel, Error), ref_template=REFERENCE
    )
    components = {"schemas": schemas, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    return description | {"components": components, "security": [{"token": []}, {}]}
