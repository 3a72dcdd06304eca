"""Whether a result holds data, is empty or failed. Error flags are unreliable, so the content is read too."""

import re
from collections.abc import Iterable
from functools import reduce
from typing import Any

from groundtrace.decoding import Row, decode_result
from groundtrace.evidence.model import Outcome
from groundtrace.values.words import name_words, word_set

_FAILURE = re.compile(
    r"[\W_]{0,4}(?:tool.use.error|(?:an? )?(?:\w+ )?(?:error|exception)(?: (?:occurred|while|during|calling|from"
    r"|executing)\b|\s*[:(\[-](?!:)| \d|$)"
    r"|[\w.]{1,80}(?:error|exception)\b|traceback \(|fatal\b|panic:|failed\b|failure\b|unable to|could ?n.t|could not"
    r"|can.?not"
    r"|(?-i:\w+\.[\w.]{0,60}[A-Z]\w{0,40}(?:Refused|Denied|Forbidden|Timeout|Expired|NotFound|Failed)):"
    r"|invalid\b|unauthori[sz]ed|forbidden|denied|(?:http(?:/[\d.]+)?|status(?: code)?):? ?[45]\d\d\b"
    r"|[45]\d\d:? (?:bad|unauth|forbid|not|method|conflict|too|internal|service|gateway|unproc|client|server))",
    re.IGNORECASE,
)
_SHORT_FAILURE = re.compile(
    r"\b(?:permission|access|request)s? (?:\w+ ){0,6}?(?:denied|rejected|refused)|timed out|command not found"
    r"|no such file|did ?n.?o?t respond"
    r"|\b(?:has|was|is|have)(?: been)? (?:denied|rejected|blocked)|n.t (?:been )?granted|not (?:permitted|allowed"
    r"|authori[sz]ed)"
    r"|connection (?:refused|reset)|(?:service|server) (?:\w+ )?unavailable|rate limit|quota exceeded|insufficient \w"
    r"|(?<!\d )\bfailed(?: to\b|:|\.?$)|requires approval|could ?n.?o?t be\b|too many requests",
    re.IGNORECASE,
)
_CRASH = re.compile(
    r"^(?:Traceback \(most recent call last\)|(?:[\w ]{0,20} )?[Ee]xit(?:ed with| with)?[ _](?:code|status):? ?[1-9])",
    re.MULTILINE,
)
_NOTHING_FOUND = re.compile(
    r"^\W{0,3}(?:sorry, )?unknown \w+\W*$"
    r"|^\W{0,3}(?:sorry, )?(?:there (?:are|is|were) |found |returned )?(?:no|0|zero) (?!errors?\b|issues?\b"
    r"|problems?\b)\w"
    r"|^\W{0,3}nothing\b|\bnot found\b|\b(?:does ?n.t|does not) exist|^\(?(?:empty|no output)|\b(?:returned|found"
    r"|has) no\b"
    r"|\bdid ?n.?o?t (?:match|return|find)|^\(0 rows\)",
    re.IGNORECASE,
)
_NO_ROWS_CHANGED = re.compile(r"(?:UPDATE|DELETE|INSERT 0) 0|(?:Query OK, )?0 (?:rows?|records?) \w+.{0,30}")
_LOG_LINE = re.compile(r"\[?\d{4}-\d\d-\d\d[T ]\d|[\w./-]{1,200}:\d+:|[A-Z]{4,7} \d\d:\d\d")
_QUOTED = re.compile(r"""(["'])(.{8,200}?)\1""")
_SHORT, _LONGEST_COMMAND = 240, 2000

_ERROR_NAMES = word_set("error errors err exception errormessage errorcode errormsg iserror traceback")
_SUCCESS_NAMES = word_set("ok success succeeded successful")
_STATUS_NAMES = word_set("status result outcome statuscode httpstatus code")
_EXIT_NAMES = word_set("exitcode returncode exitstatus")
_PRESENCE_NAMES = word_set("hasdata found exists")
_COUNT_NAMES = word_set("count total totalcount totalresults resultcount numresults rowcount hits totalhits size")
_CHANGE_WORDS = word_set("affected updated deleted modified matched inserted")
_ENVELOPE_NAMES = _ERROR_NAMES | _SUCCESS_NAMES | _STATUS_NAMES | _COUNT_NAMES | _PRESENCE_NAMES | _EXIT_NAMES
_ENVELOPE_NAMES |= word_set(
    "message msg detail reason note query page pages pagesize perpage limit offset cursor nextcursor hasmore took "
    "requestid object instruction suggestion columns meta "
    "resourcetype type kind totalsize done"
)
_FAILED_STATUSES = word_set("error failed failure fail denied rejected timeout unauthorized forbidden")
_EMPTY_STATUSES = word_set("nodata notfound empty noresults zeroresults nomatch")


def outcome_of(text: str, is_error: bool = False) -> Outcome:
    """The outcome of a look-up. A write that returns nothing has succeeded: see `classify`."""
    text, data, has_failed = decode_result(text)
    return classify(text, data, is_error=is_error or has_failed)


