"""A model provider on loopback, and the bodies that each provider's API answers with."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from tests.integrations.shop import Call


class Provider(ThreadingHTTPServer):
    """Answers each request with the next of `bodies`. A list is a stream of events."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.bodies, self.requests = f"http://127.0.0.1:{self.server_port}", [], []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def will_say(self, *bodies):
        self.bodies, self.requests = list(bodies), []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        if not self.server.bodies:
            return self.send_error(400, "the script has ended")
        body = self.server.bodies.pop(0)
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if isinstance(body, list) else "application/json")
        self.end_headers()
        self.wfile.write(("".join(map(_event, body)) if isinstance(body, list) else json.dumps(body)).encode())
        return None

    def log_message(self, *args):
        pass


def _event(data):
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data)}\n\n"


def _new_id(kind):
    return f"{kind}_{uuid4().hex}"


def _halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def chat_body(step, stream=False, **more):
    """OpenAI's chat completions."""
    head = {"id": _new_id("chatcmpl"), "object": "chat.completion", "created": 1, "model": "gpt-5"}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    if isinstance(step, Call):
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        message = {"tool_calls": [{"index": 0, "id": "call_1", "type": "function", "function": function}]}
        deltas, reason = [message], "tool_calls"
    else:
        message, deltas, reason = {"content": step}, [{"content": half} for half in _halves(step)], "stop"
    if not stream:
        choice = {"index": 0, "message": {"role": "assistant", **message, **more}, "finish_reason": reason}
        return head | {"choices": [choice], "usage": usage}
    choices = [*({"delta": {"role": "assistant", **delta}} for delta in deltas), {"delta": {}, "finish_reason": reason}]
    return [head | {"object": "chat.completion.chunk", "choices": [{"index": 0, **choice}]} for choice in choices]


def responses_body(*steps, stream=False):
    """OpenAI's Responses API. A dict is an item as it stands."""
    output = [*map(_item, steps)]
    usage = {"input_tokens": 10, "output_tokens": 5, "total_tokens": 15}
    usage |= {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    body = {"id": _new_id("resp"), "object": "response", "created_at": 1, "model": "gpt-5", "status": "completed"}
    body |= {"output": output, "usage": usage, "parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    if not stream:
        return body
    events = [{"type": "response.created", "response": body | {"output": [], "status": "in_progress"}}]
    for index, item in enumerate(output):
        events.append({"type": "response.output_item.added", "output_index": index, "item": item | {"content": []}})
        for part in item.get("content", ()):
            place = {"item_id": item["id"], "output_index": index, "content_index": 0}
            events.append({"type": "response.content_part.added", "part": part | {"text": ""}, **place})
            events += [{"type": "response.output_text.delta", "delta": half, **place} for half in _halves(part["text"])]
        events.append({"type": "response.output_item.done", "output_index": index, "item": item})
    events.append({"type": "response.completed", "response": body})
    return [event | {"sequence_number": number} for number, event in enumerate(events)]


def _item(step):
    if isinstance(step, Call):
        call = {"name": step.tool, "arguments": json.dumps(step.arguments), "status": "completed"}
        return {"type": "function_call", "id": "fc_1", "call_id": "call_1", **call}
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step, "annotations": []}]
        return {"type": "message", "id": _new_id("msg"), "role": "assistant", "status": "completed", "content": content}
    return step


def anthropic_body(*steps, stream=False):
    """A dict is a block as it stands."""
    content, usage = [*map(_block, steps)], {"input_tokens": 10, "output_tokens": 5}
    reason = "tool_use" if isinstance(steps[-1], Call) else "end_turn"
    body = {"id": _new_id("msg"), "type": "message", "role": "assistant", "model": "claude-sonnet-4-5", "usage": usage}
    if not stream:
        return body | {"content": content, "stop_reason": reason}
    events = [{"type": "message_start", "message": body | {"content": []}}]
    for index, block in enumerate(content):
        deltas = []
        if "text" in block:
            block, deltas = block | {"text": ""}, [{"type": "text_delta", "text": h} for h in _halves(block["text"])]
        elif "input" in block:
            halves = _halves(json.dumps(block["input"]))
            block, deltas = block | {"input": {}}, [{"type": "input_json_delta", "partial_json": h} for h in halves]
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
        events.append({"type": "content_block_stop", "index": index})
    return [
        *events,
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def _block(step):
    if isinstance(step, Call):
        return {"type": "tool_use", "id": "toolu_1", "name": step.tool, "input": step.arguments}
    return {"type": "text", "text": step} if isinstance(step, str) else step


def gemini_body(step, stream=False, **grounding):
    part = {"functionCall": {"name": step.tool, "args": step.arguments}} if isinstance(step, Call) else {"text": step}
    head = {"modelVersion": "gemini-2.5-flash", "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 5}}
    ending = {"finishReason": "STOP"} | ({"groundingMetadata": grounding} if grounding else {})

    def chunk(part, more):
        return head | {"candidates": [{"content": {"role": "model", "parts": [part]}, **more}]}

    if not stream or isinstance(step, Call):
        return [chunk(part, ending)] if stream else chunk(part, ending)
    return [chunk({"text": _halves(step)[0]}, {}), chunk({"text": _halves(step)[1]}, ending)]
