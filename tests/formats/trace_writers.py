"""The run of `writers`, as each kind of trace."""

from tests.formats.writers import CALLS, DEFINITION, MODEL, TOOL, chat_messages, dumps, langchain_dumpd, langchain_flat

TRACE_ID = "5b8efff798038103d269b633813fc60c"


def span(number, attributes, parent=None, trace=TRACE_ID, name="span", **rest):
    start = 1_790_000_000 * 10**9 + number * 10**9
    return {
        "trace_id": trace,
        "span_id": f"{number:016x}",
        "parent_span_id": parent and f"{parent:016x}",
        "name": name,
        "start_time": start,
        "end_time": start + 250 * 10**6,
        "attributes": attributes,
        **rest,
    }


def _spans(model_attributes, tool_attributes):
    messages = chat_messages()
    return [
        span(4, model_attributes(messages[:5], messages[5]), 9),
        *(span(number, tool_attributes(*call), 9) for number, call in enumerate(CALLS, 2)),
        span(1, model_attributes(messages[:2], messages[2]), 9),
        span(9, {"http.method": "POST"}),
    ]


def genai_chat(inputs, output):
    def with_parts(message):
        if message["role"] == "tool":
            parts = [{"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}]
        else:
            parts = [{"type": "text", "content": message["content"]}] if message["content"] else []
            parts += [{"type": "tool_call", "id": c["id"], **c["function"]} for c in message.get("tool_calls", ())]
        return {"role": message["role"], "parts": parts}

    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": MODEL,
        "gen_ai.input.messages": dumps([with_parts(message) for message in inputs]),
        "gen_ai.output.messages": dumps([with_parts(output)]),
    }


def genai_tool(id, arguments, result, name=TOOL):
    call = {"id": id, "arguments": dumps(arguments), "result": result if isinstance(result, str) else dumps(result)}
    attributes = {f"gen_ai.tool.call.{key}": value for key, value in call.items()}
    return {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name, **attributes}


def genai_spans():
    return _spans(genai_chat, genai_tool)


def _flattened(messages, prefix, call_prefix, function):
    flat = {}
    for index, message in enumerate(messages):
        start = prefix.format(index)
        flat |= {start + key: message[key] for key in ("role", "content", "tool_call_id") if message.get(key)}
        for number, call in enumerate(message.get("tool_calls", ())):
            values = {"id": call["id"], **{function + key: value for key, value in call["function"].items()}}
            flat |= {start + call_prefix.format(number) + key: value for key, value in values.items()}
    return flat


def openinference_spans():
    def model(inputs, output):
        calls = ("tool_calls.{}.tool_call.", "function.")
        flat = _flattened(inputs, "llm.input_messages.{}.message.", *calls)
        return (
            {"openinference.span.kind": "LLM"} | flat | _flattened([output], "llm.output_messages.{}.message.", *calls)
        )

    def tool(_, arguments, result):
        values = {"input.value": dumps(arguments), "output.value": dumps(result)}
        return {"openinference.span.kind": "TOOL", "tool.name": TOOL, **values}

    return _spans(model, tool)


def openllmetry_spans():
    def model(inputs, output):
        flat = _flattened(inputs, "gen_ai.prompt.{}.", "tool_calls.{}.", "")
        return {"llm.request.type": "chat"} | flat | _flattened([output], "gen_ai.completion.{}.", "tool_calls.{}.", "")

    def tool(_, arguments, result):
        entity = {"name": TOOL, "input": dumps({"args": [], "kwargs": arguments}), "output": dumps(result)}
        return {"traceloop.span.kind": "tool"} | {f"traceloop.entity.{key}": value for key, value in entity.items()}

    return _spans(model, tool)


def otlp(spans=None, resources="resourceSpans", scopes="scopeSpans"):
    converted = [
        {
            "traceId": one["trace_id"],
            "spanId": one["span_id"],
            "parentSpanId": one["parent_span_id"] or "",
            "name": one["name"],
            "startTimeUnixNano": str(one["start_time"]),
            "endTimeUnixNano": str(one["end_time"]),
            "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in one["attributes"].items()],
        }
        for one in spans or genai_spans()
    ]
    return {resources: [{scopes: [{"spans": converted}]}]}


def jaeger():
    spans = [
        {
            "traceID": one["trace_id"],
            "spanID": one["span_id"],
            "operationName": one["name"],
            "references": [{"refType": "CHILD_OF", "spanID": one["parent_span_id"]}] if one["parent_span_id"] else [],
            "startTime": one["start_time"] // 1000,
            "duration": 250_000,
            "tags": [{"key": key, "type": "string", "value": value} for key, value in one["attributes"].items()],
        }
        for one in openllmetry_spans()
    ]
    return {"data": [{"traceID": TRACE_ID, "spans": spans}]}


def langfuse():
    def observation(second, type, name, input, output):
        start = f"2026-05-01T10:00:0{second}.000Z"
        return {"id": f"o{second}", "traceId": "t", "type": type, "name": name, "startTime": start} | {
            "input": dumps(input),
            "output": dumps(output),
        }

    messages, offered = chat_messages(), [{"role": "tool", "content": {"type": "function", "function": DEFINITION}}]
    observations = [
        observation(4, "GENERATION", "chat", messages[:5] + offered, messages[5]),
        *(observation(second, "TOOL", TOOL, a, result) for second, (_, a, result) in enumerate(CALLS, 2)),
        observation(1, "GENERATION", "chat", messages[:2] + offered, messages[2]),
    ]
    return {"trace": {"id": "t"}, "observations": observations}


def langsmith():
    def run(second, type, name, inputs, outputs):
        both = {"id": f"r{second}", "trace_id": "t", "dotted_order": f"2026{second}", "name": name}
        start = {"run_type": type, "start_time": f"2026-05-01T10:00:0{second}", "inputs": inputs}
        return [both | start, both | {"outputs": outputs}]

    def generated(message):
        return {"generations": [[{"text": "", "message": message}]]}

    messages, flat = langchain_dumpd(), langchain_flat()
    return [
        *run(4, "llm", "Chat", {"messages": [messages[:5]]}, generated(messages[5])),
        *run(1, "llm", "Chat", {"messages": [messages[:2]]}, generated(messages[2])),
        *run(2, "tool", TOOL, {"input": repr(CALLS[0][1])}, {"output": flat[3]}),
        *run(3, "tool", TOOL, CALLS[1][1], {"output": flat[4]}),
    ]
