"""How an agent is found, and what it is called with."""

import copy
import importlib
import importlib.util
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from groundtrace.conversation import Message
from groundtrace.errors import GroundtraceError
from groundtrace.evals.agent_base import Agent, Ask
from groundtrace.evals.cases import EvalCase, Invocation
from groundtrace.evals.chat import to_chat

OFFERED = ("messages", "history", "context", "state", "case_id")
"""A parameter with one of these names is given that. The first of any other name is given the user's text."""


class FunctionAgent(Agent):
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self.is_async = any(
            inspect.iscoroutinefunction(each) or inspect.isasyncgenfunction(each)
            for each in (inspect.unwrap(function), function, type(function).__call__)
        )
        parameters = inspect.signature(function).parameters.values()
        self._named = [p.name for p in parameters if p.name in OFFERED and p.kind is not p.POSITIONAL_ONLY]
        others = [p for p in parameters if p.name not in OFFERED and p.kind is not p.VAR_KEYWORD]
        takes_text = others and ("messages" not in self._named or others[0].default is others[0].empty)
        self._text = others[0] if takes_text else None
        try:
            positional, named = self._arguments("", dict.fromkeys(OFFERED))
            inspect.signature(function).bind(*positional, **named)
            if not self._text and "messages" not in self._named:
                raise TypeError("nothing takes the user's text")
        except TypeError as error:
            raise GroundtraceError(
                f"cannot call the agent: {error}. It takes the user's text, and any of {', '.join(OFFERED)}"
            ) from None

    def _arguments(self, text: str, offers: dict[str, Any]) -> tuple[list[str], dict[str, Any]]:
        named = {name: offers[name] for name in self._named}
        if self._text and self._text.kind in (self._text.POSITIONAL_ONLY, self._text.VAR_POSITIONAL):
            return [] if "messages" in named else [text], named
        return [], named | ({self._text.name: text} if self._text else {})

    def begin(self, case: EvalCase) -> Ask:
        state = copy.deepcopy(case.state)

        def ask(invocation: Invocation, history: Sequence[Message]) -> Any:
            offers = {
                "messages": to_chat([*history, Message("user", invocation.input)]),
                "history": to_chat(history),
                "context": [message.text for message in case.preamble if message.role == "context"],
                "state": state,
                "case_id": case.id,
            }
            positional, named = self._arguments(invocation.input, offers)
            return self._function(*positional, **named)

        return ask


def as_agent(agent: Any) -> Agent:
    if any(kind.__module__.startswith("google.adk.") for kind in type(agent).__mro__):
        from groundtrace.evals.adk_agent import AdkAgent

        return AdkAgent(agent)
    if not callable(agent):
        raise GroundtraceError(
            f"an agent is a function or an ADK agent, not {type(agent).__name__}; wrap it in a function that takes "
            "the user's text and returns the messages"
        )
    return FunctionAgent(agent)


def import_agent(spec: str) -> Any:
    """The object that `module:name` or `file.py:name` names, looking in the working folder first."""
    place, _, name = spec.rpartition(":")
    if not place or not name:
        raise GroundtraceError(f"name the agent as module:function or file.py:function, not {spec!r}")
    sys.path.insert(0, os.getcwd())
    try:
        module = _import_file(Path(place)) if place.endswith(".py") else importlib.import_module(place)
    except (Exception, SystemExit) as error:
        raise GroundtraceError(f"cannot import {place}: {type(error).__name__}: {error}") from error
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        own = [key for key, value in vars(module).items() if getattr(value, "__module__", None) == module.__name__]
        raise GroundtraceError(f"{place} has no {name}; it defines {', '.join(own) or 'no function'}") from None


def _import_file(path: Path) -> Any:
    # The file's own name may be taken already, as `types.py` would be.
    name = f"{path.stem}_agent" if path.stem in sys.modules else path.stem
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec and spec.loader
    sys.path.insert(0, str(path.parent.absolute()))
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
