"""JUnit XML, which CI servers show as test results."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

from groundtrace.findings import Report
from groundtrace.reporting.terminal import counted, printable
from groundtrace.reporting.text import render_report
from groundtrace.reporting.totals import FailOn, Totals

Outcome = Literal["failure", "error", "skipped"]
COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class Case(NamedTuple):
    group: str
    name: str
    outcome: Outcome | None = None
    message: str = ""
    details: Sequence[str] = ()
    output: Sequence[str] = ()


def junit_xml(name: str, suites: Mapping[str, Iterable[Case]]) -> str:
    """In ASCII, so that it is the UTF-8 that it says it is under any encoding of stdout."""
    root, whole = ElementTree.Element("testsuites", name=_safe(name)), Counter[str | None]()
    for title, cases in suites.items():
        suite, outcomes = ElementTree.SubElement(root, "testsuite", name=_safe(title)), Counter[str | None]()
        for case in cases:
            outcomes[case.outcome] += 1
            test = ElementTree.SubElement(suite, "testcase", classname=_safe(case.group), name=_safe(case.name))
            if case.outcome:
                ElementTree.SubElement(test, case.outcome, message=_safe(case.message)).text = _safe(*case.details)
            if case.output:
                ElementTree.SubElement(test, "system-out").text = _safe(*case.output)
        _set_counts(suite, outcomes)
        whole += outcomes
    _set_counts(root, whole)
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root).decode()}\n'


def _set_counts(element: ElementTree.Element, outcomes: Counter[str | None]) -> None:
    element.attrib |= {"tests": str(outcomes.total())} | {name: str(outcomes[tag]) for name, tag in COUNTED.items()}


def _safe(*lines: str) -> str:
    # XML cannot hold these two characters, and `printable` leaves them.
    return "\n".join(map(printable, lines)).translate({0xFFFE: "\ufffd", 0xFFFF: "\ufffd"})


def conversation_cases(reports: Iterable[Report], totals: Totals, fail_on: FailOn) -> Iterator[Case]:
    """A case for each conversation, and one for input that could not be read, which `totals` knows by the end."""
    for report in reports:
        group = ".".join(filter(None, ["groundtrace", report.dimensions.get("agent")]))
        outcome, message = _outcome(report, fail_on)
        lines = render_report(report).splitlines()
        yield Case(group, report.id, outcome, message, lines) if outcome else Case(group, report.id, output=lines)
    if trouble := totals.input_trouble():
        yield Case("groundtrace", "reading the input", "error", trouble)


def _outcome(report: Report, fail_on: FailOn) -> tuple[Outcome | None, str]:
    if crash := next((item for item in report.unchecked if item.crashed), None):
        return "error", crash.reason
    # `--fail-on never` spares the exit status only: it is for letting the CI server judge this file.
    failing = ("error",) if fail_on == "error" else ("error", "warning")
    if faults := [finding for finding in report.findings if finding.severity in failing]:
        first = min(faults, key=lambda finding: finding.severity != "error")
        more = f" (and {counted(len(faults) - 1, 'more finding')})" if len(faults) > 1 else ""
        return "failure", f"{first.rule}: {first.text}: {first.summary}{more}"
    if report.unchecked:
        return "failure" if fail_on == "unchecked" else "skipped", f"could not check: {report.unchecked[0].reason}"
    return None, ""
