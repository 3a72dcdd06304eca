"""What a reply asserts."""

from groundtrace.claims.layout import Clause, Line
from groundtrace.claims.mentions import Mention
from groundtrace.claims.reply import Reply
from groundtrace.claims.stance import UNREAL, Stance

__all__ = ["UNREAL", "Clause", "Line", "Mention", "Reply", "Stance"]
