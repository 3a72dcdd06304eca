"""A report as diagnostics: the words underlined, what is wrong with them, and where they came from."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.findings import Finding, Report, Source, Span, Support, Unchecked
from groundtrace.reporting.repeats import distinct_faults
from groundtrace.reporting.terminal import Style, cells, keep_start, lines_under, printable, window

INDENT = "  "
MAX_QUOTED_LINES = 4
MAX_LISTED = 6
MAX_SENTENCE_WIDTH = 1000
MAX_REMEMBERED = 10_000


def render_report(
    report: Report, conversation: Conversation | None = None, *, colour: bool = False, explain: bool = False
) -> str:
    """The report's diagnostics with a blank line between them; empty if there is nothing to say."""
    return "\n\n".join(Diagnostics(report, conversation, Style(colour)).blocks(explain))


class ReportStream:
    """Draws the reports of one run. A note or an unchecked item that says nothing new is drawn the first time only."""

    def __init__(self, style: Style, explain: bool = False) -> None:
        self._style, self._explain = style, explain
        self._said: set[tuple[str | None, str, str]] = set()

    def render(self, report: Report) -> str:
        if not (report.findings or report.unchecked or report.supports):
            return ""
        findings = tuple(
            finding
            for finding in report.findings
            if finding.severity != "note" or self._is_new(finding.rule, finding.summary, finding.text)
        )
        unchecked = tuple(item for item in report.unchecked if self._is_new(item.rule, item.reason, item.text))
        diagnostics = Diagnostics(replace(report, findings=findings, unchecked=unchecked), None, self._style)
        return "".join(f"{block}\n\n" for block in diagnostics.blocks(self._explain))

    def _is_new(self, rule: str | None, sentence: str, words: str) -> bool:
        if (rule, sentence, words) in self._said:
            return False
        if len(self._said) < MAX_REMEMBERED:
            self._said.add((rule, sentence, words))
        return True


