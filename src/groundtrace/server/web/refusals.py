"""Error answers: `{"error": ...}`, or the `Status` message that OTLP asks for."""

import json
from collections.abc import Mapping
from typing import Any

from fastapi import Request, Response
from google.rpc import code_pb2, status_pb2  # type: ignore[import-untyped]

from groundtrace.errors import GroundtraceError

JSON = "application/json"
JSON_LINES = "application/x-ndjson"
PROTOBUF = "application/x-protobuf"
TRACES_PATH = "/v1/traces"
OTHER_SIGNALS = ("/v1/logs", "/v1/metrics")
RETRY_AFTER = {"Retry-After": "2"}
STATUS_CODES = {
    401: code_pb2.UNAUTHENTICATED,
    403: code_pb2.PERMISSION_DENIED,
    408: code_pb2.DEADLINE_EXCEEDED,
    413: code_pb2.RESOURCE_EXHAUSTED,
    429: code_pb2.RESOURCE_EXHAUSTED,
    500: code_pb2.INTERNAL,
    503: code_pb2.UNAVAILABLE,
}


class Refusal(GroundtraceError):
    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


def media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def json_response(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    # ASCII, because a transcript can hold half a surrogate pair, which UTF-8 cannot.
    return Response(json.dumps(value, separators=(",", ":"), default=str), status, headers, JSON)


def refusal_response(request: Request, refusal: Refusal) -> Response:
    message = str(refusal).encode("utf-8", "replace").decode()
    if request.scope["path"] != TRACES_PATH:
        if "text/html" in request.headers.get("accept", ""):
            return Response(f"groundtrace: {message}\n", refusal.status, refusal.headers, "text/plain")
        return json_response({"error": message}, refusal.status, refusal.headers)
    code = STATUS_CODES.get(refusal.status, code_pb2.INVALID_ARGUMENT)
    if media_type(request) == PROTOBUF:
        body = status_pb2.Status(code=code, message=message).SerializeToString()
        return Response(body, refusal.status, refusal.headers, PROTOBUF)
    return json_response({"code": code, "message": message}, refusal.status, refusal.headers)
