"""One run, written in every format: two look-ups in parallel, then a reply that takes a value from the wrong one."""

import json

SYSTEM = "You are the support agent of a bicycle shop."
QUESTION = "Where do orders B-5521 and B-7790 ship?"
TOOL = "get_order"
CALLS = [
    ("c1", {"order_id": "B-5521"}, {"order_id": "B-5521", "address": "12 Mill Road", "total": 84.5}),
    ("c2", {"order_id": "B-7790"}, {"order_id": "B-7790", "address": "9 Café Street", "total": 310.0}),
]
REPLY = "Order B-5521 ships to 9 Café Street. Its tracking number is ZX90817263."
MODEL = "shop-model-1"
SCHEMA = {"type": "object", "properties": {"order_id": {"type": "string"}}}
DEFINITION = {"name": TOOL, "description": "Look up an order.", "parameters": SCHEMA}


def dumps(value):
    return json.dumps(value, ensure_ascii=False)


def chat_messages():
    calls = [{"id": id, "type": "function", "function": {"name": TOOL, "arguments": dumps(a)}} for id, a, _ in CALLS]
    return [
        {"role": "system", "content": SYSTEM},
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": None, "tool_calls": calls},
        *({"role": "tool", "tool_call_id": id, "content": dumps(result)} for id, _, result in CALLS),
        {"role": "assistant", "content": REPLY},
    ]


def openai_chat():
    *history, reply = chat_messages()
    request = {"model": MODEL, "messages": history, "tools": [{"type": "function", "function": DEFINITION}]}
    return {"request": request, "response": {"choices": [{"message": reply}], "usage": {"prompt_tokens": 321}}}


def responses_items():
    return [
        {"role": "user", "content": [{"type": "input_text", "text": QUESTION}]},
        {"type": "reasoning", "summary": [], "encrypted_content": "abc"},
        *(
            {"type": "function_call", "id": "fc", "call_id": id, "name": TOOL, "arguments": dumps(a)}
            for id, a, _ in CALLS
        ),
        *({"type": "function_call_output", "call_id": id, "output": dumps(result)} for id, _, result in CALLS),
        {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]},
    ]


def openai_responses():
    *history, reply = responses_items()
    request = {"model": MODEL, "instructions": SYSTEM, "input": history, "tools": [{"type": "function", **DEFINITION}]}
    return {"request": request, "response": {"object": "response", "output": [reply], "usage": {"input_tokens": 321}}}


def anthropic_messages():
    thinking = {"type": "thinking", "thinking": "The tracking number might be ZX90817263.", "signature": "s"}
    results = [
        {"type": "tool_result", "tool_use_id": id, "content": [{"type": "text", "text": dumps(result)}]}
        for id, _, result in CALLS
    ]
    uses = [{"type": "tool_use", "id": id, "name": TOOL, "input": a} for id, a, _ in CALLS]
    return [
        {"role": "user", "content": QUESTION},
        {"role": "assistant", "content": [thinking, *uses]},
        {"role": "user", "content": results},
        {"role": "assistant", "content": [{"type": "text", "text": REPLY}]},
    ]


def anthropic():
    *history, reply = anthropic_messages()
    tools = [{"name": TOOL, "description": DEFINITION["description"], "input_schema": SCHEMA}]
    request = {"model": MODEL, "system": [{"type": "text", "text": SYSTEM}], "messages": history, "tools": tools}
    usage = {"input_tokens": 21, "cache_read_input_tokens": 300}
    return {"request": request, "response": {"type": "message", **reply, "usage": usage}}


def gemini_contents(call="functionCall", response="functionResponse"):
    thought = {"text": "The tracking number might be ZX90817263.", "thought": True}
    return [
        {"role": "user", "parts": [{"text": QUESTION, call: None}]},
        {"role": "model", "parts": [thought, *({call: {"name": TOOL, "args": a}} for _, a, _ in CALLS)]},
        {"role": "user", "parts": [{response: {"name": TOOL, "response": result}} for _, _, result in CALLS]},
        {"role": "model", "parts": [{"text": REPLY}]},
    ]


def gemini():
    *history, reply = gemini_contents()
    system, tools = {"parts": [{"text": SYSTEM}]}, [{"functionDeclarations": [DEFINITION]}]
    response = {"candidates": [{"content": reply}], "modelVersion": MODEL, "usageMetadata": {"promptTokenCount": 321}}
    return {"request": {"systemInstruction": system, "contents": history, "tools": tools}, "response": response}


def bedrock():
    uses = [{"toolUse": {"toolUseId": id, "name": TOOL, "input": a}} for id, a, _ in CALLS]
    results = [{"toolResult": {"toolUseId": id, "content": [{"json": result}]}} for id, _, result in CALLS]
    history = [
        {"role": "user", "content": [{"text": QUESTION}]},
        {"role": "assistant", "content": [{"reasoningContent": {"reasoningText": {"text": "Hm."}}}, *uses]},
        {"role": "user", "content": results},
    ]
    spec = {"name": TOOL, "description": DEFINITION["description"], "inputSchema": {"json": SCHEMA}}
    request = {"modelId": MODEL, "system": [{"text": SYSTEM}], "messages": history}
    output = {"message": {"role": "assistant", "content": [{"text": REPLY}]}}
    return {
        "request": request | {"toolConfig": {"tools": [{"toolSpec": spec}]}},
        "response": {"output": output, "usage": {"inputTokens": 321}},
    }


