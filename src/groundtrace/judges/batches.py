"""OpenAI's Batch files: request lines out, and output lines back in."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec

from groundtrace.errors import InputError
from groundtrace.formats.files import decode_text
from groundtrace.judges.replies import Completion, ModelError, excerpt
from groundtrace.judges.transports import ChatResponse, Request, schema_format

_MISSING = (
    "the replies hold no line for this request. If the input, the options or groundtrace have changed, export again"
)


def request_id(request: Request) -> str:
    """A hash of what is asked, so that a reply can never be taken for the answer to anything else."""
    return hashlib.sha256(json.dumps(request.messages).encode()).hexdigest()[:32]


def request_line(request: Request, model: str) -> str:
    """Without temperature or a limit on the reply: some models reject them, and a batch cannot try again."""
    body: dict[str, Any] = {"model": model, "messages": request.messages}
    body |= {"response_format": schema_format(request.schema)} if request.schema else {}
    line = {"custom_id": request_id(request), "method": "POST", "url": "/v1/chat/completions", "body": body}
    return json.dumps(line, separators=(",", ":"))


class _Response(msgspec.Struct):
    status_code: int = 200
    body: Any = None


class _Line(msgspec.Struct):
    custom_id: str
    response: _Response | None = None
    error: Any = None


class ReplyFiles:
    """A batch's output and error files, in the place of a server. A success outranks a failure of the same request."""

    def __init__(self, paths: Iterable[str | os.PathLike[str]]) -> None:
        self._replies: dict[str, Completion] = {}
        self._failures: dict[str, str] = {}
        self._missing = _MISSING
        for path in paths:
            self._read(Path(path))

    def require_ready(self, request: Request) -> None:
        if (id := request_id(request)) not in self._replies:
            raise ModelError(self._failures.get(id, self._missing))

    def send(self, request: Request) -> Completion:
        return self._replies[request_id(request)]

    def _read(self, path: Path) -> None:
        try:
            texts = decode_text(path.read_bytes(), str(path)).split("\n")
        except OSError as error:
            raise InputError(f"cannot read these replies: {error.strerror}", str(path)) from None
        lines = {number: _decoded(text) for number, text in enumerate(texts, 1) if text.strip()}
        if lines and not any(lines.values()):
            shape = "which has a JSON object on each line, with `custom_id` and `response` or `error`"
            raise InputError(f"this is not a batch's output file, {shape}", str(path), min(lines))
        for number, line in lines.items():
            if line is None:
                self._missing = f"the replies hold no line for this request, and {path}:{number} could not be read"
                continue
            try:
                self._replies.setdefault(line.custom_id, _completion(line))
            except ModelError as error:
                self._failures[line.custom_id] = str(error)


def _decoded(text: str) -> _Line | None:
    try:
        line = msgspec.json.decode(text, type=_Line, strict=False)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return None
    return line if line.response or line.error else None


def _completion(line: _Line) -> Completion:
    response = line.response or _Response()
    if line.error or response.status_code != 200:
        cause = line.error or response.body or f"HTTP {response.status_code}"
        while isinstance(cause, dict) and (inner := cause.get("error") or cause.get("message") or cause.get("code")):
            cause = inner
        raise ModelError(f"the batch failed this request: {excerpt(str(cause))}")
    try:
        return msgspec.convert(response.body, ChatResponse, strict=False).completion()
    except msgspec.ValidationError as error:
        raise ModelError(f"the batch's reply is not a chat completion: {error}") from None
