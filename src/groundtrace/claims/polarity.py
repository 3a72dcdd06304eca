"""Whether a sentence says that something has a property, or that it lacks it."""

import re

from groundtrace.claims.layout import Clause
from groundtrace.claims.stance import Stance, plain
from groundtrace.findings import Span

_VERB = r"(?:(?:offer|provide|accept|take|feature|allow|include|support|serve|boast|come)s?|has|have|is|are|does|do)"
# The last of these before a property governs it. A verb right after a negation belongs to it.
_GOVERNOR = re.compile(
    rf"\b(?:(?P<negation>no|not(?! only)|never|without|lacks?|lacking|neither|nor|cannot|non"
    rf"|absence)\b(?: (?:\w+ly )?(?:{_VERB}|seem to \w+))?"
    rf"|(?<!or ){_VERB}|but|with(?= an?\b))\b|;"
)
_AS_SUBJECT = re.compile(
    r"(?P<rest>(?:,? (?:and |or )?[\w-]+){0,6}?) (?:is|are|was|were|has been|have been) (?:\w+ly |also |still |now "
    r"|turned "
    r"|switched )?"
    r"(?P<negation>not|a no|no longer|unavailable|off|disabled|prohibited)?\b"
)
_AS_LABEL = re.compile(
    r"[\w ]{0,16}[:=|] *(?:no|false|none|not|off|disabled|unavailable|❌)|-free\b| (?:no|false)\b(?! [a-z])"
)
_NEW_STATEMENT = re.compile(r"\b(?:but|while|although|though|which|that|it|its|the|they|there)\b|, and \w")
_PIECE_BREAK = re.compile(r"[,;:()] *(?:and |or )?| (?:and|but|or|as well as) | (?=with )")


def is_affirmed(clause: Clause, span: Span) -> bool:
    sentence = clause.sentence
    line = sentence.line
    before = plain(line.prose[sentence.start : span[0]][-300:] + "x")[:-1]
    after = plain("x" + line.prose[span[1] : sentence.end][:200])[1:]
    if _AS_LABEL.match(after):
        return False
    governors = list(_GOVERNOR.finditer(before))
    governor = governors[-1] if governors else None
    subject = _AS_SUBJECT.match(after)
    # After a comma or "and" it may be the subject of a verb of its own.
    is_free = (
        governor is None
        or governor[0] in ("but", ";")
        or re.search(r"(?:,|\band) (?:\w+ ){0,2}$", before[governor.end() :])
    )
    if (
        subject
        and is_free
        and not _NEW_STATEMENT.search(subject["rest"] if governor else subject["rest"].replace(", and", ""))
    ):
        starts_with_no = (
            governor is not None
            and governor["negation"] in ("no", "neither")
            and not before[: governor.start()].strip()
        )
        return not subject["negation"] and not starts_with_no
    if governor:
        return not governor["negation"]
    lead = line.parent if line.is_item and line.parent and line.parent.text.endswith(":") else None
    return not (lead and lead.sentences[-1].clauses[-1].own_stance & Stance.DENIAL)


def phrase_around(clause: Clause, span: Span) -> Span:
    """The part of a clause that states one property: one member of a list, or the whole of a short clause."""
    prose = clause.sentence.line.prose
    start, end = clause.span
    for match in _PIECE_BREAK.finditer(prose, start, end):
        if match.end() <= span[0]:
            start = match.end()
        elif match.start() >= span[1] and match[0][0] != ":":
            end = match.start()
            break
    return (start, end) if end - start <= 100 and start <= span[0] and span[1] <= end else span
