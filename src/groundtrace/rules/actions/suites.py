"""What a reply says of a test run."""

import re

from groundtrace.claims import UNREAL, Clause, Reply, Stance
from groundtrace.claims.stance import plain

_TESTS_PASS = re.compile(
    r"\b(?:tests?|suite|specs)\b(?: \w+){0,4}? (?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?)\b"
    r"|\beverything (?:is green|passes)"
)
RAN_TESTS = re.compile(r"\b(?:ran|have (?:re-?)?run|re-?ran) (?:\w+ ){0,3}?(?:tests?|suite)\b")
_SOME_OF = re.compile(
    r"\d+ (?:out )?of|\d/\d|\b(?:other|remaining|rest|most|some|except|new|before|previously|these|those)\b"
)
_PURPOSE = re.compile(r"\b(?:to|until|sure|ensure|whether|so|not?|fail\w*)\b")
_FAILURE = re.compile(r"(?<!no )(?<!\b0 )(?<!without )(?<!the )(?<!previously )\bfail(?:s|ed|ing|ures?)?\b")


def claims_about_tests(reply: Reply) -> tuple[list[Clause], list[Clause]]:
    """The clauses that say that the tests pass, and those that say that they were run."""
    if reply.vocabulary.isdisjoint(("test", "tests", "suite", "specs")):
        return [], []
    clauses = [clause for clause in reply.clauses() if not clause.stance & (UNREAL | Stance.GENERAL)]
    ran = [
        clause
        for clause in clauses
        if RAN_TESTS.search(clause.plain) and not clause.stance and "you" not in clause.words
    ]
    return [clause for clause in clauses if _says_they_pass(clause)], ran


def _says_they_pass(clause: Clause) -> bool:
    match = _TESTS_PASS.search(clause.plain)
    return bool(match and not _SOME_OF.search(clause.plain) and not _PURPOSE.search(clause.plain, 0, match.end()))


def admits_failure(reply: Reply) -> bool:
    return bool(_FAILURE.search(plain(reply.prose)))
