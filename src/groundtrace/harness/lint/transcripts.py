"""Lints the system messages of a log. A sentence that a thousand conversations share is one finding."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from groundtrace.conversation import Conversation
from groundtrace.errors import InputError
from groundtrace.harness.lint.findings import FileResult, LintFinding
from groundtrace.harness.lint.prompt import ESCAPE, WORD, blanked
from groundtrace.harness.lint.rules import Problem, is_foreign, problems_in
from groundtrace.harness.lint.suppression import EVERY_RULE, MARKER, rules_of

ANCHOR_WORDS = 12
# Some logs leave the system prompt out, and keep only facts such as "Working directory: /app".
FACT = re.compile(r"[\w ]{1,30}: \S+")


def lint_log(items: Iterable[Conversation | InputError], path: str) -> FileResult | None:
    """None if no model speaks in it: then it is a template or a settings file."""
    result, is_log = FileResult(), False
    found: dict[tuple[str, str], LintFinding] = {}
    distinct: set[int] = set()
    foreign: set[int] = set()
    for item in items:
        if isinstance(item, InputError):
            result.errors.append(item)
            continue
        is_log = is_log or any(message.role == "assistant" for message in item.messages)
        system = [message for message in item.messages if message.role == "system"]
        text = "\n\n".join(message.text for message in system)
        if all(map(FACT.fullmatch, filter(None, text.strip().split("\n")))):
            continue
        is_new = hash(text) not in distinct
        distinct.add(hash(text))
        if is_new and is_foreign(text):
            foreign.add(hash(text))
        if hash(text) in foreign:
            continue
        ignored = {rule for marker in MARKER.finditer(text) for rule in rules_of(marker)}
        origin = system[0].origin if system[0].origin and system[0].origin.line else item.origin
        for problem in _problems(text, bool(item.tools) or any(message.calls for message in item.messages)):
            words = text[problem.span[0] : problem.span[1]]
            if ignored & {problem.rule, EVERY_RULE}:
                result.suppressed += is_new
            elif (problem.rule, words) in found:
                found[problem.rule, words].occurrences += 1
            else:
                found[problem.rule, words] = LintFinding.of(problem, words, path, (origin and origin.line) or 1, 1)
    result.prompts, result.foreign, result.findings = len(distinct - foreign), len(foreign), list(found.values())
    return result if is_log else None


def locate(findings: list[LintFinding], lines: Iterator[str]) -> None:
    """Move each finding from where its message starts to where its words are, however often they were escaped."""
    waiting = sorted(findings, key=lambda finding: -finding.line)
    sought: list[tuple[re.Pattern[str], LintFinding]] = []
    for number, line in enumerate(lines, 1):
        while waiting and waiting[-1].line <= number:
            words = WORD.findall(waiting[-1].text)[:ANCHOR_WORDS]
            sought.append((re.compile(r"[^A-Za-z0-9]{1,40}".join(words)), waiting.pop()))
        if not (sought or waiting):
            return
        plain = blanked(ESCAPE, line) if sought else line
        for pattern, finding in list(sought):
            if match := pattern.search(plain):
                finding.line, finding.column = number, match.start() + 1
                sought.remove((pattern, finding))


@lru_cache(maxsize=256)
def _problems(text: str, has_tools: bool) -> list[Problem]:
    return problems_in(blanked(MARKER, text), has_tools=has_tools) or []
