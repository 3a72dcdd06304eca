"""`groundtrace show`: the conversations in a file, as they were read."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from groundtrace.cli.console import TROUBLE, Colour, ColourOption, complain, stdout_style, tell

if TYPE_CHECKING:
    from groundtrace.conversation import Conversation, Message, Origin
    from groundtrace.reporting.terminal import Style

SCHEMA = 1
SHORT_LINES = 6
INDENT = "    "


class Output(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"


def command(
    paths: Annotated[list[str], typer.Argument(metavar="PATH...", help="Files, folders, or - for standard input.")],
    format: Annotated[str | None, typer.Option(metavar="NAME", help="Read as this format, and detect none.")] = None,
    id: Annotated[str | None, typer.Option(metavar="ID", help="Show only the conversation with this id.")] = None,
    full: Annotated[bool, typer.Option("--full", help="Show long messages whole.")] = False,
    output: Annotated[Output, typer.Option(help="jsonl gives one whole conversation a line.")] = Output.TEXT,
    colour: ColourOption = Colour.AUTO,
) -> None:
    """Show what was read from a transcript: its messages, calls and results, numbered as findings number them."""
    import json

    import msgspec

    from groundtrace.errors import InputError
    from groundtrace.formats import read_paths

    style, shown, has_trouble = stdout_style(colour), 0, False
    for item in read_paths(paths, format, tell):
        if isinstance(item, InputError):
            complain(item)
            has_trouble = True
        elif id in (None, item.id):
            if output is Output.JSONL:
                print(json.dumps({"schema": SCHEMA, **msgspec.to_builtins(item, enc_hook=str)}))
            else:
                sys.stdout.write("\n" * bool(shown) + "".join(f"{line}\n" for line in _lines(item, style, full)))
            shown += 1
    if id is not None and not shown:
        complain(f"no conversation has the id {id!r}; leave out --id to see them all")
    raise typer.Exit(TROUBLE if has_trouble or not shown else 0)


def _lines(conversation: "Conversation", style: "Style", full: bool) -> Iterator[str]:
    from groundtrace.reporting.terminal import counted, printable

    messages = conversation.messages
    facts = [
        counted(len(messages), "message"),
        counted(sum(len(message.calls) for message in messages), "tool call"),
        counted(sum(message.role == "tool" for message in messages), "tool result"),
        *([f"model {conversation.model}"] if conversation.model else []),
    ]
    file = conversation.origin.file if conversation.origin else None
    title = f"{file} › {conversation.id}" if file and not conversation.id.startswith(file) else conversation.id
    yield style.paint(printable(title), "strong")
    yield printable(", ".join(facts))
    if conversation.tools:
        yield from _text(f"tools: {', '.join(tool.name for tool in conversation.tools)}", style, full, "")
    for index, message in enumerate(messages):
        yield from _message(index, message, _place(message.origin, conversation.origin), style, full)


def _message(index: int, message: "Message", place: str, style: "Style", full: bool) -> Iterator[str]:
    from groundtrace.formats.shapes import to_text
    from groundtrace.reporting.terminal import printable

    heading = " ".join(filter(None, (str(index), message.role, message.tool, "(error)" if message.is_error else None)))
    yield style.paint(printable(heading), "strong") + (f"  {style.paint(printable(place), 'faint')}" if place else "")
    if message.text:
        yield from _text(message.text, style, full)
    for call in message.calls:
        yield from _text(f"→ {call.name} {to_text(call.arguments)}", style, full)
    if message.gap:
        yield INDENT + style.paint(printable(f"incomplete in the log: {message.gap}"), "warning")


def _text(text: str, style: "Style", full: bool, indent: str = INDENT) -> Iterator[str]:
    from groundtrace.reporting.terminal import counted, keep_start, printable

    lines = [line.removesuffix("\r") for line in text.strip("\r\n").split("\n")]
    for line in lines if full else lines[:SHORT_LINES]:
        yield (indent + (printable(line) if full else keep_start(line, style.width - len(indent)))).rstrip()
    if not full and len(lines) > SHORT_LINES:
        yield indent + style.paint(f"… {counted(len(lines) - SHORT_LINES, 'more line')} (--full)", "faint")


def _place(origin: "Origin | None", conversation_origin: "Origin | None") -> str:
    if origin is None or origin == conversation_origin:
        return ""
    return ", ".join(f"{name} {value}" for name, value in (("line", origin.line), ("span", origin.span_id)) if value)
