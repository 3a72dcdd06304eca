"""The run of `writers`, as coding agents and evaluation tools record it."""

from tests.formats.writers import CALLS, MODEL, QUESTION, REPLY, SYSTEM, TOOL, chat_messages, dumps

ENVIRONMENT = "<environment_details>\n# Current Time\n3 May 2026\n</environment_details>"


def gemini_cli():
    def used(id, arguments, result):
        response = {"functionResponse": {"id": id, "name": TOOL, "response": {"output": dumps(result)}}}
        return {"id": id, "name": TOOL, "args": arguments, "result": [response], "status": "success"}

    said = [
        {"type": "user", "content": [{"text": QUESTION}]},
        {
            "type": "gemini",
            "content": "",
            "toolCalls": [used(*call) for call in CALLS],
            "thoughts": [{"subject": "Hm"}],
        },
        {"type": "info", "content": "An update is out."},
        {"type": "gemini", "content": REPLY, "model": MODEL},
    ]
    messages = [{"id": f"m{number}", "timestamp": "2026-05-03", **one} for number, one in enumerate(said)]
    return {"sessionId": "s", "projectHash": "p", "messages": messages}


def gemini_cli_lines():
    *header, (_, (question, used, *rest)) = gemini_cli().items()
    return [dict(header), question, used | {"toolCalls": []}, {"$set": {"lastUpdated": "now"}}, used, *rest]


def copilot():
    def rendered(result):
        leaves = [{"type": 2, "text": text} for text in (dumps(result)[:9], dumps(result)[9:])]
        return {"content": [{"value": {"node": {"type": 1, "children": [{"type": 1, "children": leaves}]}}}]}

    calls = [{"id": id, "name": TOOL, "arguments": dumps(arguments)} for id, arguments, _ in CALLS]
    notes = {
        "toolCallRounds": [{"response": "", "toolCalls": calls}, {"response": REPLY, "toolCalls": []}],
        "toolCallResults": {id: rendered(result) for id, _, result in CALLS},
    }
    request = {"message": {"text": QUESTION}, "response": [{"value": REPLY}], "result": {"metadata": notes}}
    return {"responderUsername": "GitHub Copilot", "requests": [request | {"modelId": MODEL}]}


def inspect_sample():
    messages = [
        {"role": "user", "content": QUESTION},
        {
            "role": "assistant",
            "content": "",
            "tool_calls": [{"id": id, "function": TOOL, "arguments": a} for id, a, _ in CALLS],
        },
        *(
            {"role": "tool", "tool_call_id": id, "function": TOOL, "content": f"attachment://{id}"}
            for id, _, _ in CALLS
        ),
        {"role": "assistant", "content": [{"type": "text", "text": REPLY}]},
    ]
    attachments = {id: dumps(result) for id, _, result in CALLS}
    return {"id": 1, "epoch": 1, "target": "ZX90817263", "messages": messages, "attachments": attachments}


def inspect_log():
    return {"version": 2, "eval": {"task": "orders", "model": MODEL}, "samples": [inspect_sample()]}


def swe_agent():
    *history, _ = chat_messages()
    for message in history[3:]:
        message["tool_call_ids"] = [message.pop("tool_call_id")]
    history.insert(1, {"role": "user", "content": "Its tracking number was ZX90817263.", "is_demo": True})
    steps = [
        {"action": TOOL, "observation": "", "thought": ""},
        {"action": "submit", "observation": "", "thought": REPLY},
    ]
    return {"environment": "main", "trajectory": steps, "history": history}


def autogen_agentchat():
    calls = [{"id": id, "name": TOOL, "arguments": dumps(arguments)} for id, arguments, _ in CALLS]
    results = [{"call_id": id, "name": TOOL, "content": dumps(result), "is_error": False} for id, _, result in CALLS]
    said = [
        ("user", "TextMessage", QUESTION),
        ("clerk", "ToolCallRequestEvent", calls),
        ("clerk", "ToolCallExecutionEvent", results),
        ("clerk", "ToolCallSummaryMessage", dumps(CALLS[0][2])),
        ("writer", "TextMessage", REPLY),
    ]
    return {"messages": [{"source": source, "type": type, "content": content} for source, type, content in said]}


def autogen_group_chat():
    _, question, asked, *results, reply = chat_messages()
    return {
        "messages": [
            {"role": "system", "content": SYSTEM},
            question | {"name": "dana"},
            asked | {"name": "clerk"},
            {"role": "tool", "name": "runner", "content": "Both.", "tool_responses": results},
            reply | {"role": "user", "name": "writer"},
        ]
    }


def cline():
    def turn(role, *texts):
        return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}

    messages = [turn("user", f"<task>\n{QUESTION}\n</task>", ENVIRONMENT)]
    for _, arguments, result in CALLS:
        id = arguments["order_id"]
        messages.append(
            turn("assistant", f"<thinking>ZX90817263?</thinking>\n<{TOOL}>\n<order_id>{id}</order_id>\n</{TOOL}>")
        )
        messages.append(turn("user", f"[{TOOL} for '{id}'] Result:", dumps(result), ENVIRONMENT))
    return [*messages, turn("assistant", f"<attempt_completion>\n<result>\n{REPLY}\n</result>\n</attempt_completion>")]