def langchain_flat():
    return [
        {"type": "system", "content": SYSTEM},
        {"type": "human", "content": QUESTION},
        {"type": "ai", "content": "", "tool_calls": [{"name": TOOL, "args": a, "id": id} for id, a, _ in CALLS]},
        *({"type": "tool", "content": dumps(r), "tool_call_id": id, "artifact": "ZX90817263"} for id, _, r in CALLS),
        {"type": "ai", "content": REPLY, "response_metadata": {"model_name": MODEL}},
    ]


def langchain_dumpd():
    return [
        {"lc": 1, "type": "constructor", "id": ["langchain", f"{one['type'].title()}Message"], "kwargs": one}
        for one in langchain_flat()
    ]


def pydantic_ai():
    def part(kind, **rest):
        return {"part_kind": kind, **rest}

    calls = [part("tool-call", tool_name=TOOL, args=dumps(a), tool_call_id=id) for id, a, _ in CALLS]
    returns = [part("tool-return", tool_name=TOOL, content=result, tool_call_id=id) for id, _, result in CALLS]
    return [
        {"kind": "request", "instructions": SYSTEM, "parts": [part("user-prompt", content=QUESTION)]},
        {"kind": "response", "parts": [part("thinking", content="Hm."), *calls]},
        {"kind": "request", "instructions": SYSTEM, "parts": returns},
        {"kind": "response", "model_name": MODEL, "parts": [part("text", content=REPLY)]},
    ]


def adk():
    contents = gemini_contents("function_call", "function_response")
    events = [{"author": "shop", "invocation_id": "i", "content": content} for content in contents]
    events[0]["author"] = "user"
    partial = {**events[-1], "partial": True}
    return {
        "id": "s1",
        "app_name": "shop",
        "events": [{"author": "shop", "actions": {}}, *events[:-1], partial, events[-1]],
    }


def sharegpt():
    calls = [{"name": TOOL, "arguments": a} for _, a, _ in CALLS]
    turns = [("human", QUESTION), ("function_call", dumps(calls)), *(("observation", dumps(r)) for _, _, r in CALLS)]
    turns = [{"from": role, "value": text} for role, text in [*turns, ("gpt", REPLY)]]
    return {"conversations": turns, "system": SYSTEM, "tools": dumps([DEFINITION])}


def hermes():
    calls = "".join(f"<tool_call>\n{dumps({'name': TOOL, 'arguments': a})}\n</tool_call>\n" for _, a, _ in CALLS)
    results = "".join(f"<tool_response>{dumps({'name': TOOL, 'content': r})}</tool_response>" for _, _, r in CALLS)
    system = f'{SYSTEM} Call tools so: <tool_call>{{"name": "example"}}</tool_call>'
    turns = [("system", system), ("human", QUESTION), ("gpt", calls), ("tool", results), ("gpt", REPLY)]
    return {"conversations": [{"from": role, "value": text} for role, text in turns]}


def atif():
    calls = [{"tool_call_id": id, "function_name": TOOL, "arguments": a} for id, a, _ in CALLS]
    results = [{"source_call_id": id, "content": dumps(result)} for id, _, result in CALLS]
    steps = [
        {"source": "system", "message": SYSTEM},
        {"source": "user", "message": QUESTION},
        {"source": "agent", "message": "", "tool_calls": calls, "observation": {"results": results}},
        {"source": "agent", "message": REPLY},
    ]
    return {"schema_version": "ATIF-v1.5", "agent": {"model_name": MODEL}, "steps": steps}


def claude_code():
    question, uses, results, reply = anthropic_messages()
    split = [{"role": "assistant", "id": "m1", "content": [block]} for block in uses["content"]]
    split += [{"role": "user", "content": [block]} for block in results["content"]]
    lines = [
        {
            "type": one["role"],
            "uuid": f"u{n}",
            "parentUuid": f"u{n - 1}" if n else None,
            "sessionId": "s",
            "message": one,
        }
        for n, one in enumerate([question, *split, {**reply, "id": "m2", "model": MODEL}])
    ]
    return [{"type": "file-history-snapshot", "snapshot": {}}, *lines]


def codex():
    return [
        {"type": "session_meta", "payload": {"id": "s", "base_instructions": {"text": SYSTEM}}},
        {"type": "turn_context", "payload": {"model": MODEL}},
        *({"type": "response_item", "payload": item} for item in responses_items()),
        {"type": "event_msg", "payload": {"type": "agent_message", "message": REPLY}},
    ]


def deepeval_row():
    called = [{"name": TOOL, "input_parameters": a, "output": result} for _, a, result in CALLS]
    return {"input": QUESTION, "actual_output": REPLY, "expected_output": "ZX90817263", "tools_called": called}


def react():
    steps = "".join(
        f"Thought: I need ZX90817263.\nAction: {TOOL}\nAction Input: {dumps(a)}\nObservation: {dumps(result)}\n"
        for _, a, result in CALLS
    )
    return f"Question: {QUESTION}\n{steps}Thought: Done.\nFinal Answer: {REPLY}\n"


def vercel():
    used = [
        {"type": f"tool-{TOOL}", "toolCallId": id, "state": "output-available", "input": arguments, "output": result}
        for id, arguments, result in CALLS
    ]
    return [
        {"id": "1", "role": "user", "parts": [{"type": "text", "text": QUESTION}]},
        {"id": "2", "role": "assistant", "parts": [*used, {"type": "step-start"}, {"type": "text", "text": REPLY}]},
    ]
