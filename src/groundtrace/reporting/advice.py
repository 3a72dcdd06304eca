"""What only a whole run shows: a value that keeps recurring, and an ignore that does nothing."""

import re
from collections import Counter
from collections.abc import Iterator

from groundtrace.config import Settings
from groundtrace.config.dimensions import dimension_name
from groundtrace.findings import JUDGES_RULE, Report
from groundtrace.reporting.terminal import counted, keep_start

UNSOURCED_RULES = ("unsupported_value", "invented_argument")
LEAST_CONVERSATIONS = 5
# Agents invent the same round figure, such as "24 hours", again and again; a long number or an address, seldom.
LEAST_SHARE, LEAST_SHARE_IF_SPECIFIC = 0.1, 0.01
SPECIFIC = re.compile(r"[@/]|(?:\d\D*){5}")
VALUES_SHOWN = 3
MAX_VALUES = 20_000
QUOTE_WIDTH = 60


class RecurringValues:
    """A value that an agent gives in many conversations, with no source, is more likely told than invented."""

    def __init__(self) -> None:
        self._conversations = 0
        self._counts: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}

    def add(self, report: Report) -> None:
        self._conversations += 1
        unsourced = [
            one.text
            for one in report.findings
            if one.rule in UNSOURCED_RULES and one.severity != "note" and not one.source
        ]
        for value, spelling in {"".join(text.casefold().split()): text for text in unsourced}.items():
            self._counts[value] += 1
            self._spellings.setdefault(value, spelling)
        if len(self._counts) > MAX_VALUES:
            # A value that is frequent enough to be shown is never among the rarer half for long.
            self._counts = Counter(dict(self._counts.most_common(MAX_VALUES // 2)))
            self._spellings = {value: self._spellings[value] for value in self._counts}

    def advice(self) -> list[str]:
        recurring = [(value, count) for value, count in self._counts.most_common() if self._recurs(value, count)]
        if not recurring:
            return []
        lines = [
            f'"{keep_start(self._spellings[value], QUOTE_WIDTH)}" has no source in {counted(count, "conversation")}.'
            for value, count in recurring[:VALUES_SHOWN]
        ]
        if rest := recurring[VALUES_SHOWN:]:
            lines.append(f"… and {len(rest):,} more.")
        return [
            *lines,
            "A value that recurs like this probably comes from a prompt that the log lacks.",
            "Save that prompt to a file, and check again with: --context prompt.txt",
        ]

    def _recurs(self, value: str, count: int) -> bool:
        share = LEAST_SHARE_IF_SPECIFIC if SPECIFIC.search(value) else LEAST_SHARE
        return count >= max(LEAST_CONVERSATIONS, share * self._conversations)


class IdleIgnores:
    def __init__(self, settings: Settings, judged: bool) -> None:
        ignores = enumerate(settings.ignore)
        self._idle = {place: ignore for place, ignore in ignores if judged or ignore.rule != JUDGES_RULE}
        self._dimensions: set[str] = set()
        self._saw_unsupported_value = False

    def add(self, report: Report) -> None:
        if self._idle:
            for place in report.ignores_used:
                self._idle.pop(place, None)
            self._dimensions.update(report.dimensions)
            self._saw_unsupported_value |= any(finding.rule == "unsupported_value" for finding in report.findings)

    def advice(self) -> Iterator[str]:
        for place, ignore in self._idle.items():
            line = f'note: ignore {place + 1} ("{keep_start(ignore.reason, QUOTE_WIDTH)}") matched nothing.'
            meant_for_values = ignore.rule == "unsupported_value" or (not ignore.rule and self._saw_unsupported_value)
            if missing := [name for name in map(dimension_name, ignore.dimensions) if name not in self._dimensions]:
                line += f" No conversation has the dimension {missing[0]}."
            elif ignore.tool and meant_for_values:
                line += " An unsupported value comes from no tool; use `pattern` or `field` in place of `tool`."
            yield line
