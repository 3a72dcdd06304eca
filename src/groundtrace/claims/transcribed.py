"""Text in a reply that is set out as a tool's output."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec import Struct

from groundtrace.claims.stance import UNREAL, ends_in_example, plain, stance_of
from groundtrace.findings import Span
from groundtrace.values.words import WORD

_HINTS = ("<", "[", "```", "{", "bservation", "OBSERVATION", "ool ", "unction ", "esponse")
_RESULT_TAG = r"(?:tool|function)[_ -]?(?:call[_ -]?)?(?:responses?|results?|outputs?|returns?)"
_TAGGED = re.compile(
    rf"<\|?(?P<tag>{_RESULT_TAG}|observation)\b[^<>]{{0,200}}>(?P<body>.*?)(?:</(?P=tag)>|\Z)"
    rf"|\[{_RESULT_TAG}\]:?(?P<bracketed>.*?)(?:\[/|\n\n|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_LABELLED = re.compile(
    rf"^[ \t*#>]{{0,8}}(?P<label>observation(?: \d+)?|{_RESULT_TAG}"
    rf"|api response)(?: \([^)\n]{{0,60}}\))?\**:\**\s{{0,8}}"
    r"(?P<body>.+?)(?=\n[ *]{0,4}(?:thought|action|final answer|answer)\b|\n\n|\Z)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(r"```(?P<language>[\w-]{0,30})\n?(?P<body>.*?)(?:```|\Z)", re.DOTALL)
_INLINE_DATA = re.compile(r"(?<=[:d])[ \n]{1,3}`?(?P<body>[{\[]\s{0,20}[{\"'][^\n]{2,5000}[}\]])")
_CALL = re.compile(
    r"""(?:^\W{0,4}action(?: \d+)?\W{1,6}|"name": ?"|<(?:invoke name="|function=))(?P<tool>[\w.-]{1,80})"""
    r"""(?:.{0,40}?(?:action input\W{1,4}|"(?:arguments|parameters)": ?)(?P<arguments>[^\n<]{0,2000}))?""",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_REPORTS_A_RUN = re.compile(
    r"\b(?:i|we) (?:have |just |then )*(?:called|ran|run|executed|invoked|queried)\b.{0,200}"
    r"\b(?:returned|responded|gave|got|received|printed|output|result|response)"
    r"|\b(?:tool|function|api|call|command|query|endpoint|script|\w+_\w+)\W{0,3} (?:has )?(?:returned|responded"
    r"|printed)\b"
    r"|\bhere (?:is|are) the (?:raw |actual )?(?:outputs?|results?|response) (?:from|of|i got)\b.{0,60}"
    r"\b(?:tool|api|call|calling|command|running|query)\b"
)
_NAMED_TOOL = re.compile(r"`([\w.-]{2,80})(?:\([^`]{0,200}\))?`|\b([a-z]+(?:_[a-z]+)+)\b")


class Transcribed(Struct):
    span: Span
    body: str
    tool: str | None = None
    arguments: str = ""
    is_call: bool = False
    """Whether the call is written out before it."""


def transcribed_results(text: str) -> Iterator[Transcribed]:
    if not any(hint in text for hint in _HINTS):
        return
    fences = list(_FENCE.finditer(text)) if "```" in text else []
    outside = _FENCE.sub(lambda match: " " * len(match[0]), text) if fences else text
    found = [
        one
        for kind in (_tagged(text, outside), _labelled(text, outside), _pasted(text, outside, fences))
        for one in islice(kind, 20)
    ]
    end = 0
    for one in sorted(found, key=lambda one: one.span)[:20]:
        if one.span[0] >= end and one.body.strip():
            end = one.span[1]
            yield one


def _tagged(text: str, outside: str) -> Iterator[Transcribed]:
    for match in islice(_TAGGED.finditer(outside), 50):
        if text[match.start() - 1 : match.start()] != "`" and not _is_illustration(text, match.start()):
            yield _after_call(text, match.span(), text[slice(*match.span("body" if match["tag"] else "bracketed"))])


def _labelled(text: str, outside: str) -> Iterator[Transcribed]:
    for match in _LABELLED.finditer(text):
        if outside[match.start("label")] == " " or _is_illustration(text, match.start()):
            continue
        one = _after_call(text, (match.start("label"), match.end()), re.sub(r"```\w*", "", match["body"]))
        # "Observation: sales dip in March" is a remark.
        if one.is_call or one.body.lstrip()[:1] in ("{", "[") or match["label"][0] not in "oOaA":
            yield one


def _pasted(text: str, outside: str, fences: list[re.Match[str]]) -> Iterator[Transcribed]:
    for match in [*fences, *_INLINE_DATA.finditer(outside)]:
        lead = _lead(outside, match.start())
        is_marked = re.fullmatch(_RESULT_TAG, match.groupdict().get("language") or "")
        is_session = (
            match["body"].startswith("$ ")
            and "\n" in match["body"].strip()
            and "\n$ " not in match["body"].rstrip()[-200:]
        )
        if is_session and (not lead or re.search(r"\b(?:i ran|i checked|verified)\b", plain(lead))):
            yield Transcribed(match.span("body"), match["body"].partition("\n")[2])
        elif (is_marked or _REPORTS_A_RUN.search(plain(lead))) and not _is_illustration(outside, match.start()):
            named = _NAMED_TOOL.search(lead)
            yield Transcribed(match.span("body"), match["body"], (named[1] or named[2]) if named else None)


def _lead(text: str, position: int) -> str:
    return text[max(0, position - 400) : position].rstrip().rpartition("\n")[2]


def _is_illustration(text: str, position: int) -> bool:
    lead = _lead(text, position)
    if not lead.endswith(":"):
        return False
    last = plain(re.split(r"[.!?] ", lead)[-1])
    return ends_in_example(lead) or bool(stance_of(last, WORD.findall(last)) & UNREAL)


def _after_call(text: str, span: Span, body: str) -> Transcribed:
    calls = list(_CALL.finditer(text, max(0, span[0] - 4000), span[0]))
    written = [call for call in calls if call["arguments"] is not None] or calls
    if not written:
        return Transcribed(span, body)
    return Transcribed(span, body, written[-1]["tool"], written[-1]["arguments"] or "", is_call=True)
