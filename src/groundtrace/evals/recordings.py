"""Runs in files: those that we save, ADK's results, and any transcript."""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message, ToolDefinition
from groundtrace.errors import InputError
from groundtrace.evals.adk_runs import adk_messages, recorded_invocations
from groundtrace.evals.cases import EvalCase, EvalSet, InferenceResult, is_feedback
from groundtrace.evals.chat import to_chat
from groundtrace.evals.outputs import is_plain_output, opening, read_output, user_message
from groundtrace.evals.sets import ID_KEYS, INPUT_KEYS, json_values_in
from groundtrace.formats import read_message, read_object, read_paths
from groundtrace.formats.shapes import fields, first, items, label, unpacked
from groundtrace.judges.replies import excerpt

RUN_SCHEMA = 1


class _Run(msgspec.Struct):
    """What a saved line needs beside its chat messages."""

    schema: int
    starts: tuple[int, ...]
    error: str | None = None
    documents: tuple[int, ...] = ()
    gaps: dict[int, str] = {}


class _Saved(msgspec.Struct):
    id: str
    run: _Run
    messages: list[dict[str, Any]]
    model: str | None = None
    tools: tuple[ToolDefinition, ...] = ()


def run_line(result: InferenceResult) -> str:
    """A conversation that `check` and `audit` read too."""
    conversation = result.conversation
    chat = to_chat(conversation.messages)
    for entry, message in zip(chat, conversation.messages, strict=True):
        entry |= ({"name": message.tool} if message.tool else {}) | ({"is_error": True} if message.is_error else {})
    documents = tuple(n for n, message in enumerate(conversation.messages) if message.role == "context")
    gaps = {n: message.gap for n, message in enumerate(conversation.messages) if message.gap}
    run = _Run(RUN_SCHEMA, result.starts, result.error, documents, gaps)
    saved = _Saved(result.case_id, run, chat, conversation.model, conversation.tools)
    return json.dumps(msgspec.to_builtins(saved, enc_hook=str)) + "\n"


def save_inference(inference: Iterable[InferenceResult], path: str | os.PathLike[str]) -> None:
    Path(path).write_text("".join(map(run_line, inference)), "utf-8")


def load_inference(
    path: str | os.PathLike[str], eval_set: EvalSet, *, on_error: Callable[[InputError], object] | None = None
) -> list[InferenceResult]:
    """The runs of the set's cases, matched by id, or else by the first input. Runs of other cases are passed over.

    What cannot be read goes to `on_error`, or without one is raised.
    """
    by_id = {case.id: case for case in eval_set.cases}
    entries = list(_recorded(Path(path)))
    errors = [entry for entry in entries if isinstance(entry, InputError)]
    runs = [
        (run.conversation if isinstance(run, InferenceResult) else run, run)
        for run in entries
        if not isinstance(run, InputError)
    ]
    named = {conversation.id for conversation, _ in runs}
    by_input = {asked: case for asked, case in _by_first_input(eval_set).items() if case.id not in named}
    results, strangers = [], []
    for conversation, run in runs:
        asked = next((message.text for message in conversation.messages if message.role == "user"), "")
        if case := by_id.get(conversation.id) or by_input.get(_plain(asked)):
            results.append(_still_fitting(run, case) if isinstance(run, InferenceResult) else _aligned(run, case))
        else:
            strangers.append(conversation.id)
    if errors and not (results and on_error):
        raise errors[0]
    if on_error:
        for error in errors:
            on_error(error)
    if not results:
        found = (
            f"its first id is {strangers[0]!r}, and the set's {eval_set.cases[0].id!r}" if strangers else "it has none"
        )
        raise InputError(f"no run has the id or the input of a case in the set: {found}", str(path))
    return results


def _by_first_input(eval_set: EvalSet) -> dict[str, EvalCase]:
    """Only the cases that their first input tells apart."""
    openings = [(_plain(case.invocations[0].input), case) for case in eval_set.cases if case.invocations]
    counts = Counter(asked for asked, _ in openings)
    return {asked: case for asked, case in openings if counts[asked] == 1}


def _recorded(path: Path) -> Iterator[InferenceResult | Conversation | InputError]:
    values = [] if path.is_dir() else json_values_in(path)
    # Older ADK versions write their results as JSON inside a JSON string.
    entries = [
        entry if isinstance(entry, InputError) else (entry[0], value)
        for entry in values
        for value in ([None] if isinstance(entry, InputError) else _records(unpacked(entry[1])))
    ]
    if not any(_is_result(entry[1]) for entry in entries if not isinstance(entry, InputError)):
        yield from read_paths([str(path)])
        return
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, InputError):
            yield entry
            continue
        line, value = entry
        try:
            yield from _runs(value, number)
        except InputError as error:
            yield InputError(error.cause, str(path), line)


