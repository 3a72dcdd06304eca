"""Short ways to write pending claims in tests."""

from groundtrace.findings import Passage, PendingClaim, Source


def passage(text, path="line 1", tool="lookup", message=2):
    return Passage(text, Source(message, tool, path, text))


def claim(text, *evidence, start=0, question="", warnings=(), in_scope=()):
    passages = tuple(passage(item, f"[{n}]") if isinstance(item, str) else item for n, item in enumerate(evidence))
    return PendingClaim(3, (start, start + len(text)), text, question, tuple(in_scope), passages, tuple(warnings))