class Diagnostics:
    """Draws one report. Without its conversation, a finding's own words stand in for the line they were on."""

    def __init__(self, report: Report, conversation: Conversation | None, style: Style) -> None:
        self._report, self._conversation, self._style = report, conversation or report.conversation, style

    def blocks(self, explain: bool = False) -> list[str]:
        """One block a fault, unchecked item and explained message, in the order of the messages."""
        report = self._report
        placed = [(first.message, self.finding(first, repeats)) for first, repeats in distinct_faults(report.findings)]
        placed += [(-1 if item.message is None else item.message, self._unchecked(item)) for item in report.unchecked]
        if explain:
            by_message: dict[int, list[Support]] = {}
            for support in report.supports:
                by_message.setdefault(support.message, []).append(support)
            placed += [(index, self._supports(index, supports)) for index, supports in by_message.items()]
        return [block for _, block in sorted(placed, key=lambda pair: pair[0])]

    def finding(self, finding: Finding, repeats: Sequence[Finding] = ()) -> str:
        details = finding.details
        lines = self._quote(finding.message, finding.span, finding.text, finding.severity, details.get("tool"))
        lines.append(_sentence(finding.summary))
        if (working := details.get("working")) and str(working) not in finding.summary:
            lines.append(self._labelled("working", _sentence(str(working))))
        if finding.source:
            lines += self._source(finding.source, (finding.text, details.get("expected"), details.get("source_key")))
        lines += self._lookalikes(details)
        if later := sorted({repeat.message for repeat in repeats} - {finding.message}):
            messages = "message" if len(later) == 1 else "messages"
            lines.append(self._labelled("repeated", f"{messages} {_listed(list(map(str, later)), len(later))}"))
        if finding.repeat_of not in (None, finding.message):
            lines.append(self._labelled("first said", f"message {finding.repeat_of}"))
        return self._block(finding.severity, finding.rule, finding.message, lines, finding.origin)

    def _unchecked(self, item: Unchecked) -> str:
        lines = self._quote(item.message, item.span, item.text, "unchecked")
        return self._block("unchecked", item.rule, item.message, [*lines, _sentence(item.reason)])

    def _supports(self, index: int, supports: list[Support]) -> str:
        lines = []
        for support in supports:
            lines.append(self._style.paint(keep_start(support.text, self._style.width - len(INDENT)), "strong"))
            why = [self._labelled("derived", _sentence(support.working))] if support.working else []
            why += self._source(support.source, (support.text,), 2 * len(INDENT)) if support.source else []
            lines += [INDENT + line for line in why]
        return self._block("supported", None, index, lines)

    def _block(
        self, kind: str, rule: str | None, index: int | None, lines: list[str], origin: Origin | None = None
    ) -> str:
        title = self._style.paint(f"{kind}[{printable(rule)}]" if rule else kind, kind)
        return "\n".join([f"{title}  {self._place(index, origin)}", *(INDENT + line for line in lines)])

    def _place(self, index: int | None, origin: Origin | None) -> str:
        message = self._message(index)
        whole = (self._conversation.origin if self._conversation else None) or Origin()
        origin = origin or (message.origin if message else None) or Origin()
        file, name = origin.file or whole.file, self._report.id
        # A conversation with no id of its own is already named after its file.
        parts = [name] if not file or name == file or name.startswith((f"{file}:", f"{file}#")) else [file, name]
        if index is not None:
            own_line = origin.line is not None and (origin.line != whole.line or index == 0) and origin != whole
            within = f" (span {origin.span_id})" if origin.span_id else f" (line {origin.line})" if own_line else ""
            parts.append(f"message {index}{within}")
        return " › ".join(map(_sentence, parts))

    def _message(self, index: int | None) -> Message | None:
        messages = self._conversation.messages if self._conversation else ()
        return messages[index] if index is not None and 0 <= index < len(messages) else None

    def _quote(self, index: int | None, span: Span | None, words: str, kind: str, tool: Any = None) -> list[str]:
        message = self._message(index)
        quoted = lines_under(message.text, span) if message and span else []
        if message and not span and words:
            quoted = _find_in_message(message, words, tool)
        quoted = quoted or lines_under(words, (0, len(words)))
        lines = []
        for line, part in quoted[:MAX_QUOTED_LINES]:
            before, inside, after = window(line, part, self._style.width - len(INDENT))
            lines.append(before + self._style.paint(inside, "strong") + after)
            lines.append(" " * cells(before) + self._style.paint("^" * max(cells(inside), 1), kind))
        return lines + self._more_lines(len(quoted))

    def _source(self, source: Source, sought: Iterable[Any], indent: int = len(INDENT)) -> list[str]:
        message = "context" if source.message is None else f"message {source.message}"
        place = ", ".join(_sentence(part) for part in (message, source.tool, source.path) if part)
        text = source.text
        span = next((span for value in sought if value is not None and (span := _find(text, str(value)))), None)
        quoted = lines_under(text, (0, len(text)))
        if span and len(quoted) > MAX_QUOTED_LINES:
            quoted = lines_under(text, span)
        words = text[span[0] : span[1]] if span else ""
        lines = []
        for line, _ in quoted[:MAX_QUOTED_LINES]:
            before, inside, after = window(line, _find(line, words) or (0, 0), self._style.width - indent - len(INDENT))
            lines.append(before + self._style.paint(inside, "strong") + after if inside else after.lstrip())
        return [self._labelled("source", place), *(INDENT + line for line in lines + self._more_lines(len(quoted)))]

    def _lookalikes(self, details: Mapping[str, Any]) -> Iterator[str]:
        asked, used = details.get("key"), details.get("source_key")
        given = details.get("lookalikes")
        lookalikes = [item for item in given if isinstance(item, Mapping)] if isinstance(given, list | tuple) else []
        if others := [item for item in lookalikes if item.get("key") != used]:
            known = details.get("lookalike_count")
            unlisted = max(known - len(lookalikes), 0) if isinstance(known, int) else 0
            names = [f"{_sentence(str(item.get('key')))} ({_sentence(str(item.get('distance')))})" for item in others]
            label = "other look-alikes" if len(others) < len(lookalikes) else "look-alikes"
            yield self._labelled(label, _listed(names, len(others) + unlisted))
        if not used and lookalikes:
            used = lookalikes[0].get("key")
        elif not details.get("differences"):
            return
        if isinstance(asked, str) and isinstance(used, str) and asked != used:
            yield self._labelled("differs", " vs ".join(self._mark_differences(asked, used)))

    def _mark_differences(self, asked: str, used: str) -> tuple[str, str]:
        from rapidfuzz.distance import Levenshtein

        # One key may be written with a `#` and the other without; that is not what tells them apart.
        if asked.startswith("#") != used.startswith("#"):
            asked, used = asked.removeprefix("#"), used.removeprefix("#")
        asked, used = asked[:MAX_SENTENCE_WIDTH], used[:MAX_SENTENCE_WIDTH]
        left = right = ""
        for step in Levenshtein.opcodes(asked, used):
            ours, theirs = (
                printable(asked[step.src_start : step.src_end]),
                printable(used[step.dest_start : step.dest_end]),
            )
            same = ours.casefold() == theirs.casefold() and asked.casefold() != used.casefold()
            left += ours if step.tag == "equal" or same else self._different(ours)
            right += theirs if step.tag == "equal" or same else self._different(theirs)
        return left, right

    def _different(self, characters: str) -> str:
        return self._style.paint(characters, "different") if self._style.colour or not characters else f"[{characters}]"

    def _labelled(self, label: str, text: str) -> str:
        return f"{self._style.paint(label + ':', 'faint')} {text}"

    def _more_lines(self, count: int) -> list[str]:
        hidden = count - MAX_QUOTED_LINES
        return [self._style.paint(f"… and {hidden} more", "faint")] if hidden > 0 else []


def _sentence(text: str) -> str:
    return keep_start(text, MAX_SENTENCE_WIDTH)


def _listed(names: list[str], total: int) -> str:
    shown = names[:MAX_LISTED]
    return ", ".join(shown) + (f" and {total - len(shown):,} more" if total > len(shown) else "")


def _find(text: str, words: str) -> Span | None:
    """Where `words` stand, by preference not inside a longer word or number."""
    start = first = text.find(words) if words else -1
    while start >= 0:
        end = start + len(words)
        if not (text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()):
            return start, end
        start = text.find(words, end)
    return (first, first + len(words)) if first >= 0 else None


def _find_in_message(message: Message, words: str, tool: Any) -> list[tuple[str, Span]]:
    """The call, or the line of a result, that holds a finding which has no span."""
    escaped = json.dumps(words, ensure_ascii=False)[1:-1]
    for call in sorted(message.calls, key=lambda call: call.name != tool):
        line = f"{call.name}({_arguments(call.arguments)})"
        opening = len(call.name)
        if span := _find(line[opening:], escaped) or _find(line[opening:], words):
            return [(line, (span[0] + opening, span[1] + opening))]
        if span := _find(line, words):
            return [(line, span)]
    span = _find(message.text, words)
    return lines_under(message.text, span) if span else []


def _arguments(arguments: Any) -> str:
    def written(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)

    if isinstance(arguments, Mapping):
        return ", ".join(f"{name}={written(value)}" for name, value in arguments.items())
    return arguments if isinstance(arguments, str) else "" if arguments is None else written(arguments)
