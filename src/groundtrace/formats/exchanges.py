"""A message list, alone or inside a request, with the response to it if that was logged."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolDefinition
from groundtrace.errors import InputError
from groundtrace.formats.agents import autogen, cline
from groundtrace.formats.agents.written_calls import with_commands
from groundtrace.formats.base import Item, Record
from groundtrace.formats.definitions import read_definitions
from groundtrace.formats.gaps import (
    HELD_ON_SERVER,
    RESULT_ON_SERVER,
    STORED_PROMPT,
    UNKNOWN_PART,
    UNREADABLE_LINE,
    missing,
)
from groundtrace.formats.messages import (
    dialect_of,
    has_messages,
    is_message,
    langchain,
    message_fields,
    read_many,
    read_placed,
)
from groundtrace.formats.messages.parts import read_content
from groundtrace.formats.messages.results import result
from groundtrace.formats.metadata import document_metadata
from groundtrace.formats.pieces import assemble, with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.replies import is_response, read_reply
from groundtrace.formats.shapes import Fields, describe, dig, fields, first, items, label, to_text, unpacked
from groundtrace.formats.usage import model_name

_HISTORY_KEYS = (
    *("messages", "contents", "conversations", "events", "input", "conversation", "history", "chathistory"),
    *("trajectory", "traj", "items", "userinput", "prompt", "data"),
)
_ID_KEYS = ("conversationid", "sessionid", "threadid")
_REQUEST_KEYS = ("request", "requestbody", "body")
# Gemini runs these itself, and the history that is sent back to it does not say when.
_UNMARKED_TOOLS = {
    *("googlesearch", "googlesearchretrieval", "googlemaps", "urlcontext", "filesearch", "retrieval"),
    *("enterprisewebsearch", "parallelaisearch", "exaaisearch"),
}
_NO_REQUEST = "the request is not in the log"


def history_of(request: Fields) -> Any:
    """The request's messages, or None if it is no request."""
    for key in _HISTORY_KEYS:
        if key in request:
            value = unpacked(request[key])
            if isinstance(value, list | tuple) and value and isinstance(value[0], list) and not is_message(value[0]):
                value = value[0] if len(value) == 1 else None  # LangChain logs a batch of one.
            if isinstance(value, list | tuple) and has_messages(value):
                return value
    prompt = first(request, "input", "contents")
    if prompt is not None and ("model" in request or "contents" in request) and "answer" not in request:
        return (
            [prompt]
            if is_message(prompt)
            else [{"role": "user", "content": prompt}]
            if isinstance(prompt, str)
            else None
        )
    return request.get("messages")


def read_request(request: Fields, place: Place) -> list[Message]:
    history = unpacked(history_of(request))
    if not isinstance(history, list | tuple):
        raise InputError(f"'messages' must be a list, not {describe(history)}")
    system = first(request, "system", "instructions", "systeminstruction", "systemprompt")
    system = system or dig(request.get("config"), "systeminstruction")
    messages = read_system(system, place)
    messages += held_on_server(request, place)
    if "events" in request and (state := _initial_state(request)):
        messages.append(Message("system", to_text(state), origin=place.origin))
    is_group_chat = autogen.is_group_chat(history)
    turns = autogen.read_group_chat(history, request, place) if is_group_chat else read_many(history, place)
    if "contents" in request and any(not _UNMARKED_TOOLS.isdisjoint(fields(tool)) for tool in _listed_tools(request)):
        searched = missing(RESULT_ON_SERVER, place.origin)
        turns = [one for turn in turns for one in ([searched, turn] if turn.role == "assistant" else [turn])]
    return messages + turns


def held_on_server(request: Fields, place: Place) -> list[Message]:
    """What a request only names: earlier turns, or a stored prompt. A Responses reply names them too."""
    found = []
    if "id" in (prompt := fields(request.get("prompt"))):
        listed = prompt.get("variables")
        variables = listed if isinstance(listed, dict) else {}
        found += [replace(result(value, None, name), role="context") for name, value in variables.items()]
        found.append(Message("system", gap=STORED_PROMPT))
    is_cached = request.get("cachedcontent") or dig(request.get("config"), "cachedcontent")
    if is_cached or request.get("previousresponseid") or _is_stored_conversation(request):
        found.append(missing(HELD_ON_SERVER))
    return [replace(message, origin=place.origin) for message in found]


def read_system(system: Any, place: Place) -> list[Message]:
    content = first(fields(system), "parts", "content") or system
    return assemble("system", read_content(content), place.origin) if content else []


