"""The Vercel AI SDK's UI messages, in which one part holds a call and its result."""

from groundtrace.formats.messages.results import DENIED, result
from groundtrace.formats.messages.sources import provider_result
from groundtrace.formats.pieces import Piece, tool_call
from groundtrace.formats.shapes import Fields, dig, fields, first, is_true, keyword, label


def is_tool_part(kind: str, part: Fields) -> bool:
    return "toolinvocation" in part or ("state" in part and (kind.startswith("tool_") or kind == "dynamic_tool"))


def read_tool_part(part: Fields) -> list[Piece]:
    """Also takes an entry of version 4's `toolInvocations`."""
    part = fields(part.get("toolinvocation")) or part
    name = part.get("toolname") or (label(part.get("type")) or "").removeprefix("tool-")
    call = tool_call(name, first(part, "input", "args", "rawinput"), part.get("toolcallid"))
    state, output = keyword(part.get("state")), first(part, "output", "result")
    if state == "output_error":
        return [call, result(part.get("errortext"), call.id, call.name, failed=True)]
    if state == "output_denied" or dig(part.get("approval"), "approved") is False:
        return [call, result(dig(part.get("approval"), "reason") or DENIED, call.id, call.name, failed=True)]
    if is_true(part.get("providerexecuted")) and state == "output_available":
        return [call, provider_result(output, call.id, call.name)]
    if output is not None or state in ("output_available", "result"):
        return [call, result("null" if output is None else output, call.id, call.name)]
    return [call]
