"""A tool's result, taken out of whatever its provider or MCP wrapped it in."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message
from groundtrace.formats.gaps import marked_gap
from groundtrace.formats.messages.blocks import is_block, read_block, unknown_block
from groundtrace.formats.pieces import Gap
from groundtrace.formats.shapes import Fields, fields, is_true, keyword, label, to_text, unpacked

DENIED = "The call was denied, and did not run."

_MCP_KEYS = {"content", "structuredcontent", "iserror", "resulttype", "meta", "_meta", "data"}
_WRAPPER_KEYS = ("result", "returnvalue", "output", "content", "error")
_WRAPPER_SIGNS = ('"text"', "'text'", '"jsonrpc"', "structuredContent", "structured_content", '"image"', '"isError"')
_SIGNS_WITHIN = 300


def result(
    content: Any, call_id: Any = None, tool: Any = None, failed: bool = False, holds_blocks: bool = False
) -> Message:
    """`holds_blocks` says that the format allows only blocks in a list here, so one of an unknown type is a gap."""
    found = _from_blocks(content) if holds_blocks and _are_named(content) else _unwrapped(content)
    text, gap, flagged = found or ("" if content is None else to_text(content), None, False)
    return Message("tool", text, (), label(call_id), label(tool), failed or flagged, gap or marked_gap(text))


def command_result(message: Message, code: int) -> Message:
    """A command's output, with its exit code as the error flag."""
    if code == 0 and message.text.strip():
        return message
    return replace(message, text=f"Process exited with code {code}\n{message.text}".rstrip(), is_error=code != 0)


def keyed_result(response: Any, call_id: Any = None, tool: Any = None) -> Message:
    """For Gemini, which takes only objects, so that any other value comes as `{"result": value}`."""
    body = fields(response)
    if isinstance(response, dict) and len(response) == 1 and _only_key(response) in _WRAPPER_KEYS:
        [value] = response.values()
        if "error" not in body or (value and isinstance(value, str)):
            return result("null" if value is None else value, call_id, tool, "error" in body)
    message = result(response, call_id, tool)
    return replace(message, is_error=True) if body.get("error") else message


def is_mcp_result(body: Fields) -> bool:
    content = body.get("content", [])
    if not isinstance(content, list) or not body.keys() <= _MCP_KEYS:
        return False
    if not content:
        return "structuredcontent" in body or ("iserror" in body and "content" in body)
    blocks = [fields(block) for block in content]
    return all("type" in block for block in blocks) and ("iserror" in body or any(map(is_block, blocks)))


def _are_named(content: Any) -> bool:
    """Whether each item says what it is: by its type, or as Bedrock does, by its only key."""
    if not isinstance(content, list) or not content:
        return False
    return all("type" in block or (len(block) == 1 and _is_keyed(block)) for block in map(fields, content))


def _is_keyed(block: Fields) -> bool:
    return is_block(block) or bool(fields(next(iter(block.values()))))


def _only_key(response: dict[Any, Any]) -> str:
    return next(iter(fields(dict.fromkeys(response, True))))


def _unwrapped(content: Any) -> tuple[str, str | None, bool] | None:
    """The text, its gap and its error flag. None if the content is the tool's own data."""
    if isinstance(content, str):
        head = content[:_SIGNS_WITHIN]
        if not any(sign in head for sign in _WRAPPER_SIGNS) or (decoded := unpacked(content)) is content:
            return None
        # In a string, `[{"text": …}]` is likelier a tool's data than a Bedrock block.
        if isinstance(decoded, list) and not all("type" in fields(block) for block in decoded):
            return None
        content = decoded
    if isinstance(content, list | tuple):
        known = [block for block in map(fields, content) if block and is_block(block)]
        is_wrapper = len(known) == len(content) or any(isinstance(read_block(block), Gap) for block in known)
        return _from_blocks(content) if known and (is_wrapper or _are_named(content)) else None
    body = fields(content)
    if "jsonrpc" in body and "error" in body:
        return to_text({"error": body["error"]}), None, True
    if "jsonrpc" in body:
        body = fields(body.get("result"))
    if is_mcp_result(body):
        return _from_mcp(body)
    is_media = is_block(body) and isinstance(read_block(body), Gap)
    return _from_blocks([body]) if is_media or ("type" in body and is_block(body)) else None


def _block(value: Any) -> str | Gap:
    block = fields(value)
    piece = read_block(block) if block else None
    if piece is None:
        return (
            unknown_block(keyword(block.get("type")) or next(iter(block)), value)
            if _are_named([value])
            else to_text(value)
        )
    if is_block(block):
        return piece
    # It has fields that no such block has, so they may be the tool's own.
    return replace(piece, text=to_text(value)) if isinstance(piece, Gap) else to_text(value)


def _from_blocks(blocks: Sequence[Any]) -> tuple[str, str | None, bool]:
    pieces = [_block(block) for block in blocks]
    text = "\n".join(filter(None, (piece if isinstance(piece, str) else piece.text for piece in pieces)))
    gap = next((piece.why for piece in pieces if isinstance(piece, Gap)), None)
    inner = _unwrapped(text) if len(blocks) == 1 and gap is None else None
    return inner or (text, gap, False)


def _from_mcp(body: Fields) -> tuple[str, str | None, bool]:
    text, gap, _ = _from_blocks(body.get("content", []))
    if "structuredcontent" in body:
        structured = body["structuredcontent"]
        if isinstance(structured, dict) and list(structured) == ["result"]:
            structured = structured["result"]
        if unpacked(text) != structured and text != to_text(structured):
            repeated = isinstance(structured, list) and len(structured) == len(body.get("content", []))
            text = to_text(structured) if repeated or not text else f"{text}\n{to_text(structured)}"
    return text, gap, is_true(body.get("iserror"))
