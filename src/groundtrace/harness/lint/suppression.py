"""`groundtrace: ignore[rule]` and `groundtrace: ignore-file[rule]`, in any kind of comment."""

import re
from collections.abc import Iterable

from groundtrace.harness.lint.prompt import Prompt, SourceText
from groundtrace.harness.lint.rules import MISSING_PERMISSION

MARKER = re.compile(r"groundtrace: ?ignore(?P<file>-file)?(?: ?\[(?P<rules>[^\]\n]{0,200})\])?(?![\w-])[^\n]*")
EVERY_RULE = "*"


def rules_of(marker: re.Match[str]) -> set[str]:
    return set(re.findall(r"\w+", marker["rules"] or "")) or {EVERY_RULE}


class Suppressions:
    def __init__(self, source: SourceText) -> None:
        self._source = source
        self._in_file: set[str] = set()
        self._by_line: dict[int, set[str]] = {}
        for marker in MARKER.finditer(source.text):
            rules = rules_of(marker)
            line, _ = source.line_and_column(marker.start())
            stands_alone = not re.search(r"\w", source.text[source.start_of(line) : marker.start()])
            if marker["file"]:
                self._in_file |= rules
            for covered in (line, line + 1) if stands_alone else (line,):
                self._by_line.setdefault(covered, set()).update(rules)

    def covers(self, rule: str, first: int, last: int, prompt: Prompt) -> bool:
        """Whether the finding between two places of the file is silenced."""
        stretches = [(first, last)]
        for start, end in prompt.stretches:
            if rule == MISSING_PERMISSION:
                # It is about the whole prompt, wherever it is shown.
                stretches.append((start, end))
            elif start <= first <= end and end - start < len(self._source.text):
                # A comment inside a string would go to the model, so one at either end counts for all of it.
                stretches += [(start, start), (end, end)]
        rules = self._in_file.union(*(rules for stretch in stretches for rules in self._within(*stretch)))
        return rule in rules or EVERY_RULE in rules

    def _within(self, start: int, end: int) -> Iterable[set[str]]:
        first, last = (self._source.line_and_column(place)[0] for place in (start, end))
        return (rules for line, rules in self._by_line.items() if first <= line <= last)
