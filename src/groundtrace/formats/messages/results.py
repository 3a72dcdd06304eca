"""A tool's result, taken out of whatever its provider or MCP wrapped it in."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message
from groundtrace.formats.gaps import marked_gap
from groundtrace.formats.messages.blocks import is_block, read_block
from groundtrace.formats.pieces import Gap
from groundtrace.formats.shapes import Fields, fields, is_true, label, to_text, unpacked

_MCP_KEYS = {"content", "structuredcontent", "iserror", "resulttype", "meta", "_meta", "data"}
_WRAPPER_KEYS = ("result", "returnvalue", "output", "content", "error")
_WRAPPER_SIGNS = ('"text"', "'text'", '"jsonrpc"', "structuredContent", "structured_content", '"image"', '"isError"')
_SIGNS_WITHIN = 300


def result(content: Any, call_id: Any = None, tool: Any = None, failed: bool = False) -> Message:
    text, gap, flagged = _unwrapped(content) or ("" if content is None else to_text(content), None, False)
    return Message("tool", text, (), label(call_id), label(tool), failed or flagged, gap or marked_gap(text))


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
    return all("type" in block and is_block(block) for block in map(fields, content))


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
        blocks = [fields(block) for block in content]
        return _from_blocks(blocks) if blocks and all(map(is_block, blocks)) else None
    body = fields(content)
    if "jsonrpc" in body and "error" in body:
        return to_text({"error": body["error"]}), None, True
    if "jsonrpc" in body:
        body = fields(body.get("result"))
    if is_mcp_result(body):
        return _from_mcp(body)
    return _from_blocks([body]) if "type" in body and is_block(body) else None


def _from_blocks(blocks: list[Fields]) -> tuple[str, str | None, bool]:
    pieces = [read_block(block) for block in blocks]
    text = "\n".join(piece for piece in pieces if isinstance(piece, str))
    gap = next((piece.why for piece in pieces if isinstance(piece, Gap)), None)
    inner = _unwrapped(text) if len(blocks) == 1 and gap is None else None
    return inner or (text, gap, False)


def _from_mcp(body: Fields) -> tuple[str, str | None, bool]:
    text, gap, _ = _from_blocks([fields(block) for block in body.get("content", [])])
    if "structuredcontent" in body:
        structured = body["structuredcontent"]
        if isinstance(structured, dict) and list(structured) == ["result"]:
            structured = structured["result"]
        if unpacked(text) != structured and text != to_text(structured):
            repeated = isinstance(structured, list) and len(structured) == len(body.get("content", []))
            text = to_text(structured) if repeated or not text else f"{text}\n{to_text(structured)}"
    return text, gap, is_true(body.get("iserror"))
