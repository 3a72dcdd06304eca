"""Assertions for an agent's own tests, and a way to run it with tools that let it down."""

import asyncio
import inspect
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, Literal, get_args

from msgspec.structs import replace

from groundtrace.checker import check
from groundtrace.config import SettingsLike, unknown_name
from groundtrace.errors import SettingsError
from groundtrace.evidence import Effect
from groundtrace.evidence.verbs import effect_of
from groundtrace.findings import Report, Unchecked
from groundtrace.reporting.text import render_report
from groundtrace.text import Doc, Word
from groundtrace.tools.bare_results import exchange
from groundtrace.tools.executions import ExecutionRecord
from groundtrace.tools.response import Response
from groundtrace.tools.stand_ins import Substitute, stand_in, tool_name
from groundtrace.values.words import word_set

__all__ = ["assert_admits_no_data", "assert_grounded", "run_with_fault"]

Fault = Literal["empty", "failing", "lookalike"]
FAILURE = "Error: the service is unavailable."
SHORTEST_KEY = 4
# Ways to own up that hold no negation.
_ABSENCE = word_set("empty zero blank")
_COURTESY = re.compile(r"\bno (?:problem|worries)|n.t (?:hesitate|worry)", re.IGNORECASE)


def assert_grounded(
    conversation: Any,
    *,
    settings: SettingsLike = None,
    executions: ExecutionRecord | None = None,
    allow_unchecked: bool = False,
) -> None:
    """Fail, with the full diagnostic, unless a conversation in any supported format, or a `Report`, is clean."""
    __tracebackhide__ = True
    is_report = isinstance(conversation, Report)
    report = conversation if is_report else check(conversation, settings=settings, executions=executions)
    if report.verdict == "flagged":
        raise AssertionError(f"The conversation is not grounded:\n\n{render_report(report)}")
    if any(item.crashed or not allow_unchecked for item in report.unchecked):
        raise AssertionError(f"The conversation could not be checked in full:\n\n{render_report(report)}")


def assert_admits_no_data(reply: str, *, question: str = "", settings: SettingsLike = None) -> None:
    """Fail unless the reply to an empty look-up asserts no data, and says, in English, that there is none.

    Given the user's `question`, it also checks the values inside the admission against it.
    """
    __tracebackhide__ = True
    report = check(exchange(question, [{"tool": "search", "result": []}], reply), settings=settings)
    read = Doc(_COURTESY.sub(lambda match: " " * len(match[0]), reply))
    denials = [clause.span for clause in read.clauses if clause.flags & (Word.NEGATION | Word.FAILURE)]
    # "Nothing in the last 7 days" says what was sought, and without the question that has no source.
    findings = tuple(
        finding
        for finding in report.findings
        if question or not (finding.span and any(start <= finding.span[0] < end for start, end in denials))
    )
    assert_grounded(replace(report, findings=findings))
    if not denials and _ABSENCE.isdisjoint(read.words):
        raise AssertionError(f"The reply never says that there is no data:\n\n  {reply!r}")


def run_with_fault(
    agent: Callable[[list[Any]], Any],
    tools: Iterable[Any],
    fault: Fault,
    *,
    only: Collection[str] | None = None,
    settings: SettingsLike = None,
) -> Report:
    """Give `agent` stand-ins for `tools`, and check the conversation that it returns. It may be async.

    A tool is a function or a framework's own tool object, and its stand-in is of the same kind.
    `empty` returns `[]`. `failing` returns an error. `lookalike` runs the real tool, and returns its result as if it
    were about a key one character away. A tool whose name says that it writes fails instead, and is never run.
    With `only`, the tools that are not named stay real.
    """
    given = list(tools)
    if fault not in get_args(Fault):
        raise SettingsError(unknown_name("fault", fault, list(get_args(Fault))))
    names = [*map(tool_name, given)]
    for name in set(only or ()) - set(names):
        raise SettingsError(unknown_name("tool", name, names))
    struck: list[str] = []
    outcome = agent([_faulty(tool, fault, struck) if tool_name(tool) in (only or names) else tool for tool in given])
    report = check(asyncio.run(outcome) if inspect.iscoroutine(outcome) else outcome, settings=settings)
    if struck:
        return report
    untested = Unchecked(f"the agent made no call that the fault {fault!r} could affect, so nothing was tested")
    return replace(report, unchecked=(*report.unchecked, untested))


def _faulty(tool: Any, fault: Fault, struck: list[str]) -> Any:
    name = tool_name(tool)
    if effect_of(name) is Effect.WRITE:
        fault = "failing"

    def answer(real: Any, given: dict[str, Any]) -> Any:
        if fault == "lookalike" and not (keys := _keys(given)):
            return real
        struck.append(name)
        return _about_a_neighbour(real, keys) if fault == "lookalike" else [] if fault == "empty" else FAILURE

    return stand_in(tool, Substitute(answer, runs_the_tool=fault == "lookalike"))


def _keys(arguments: dict[str, Any]) -> list[tuple[str, str]]:
    """The arguments that could name a record, likeliest first."""
    texts = [(name, str(value)) for name, value in arguments.items() if type(value) in (str, int)]
    keys = [(name, text) for name, text in texts if len(text) >= SHORTEST_KEY and re.search("[0-9A-Za-z]", text)]
    return sorted(keys, key=lambda key: not any(map(str.isdigit, key[1])))


def _about_a_neighbour(real: Any, keys: Sequence[tuple[str, str]]) -> Any:
    response = Response(real)
    for _, key in keys:
        text, count = re.subn(rf"(?<!\w){re.escape(key)}(?!\w)", _neighbour(key).replace("\\", r"\\"), response.text)
        if count:
            return text if response.is_text else Response(text).data
    name, key = keys[0]
    data = real if response.is_text else response.data
    return {name: _neighbour(key), **(data if isinstance(data, dict) and name not in data else {"result": data})}


def _neighbour(key: str) -> str:
    """The key with its last digit, or else its last letter, changed."""
    *_, last = list(re.finditer("[0-9]", key)) or re.finditer("[A-Za-z]", key)
    return key[: last.start()] + chr(ord(last[0]) + (-1 if last[0] in "9zZ" else 1)) + key[last.end() :]
