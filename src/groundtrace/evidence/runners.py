"""What a test runner's or a build's output says."""

import re

from groundtrace.evidence.calls import Attempt
from groundtrace.evidence.model import Outcome

_COMMAND = re.compile(
    r"(?<![a-z])(?:py)?tests?(?![a-z])|unittest|jest|mocha|rspec|phpunit|\btox\b|\bnox\b|ctest|\bcheck\b|\bverify\b"
    r"|\bci\b",
    re.IGNORECASE,
)
_FAILURES = re.compile(
    r"^.{0,200}?(?:\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?|errors? in \d)|\b(?:failures|failed)[:=] ?[1-9]"
    r"|test result: FAILED|BUILD FAIL).{0,200}|^(?:FAILED|FAIL|--- FAIL)\b.{0,200}",
    re.MULTILINE,
)
_PASSES = re.compile(
    r"\b\d+ (?:tests? )?(?:passed|passing)|^Ran \d+ tests?|^ok +\S|^PASS\b|test result: ok|\b0 failures|Failures: 0"
    r"|tests passed",
    re.MULTILINE | re.IGNORECASE,
)
_TAIL = 4000


def failure_line(attempt: Attempt) -> str | None:
    """The line that says that tests failed, unless a later summary says that they pass."""
    text = _tail(attempt)
    failures = list(_FAILURES.finditer(text))
    if not failures:
        return None
    passes_later = re.search(r"^=* ?\d+ passed\b(?!.*fail)", text[failures[-1].end() :], re.MULTILINE)
    return None if passes_later else failures[-1][0].strip(" =")


def is_test_run(attempt: Attempt) -> bool:
    return bool(_PASSES.search(_tail(attempt)) or failure_line(attempt)) or _asks_for_tests(attempt)


def _asks_for_tests(attempt: Attempt) -> bool:
    if attempt.is_write and not attempt.name_stems & {"test"}:
        return False
    commands = [
        str(value)[:300] for name, value in attempt.arguments if name.lower() in ("command", "cmd", "script", "")
    ]
    is_reading = any(re.match(r"\s*(?:cat|ls|grep|rg|find|sed|head|tail|git)\b[^;&]*$", one) for one in commands)
    return not is_reading and bool(_COMMAND.search(" ".join([attempt.tool.replace("check", ""), *commands])))


def has_failed(attempt: Attempt) -> bool:
    return bool(failure_line(attempt)) or (attempt.outcome is Outcome.FAILED and not _PASSES.search(_tail(attempt)))


def _tail(attempt: Attempt) -> str:
    return attempt.result.text[-_TAIL:].replace("\\n", "\n") if attempt.result else ""
