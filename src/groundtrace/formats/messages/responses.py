"""The items of OpenAI's Responses API that are not messages."""

from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, Origin
from groundtrace.formats.gaps import COMPACTED, HELD_ON_SERVER, missing
from groundtrace.formats.messages.results import command_result, result
from groundtrace.formats.messages.sources import provider_result
from groundtrace.formats.pieces import Piece, assemble, tool_call
from groundtrace.formats.shapes import Fields, count, dig, fields, first, items, keyword, to_text

_WITHOUT_CONTENT = {
    *("reasoning", "reasoning_deadline", "mcp_list_tools", "mcp_approval_request", "mcp_approval_response"),
    *("additional_tools", "configuration_update", "compaction_trigger", "ghost_snapshot"),
}
_GAPS = {"item_reference": HELD_ON_SERVER, "compaction": COMPACTED, "compaction_summary": COMPACTED}
_OTHER_TYPES = {*_WITHOUT_CONTENT, *_GAPS, "program", "program_output", "current_time_reminder"}
_RUN_BY_PROVIDER = ("mcp_call", "web_search_call", "file_search_call", "code_interpreter_call", "image_generation_call")
_TIMED_OUT = "The command timed out."


def is_item(item: Fields) -> bool:
    kind = keyword(item.get("type"))
    if kind == "agent_message":
        return "recipient" in item
    return kind in _OTHER_TYPES or kind.endswith(("_call", "_call_output", "_search_output"))


def read(item: Fields, origin: Origin | None) -> list[Message]:
    pieces = read_pieces(item)
    return assemble("assistant", pieces, origin) if pieces else []


def read_pieces(item: Fields) -> list[Piece]:
    """LangChain keeps these items among the parts of a message."""
    kind = keyword(item["type"])
    if kind in _WITHOUT_CONTENT:
        return []
    if kind in _GAPS:
        return [missing(_GAPS[kind])]
    if kind == "current_time_reminder":
        return [Message("system", f"Current time: {to_text(item.get('currenttime', ''))}")]
    if kind == "agent_message":
        return [replace(result(item.get("content"), holds_blocks=True), role="context")]
    call_id, failed = first(item, "callid", "id"), keyword(item.get("status")) == "failed"
    if kind == "shell_call_output" and isinstance(item.get("output"), list):
        return [_shell_result([fields(command) for command in item["output"]], call_id)]
    if kind.endswith("_output"):
        return [result(first(item, "output", "result", "tools"), call_id, None, failed, "output" in item)]
    arguments = first(item, "arguments", "input", "action", "actions", "operation")
    if arguments is None:
        arguments = {name: item[name] for name in ("queries", "code") if name in item}
    call = tool_call(item.get("name", kind.removesuffix("_call")), arguments, call_id)
    return [call, _own_result(item, call.id, call.name, failed)] if kind in _RUN_BY_PROVIDER else [call]


def _shell_result(commands: list[Fields], call_id: Any) -> Message:
    lines, code = [], 0
    for command in commands:
        lines += [to_text(command[stream]) for stream in ("stdout", "stderr") if command.get(stream)]
        outcome = fields(command.get("outcome"))
        if keyword(outcome.get("type")) == "timeout":
            return result("\n".join([*lines, _TIMED_OUT]), call_id, failed=True)
        stated = outcome.get("exitcode")
        code = code or (stated if type(stated) is int else count(stated) or 0)
    return command_result(result("\n".join(lines), call_id), code)


def _own_result(item: Fields, call_id: str | None, tool: str, failed: bool) -> Message:
    if "outputs" in item:
        logs = [dig(output, "logs") for output in items(item["outputs"])]
        message = result("\n".join(to_text(log) for log in logs if log), call_id, tool, failed)
        return replace(message, gap="an image") if None in logs else message
    if "result" in item:
        return replace(result(item.get("revisedprompt"), call_id, tool, failed), gap="an image")
    if "output" in item and "error" not in item:
        return result(item["output"], call_id, tool, failed)
    return provider_result(first(item, "error", "results"), call_id, tool, failed or "error" in item)
