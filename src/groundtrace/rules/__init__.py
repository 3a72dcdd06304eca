"""Verdicts to findings: one file a rule."""

from groundtrace.rules.base import Rule
from groundtrace.rules.contradicted_value import ContradictedValue
from groundtrace.rules.fabricated_result import FabricatedResult
from groundtrace.rules.false_absence import FalseAbsence
from groundtrace.rules.interference_risk import InterferenceRisk
from groundtrace.rules.invalid_call import InvalidCall
from groundtrace.rules.invented_argument import InventedArgument
from groundtrace.rules.no_data_claim import NoDataClaim
from groundtrace.rules.partial_as_whole import PartialAsWhole
from groundtrace.rules.phantom_action import PhantomAction
from groundtrace.rules.stale_recall import StaleRecall
from groundtrace.rules.turn import Turn
from groundtrace.rules.unsupported_value import UnsupportedValue
from groundtrace.rules.wrong_arithmetic import WrongArithmetic
from groundtrace.rules.wrong_record import WrongRecord

# One fault gives one finding: where several rules fit, the first of these reports it.
RULES: tuple[Rule, ...] = (
    FabricatedResult(),
    PhantomAction(),
    WrongRecord(),
    InterferenceRisk(),
    NoDataClaim(),
    FalseAbsence(),
    ContradictedValue(),
    WrongArithmetic(),
    InventedArgument(),
    InvalidCall(),
    PartialAsWhole(),
    UnsupportedValue(),
    StaleRecall(),
)

__all__ = ["RULES", "Rule", "Turn"]
