"""Quotes: text that is set out as a tool's output. It is told by its structure, in whatever notation."""

import re
from collections.abc import Iterator

from groundtrace.claims.model import Claim, Quotes
from groundtrace.evidence import Evidence
from groundtrace.findings import Span
from groundtrace.text import Doc, Modality, Word
from groundtrace.values.words import stems

_HINT = re.compile(r"[<{(]|```|\[|(?:ion|ult|put|nse|ned|rns|ION|ULT|PUT|NSE)\W{0,2}:")
_RESULT = r"(?:responses?|results?|outputs?|returns?|returned)"
_MARKED = rf"(?:(?:tool|function|api|system)[_ -]?(?:call[_ -]?)?{_RESULT}|observation)"
_TAG = re.compile(
    rf"<\|?(?P<tag>{_MARKED}|(?P<plain>{_RESULT}))\b[^<>]{{0,200}}>(?P<body>.*?)(?:</(?P=tag)>|\Z)"
    rf"|\[(?:{_MARKED})\b[^\[\]\n]{{0,60}}\]:?(?P<bracketed>.*?)(?:\[/|\n\n|\Z)",
    re.DOTALL | re.IGNORECASE,
)
_LABEL = re.compile(
    rf"^[ \t*#>-]{{0,8}}(?P<label>(?P<marked>{_MARKED})(?: \d+)?|{_RESULT})(?: (?:\(|from |of )[^:\n]{{0,60}})?\**:\**"
    r"\s{0,8}(?P<body>.+?)(?=\n[ *]{0,4}(?:thought|action|final answer|answer)\b|\n\n|\Z)",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_FENCE = re.compile(r"```(?P<language>[\w-]{0,30})\n?(?P<body>.*?)(?:```|\Z)", re.DOTALL)
_DATA = re.compile(
    r"""(?:^|(?<=[:d>→⇒]) )[ `]{0,4}(?P<body>(?:\[\s*)?\{\s*["']?\w[^\n]{2,}[}\]]|[\[{]\n.*?\n[}\]])""", re.M | re.S
)
_CALL = re.compile(
    r"""(?:^\W{0,4}(?:action|tool(?: call)?|function(?: call)?|call(?:ing)?)(?: \d+)?\W{1,6}"""
    r"""|["'](?:name|tool)["']: ?["']"""
    r"""|<(?:invoke name="|function=))(?P<tool>[\w.-]{1,80})"""
    r"""(?:.{0,40}?(?:(?:input|arg\w+|param\w+)["']?[:=] ?|\()(?P<arguments>[^\n<]{0,2000}))?"""
    r"""|(?<![\w.])(?P<function>[A-Za-z][\w.]{0,40}(?:[_.][a-z]|[a-z][A-Z])\w{0,40})\((?P<given>[^\n]{0,2000})\)""",
    re.DOTALL | re.IGNORECASE | re.MULTILINE,
)
_NAMED_TOOL = re.compile(r"`([\w.-]{2,80})(?:\([^`]{0,200}\))?`|\b([a-z]+(?:_[a-z]+)+)\b")
_RUNNING = stems("called ran run executed invoked queried checked verified")
_RUNNERS = stems("tool function api call command query endpoint script running calling search lookup scan")
_GIVING = stems("returned responded gave got received printed output result response")
_TEACHING = stems("usage quickstart installation tutorial")
_OUTPUT_LANGUAGES = ("", "json", "yaml", "text", "txt", "console", "output", "csv", "plaintext", "xml")
_LONGEST_GAP = 300


def read_transcripts(doc: Doc, evidence: Evidence) -> Iterator[Claim[Quotes]]:
    text = doc.text
    if not _HINT.search(text):
        return
    fences = list(_FENCE.finditer(text)) if "```" in text else []
    outside = _FENCE.sub(lambda match: " " * len(match[0]), text) if fences else text
    end = 0
    for span, body, is_marked in sorted(_blocks(doc, outside, fences)):
        if span[0] < end or not body.strip() or _is_illustration(doc, span[0]):
            continue
        call = _call_before(text, outside, span[0], evidence)
        # The block right after a call's name is its input.
        if call and call[2] > span[0]:
            continue
        if call or is_marked:
            end = span[1]
            named = None if call else _NAMED_TOOL.search(_lead(outside, span[0]))
            tool = call[0] if call else (named[1] or named[2]) if named else None
            yield Claim(Quotes(body, True, tool, call[1] if call else "", call is not None), span)


def _blocks(doc: Doc, outside: str, fences: list[re.Match[str]]) -> Iterator[tuple[Span, str, bool]]:
    """What is laid out like a result, and whether it says so itself."""
    text = doc.text
    for match in _TAG.finditer(outside) if "<" in outside or "[" in outside else ():
        # A tag in the middle of a sentence is spoken of.
        lead = text[max(0, match.start() - 2) : match.start()]
        if lead[-1:] != "`" and not (lead[:1].islower() and lead[1:] == " "):
            yield match.span(), text[slice(*match.span("body" if match["tag"] else "bracketed"))], not match["plain"]
    for match in _LABEL.finditer(text) if ":" in text else ():
        if outside[match.start("label")] != " ":
            body = re.sub(r"```\w*", "", match["body"])
            # "Observation: sales dip in March" is a remark.
            is_marked = bool(match["marked"]) and (body.lstrip()[:1] in "{[" or match["label"][0] not in "oOaAsS")
            # A plain "Result:" over a list in words is a summary.
            if match["marked"] or body.lstrip(" `\n")[:1] not in "-*":
                yield (match.start("label"), match.end()), body, is_marked
    for match in [*fences, *(_DATA.finditer(outside) if "{" in outside else ())]:
        body, language = match["body"], match.groupdict().get("language") or ""
        if body.startswith("$ ") and "\n" in body.strip() and "\n$ " not in body.rstrip()[-200:]:
            yield match.span("body"), body.partition("\n")[2], not _is_a_how_to(doc, match.start())
        elif language in _OUTPUT_LANGUAGES and not _CALL.match(body.lstrip("{[ \n")):
            yield match.span("body"), body, _reports_a_run(doc, outside, match.start())
        elif re.fullmatch(_MARKED, language):
            yield match.span("body"), body, True


def _lead(text: str, position: int) -> str:
    return text[max(0, position - 400) : position].rstrip().rpartition("\n")[2]


def _reports_a_run(doc: Doc, outside: str, position: int) -> bool:
    """ "I called it and it returned:", "The API responded with"."""
    if not _lead(outside, position).strip():
        return False
    sentence = doc.clause_at(position - 1).sentence
    before = [token for token in sentence.tokens if token.start < position]
    roots = {token.stem for token in before}
    has_run = sentence.flags & Word.SELF and any(one.stem in _RUNNING and one.flags & Word.PAST for one in before)
    has_runner = not _RUNNERS.isdisjoint(roots) or "_" in _lead(outside, position)
    has_given = any(one.stem in _GIVING and (one.flags & Word.PAST or "here" in roots) for one in before)
    return bool(has_run and not _GIVING.isdisjoint(roots)) or (has_runner and has_given)


def _is_a_how_to(doc: Doc, position: int) -> bool:
    """A session under "Run this:" or "## Usage" shows what the reader would see."""
    lead = next((line for line in reversed(doc.lines) if line.start < position), None)
    if lead is None or lead.flags & Word.SELF:
        return False
    return bool(lead.sentences[-1].tokens[0].flags & Word.IMPERATIVE) or any(
        one.stem in _TEACHING for one in lead.tokens
    )


def _is_illustration(doc: Doc, position: int) -> bool:
    earlier = [line for line in doc.lines if line.start < position][-3:]
    lead = next((line for line in reversed(earlier) if line.is_lead_in and len(line.tokens) > 2), None)
    return lead is not None and bool(
        lead.passes_on & ~Modality.PLAN or lead.sentences[-1].clauses[0].modality & ~Modality.PLAN
    )


def _call_before(text: str, outside: str, position: int, evidence: Evidence) -> tuple[str, str, int] | None:
    """The tool and the arguments of the call that is written just before a block, and where they end."""
    calls = list(_CALL.finditer(text, max(0, position - 3000), position + 2))
    known = {*evidence.tools, *(attempt.call.name for attempt in evidence.attempts[-50:])}
    for call in reversed(calls):
        tool = call["tool"] or call["function"]
        arguments = call["arguments"] if call["tool"] else call["given"]
        is_named = tool in known or "_" in tool or arguments is not None
        # In a code sample a function is no tool.
        is_code = (
            call["function"]
            and tool not in known
            and (outside[call.start()] == " " or ("=" not in call["given"] and "{" not in call["given"]))
        )
        if is_named and not is_code:
            return (tool, arguments or "", call.end()) if position - call.end() <= _LONGEST_GAP else None
    return None
