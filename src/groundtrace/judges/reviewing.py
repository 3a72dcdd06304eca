"""A judge's rulings, folded into a report."""

from collections.abc import Sequence
from dataclasses import asdict

from msgspec.structs import replace

from groundtrace.findings import JUDGES_RULE, Finding, PendingClaim, Report, Span, Unchecked, overlap
from groundtrace.judges.base import Judge
from groundtrace.judges.known_answers import Fitness
from groundtrace.judges.marks import from_judge, lowered
from groundtrace.judges.replies import Usage


def review(judge: Judge, report: Report, pending: Sequence[PendingClaim]) -> Report:
    """`report` with the judge's findings added, and the warnings that it refuted lowered to notes.

    Errors are never touched. New findings have no fingerprint or origin yet.
    """
    if not pending:
        return report
    usage = Usage()
    fitness = judge.fitness(usage)
    findings, unchecked = list(report.findings), list(report.unchecked)
    for claim, rulings in zip(pending, judge.rule(pending, usage), strict=True):
        if judge.lowers_warnings and fitness.passed and all(ruling.verdict == "supported" for ruling in rulings):
            why = rulings[0]
            findings = [
                lowered(f, judge.name, why.reason, why.source, why.details) if _is_warning_on(claim, f) else f
                for f in findings
            ]
        for ruling in rulings:
            span = ruling.span or claim.span
            text = claim.text[span[0] - claim.span[0] : span[1] - claim.span[0]]
            if ruling.verdict == "unchecked":
                unchecked.append(
                    Unchecked(f"judge {judge.name}: {ruling.reason}", claim.message, JUDGES_RULE, span, text)
                )
            elif ruling.objects and not any(_reports(finding, claim.message, span) for finding in findings):
                details = {"verdict": ruling.verdict, **ruling.details}
                new = Finding(
                    JUDGES_RULE, "warning", claim.message, span, text, ruling.reason, "", ruling.source, details
                )
                findings.append(from_judge(new, judge.name, fitness.passed))
    findings.sort(key=lambda finding: finding.message)
    judged = replace(report, findings=tuple(findings), unchecked=tuple(unchecked))
    return signed(judged, judge, fitness, usage, claims=len(pending))


def signed(report: Report, judge: Judge, fitness: Fitness, usage: Usage, **counts: int) -> Report:
    """`report` with who judged it, at what cost, and whether that judge can be trusted."""
    doubts = () if fitness.passed else (Unchecked(_unfit(judge, fitness), rule=JUDGES_RULE),)
    about = {"name": judge.name, **counts, **asdict(usage), "known_answers": fitness.to_dict()}
    return replace(report, unchecked=(*doubts, *report.unchecked), judge=about)


def _unfit(judge: Judge, fitness: Fitness) -> str:
    if not fitness.answered:
        return f"judge {judge.name} answered none of {fitness.total} known-answer items: {fitness.failure}"
    missing = fitness.total - fitness.answered
    cause = f" ({missing} got no usable answer: {fitness.failure})" if missing else ""
    return (
        f"judge {judge.name} is unfit: it got {fitness.right} of {fitness.total} known-answer items right{cause}. "
        "It lowers no warning, and its verdicts should not be trusted; use a stronger model"
    )


def _is_warning_on(claim: PendingClaim, finding: Finding) -> bool:
    place = (finding.rule, finding.message, finding.span)
    return finding.severity == "warning" and any(place == (w.rule, w.message, w.span) for w in claim.warnings)


def _reports(finding: Finding, message: int, span: Span) -> bool:
    """One fault gives one finding: the judge adds none where a rule has spoken."""
    if finding.severity == "note" or finding.message != message or finding.span is None:
        return False
    return overlap(finding.span, span)
