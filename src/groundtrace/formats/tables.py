"""Rows of question, context and answer, under the names that Ragas and DeepEval give them."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, Origin
from groundtrace.errors import InputError
from groundtrace.formats import exchanges
from groundtrace.formats.base import Item
from groundtrace.formats.files import DELIMITERS, read_table
from groundtrace.formats.gaps import missing
from groundtrace.formats.messages import chat
from groundtrace.formats.messages.parts import read_call
from groundtrace.formats.messages.results import result
from groundtrace.formats.metadata import document_metadata
from groundtrace.formats.pieces import with_tool_names
from groundtrace.formats.place import Place
from groundtrace.formats.shapes import Fields, fields, first, items, label, to_text, unpacked

# Likeliest first: beside `response`, `answer` is the reference; beside retrieved context, `context` is the ideal.
QUESTION = ("userinput", "question", "input", "query", "prompt")
CONTEXT = ("retrievedcontexts", "retrievalcontext", "retrievedcontext", "contexts", "context", "documents", "passages")
ANSWER = ("actualoutput", "response", "generatedanswer", "answer", "output", "completion")
_EVIDENCE = (*CONTEXT, "toolscalled")
_CONVERSATION_COLUMNS = ("messages", "conversations")


def is_row(row: Fields) -> bool:
    if "messages" in row:
        return False
    if "turns" in row:
        return any("role" in fields(turn) for turn in items(row["turns"])[:1])
    if isinstance(first(row, *QUESTION), list) and isinstance(exchanges.history_of(row), list):
        return False
    answer = first(row, *ANSWER)
    has_evidence = any(name in row for name in _EVIDENCE)
    if has_evidence:
        return answer is not None or any(name in row for name in QUESTION)
    return isinstance(answer, str | int | float) and isinstance(first(row, *QUESTION), str)


def read_json(row: Fields, place: Place) -> Iterator[Item]:
    answers = first(row, *ANSWER)
    if not (isinstance(answers, list) and isinstance(first(row, *QUESTION), list)):
        yield _conversation(row, place)
        return
    # A data set as Ragas's users build it: a list for each column.
    columns = {name: value for name, value in row.items() if isinstance(value, list) and len(value) == len(answers)}
    if any(name in row and name not in columns for name in QUESTION + CONTEXT):
        raise InputError("the columns are lists of different lengths; give each one item a row")
    for index in range(len(answers)):
        cells = {name: values[index] for name, values in columns.items()}
        yield _conversation(fields(cells), place.of(None, index + 1))


def read_text(text: str, name: str | None) -> list[Item] | None:
    rows = read_table(text, _is_header, name)
    if rows is None:
        return None
    found: list[Item] = []
    for row in rows:
        if isinstance(row, InputError):
            found.append(row)
            continue
        cells, place = fields(row[1]), Place(Origin(name, row[0]))
        try:
            is_conversation = any(column in cells for column in _CONVERSATION_COLUMNS) or exchanges.history_of(cells)
            found += (
                exchanges.read(cells, place) if is_conversation and not is_row(cells) else [_conversation(cells, place)]
            )
        except InputError as error:
            found.append(place.error(error))
    return found


def unknown_header(text: str) -> str | None:
    """The complaint about a table that `read_text` did not take; None if the text is no table."""
    header, _, rest = text.strip()[: 2**12].partition("\n")
    delimiter = max(DELIMITERS, key=header.count)
    names = [name.strip(' "') for name in header.split(delimiter)]
    if len(names) < 2 or delimiter not in rest or any(name.count(" ") > 2 for name in names):
        return None
    seen = ", ".join(repr(name[:30]) for name in names[:12])
    return (
        f"unknown format: saw a table with the columns {seen}. Supported: a column for the answer (answer, response or"
        " actual_output), with the question (question, user_input or input) and the context (context,"
        " retrieved_contexts or retrieval_context)"
    )


def _is_header(names: list[str]) -> bool:
    columns = fields(dict.fromkeys(names, True)).keys()
    has_answer = not columns.isdisjoint(ANSWER) and not columns.isdisjoint(QUESTION + CONTEXT)
    return has_answer or (len(names) > 1 and not columns.isdisjoint(_CONVERSATION_COLUMNS))


def _conversation(row: Fields, place: Place) -> Conversation:
    origin = place.origin
    messages = exchanges.read_system(first(row, "systemprompt", "system"), place)
    if "turns" in row:
        for turn in map(fields, items(row["turns"])):
            messages += _evidence(turn, origin) + chat.read({**turn, "toolcalls": None}, origin)
    else:
        if question := first(row, *QUESTION):
            messages.append(Message("user", to_text(question), origin=origin))
        has_evidence = any(name in row for name in _EVIDENCE)
        messages += _evidence(row, origin) if has_evidence else [missing("the row has no context column", origin)]
        answer = first(row, *ANSWER)
        if answer is not None and to_text(answer).strip():
            messages.append(Message("assistant", to_text(answer), origin=origin))
    id = (label(first(row, "id", "questionid", "sampleid")) or "").strip() or place.name
    return Conversation(id, with_tool_names(messages), (), label(row.get("model")), origin, document_metadata(row))


def _evidence(row: Fields, origin: Origin | None) -> list[Message]:
    messages = []
    for called in items(unpacked(row.get("toolscalled")) or None):
        call = read_call({"name": called} if isinstance(called, str) else called)
        messages.append(Message("assistant", calls=(call,), origin=origin))
        if (output := fields(called).get("output")) is not None:
            messages.append(replace(result(output, call.id, call.name), origin=origin))
    documents = next(filter(None, (_documents(row[name]) for name in CONTEXT if name in row)), [])
    if not documents and not messages and "role" not in row:
        documents = ["[]"]
    return messages + [replace(result(document), role="context", origin=origin) for document in documents]


def _documents(cell: Any) -> list[Any]:
    """A list of texts is that many documents; a list of records is one."""
    value = unpacked(cell)
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return list(value)
    return [cell] if to_text(cell).strip() else []
