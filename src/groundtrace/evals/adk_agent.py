"""Runs an ADK agent or app in memory, with a session for each case."""

import copy
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from groundtrace.conversation import Message
from groundtrace.errors import GroundtraceError
from groundtrace.evals.agent_base import Agent, Ask
from groundtrace.evals.cases import EvalCase, Invocation
from groundtrace.formats import read_message


class AdkAgent(Agent):
    is_async = True

    def __init__(self, agent: Any) -> None:
        self._root = getattr(agent, "root_agent", agent)
        if not hasattr(self._root, "sub_agents"):
            raise GroundtraceError(f"give ADK's agent or app itself, not its {type(agent).__name__}")
        self._target = {"agent" if self._root is agent else "app": agent}

    def begin(self, case: EvalCase) -> Ask:
        content = import_module("google.genai.types").Content
        naming = {"app_name": case.session.get("app_name") or "eval"} if "agent" in self._target else {}
        runner = import_module("google.adk.runners").InMemoryRunner(**self._target, **naming)
        user, session = case.session.get("user_id") or "user", None

        async def ask(invocation: Invocation, history: Sequence[Message]) -> list[Message]:
            nonlocal session
            session = session or await self._new_session(runner, user, case)
            asked = content.model_validate(
                (invocation.content or {"parts": [{"text": invocation.input}]}) | {"role": "user"}
            )
            messages, authors = [], {}
            async for event in runner.run_async(user_id=user, session_id=session.id, new_message=asked):
                if event.error_code and not event.content:
                    raise RuntimeError(f"{event.error_code}: {event.error_message}")
                if event.content and event.content.parts and not event.partial:
                    authors[event.author] = self._root.find_agent(event.author)
                    messages += read_message(event.content.model_dump(mode="json", exclude_none=True))
            return [*(message for author in authors.values() for message in _instructions(author)), *messages]

        return ask

    async def _new_session(self, runner: Any, user: str, case: EvalCase) -> Any:
        sessions, event = runner.session_service, import_module("google.adk.events").Event
        session = await sessions.create_session(
            app_name=runner.app_name,
            user_id=user,
            state=copy.deepcopy(case.state),
            session_id=case.session.get("session_id"),
        )
        events = case.session.get("events") or [
            {
                "author": self._root.name if message.role == "assistant" else "user",
                "content": {
                    "role": "model" if message.role == "assistant" else "user",
                    "parts": [{"text": message.text}],
                },
            }
            for message in case.preamble
            if message.text
        ]
        for earlier in events:
            await sessions.append_event(session, event.model_validate(earlier))
        return session


def _instructions(agent: Any) -> list[Message]:
    given = (getattr(agent, name, None) for name in ("global_instruction", "static_instruction", "instruction"))
    return [
        Message("system", each) if isinstance(each, str) else Message("system", gap="instructions made at run time")
        for each in given
        if each
    ]
