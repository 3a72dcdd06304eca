"""Claims and evidence to findings: one file a rule."""

from groundtrace.rules.base import Rule, Turn
from groundtrace.rules.fabricated_result import FabricatedResult
from groundtrace.rules.invented_argument import InventedArgument
from groundtrace.rules.unsupported_value import UnsupportedValue

# One fault gives one finding: where several rules fit, the first of these reports it.
RULES: tuple[Rule, ...] = (
    FabricatedResult(),
    InventedArgument(),
    UnsupportedValue(),
)

__all__ = ["RULES", "Rule", "Turn"]