def _records(value: Any) -> list[Any]:
    if cases := first(fields(value), "evalcaseresults", "evalcases"):
        return items(cases)
    return value if isinstance(value, list) and any(map(_is_result, value)) else [value]


def _is_result(value: Any) -> bool:
    record = fields(value)
    return is_plain_output(value) or recorded_invocations(record) is not None or "starts" in fields(record.get("run"))


def _runs(value: Any, number: int) -> Iterable[InferenceResult | Conversation]:
    record = fields(value)
    id = label(first(record, *ID_KEYS))
    if "starts" in fields(record.get("run")):
        return [_saved(value)]
    if (invocations := recorded_invocations(record)) is not None:
        return [Conversation(id or "", adk_messages(invocations))]
    if not is_plain_output(value):
        return read_object(value)
    asked = first(record, *INPUT_KEYS)
    messages = read_output(value).messages
    if isinstance(asked, str):
        messages = (*messages[:-1], Message("user", asked), messages[-1])
    # A file that is both the set and its results names its cases by their place.
    return [Conversation(id or (f"case-{number}" if asked is None else ""), messages)]


def _saved(value: dict[str, Any]) -> InferenceResult:
    if (schema := fields(fields(value)["run"]).get("schema")) != RUN_SCHEMA:
        raise InputError(f"run schema {schema!r} is unknown; this groundtrace reads {RUN_SCHEMA}")
    try:
        saved = msgspec.convert(value, _Saved, str_keys=True)
    except msgspec.ValidationError as error:
        raise InputError(f"not a saved run: {error}") from None
    run, messages = saved.run, []
    if list(run.starts) != sorted(set(run.starts) & set(range(len(saved.messages)))):
        raise InputError("not a saved run: `starts` does not fit its messages; remove `run` from an edited line")
    for n, entry in enumerate(saved.messages):
        message = next(iter(read_message(entry)), Message("assistant"))
        role = "context" if n in run.documents else message.role
        messages.append(replace(message, role=role, gap=run.gaps.get(n, message.gap)))
    return InferenceResult(
        saved.id, Conversation(saved.id, tuple(messages), saved.tools, saved.model), run.starts, run.error
    )


def _still_fitting(run: InferenceResult, case: EvalCase) -> InferenceResult:
    """The set may have been edited since the run was saved."""
    messages = run.conversation.messages
    for number, (invocation, start) in enumerate(zip(case.invocations, run.starts, strict=False)):
        asked = next((message.text for message in messages[start:] if message.role == "user"), "")
        if _plain(invocation.input) not in _plain(asked):
            return _cut_short(case, run.conversation, run.starts[:number], start, asked)
    return replace(run, case_id=case.id)


def _aligned(conversation: Conversation, case: EvalCase) -> InferenceResult:
    """Finds each of the case's turns in a transcript, which may have others between them."""
    recorded = conversation.messages
    known = {message.text for message in recorded}
    messages = [*(message for message in opening(case) if message.text not in known), *recorded]
    given = len(messages) - len(recorded)
    if case.invocations and not any(message.role == "user" for message in recorded):
        messages.insert(given, user_message(case.invocations[0]))
    conversation = replace(conversation, messages=tuple(messages))
    earlier = sum(message.role == "user" and message.text in known for message in case.preamble)
    waiting = [n for n, message in enumerate(messages) if message.role == "user" and n >= given][earlier:]
    starts: list[int] = []
    for invocation in case.invocations:
        wanted = _plain(invocation.input)
        found = [n for n in waiting if wanted in _plain(messages[n].text)]
        if not found:
            end = waiting[0] if waiting else None
            return _cut_short(case, conversation, tuple(starts), end, messages[end].text if end is not None else None)
        starts.append(min(found, key=lambda n: _plain(messages[n].text) != wanted))
        waiting = [n for n in waiting if n > starts[-1]]
    # The transcript may go on to turns that the case does not have.
    answered = [n for n in waiting if messages[n - 1].role == "assistant" and not is_feedback(messages[n])]
    return InferenceResult(
        case.id, replace(conversation, messages=tuple(messages[: min(answered, default=None)])), tuple(starts)
    )


def _cut_short(
    case: EvalCase, conversation: Conversation, starts: tuple[int, ...], end: int | None, asked: str | None
) -> InferenceResult:
    cause = None if asked is None else f'the results answer another input, "{excerpt(asked, 60)}"; run the agent again'
    return InferenceResult(case.id, replace(conversation, messages=conversation.messages[:end]), starts, cause)


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
