"""Signs that the model saw more than the log holds."""

import re

from groundtrace.conversation import Message, Origin, ToolCall

NOT_RECORDED = "not recorded"
TRUNCATED = "truncated"
REDACTED = "redacted"
ENCRYPTED = "encrypted"
COMPACTED = "earlier turns were compacted away"
HELD_ON_SERVER = "earlier turns are held on the provider's server"
RESULT_ON_SERVER = "the result is held on the provider's server"
CITED = "the sources that the reply cites are held on the provider's server"
STORED_PROMPT = "the stored prompt is held on the provider's server"
CUT_ARGUMENTS = "a call's arguments are truncated"
UNREADABLE_LINE = "a line could not be read"
UNKNOWN_PART = "a part of type"

_CUT = r"(?:truncated|omitted|clipped|elided)"
_CUT_MARK = re.compile(
    rf"[\[<][^\[\]<>\n\"']{{0,60}}\b{_CUT}\b[^\[\]<>\n\"']{{0,160}}[\]>]"
    rf"|(?:\.\.\.|…) ?\(?(?:[\w,]{{1,12}} ){{0,3}}{_CUT}\b"
    rf"|\(\s?(?:[\w,]{{1,12}} ){{0,3}}truncated\b"
    rf"|\b(?:output|content|response|results?) (?:(?:was|is|are|has been) )?truncated\b(?![\"']?\s?[:=] ?false)"
    r"|<persisted-output>|\[Old tool result content cleared\]",
    re.IGNORECASE,
)
_REDACTION_MARK = re.compile(
    r"(?:__|[\[<*])(?:redacted|scrubbed|masked)(?:__|\b[^\[\]<>\n]{0,60}[\]>*]|_\w{1,30}[\]>])", re.I
)
_FILE_AS_TEXT = re.compile(r'"?(?:data:[\w.+/-]{1,100};base64,|%PDF-\d|JVBERi0)')
# As `to_text` writes a live object's bytes.
_BYTES = re.compile(r'"<\d+ bytes>"')
_CUT_WORDS = ("truncated", "omitted", "clipped", "elided", "<persisted-output>", "content cleared]")
_REDACTION_WORDS = ("redacted", "scrubbed", "masked")
_AROUND = 200


def marked_gap(text: str) -> str | None:
    """The gap that a logger or a tool marked in a result, as in `… [812 lines truncated]` or `__REDACTED__`."""
    if _FILE_AS_TEXT.match(text) or (" bytes>" in text and _BYTES.search(text)):
        return "an attached file"
    lowered = text.lower()
    if _is_marked(lowered, _CUT_WORDS, _CUT_MARK):
        return TRUNCATED
    return REDACTED if _is_marked(lowered, _REDACTION_WORDS, _REDACTION_MARK) else None


def prompt_gap(text: str) -> str | None:
    """Only at its end, for instructions often speak of such marks."""
    tail = text[-_AROUND:].rstrip(". …\n")
    if not tail.endswith(("]", ">", ")", "__")):
        return None
    for mark, gap in ((_CUT_MARK, TRUNCATED), (_REDACTION_MARK, REDACTED)):
        if any(match.end() >= len(tail) - 1 for match in mark.finditer(tail)):
            return gap
    return None


def _is_marked(text: str, words: tuple[str, ...], mark: re.Pattern[str]) -> bool:
    for word in words:
        position = text.find(word)
        while position >= 0:
            if mark.search(text, max(position - _AROUND, 0), position + 2 * _AROUND):
                return True
            position = text.find(word, position + _AROUND)
    return False


def missing(why: str, origin: Origin | None = None) -> Message:
    """Stands for evidence of which the log holds nothing."""
    return Message("context", gap=why, origin=origin)


def unknown_part(kind: str, origin: Origin | None = None) -> Message:
    return missing(f"{UNKNOWN_PART} {kind[:40]}", origin)


def unrecorded_result(call: ToolCall, origin: Origin | None = None) -> Message:
    """Answers a call that ran, in a log that leaves its result out."""
    return Message("context", call_id=call.id, tool=call.name, gap=f"the result was {NOT_RECORDED}", origin=origin)
