"""What instrumentations do to a message on its way into a span, undone by its structure alone."""

import re
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall
from groundtrace.errors import InputError
from groundtrace.formats.gaps import TRUNCATED
from groundtrace.formats.messages.parts import read_call
from groundtrace.formats.messages.results import result
from groundtrace.formats.pieces import assemble, tool_call
from groundtrace.formats.shapes import Fields, fields, items, unpacked

STARTS_AS_JSON = re.compile(r'\s*(?:\[\s*){0,2}\{\s*"')

_SHORTEST_LIMIT = 128
_LONGEST_MEAN_TOKEN = 12
_CALL_KEYS = {
    *("type", "id", "callid", "toolcallid", "index", "name", "toolname", "function"),
    *("arguments", "args", "input", "providermetadata", "provideroptions", "providerexecuted"),
}
_STEP = re.compile(
    r"^(?:Action|Function Name|Tool Name):[ \t]*(\S[^\n]{0,200})\n\s{0,8}(?:Action|Function|Tool) Input:", re.MULTILINE
)
_OBSERVATION = re.compile(r"^(?:Observation|(?:Function|Tool) Output):", re.MULTILINE)
_NEXT_THOUGHT = re.compile(r"^(?:Thought|Final Answer):", re.MULTILINE)


def cut_values(attributes: dict[str, Any]) -> set[str]:
    """The values that a length limit cut, with no mark: the longest, if one is broken JSON or the length is round."""
    texts = [value for value in attributes.values() if isinstance(value, str) and len(value) >= _SHORTEST_LIMIT]
    limit = max(map(len, texts), default=0)
    longest = {text for text in texts if len(text) == limit}
    is_round = limit % 1000 == 0 or limit.bit_count() == 1 or (limit + 1).bit_count() == 1
    for text in longest:
        is_json, is_closed = STARTS_AS_JSON.match(text), text.rstrip().endswith(("}", "]", ".", "?", "!"))
        if (is_round or len(longest) > 1) and (unpacked(text) is text if is_json else not is_closed):
            return longest
        if is_json and text.count("{") > text.count("}") and unpacked(text) is text:
            return longest
    return set()


def mended(message: Message, cut: set[str]) -> list[Message]:
    """With a gap if a limit cut it, and with its calls if they were written into its text as JSON."""
    if not message.gap and any(value in message.text for value in cut):
        return [replace(message, gap=TRUNCATED)]
    may_be_calls = message.role == "assistant" or (message.role == "tool" and not message.call_id and not message.tool)
    if may_be_calls and message.text.startswith(("[", "{")) and (calls := _calls_in(message.text)):
        kept = [call for call in calls if call not in message.calls]
        return assemble("assistant", [*message.calls, *kept], message.origin)
    return [message]


def joined_tokens(outputs: list[Message], starts_late: bool) -> list[Message]:
    """A streamed reply that was recorded as one message a token. The attribute limit drops the earliest."""
    if len(outputs) < 3 or any(one.role != "assistant" or one.calls for one in outputs):
        return outputs
    text = "".join(one.text for one in outputs)
    if len(text) > _LONGEST_MEAN_TOKEN * len(outputs):
        return outputs
    return [replace(outputs[0], text=text, gap=TRUNCATED if starts_late else None)]


def scratchpad_steps(message: Message) -> list[Message]:
    """An earlier reply into which the framework has written each action's result; empty if it is none."""
    text, steps, position = message.text, [], 0
    while (action := _STEP.search(text, position)) and (seen := _OBSERVATION.search(text, action.end())):
        following = _STEP.search(text, seen.end())
        end = following.start() if following else len(text)
        thought = _NEXT_THOUGHT.search(text, seen.end(), end)
        call = tool_call(action[1].strip(), text[action.end() : seen.start()].strip())
        steps.append(replace(message, text=text[position : action.start()].strip(), calls=(call,)))
        position = thought.start() if thought else end
        steps.append(replace(result(text[seen.end() : position].strip(), None, call.name), origin=message.origin))
    rest = text[position:].strip()
    return [*steps, replace(message, text=rest)] if steps and rest else steps


def _calls_in(text: str) -> list[ToolCall]:
    listed = items(unpacked(text))
    try:
        return [read_call(call) for call in listed] if all(_is_call(fields(call)) for call in listed) else []
    except InputError:
        return []


def _is_call(call: Fields) -> bool:
    """An answer in JSON may have a name and arguments too, but has no call's id."""
    body = fields(call.get("function")) or call
    has_id = not call.keys().isdisjoint(("id", "callid", "toolcallid"))
    return call.keys() <= _CALL_KEYS and has_id and not body.keys().isdisjoint(("arguments", "args", "input"))
