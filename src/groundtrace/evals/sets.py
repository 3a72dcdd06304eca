"""Eval sets from files: ADK's two layouts, and JSON Lines."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from groundtrace.conversation import Message
from groundtrace.errors import InputError
from groundtrace.evals.cases import EvalCase, EvalSet, Invocation
from groundtrace.evals.outputs import documents
from groundtrace.formats import read_message
from groundtrace.formats.files import read_json_values
from groundtrace.formats.shapes import Fields, describe, fields, first, items, label, to_text

# Folded as `fields` folds them: `expected_output` and `expectedOutput` are both `expectedoutput`.
INPUT_KEYS = ("input", "query", "question", "prompt", "userinput")
EXPECTED_KEYS = ("expected", "expectedoutput", "expectedanswer", "reference", "groundtruth", "ideal")
ID_KEYS = ("id", "evalid", "caseid", "name")
TURNS_KEYS = ("turns", "conversation", "data")
ADK_SUFFIXES = (".evalset.json", ".test.json")
EXAMPLE = '{"id": "refund", "input": "...", "expected": "..."}'


def load_eval_set(path: str | os.PathLike[str]) -> EvalSet:
    """The cases in a file, or in a folder's ADK sets. Raises `InputError` if none can be read.

    A case that cannot be read stays in the set with its `problem`, so it fails the gate and costs no other.
    """
    path = Path(path)
    if not path.is_dir():
        return _read_file(path, "")
    files = sorted(file for file in path.rglob("*.json") if file.name.endswith(ADK_SUFFIXES))
    if not files:
        raise InputError(f"the folder holds no file ending in {' or '.join(ADK_SUFFIXES)}; name the file", str(path))
    cases: list[EvalCase] = []
    for file in files:
        name = file.relative_to(path).as_posix()
        try:
            cases += _read_file(file, f"{name}:").cases
        except InputError as error:
            cases.append(EvalCase(name, (), problem=str(error)))
    return EvalSet(path.absolute().name, tuple(cases))


def json_values_in(path: Path) -> list[tuple[int, Any] | InputError]:
    try:
        with path.open("rb") as file:
            return list(read_json_values(file, str(path)))
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", str(path)) from None


def _read_file(path: Path, prefix: str) -> EvalSet:
    values = json_values_in(path)
    stem = path.name.removesuffix(".gz").rsplit(".", 1)[0].removesuffix(".evalset").removesuffix(".test")
    set_id = stem
    cases: dict[str, EvalCase] = {}
    for number, (line, value) in enumerate(_entries(values, path, stem), 1):
        id = prefix + (label(first(fields(value), *ID_KEYS)) or f"case-{number}")
        try:
            if isinstance(value, InputError):
                raise value
            if id in cases:
                raise InputError(f"an earlier case has the id {id!r} too; give each its own")
            cases[id] = _case(id, value)
        except InputError as error:
            while id in cases:
                id = f"{id} (case {number})"
            cases[id] = EvalCase(id, (), problem=str(InputError(error.cause, str(path), error.line or line)))
    if not cases:
        raise InputError(f"the eval set has no cases; write one a line, as {EXAMPLE}", str(path))
    if all(case.problem for case in cases.values()):
        raise InputError(str(next(iter(cases.values())).problem))
    if len(values) == 1 and not isinstance(values[0], InputError):
        set_id = label(fields(values[0][1]).get("evalsetid")) or stem
    return EvalSet(set_id, tuple(cases.values()))


def _entries(values: list[tuple[int, Any] | InputError], path: Path, stem: str) -> Iterator[tuple[int | None, Any]]:
    """Each case as it is written, with its line where a line holds one case."""
    for entry in values:
        if isinstance(entry, InputError):
            yield entry.line, entry
            continue
        line, value = entry
        if "evalcases" in fields(value):
            yield from ((None, case) for case in items(fields(value)["evalcases"]))
        elif not isinstance(value, list):
            yield line, value
        elif value and all("query" in fields(turn) for turn in value) and _is_adk_test(path, value):
            yield None, {"id": stem, "turns": value}
        else:
            yield from ((None, case) for case in value)


def _is_adk_test(path: Path, turns: list[Any]) -> bool:
    """ADK's old test file is one conversation, where any other list is of separate cases."""
    return path.name.endswith(".test.json") or any("expectedtooluse" in fields(turn) for turn in turns)


def _case(id: str, value: Any) -> EvalCase:
    case = fields(value)
    if "conversationscenario" in case:
        raise InputError(f"case {id!r} needs a simulated user; write its turns out under `conversation`")
    turns = first(case, *TURNS_KEYS)
    if turns is not None and not (isinstance(turns, list) and turns):
        raise InputError(f"the turns of case {id!r} must be a list of one or more, not {describe(turns)}")
    earlier: list[Message] = []
    invocations = tuple(_invocation(id, turn, None if turns else earlier) for turn in turns or [value])
    session = fields(first(case, "sessioninput", "initialsession"))
    state = session.get("state") or first(case, "state", "initialstate") or {}
    if not isinstance(state, dict):
        raise InputError(f"the state of case {id!r} must be an object, not {describe(state)}")
    events = items(session.get("events"))
    earlier += [m for event in events if (content := fields(event).get("content")) for m in read_message(content)]
    system = [Message("system", to_text(case["system"]))] if "system" in case else []
    names = {"app_name": "appname", "user_id": "userid", "session_id": "sessionid", "events": "events"}
    kept = {name: session[folded] for name, folded in names.items() if folded in session}
    return EvalCase(id, invocations, (*system, *documents(case), *earlier), state, kept)


def _invocation(id: str, value: Any, earlier: list[Message] | None) -> Invocation:
    """An input that is a list of messages ends with the user's turn; the others go to `earlier`."""
    turn = {"input": value} if isinstance(value, str) and earlier is None else fields(value)
    if isinstance(content := turn.get("usercontent"), dict):
        has_media = any(fields(part).keys() - {"text"} for part in items(content.get("parts")))
        if not (_spoken(content).strip() or has_media):
            raise InputError(f"a `user_content` of case {id!r} is empty; give it a part with the user's words")
        return Invocation(_spoken(content), _spoken(turn.get("finalresponse")) or None, content)
    asked = first(turn, *INPUT_KEYS)
    if isinstance(asked, list) and earlier is not None:
        *before, last = read_message(asked) or [Message("system")]
        if last.role != "user":
            raise InputError(f"the input of case {id!r} must end with a user's message")
        earlier += before
        asked = last.text
    if asked is None:
        raise InputError(f"case {id!r} has no input: it is {describe(value)}. Write it as {EXAMPLE}")
    if isinstance(asked, dict | list) or not to_text(asked).strip():
        raise InputError(f"the input of case {id!r} must be the user's words, not {describe(asked)}")
    expected = first(turn, *EXPECTED_KEYS)
    if expected is None:
        _refuse_misspelling(id, turn)
    elif isinstance(expected, list) and all(isinstance(each, str) for each in expected):
        expected = "\n".join(expected)
    return Invocation(to_text(asked), None if expected is None else to_text(expected).strip() or None)


def _refuse_misspelling(id: str, turn: Fields) -> None:
    """Other keys are the user's own business, but this one would silently change what is measured."""
    for key in turn:
        if get_close_matches(key, EXPECTED_KEYS, cutoff=0.85):
            raise InputError(f"case {id!r} has the key {key!r}; if that is the expected output, name it `expected`")


def _spoken(content: Any) -> str:
    parts = map(fields, items(fields(content).get("parts")))
    return "\n".join(to_text(part["text"]) for part in parts if "text" in part and not part.get("thought"))
