"""The items of OpenAI's Responses API that are not messages."""

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.formats.gaps import COMPACTED, HELD_ON_SERVER, RESULT_ON_SERVER, missing
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import Piece, assemble, tool_call
from groundtrace.formats.shapes import Fields, dig, first, items, keyword, to_text

_WITHOUT_CONTENT = ("reasoning", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response", "ghost_snapshot")
_GAPS = {"item_reference": HELD_ON_SERVER, "compaction": COMPACTED, "compaction_summary": COMPACTED}
_RUN_BY_PROVIDER = ("mcp_call", "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call")


def is_item(item: Fields) -> bool:
    kind = keyword(item.get("type"))
    return kind.endswith(("_call", "_call_output", "_search_output")) or kind in _WITHOUT_CONTENT or kind in _GAPS


def read(item: Fields, origin: Origin | None) -> list[Message]:
    kind = keyword(item["type"])
    if kind in _WITHOUT_CONTENT:
        return []
    if kind in _GAPS:
        return [missing(_GAPS[kind], origin)]
    call_id, failed = first(item, "callid", "id"), keyword(item.get("status")) == "failed"
    if kind.endswith("_output"):
        return [replace(result(first(item, "output", "tools"), call_id, None, failed), origin=origin)]
    arguments = first(item, "arguments", "input", "action", "operation")
    if arguments is None:
        arguments = {name: item[name] for name in ("queries", "code") if name in item}
    call = tool_call(item.get("name", kind.removesuffix("_call")), arguments, call_id)
    pieces: list[Piece] = [call]
    if kind in _RUN_BY_PROVIDER:
        pieces.append(_own_result(item, call.id, call.name, failed))
    return assemble("assistant", pieces, origin)


def _own_result(item: Fields, call_id: str | None, tool: str, failed: bool) -> Message:
    if "outputs" in item:
        logs = (dig(output, "logs") for output in items(item["outputs"]))
        return result("\n".join(to_text(log) for log in logs if log), call_id, tool, failed)
    content = first(item, "error", "output", "results")
    if content is None:
        return Message("context", call_id=call_id, tool=tool, gap=RESULT_ON_SERVER)
    return result(content, call_id, tool, failed or "error" in item)
