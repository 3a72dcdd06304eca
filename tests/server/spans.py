"""Chat transcripts as the spans that OpenTelemetry's GenAI conventions describe."""

import json
import secrets

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.proto.common.v1.common_pb2 import AnyValue, KeyValue
from opentelemetry.proto.trace.v1.trace_pb2 import Span

from tests.builders import chat, ran, reply, user

START_NANOSECONDS = 1_750_000_000 * 10**9
RECEIPTS = "Order #A-83213 shipped to 9 Elm Row\nOrder #A-88218 shipped to 44 Harrow Lane"


def about_order(order, tool="receipts"):
    return chat(
        user(f"Where is order {order} going?"),
        ran(tool, RECEIPTS, query=order),
        reply(f"Order {order} ships to 44 Harrow Lane."),
    )


WRONG, HONEST = about_order("#A-88213"), about_order("#A-88218")


def span(trace_id, step, name, attributes):
    start = START_NANOSECONDS + step * 10**9
    return Span(
        trace_id=trace_id,
        span_id=(step + 1).to_bytes(8),
        name=name,
        start_time_unix_nano=start,
        end_time_unix_nano=start + 10**8,
        attributes=[KeyValue(key=key, value=AnyValue(string_value=value)) for key, value in attributes.items()],
    )


def spans_of(messages, trace_id=None, start=0, **labels):
    """A span for each tool result, and one for each model call that repeats the history so far, as real ones do."""
    trace_id, spans, history, calls = trace_id or secrets.token_bytes(16), [], [], {}
    for step, message in enumerate(messages, start):
        converted = _converted(message)
        calls |= {call["id"]: call["function"] for call in message.get("tool_calls") or ()}
        if message["role"] == "assistant":
            attributes = {
                "gen_ai.operation.name": "chat",
                "gen_ai.request.model": "scripted",
                "gen_ai.input.messages": json.dumps(history),
                "gen_ai.output.messages": json.dumps([converted]),
            }
            spans.append(span(trace_id, step, "chat scripted", attributes | labels))
        elif message["role"] == "tool" and (call := calls.get(message["tool_call_id"])):
            attributes = {
                "gen_ai.operation.name": "execute_tool",
                "gen_ai.tool.name": call["name"],
                "gen_ai.tool.call.id": message["tool_call_id"],
                "gen_ai.tool.call.arguments": call["arguments"],
                "gen_ai.tool.call.result": message["content"] or "",
            }
            spans.append(span(trace_id, step, f"execute_tool {call['name']}", attributes))
        history.append(converted)
    return spans


def _converted(message):
    if message["role"] == "tool":
        parts = [{"type": "tool_call_response", "id": message["tool_call_id"], "response": message["content"]}]
    else:
        parts = [{"type": "text", "content": message["content"]}] if message.get("content") else []
        parts += [
            {"type": "tool_call", "id": call["id"]} | call["function"] for call in message.get("tool_calls") or ()
        ]
    return {"role": message["role"], "parts": parts}


def request_of(spans):
    request = ExportTraceServiceRequest()
    request.resource_spans.add().scope_spans.add(spans=spans)
    return request