def tools_of(request: Fields) -> tuple[ToolDefinition, ...]:
    if not (listed := _listed_tools(request)):
        return ()
    # In the Responses API, items of the input add to the tools.
    added = [tools for item in items(request.get("input")) if (tools := dig(item, "tools"))]
    return read_definitions(listed + [tool for tools in added for tool in items(tools)])


def _listed_tools(request: Fields) -> list[Any]:
    return items(unpacked(first(request, "tools", "functions") or dig(first(request, "config", "toolconfig"), "tools")))


def matches(document: Fields) -> bool:
    request, response = _sides(document)
    return history_of(request) is not None or is_response(fields(response))


def matches_format(name: str, document: Fields) -> bool:
    """Whether the messages are of the named format; they may be mixed with others."""
    history = history_of(_sides(document)[0])
    if not isinstance(history, list | tuple) or not history:
        return matches(document)
    return any(is_message_of(name, message_fields(message)) or isinstance(message, Message) for message in history)


def is_message_of(name: str | None, message: Fields) -> bool:
    dialect = dialect_of(message)
    return dialect is not None and (name is None or name in dialect.formats)


def read(document: Fields, place: Place) -> list[Conversation]:
    request, response = _sides(document)
    history = history_of(request)
    messages = [missing(_NO_REQUEST, place.origin)] if history is None else read_request(request, place)
    # Beside a history that ends in a reply, a response can only repeat it.
    if response is not None and (request is not document or not messages or messages[-1].role != "assistant"):
        reply = read_reply(response, place)
        if reply is None and isinstance(response, str):
            reply = [Message("assistant", response, origin=place.origin)]
        messages += reply or ()
    reply_fields = fields(response)
    id = label(first(document, "id", *_ID_KEYS, "customid")) or place.name
    model = model_name(reply_fields) or model_name(request) or _model_of(items(history))
    tools = tools_of(request) or tools_of(reply_fields)
    metadata = document_metadata(document) if request is document else document_metadata(document, request)
    return [Conversation(id, _finished(messages), tools, model, place.origin, metadata)]


def read_log(records: list[Record]) -> Iterator[Item]:
    """One message a line. Lines that name their conversation are grouped by it."""
    groups: dict[str | None, list[Record]] = {}
    for value, place in records:
        try:
            read_placed([(value, None)])
        except InputError as error:
            yield place.error(error.cause.removeprefix("message 0: "))
            value = missing(UNREADABLE_LINE, place.origin)
        groups.setdefault(label(first(fields(value), *_ID_KEYS)), []).append((value, place))
    for id, group in groups.items():
        messages = _finished(read_placed((value, place.origin) for value, place in group))
        start = group[0][1]
        model, metadata = _model_of([value for value, _ in group]), document_metadata(fields(group[0][0]))
        yield Conversation(id or start.name, messages, (), model, start.origin, metadata)


def _finished(messages: list[Message]) -> tuple[Message, ...]:
    if messages and messages[-1].role == "context" and (messages[-1].gap or "").startswith(UNKNOWN_PART):
        # Nothing follows it, so it may be the reply.
        messages = [*messages, replace(messages[-1], role="assistant")]
    return with_tool_names(cline.recast(messages) if cline.is_history(messages) else with_commands(messages))


def _sides(document: Fields) -> tuple[Fields, Any]:
    request = document
    if "messages" not in document and (inner := fields(unpacked(first(document, *_REQUEST_KEYS)))):
        request = fields(unpacked(inner.get("body"))) or inner
    response = unpacked(first(document, "response", "responsebody", "completion"))
    if response is None:
        return request, document if is_response(document) else None
    if isinstance(response, dict | list) and not is_message(response):
        response = unpacked(dig(response, "body")) or response
        if isinstance(response, list) and not has_messages(response):
            response = to_text(response)
    return request, response


def _is_stored_conversation(request: Fields) -> bool:
    conversation = unpacked(request.get("conversation"))
    return ("input" in request or "output" in request) and bool(label(conversation) or dig(conversation, "id"))


def _initial_state(session: Fields) -> dict[str, Any]:
    """What an ADK session's state held before any event; the agent's instructions may quote it."""
    state = session.get("state")
    deltas = (dig(event, "actions", "statedelta") for event in items(session["events"]))
    written = {key for delta in deltas if isinstance(delta, dict) for key in delta}
    return {key: value for key, value in state.items() if key not in written} if isinstance(state, dict) else {}


def _model_of(history: list[Any]) -> str | None:
    recent = history[:-5:-1]
    return next(filter(None, (model_name(langchain.unwrap(fields(message))) for message in recent)), None)
