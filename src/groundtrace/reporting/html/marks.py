"""Lays a conversation out for reading, and finds each claim and source in that layout."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypedDict

import msgspec

from groundtrace.conversation import Message, ToolCall
from groundtrace.findings import Finding, Report, Source, Span

PATH_STEP = re.compile(r"[^.\[\]\"'$]+")
LINE_NUMBER = re.compile(r"\bline (\d+)")
MEMBER_NAME = re.compile(r' *"((?:[^"\\]|\\.)*)": ')
INDENT = 2


class Mark(TypedDict):
    """A place in a message's text, or in the arguments of its call number `call`."""

    message: int
    call: int | None
    span: Span
    around: Span
    """The line or record that holds it."""


class Transcript:
    def __init__(self, report: Report) -> None:
        self._messages = report.conversation.messages if report.conversation else ()
        # A span counts in the text as it was, so such a message is not laid out anew.
        spanned = {finding.message for finding in report.findings if finding.span}
        self._texts = [
            _indented(message.text) if message.role == "tool" and index not in spanned else message.text
            for index, message in enumerate(self._messages)
        ]

    def messages(self) -> list[dict[str, Any]]:
        tools = {call.id: call.name for message in self._messages for call in message.calls if call.id}
        return [
            {
                "role": message.role,
                "text": text,
                "tool": message.tool or tools.get(message.call_id or ""),
                "calls": [{"name": call.name, "text": _arguments(call)} for call in message.calls],
                "failed": message.is_error,
                "gap": message.gap,
            }
            for message, text in zip(self._messages, self._texts, strict=True)
        ]

    def claim(self, finding: Finding) -> Mark | None:
        index = finding.message
        if (message := self._message(index)) is None:
            return None
        if finding.span:
            return _mark(index, None, message.text, finding.span)
        calls = sorted(enumerate(message.calls), key=lambda pair: pair[1].name != finding.details.get("tool"))
        for number, text in (*((number, _arguments(call)) for number, call in calls), (None, self._texts[index])):
            if span := _find(text, [finding.text], (0, len(text))):
                return _mark(index, number, text, span)
        return None

    def source(self, finding: Finding) -> Mark | None:
        source = finding.source
        if source is None or source.message is None or self._message(source.message) is None:
            return None
        text, details = self._texts[source.message], finding.details
        values = [details.get("expected"), finding.text, details.get("source_key")]
        if region := _region(text, source):
            return _mark(source.message, None, text, _find(text, values, region) or _trimmed(text, region), region)
        # Without its path, the value that follows the record's key is the likeliest.
        key = _find(text, [details.get("source_key"), details.get("key")], (0, len(text)))
        span = _find(text, values, (key[0] if key else 0, len(text))) or _find(text, values, (0, len(text)))
        return _mark(source.message, None, text, span) if span else None

    def _message(self, index: int) -> Message | None:
        return self._messages[index] if 0 <= index < len(self._messages) else None


def _mark(message: int, call: int | None, text: str, span: Span, around: Span | None = None) -> Mark:
    start, end = around or span
    line_end = text.find("\n", max(end - 1, start))
    lines = (text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else max(line_end, end))
    return Mark(message=message, call=call, span=span, around=lines)


def _indented(text: str) -> str:
    """JSON with one value a line, each spelt as it was. Other text is left alone."""
    if not text.lstrip().startswith(("{", "[")):
        return text
    try:
        return msgspec.json.format(text, indent=INDENT)
    except (ValueError, RecursionError):
        return text


def _arguments(call: ToolCall) -> str:
    if call.arguments is None or isinstance(call.arguments, str):
        return call.arguments or ""
    return json.dumps(call.arguments, ensure_ascii=False, default=str, skipkeys=True)


def _region(text: str, source: Source) -> Span | None:
    """What the source's path names, else where its words stand."""
    if text.startswith(("{\n", "[\n")) and (region := _json_region(text, PATH_STEP.findall(source.path))):
        return region
    whole = (0, len(text))
    if number := LINE_NUMBER.search(source.path):
        lines = text.split("\n")
        if 0 < (line := int(number[1])) <= len(lines):
            start = sum(len(earlier) + 1 for earlier in lines[: line - 1])
            return _find(text, [source.text], (start, len(text))) or (start, start + len(lines[line - 1]))
    return _find(text, [source.text], whole) or (whole if _is_opening(source.text, text) else None)


def _is_opening(quoted: str, text: str) -> bool:
    """Whether a whole result was quoted, perhaps cut short, before it was laid out anew."""
    words = "".join(quoted.split()).rstrip("…")
    return bool(words) and "".join(text.split()).startswith(words)


def _json_region(text: str, steps: list[str]) -> Span | None:
    """Follow a path through indented JSON. It may lead on into a string, which is then the answer."""
    region, depth = (0, len(text)), 0
    while steps and "\n" in text[region[0] : region[1]]:
        depth += 1
        for name, span in _members(text, region, depth):
            own = PATH_STEP.findall(name)
            if own and own == steps[: len(own)]:
                region, steps = span, steps[len(own) :]
                break
        else:
            return None
    return region if depth else None


def _members(text: str, region: Span, depth: int) -> Iterator[tuple[str, Span]]:
    """The name or index, and the lines, of each member of an indented object or array."""
    starts = re.compile(rf"^ {{{depth * INDENT}}}[^ \]}}]", re.MULTILINE).finditer(text, *region)
    bounds = [match.start() for match in starts] + [text.rfind("\n", *region) + 1]
    for index in range(len(bounds) - 1):
        name = MEMBER_NAME.match(text, bounds[index])
        yield json.loads(f'"{name[1]}"') if name else str(index), (bounds[index], bounds[index + 1] - 1)


def _trimmed(text: str, region: Span) -> Span:
    part = text[region[0] : region[1]]
    start = region[0] + len(part) - len(part.lstrip())
    return start, max(start, region[0] + len(part.rstrip(", \r\n")))


def _find(text: str, values: Iterable[Any], region: Span) -> Span | None:
    """The first of `values` that stands in the region as it is or as JSON spells it, not inside a longer word."""
    for value in values:
        if value is None or not (words := str(value).strip()):
            continue
        for spelling in dict.fromkeys((words, json.dumps(words, ensure_ascii=False)[1:-1], json.dumps(words)[1:-1])):
            start = text.find(spelling, *region)
            while start >= 0:
                end = start + len(spelling)
                if not (_joined(text, start) or _joined(text, end)):
                    return start, end
                start = text.find(spelling, start + 1, region[1])
    return None


def _joined(text: str, at: int) -> bool:
    pair = text[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum() and text[max(at - 2, 0) : at - 1] != "\\"
