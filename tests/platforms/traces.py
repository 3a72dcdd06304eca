"""Traces of a small agent, in no store's shape."""

import json
import uuid
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from tests.builders import chat, ran, reply, user


@dataclass
class Step:
    trace: uuid.UUID
    id: uuid.UUID
    kind: str
    start: datetime
    end: datetime | None
    input: object
    output: object
    session: str | None
    metadata: dict

    @property
    def is_root(self):
        return self.id == self.trace


def trace(said="It is on its way.", *, minutes_ago=30, session=None, history=(), asked="Where is it?", **metadata):
    """A root, a model call that asks for a tool, the tool, and the model call that answers."""
    root, began = uuid.uuid4(), datetime.now(UTC) - timedelta(minutes=minutes_ago)
    prompt, (call, result) = chat(history, user(asked)), ran("track", {"status": "on its way"}, which="latest")
    parts = [
        ("chain", 0, 4, asked, said),
        ("llm", 1, 2, {"messages": prompt}, call),
        ("tool", 2, 3, {"which": "latest"}, json.loads(result["content"])),
        ("llm", 3, 4, {"messages": [*prompt, call, result]}, reply(said)[0]),
    ]
    return [
        Step(
            root,
            uuid.uuid4() if start else root,
            kind,
            began + timedelta(seconds=start),
            began + timedelta(seconds=end),
            given,
            made,
            session,
            metadata,
        )
        for kind, start, end, given, made in parts
    ]


def health_check():
    return [replace(trace()[0], input={}, output={})]


def history_of(steps):
    return [*steps[-1].input["messages"], steps[-1].output]
