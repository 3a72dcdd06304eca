"""Claims and evidence to findings: one file a rule."""

from groundtrace.rules.base import Rule, Turn

# One fault gives one finding: where several rules fit, the first of these reports it.
RULES: tuple[Rule, ...] = ()

__all__ = ["RULES", "Rule", "Turn"]
