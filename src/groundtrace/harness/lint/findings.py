"""What the lint returns."""

from dataclasses import dataclass, field

from msgspec import Struct

from groundtrace.errors import InputError
from groundtrace.harness.lint.rules import Problem

LINT_SCHEMA = 1


class LintFinding(Struct, kw_only=True):
    schema: int = LINT_SCHEMA
    rule: str
    severity: str = "warning"
    path: str
    line: int
    column: int
    text: str
    summary: str
    suggestion: str
    """What to write in place of `text`."""
    occurrences: int = 1
    """In a log: how many conversations have it."""

    @classmethod
    def of(cls, problem: Problem, text: str, path: str, line: int, column: int) -> "LintFinding":
        rule, _, summary, suggestion = problem
        return cls(rule=rule, path=path, line=line, column=column, text=text, summary=summary, suggestion=suggestion)


@dataclass
class FileResult:
    prompts: int = 0
    suppressed: int = 0
    foreign: int = 0
    """Prompts in another language than English, which the lint cannot read."""
    findings: list[LintFinding] = field(default_factory=list)
    errors: list[InputError] = field(default_factory=list)
