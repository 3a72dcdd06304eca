"""Codex's rollout files: Responses items, among lines that repeat them for its own screen."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats.base import Item, Record
from groundtrace.formats.gaps import COMPACTED, UNREADABLE_LINE, missing
from groundtrace.formats.messages import read_one
from groundtrace.formats.messages.results import command_result
from groundtrace.formats.metadata import flat_metadata
from groundtrace.formats.pieces import append_to_turn, with_tool_names
from groundtrace.formats.shapes import Fields, dig, fields, first, keyword, label, to_text, unpacked

_LINE_TYPES = ("session_meta", "turn_context", "response_item", "event_msg", "compacted")
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md instructions", "<turn_aborted>")
_REPORTS = ("<subagent_notification>", "<user_shell_command>")
_EXIT_CODE = re.compile(r"^(?:Process exited with code|Exit code:) (-?\d{1,10})$", re.MULTILINE)
_IN_PARENT = "earlier turns are in the rollout that this one was forked from"
_OUTPUT_HEADING = "\nOutput:\n"
_HEADER_CHARACTERS = 400


def is_line(line: Fields) -> bool:
    return "payload" in line and keyword(line.get("type")) in _LINE_TYPES


def read(records: list[Record]) -> Iterator[Item]:
    sessions: list[list[Record]] = [[]]
    has_items = False
    for value, place in records:
        kind = keyword(dig(value, "type"))
        if kind == "session_meta" and has_items:
            sessions.append([])
        has_items = kind == "response_item" or (has_items and kind != "session_meta")
        sessions[-1].append((value, place))
    for session in sessions:
        yield from _session(session)


def _session(records: list[Record]) -> Iterator[Item]:
    messages: list[Message] = []
    id = model = None
    metadata: dict[str, str] = {}
    has_replied = False
    for value, place in records:
        line = fields(value)
        kind, payload = keyword(line["type"]), fields(line["payload"])
        if kind == "session_meta" and id is None:
            id, instructions = label(payload.get("id")), first(payload, "baseinstructions", "instructions")
            metadata = flat_metadata({"session_id": id, "cli_version": payload.get("cliversion")})
            if "historybase" in payload:
                messages.append(missing(_IN_PARENT, place.origin))
            if instructions:
                messages.append(
                    Message("system", to_text(dig(instructions, "text") or instructions), origin=place.origin)
                )
        elif kind == "turn_context":
            model = label(payload.get("model")) or model
        elif kind == "compacted" or (kind == "response_item" and keyword(payload.get("type")).startswith("compaction")):
            # The turns that were compacted stay in the file, unless it was begun from the summary.
            if not has_replied:
                messages.append(missing(COMPACTED, place.origin))
        elif kind == "response_item":
            try:
                more = _item(line["payload"], place.origin)
            except InputError as error:
                yield place.error(error)
                more = [missing(UNREADABLE_LINE, place.origin)]
            if "role" in payload:
                messages += more
            else:
                append_to_turn(messages, more)
            has_replied = has_replied or any(message.role == "assistant" for message in more)
    start = records[0][1]
    yield Conversation(id or start.name, with_tool_names(messages), (), model, start.origin, metadata)


def _item(item: object, origin: Origin | None) -> list[Message]:
    return [_recast(message) for message in read_one(item, origin)]


def _recast(message: Message) -> Message:
    if message.role == "user" and message.text.startswith(_INJECTED + _REPORTS):
        return replace(message, role="system" if message.text.startswith(_INJECTED) else "context")
    return _command_output(message) if message.role == "tool" else message


def _command_output(message: Message) -> Message:
    """The output without the shell tool's bookkeeping, and its exit code as the error flag."""
    body = fields(unpacked(message.text)) if '"exit_code"' in message.text else {}
    header, heading, output = message.text.partition(_OUTPUT_HEADING)
    if "output" in body and (code := dig(body.get("metadata"), "exitcode")) is not None:
        output = to_text(body["output"])
    elif heading and (stated := _EXIT_CODE.search(header[:_HEADER_CHARACTERS])):
        code = int(stated[1])
    else:
        return message
    return command_result(replace(message, text=output), code)
