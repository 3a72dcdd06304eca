"""What went into a model and what came out, from wherever a span's convention keeps it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from groundtrace.conversation import Message, ToolDefinition
from groundtrace.errors import InputError
from groundtrace.formats import exchanges
from groundtrace.formats.definitions import read_definitions
from groundtrace.formats.gaps import HELD_ON_SERVER, STORED_PROMPT, TRUNCATED, missing, prompt_gap
from groundtrace.formats.messages import has_messages, is_message, read_many
from groundtrace.formats.pieces import assemble, tool_call
from groundtrace.formats.place import Place
from groundtrace.formats.replies import read_reply
from groundtrace.formats.shapes import dig, fields, first, items, keyword, to_text, unpacked
from groundtrace.formats.traces.history import History
from groundtrace.formats.traces.repairs import STARTS_AS_JSON, cut_values, joined_tokens, mended
from groundtrace.formats.traces.span import Span
from groundtrace.formats.usage import model_name

_REQUEST_KEYS = ("gen_ai.input.messages", "gcp.vertex.agent.llm_request", "gen_ai.prompt", "input.value")
_RESPONSE_KEYS = (
    *("gen_ai.output.messages", "gcp.vertex.agent.llm_response", "gen_ai.completion", "gen_ai.output", "output.value"),
)
_MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
_KEY_DEPTH = 12

Read = Callable[[Any, Place], list[Message]]


def read(span: Span, history: History) -> tuple[list[Message], list[Message], tuple[ToolDefinition, ...], str | None]:
    """The inputs, the outputs, the tools on offer and the model's name."""
    attributes, place = dict(span.attributes), Place(span.origin)
    for _, carried in span.events:
        attributes |= {key: value for key, value in carried.items() if key in _REQUEST_KEYS + _RESPONSE_KEYS}
    request = _first_present(attributes, _REQUEST_KEYS)
    response = _first_present(attributes, _RESPONSE_KEYS)
    request, offered = _without_definitions(request)
    events = list(_events(span))

    listed_inputs = _listed(attributes, "llm.input_messages", "user") or _listed(attributes, "gen_ai.prompt", "user")
    listed_inputs = listed_inputs or [message for name, message in events if name != "choice"]
    listed = _attempt(history.read, listed_inputs, place)
    # An instrumentation may keep the first place for instructions, and leave it empty.
    if listed and (span.dropped_attributes or _starts_late(attributes, "llm.input_messages")):
        listed.insert(0, missing("the span dropped attributes", span.origin))
    read_list = read_many if listed else history.read
    inputs = _fuller(listed, _attempt(partial(_read_request, read_list), request, place))
    if inputs and not any(message.role == "system" for message in inputs):
        system = unpacked(attributes.get("gen_ai.system_instructions")) or dig(response, "instructions")
        inputs = (
            [one for one in listed if one.role == "system"] or _attempt(exchanges.read_system, system, place)
        ) + inputs
    if inputs and not any(message.gap in (HELD_ON_SERVER, STORED_PROMPT) for message in inputs):
        holders = (request, unpacked(attributes.get("llm.invocation_parameters")), response)
        inputs = next(filter(None, (exchanges.held_on_server(fields(one), place) for one in holders)), []) + inputs
    cut = cut_values(attributes)
    inputs = [one for message in inputs for one in mended(message, cut)]
    outputs = _outputs(attributes, events, response, cut, place)

    offered = offered or [dig(tool, "tool", "jsonschema") for tool in indexed(attributes, "llm.tools")]
    offered = offered or attributes.get("gen_ai.tool.definitions") or indexed(attributes, "llm.request.functions")
    offered = offered or dig(unpacked(attributes.get("model_request_parameters")), "functiontools")
    tools = read_definitions(offered) or exchanges.tools_of(fields(request)) or exchanges.tools_of(fields(response))
    return inputs, outputs, tools, model_name(fields(response)) or model_name(fields(request))


def _outputs(
    attributes: dict[str, Any], events: list[tuple[str, dict[str, Any]]], response: Any, cut: set[str], place: Place
) -> list[Message]:
    def read_with(read: Read, value: Any) -> list[Message]:
        return [one for message in _attempt(read, value, place) for one in mended(message, cut)]

    listed = read_with(read_many, _listed(attributes, "llm.output_messages", "assistant"))
    listed = joined_tokens(listed, _starts_late(attributes, "llm.output_messages"))
    if not listed:
        choices = _listed(attributes, "gen_ai.completion", "assistant")
        choices = choices or [message for name, message in events if name == "choice"]
        # Further entries are other choices, unless they hold the reply's further calls.
        further = read_with(read_many, choices[1:])
        listed = read_with(read_many, choices[:1])
        listed += further if all(one.calls and not one.text for one in further) else []
    return _fuller(listed, read_with(_read_response, response))


def _starts_late(attributes: dict[str, Any], prefix: str) -> bool:
    """Whether a flattened list has lost its first items."""
    keys = [key for key in attributes if key.startswith(prefix)]
    return bool(keys) and not any(key.startswith((f"{prefix}.0.", f"{prefix}.1.")) or key == prefix for key in keys)


def indexed(attributes: dict[str, Any], prefix: str) -> list[Any]:
    """The list that was flattened into keys such as `prefix.0.message.role`."""
    root: dict[str, Any] = {}
    start = f"{prefix}."
    for key, value in attributes.items():
        if key.startswith(start):
            *path, last = key[len(start) :].split(".", _KEY_DEPTH)
            node = root
            for name in path:
                if not isinstance(node.get(name), dict):
                    node[name] = {}
                node = node[name]
            node[last] = value
    numbered = {key: value for key, value in root.items() if _is_index(key)}
    return list(_with_lists(numbered, _KEY_DEPTH)) if numbered else []