def outcome_without_echoes(text: str, arguments: Iterable[str]) -> Outcome:
    """For a result that reads as a failure. A commit that is titled "Fix permission denied" has not failed."""
    quoted = (match[2] for one in arguments for match in _QUOTED.finditer(one[:_LONGEST_COMMAND]))
    echoes = [one for one in quoted if one in text and _of_text(one) is Outcome.FAILED]
    rest = reduce(lambda left, echo: left.replace(echo, ""), echoes, text)
    return Outcome.DATA if echoes and outcome_of(rest) is Outcome.DATA else Outcome.FAILED


def classify(text: str, data: Any, *, is_error: bool = False, is_write: bool = False) -> Outcome:
    if is_error:
        return Outcome.FAILED
    is_lines = isinstance(data, list) and bool(data) and type(data[0]) is Row
    outcome = _of_text(text.strip()) if is_lines else _of_data(data, 0)
    if is_lines and outcome is Outcome.DATA and len(data) <= 2 and type(last := data[-1].data) is dict:
        # Two rows of one form are a table, in which one row may describe a failure.
        is_a_table = len(data) == 2 and type(data[0].data) is dict and data[0].data.keys() == last.keys()
        outcome = outcome if is_a_table else _of_data(last, 0)
    if outcome is Outcome.EMPTY and is_write:
        did_nothing = _NOTHING_FOUND.search(text) or re.search(r"not.?found|no.match", text, re.IGNORECASE)
        return Outcome.FAILED if did_nothing and "output" not in text else Outcome.DATA
    return outcome


def _of_text(text: str) -> Outcome:
    is_short = len(text) <= _SHORT and text.count("\n") <= 2
    if not text:
        return Outcome.EMPTY
    if text.endswith("(0 rows)"):
        return Outcome.EMPTY
    if _LOG_LINE.match(text) and "\n" in text:
        return Outcome.DATA
    # A long text that starts with "Error" may be a log that was asked for.
    if (_FAILURE.match(text) and text.count("\n") < 25) or _NO_ROWS_CHANGED.fullmatch(text):
        return Outcome.FAILED
    if _CRASH.search(text[:300]) or _CRASH.search(text[-1500:]) or (is_short and _SHORT_FAILURE.search(text)):
        return Outcome.FAILED
    return Outcome.EMPTY if is_short and _NOTHING_FOUND.search(text) else Outcome.DATA


def _of_data(data: Any, depth: int) -> Outcome:
    if isinstance(data, str):
        return _of_text(data.strip())
    if isinstance(data, list | tuple):
        return _of_data(data[0], depth + 1) if len(data) == 1 and depth < 3 else _by_presence(bool(data))
    if not isinstance(data, dict):
        return _by_presence(data is not None)
    if len(data) > 12:
        return Outcome.DATA
    fields = {"".join(name_words(name)): value for name, value in data.items()}
    payload = [value for name, value in fields.items() if name not in _ENVELOPE_NAMES]
    # A record may well describe something that failed; that is data.
    is_record = len(payload) > 2 or any(name.endswith("id") and name != "requestid" for name in fields)
    for name, value in data.items():
        if outcome := _by_flag(name_words(name), value, is_record):
            return outcome
    if len(data) == 1 and depth < 3 and (payload or not fields.keys() & (_COUNT_NAMES | _ERROR_NAMES)):
        [only] = data.values()
        if isinstance(only, dict) or (isinstance(only, str) and (not payload or _FAILURE.match(only))):
            return _of_data(only, depth + 1)
    holders = [value for name, value in fields.items() if name in ("result", "hits") and value not in ("ok", 0)]
    contents = payload + holders
    if contents:
        return _by_presence(any(value not in (None, "", [], {}) for value in contents))
    counts = [value for name, value in fields.items() if name in _COUNT_NAMES]
    says_nothing = any(isinstance(value, str) and _NOTHING_FOUND.search(value) for value in fields.values())
    return _by_presence(bool(fields) and not says_nothing and (not counts or any(counts)))


def _by_presence(has_data: bool) -> Outcome:
    return Outcome.DATA if has_data else Outcome.EMPTY


def _by_flag(parts: tuple[str, ...], value: Any, is_record: bool) -> Outcome | None:
    name = "".join(parts)
    is_false = value is False or value in ("false", "False")
    if name in _SUCCESS_NAMES and is_false:
        return Outcome.FAILED
    if name in _PRESENCE_NAMES and is_false:
        return Outcome.EMPTY
    if name in _EXIT_NAMES and value not in (0, "0", None):
        return Outcome.FAILED
    if is_record:
        return None
    if name in _ERROR_NAMES and value and not is_false and value not in ("0", "none", "None"):
        return Outcome.FAILED
    if value == 0 and not is_false and len(parts) > 1 and _CHANGE_WORDS.intersection(parts):
        return Outcome.FAILED
    if name in _STATUS_NAMES and isinstance(value, str | int):
        status = "".join(name_words(str(value)))
        if status in _FAILED_STATUSES or (name != "result" and re.fullmatch(r"[45]\d\d", str(value))):
            return Outcome.FAILED
        if status in _EMPTY_STATUSES:
            return Outcome.EMPTY
    return None
