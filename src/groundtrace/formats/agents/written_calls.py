"""Agents that write a call in their reply, and are given its result as the user's next words.

A convention is known by the mark that its harness puts on results, so a reply that only looks like a call stays text.
"""

import re

from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall
from groundtrace.formats.messages.results import command_result, result

_FENCE = re.compile(r"^[ \t]{0,8}```(\w{0,40})[ \t]*\r?\n(.*?)(?:^[ \t]{0,8}```[ \t]*\r?$|\Z)", re.M | re.S)
_RETURN_CODE = re.compile(r"(<exception>.{0,2000}?</exception>\s*)?<returncode>(-?\d{1,10})</returncode>\s*", re.S)
EXIT_CODE = re.compile(r"exitcode: (-?\d{1,10}) \(execution \w+\)\s*Code output: ?")
_MARKS = ("<returncode>", "<exception>", "exitcode: ")


def with_commands(messages: list[Message]) -> list[Message]:
    """Fenced commands and their output, as mini-swe-agent and AutoGen run them. The numbering stays."""
    if not any(message.role == "user" and message.text.startswith(_MARKS) for message in messages):
        return messages
    read, languages = list(messages), set()
    for index in range(1, len(read)):
        asked, answer = read[index - 1], read[index]
        if asked.role != "assistant" or asked.calls or answer.role != "user":
            continue
        fences, output = [fence for fence in _FENCE.finditer(asked.text) if fence[1]], _output(answer)
        # mini-swe-agent leaves the last command's output unmarked.
        if output is None and index == len(read) - 1 and len(fences) == 1 and fences[0][1] in languages:
            output = replace(result(answer.text), origin=answer.origin)
        if output is not None and fences:
            languages |= {fence[1] for fence in fences if answer.text.startswith("<")}
            text = without(asked.text, [fence.span() for fence in fences])
            read[index - 1], read[index] = replace(asked, text=text, calls=(_command(fences),)), output
    return read


def without(text: str, spans: list[tuple[int, int]]) -> str:
    """Blanked, so that the rest keeps its positions. `spans` are in order."""
    kept, position = [], 0
    for start, end in spans:
        kept += [text[position:start], " " * (end - start)]
        position = end
    return "".join([*kept, text[position:]]).rstrip()


def _command(fences: list[re.Match[str]]) -> ToolCall:
    code = "\n".join(fence[2].strip() for fence in fences)
    is_python = fences[0][1].lower().startswith("py")
    return ToolCall("python", {"code": code}) if is_python else ToolCall("bash", {"command": code})


def _output(message: Message) -> Message | None:
    if marked := _RETURN_CODE.match(message.text):
        printed = message.text[marked.end() :].rstrip().removeprefix("<output>").removesuffix("</output>")
        text, code = (marked[1] or "") + printed.strip("\n"), marked[2]
    elif marked := EXIT_CODE.match(message.text):
        text, code = message.text[marked.end() :], marked[1]
    else:
        return None
    return replace(command_result(result(text), int(code)), origin=message.origin)