def _is_index(key: Any) -> bool:
    return isinstance(key, str) and key.isdecimal() and len(key) < 10


def _with_lists(node: Any, depth: int) -> Any:
    if not isinstance(node, dict) or not node or not depth:
        return node
    if all(map(_is_index, node)):
        return [_with_lists(node[key], depth - 1) for key in sorted(node, key=int)]
    return {key: _with_lists(value, depth - 1) for key, value in node.items()}


def _listed(attributes: dict[str, Any], prefix: str, role: str) -> list[Any]:
    messages = []
    for entry in map(fields, indexed(attributes, prefix)):
        message = {"role": role, **(fields(entry.get("message")) or entry)}
        if "contents" in message:
            message["contents"] = [dig(part, "messagecontent") or part for part in items(message["contents"])]
        if "toolcalls" in message:
            calls = (fields(dig(call, "toolcall") or call) for call in items(unpacked(message["toolcalls"])))
            message["toolcalls"] = [{"name": "", **call} for call in calls]
        if "functioncallname" in message:
            message["functioncall"] = {
                "name": message["functioncallname"],
                "args": message.get("functioncallargumentsjson"),
            }
        messages.append(_with_parts(message))
    return messages


def _with_parts(message: dict[str, Any]) -> dict[str, Any]:
    """An attribute holds only text, so a list of parts comes as JSON."""
    parts = unpacked(message.get("content"))
    part = fields(parts[0]) if isinstance(parts, list) and parts else {}
    is_parts = keyword(part.get("type")) in ("text", "tool_use", "tool_result", "image", "image_url", "thinking")
    if is_parts or (len(part) == 1 and part.keys() <= {"text", "tooluse", "toolresult", "reasoningcontent"}):
        return {**message, "content": parts}
    return message


def _events(span: Span) -> Iterator[tuple[str, dict[str, Any]]]:
    """The messages of the older convention, which has an event for each."""
    logged = [event for event in items(unpacked(span.attributes.get("events"))) if isinstance(event, dict)]
    for name, attributes in span.events or [(str(event.get("event.name")), event) for event in logged]:
        body = fields(unpacked(attributes.get("gen_ai.event.content"))) or fields(attributes)
        if name == "gen_ai.choice":
            inner = fields(unpacked(body.get("message"))) or {"content": first(body, "message", "content")}
            yield "choice", _with_parts({"role": "assistant", **inner})
        elif role := _MESSAGE_EVENT.fullmatch(name):
            yield role[1], _with_parts({"toolcallid": body.get("id"), **body, "role": role[1]})


def _first_present(attributes: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((value for key in keys if (value := unpacked(attributes.get(key)))), None)


def _without_definitions(request: Any) -> tuple[Any, Any]:
    """Langfuse's LangChain handler appends the tools to the prompt, each as a message with the role `tool`."""
    if not isinstance(request, list):
        return request, None
    kept, definitions = [], []
    for value in request:
        message = fields(value) if isinstance(value, dict) and value.get("role") == "tool" else {}
        content = fields(message.get("content"))
        is_schema = "function" in content or (
            "name" in content and ("parameters" in content or "inputschema" in content)
        )
        if "toolcallid" not in message and is_schema:
            definitions.append(content)
        else:
            kept.append(value)
    return kept, definitions


def _read_request(read_list: Read, request: Any, place: Place) -> list[Message]:
    if isinstance(request, str) and STARTS_AS_JSON.match(request):
        return [missing(f"the prompt was {TRUNCATED}", place.origin)]
    if isinstance(request, list) and has_messages(request):
        return read_list(request, place)
    body = {"messages": request} if isinstance(request, list) else fields(request)
    history = exchanges.history_of(body)
    if isinstance(history, list) and has_messages(history):
        return exchanges.read_request(body, place)
    if is_message(request):
        return read_many([request], place)
    prompt = (
        first(body, "prompt", "prompts", "question", "query", "input") if len(body.keys() - {"system"}) == 1 else None
    )
    system = exchanges.read_system(body.get("system"), place) if prompt else []
    return system + assemble("user", map(to_text, items(prompt or request)), place.origin)


def _read_response(response: Any, place: Place) -> list[Message]:
    if isinstance(response, str) and STARTS_AS_JSON.match(response):
        return [Message("assistant", gap=TRUNCATED)]
    if (reply := read_reply(response, place)) is not None:
        return reply
    if isinstance(response, list) and all(isinstance(call, dict) and "tool.name" in call for call in response):
        return assemble("assistant", (tool_call(call["tool.name"], call.get("tool.args")) for call in response))
    body = fields(response)
    answer = first(body, "answer", "output", "result", "response", "content", "text") if len(body) == 1 else None
    text = to_text(answer or response)
    return [Message("assistant", text, gap=prompt_gap(text))]


def _attempt(read: Read, value: Any, place: Place) -> list[Message]:
    """One odd span must not cost the trace, so what cannot be read becomes a gap."""
    try:
        return read(value, place) if value else []
    except InputError as error:
        return [missing(f"a span could not be read: {error.cause}", place.origin)]


def _fuller(listed: list[Message], raw: list[Message]) -> list[Message]:
    """Instrumentations flatten only what they know, and cut long values short, so either record may be whole."""
    if not listed or not raw:
        return listed or raw
    if len(raw) == 1 and not raw[0].calls and raw[0].text.startswith(("{", "[")):
        return listed
    return raw if _weight(raw) > _weight(listed) else listed


def _weight(messages: list[Message]) -> int:
    said = [message for message in messages if message.role != "system"]
    return sum(len(message.calls) + bool(message.text) + (message.role == "tool") for message in said)
