"""One kind of value a file: how to find it in text, put it in normal form and compare it."""

from groundtrace.values.scan import scan
from groundtrace.values.value import KEY_KINDS, NUMERIC_KINDS, Kind, Value

__all__ = ["KEY_KINDS", "NUMERIC_KINDS", "Kind", "Value", "scan"]
