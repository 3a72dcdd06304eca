"""The conversations that were kept, as chat transcripts."""

import json
from collections.abc import Iterator
from typing import Any

from groundtrace.conversation import Conversation, Message
from groundtrace.server.storage.database import Database
from groundtrace.server.storage.findings import kept_reports

CONVERSATIONS_PER_READ = 50


def transcript_lines(database: Database) -> Iterator[str]:
    last = 0
    while True:
        # One read as long as a slow download would keep the write-ahead log from being reused.
        with database.reading() as db:
            batch = kept_reports(db, last, CONVERSATIONS_PER_READ)
        if not batch:
            return
        last = batch[-1][0]
        yield "".join(_line(report.conversation) for _, report in batch if report.conversation)


def _line(conversation: Conversation) -> str:
    messages = list(map(_message, conversation.messages))
    tools = [
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters}
        for tool in conversation.tools
    ]
    return json.dumps({"id": conversation.id, "model": conversation.model, "tools": tools, "messages": messages}) + "\n"


def _message(message: Message) -> dict[str, Any]:
    calls = [{"id": call.id, "function": {"name": call.name, "arguments": call.arguments}} for call in message.calls]
    extras = {"tool_calls": calls, "tool_call_id": message.call_id, "name": message.tool, "is_error": message.is_error}
    role = "system" if message.role == "context" else message.role
    return {"role": role, "content": message.text} | {name: value for name, value in extras.items() if value}
