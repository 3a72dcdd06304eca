"""Masks what `server.redact` matches. A mask is as long as what it hides, so findings keep their places."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from google.protobuf.message import Message as Protobuf
from msgspec import Struct
from msgspec.structs import asdict, replace

from groundtrace.conversation import Origin, ToolCall
from groundtrace.findings import Finding, Report, Span

MASK = "█"
# A rule may quote a part of a value, such as a card's last digits or a line cut short.
SHORTEST_PART = 3

# Spans hold JSON inside JSON, so an escape may have any number of backslashes.
_ESCAPE = re.compile(r"(?<!\\)\\+(?:u([0-9a-fA-F]{4})|([nrt\"/]))")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_WORD = re.compile(r"[^\W_]+")
# Ours, not the conversation's: the report would be unreadable with these masked.
_OWN_FIELDS = frozenset(("role", "rule", "severity", "fingerprint", "judge"))
_DATA = frozenset(("arguments", "parameters"))


class Redactor:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [re.compile(pattern) for pattern in patterns]

    def masked(self, text: str) -> str:
        return _covered(text, self._spans(text))

    def mask_protobuf(self, message: Protobuf) -> bool:
        """Mask every string and attribute value, in place. Returns whether any matched."""
        changed = False
        for field, value in message.ListFields() if self._patterns else ():
            if field.message_type:
                for inner in [value] if isinstance(value, Protobuf) else value:
                    changed |= self.mask_protobuf(inner)
            elif isinstance(value, str) or field.name in ("int_value", "double_value", "bytes_value"):
                text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
                if (masked := self.masked(text)) != text:
                    setattr(message, field.name if isinstance(value, str) else "string_value", masked)
                    changed = True
        return changed

    def report(self, report: Report) -> Report:
        """The report as it may be stored."""
        if not self._patterns:
            return report
        hidden: set[str] = set()

        def mask(text: str) -> str:
            spans = self._spans(text)
            hidden.update(_unescaped(text[start:end])[0].casefold() for start, end in spans)
            return _covered(text, spans)

        stored: Report = _each_text(replace(report, findings=(), unchecked=(), supports=()), mask)
        quoted = _Quotes(hidden, self.masked)
        origin = report.conversation.origin if report.conversation else None
        return replace(
            stored,
            id=report.id if origin and origin.trace_id == report.id else stored.id,
            findings=tuple(quoted.finding(finding, stored) for finding in report.findings),
            unchecked=_each_text(report.unchecked, quoted.masked),
        )

    def _spans(self, text: str) -> list[Span]:
        """What matches in the text as a person would read it, and what else matches as it is written."""
        if not self._patterns:
            return []
        plain, place = _unescaped(text)
        spans = [(place(start), place(end)) for start, end in self._matches(plain)]
        if plain != text:
            spans += self._matches(_covered(text, spans))
        return spans

    def _matches(self, text: str) -> Iterator[Span]:
        return (match.span() for pattern in self._patterns for match in pattern.finditer(text) if match[0])


class _Quotes:
    """Masks the rules' own text, in which a hidden value may stand in part, or without what the pattern needs."""

    def __init__(self, hidden: Iterable[str], mask_whole: Callable[[str], str]) -> None:
        self._hidden, self._mask_whole = "\n".join(hidden), mask_whole
        self._words = set(_WORD.findall(self._hidden))

    def masked(self, text: str) -> str:
        def mask_word(match: re.Match[str]) -> str:
            word = match[0].casefold()
            may_be_cut = not word.isalpha() or match.string[match.end() : match.end() + 1] in ("", "…")
            is_hidden = len(word) >= SHORTEST_PART and (word in self._words or (may_be_cut and word in self._hidden))
            return MASK * len(match[0]) if is_hidden else match[0]

        return _WORD.sub(mask_word, self._mask_whole(text))

    def finding(self, finding: Finding, stored: Report) -> Finding:
        hidden_numbers = {
            name: str(value)
            for name, value in finding.details.items()
            if isinstance(value, int | float) and MASK in self.masked(str(value))
        }
        masked: Finding = _each_text(replace(finding, details=finding.details | hidden_numbers), self.masked)
        # Routes and ignores go by these names, which a chance likeness to a hidden word must not change.
        names = {name: finding.details[name] for name in ("tool", "field") if name in finding.details}
        details = masked.details | _each_text(names, self._mask_whole)
        if any(details.get(name) != finding.details.get(name) for name in ("key", "source_key")):
            details.pop("differences", None)
        source = masked.source
        if source and finding.source:
            source = replace(source, tool=_each_text(finding.source.tool, self._mask_whole))
        text = masked.text
        messages = stored.conversation.messages if stored.conversation else ()
        if finding.span and 0 <= finding.message < len(messages):
            in_message = messages[finding.message].text[slice(*finding.span)]
            text = in_message if MASK in in_message else text
        return replace(masked, text=text, details=details, source=source)


def _each_text(value: Any, change: Callable[[str], str], is_data: bool = False) -> Any:
    """In data, such as a call's arguments, a key or a number may be personal too."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, ToolCall) and not isinstance(value.arguments, str):
        # A pattern may know a value by its key, as in `"ssn": "\d+"`, and then fits only the arguments as text.
        written = json.dumps(_each_text(value.arguments, change, True), ensure_ascii=False, default=str)
        value = replace(value, arguments=written) if change(written) != written else value
    if isinstance(value, Struct) and not isinstance(value, Origin):
        fields = {name: item for name, item in asdict(value).items() if name not in _OWN_FIELDS}
        return replace(value, **{name: _each_text(item, change, name in _DATA) for name, item in fields.items()})
    if isinstance(value, Mapping):
        return {
            _each_text(key, change, True) if is_data else key: _each_text(item, change, is_data)
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return type(value)(_each_text(item, change, is_data) for item in value)
    if isinstance(value, int | float) and is_data and (text := change(str(value))) != str(value):
        return text
    return value


def _unescaped(text: str) -> tuple[str, Callable[[int], int]]:
    """The text with JSON's escapes undone, and the way from a place in that to the place in `text`."""
    ends, shifts = [0], [0]

    def character(escape: re.Match[str]) -> str:
        shifts.append(shifts[-1] + len(escape[0]) - 1)
        ends.append(escape.end() - shifts[-1])
        return chr(int(escape[1], 16)) if escape[1] else _ESCAPED.get(escape[2], escape[2])

    plain = _ESCAPE.sub(character, text) if "\\" in text else text
    return plain, lambda at: at + shifts[bisect_right(ends, at) - 1]


def _covered(text: str, spans: Iterable[Span]) -> str:
    parts, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            parts += [text[done:start], MASK * (end - max(start, done))]
            done = end
    return "".join((*parts, text[done:]))
