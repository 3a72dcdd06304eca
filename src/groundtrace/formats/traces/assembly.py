"""Spans to conversations: traces with one conversation id are joined, and each agent's calls are kept apart."""

from collections.abc import Hashable, Iterable

from msgspec.structs import replace

from groundtrace.conversation import Conversation, Message
from groundtrace.formats.metadata import flat_metadata
from groundtrace.formats.pieces import with_tool_names
from groundtrace.formats.shapes import first, label
from groundtrace.formats.traces.span import Span
from groundtrace.formats.traces.steps import ModelStep, RetrievalStep, Step, ToolStep
from groundtrace.formats.traces.thread import Thread
from groundtrace.formats.traces.tree import AGENT_KEYS, Tree

CONVERSATION_KEYS = (
    *("gen_ai.conversation.id", "session.id", "gcp.vertex.agent.session_id", "langfuse.session.id"),
    *("traceloop.association.properties.session_id", "traceloop.association.properties.thread_id"),
)
_RECENT_THREADS = 64


def conversations_of(spans: Iterable[Span]) -> list[Conversation]:
    """Empty if no span is a model's or a tool's. Spans may come in any order, and more than once."""
    traces: dict[str, dict[Hashable, Span]] = {}
    for number, span in enumerate(spans):
        traces.setdefault(span.trace_id, {})[span.span_id or number] = span
    groups: dict[str, list[list[Span]]] = {}
    ordered = [sorted(trace.values(), key=lambda span: (span.start, span.end)) for trace in traces.values()]
    for trace in sorted(ordered, key=lambda trace: trace[0].start):
        ids = (label(first(span.attributes, *CONVERSATION_KEYS)) for span in trace)
        groups.setdefault(next(filter(None, ids), trace[0].trace_id or "trace"), []).append(trace)
    return [conversation for id, group in groups.items() for conversation in _conversations(id, group)]


def _conversations(id: str, traces: list[list[Span]]) -> list[Conversation]:
    top = _Scope()
    scopes = [top]
    for trace in traces:
        tree = Tree(trace)
        inside: dict[str | None, _Scope] = {None: top}
        for step in tree.steps():
            caller = tree.caller_of(step.span)
            if caller not in inside:
                inside[caller] = _Scope()
                scopes.append(inside[caller])
            inside[caller].add(step, tree.agent_of(step.span))
        for scope in inside.values():
            scope.end_trace()
    found, names = [], {id: 0}
    shared = _metadata([span for trace in traces for span in trace])
    for number, thread in enumerate(thread for scope in scopes for thread in scope.threads if thread.messages):
        name = f"{id}/{thread.agent or 'agent'}" if number else id
        names[name] = names.get(name, 0) + 1
        origin = thread.messages[0].origin
        found.append(
            Conversation(
                name if names[name] == 1 else f"{name}-{names[name]}",
                with_tool_names(thread.messages),
                tuple(thread.tools.values()),
                thread.model,
                origin and replace(origin, span_id=None),
                _own_metadata(thread, shared),
            )
        )
    return found


def _metadata(spans: list[Span]) -> dict[str, str]:
    """What a resource or a platform says of the whole trace comes first, then the earliest span to have a key."""
    labels = {id(span.labels): span.labels for span in spans}
    return flat_metadata(*labels.values(), *(span.attributes for span in spans))


def _own_metadata(thread: Thread, shared: dict[str, str]) -> dict[str, str]:
    """Each agent of a trace goes by its own name, and may run in a service of its own."""
    own = flat_metadata(thread.labels, shared)
    keys = [key for key in AGENT_KEYS if key in own]
    others = {key: value for key, value in own.items() if key not in keys}
    if thread.agent is None and thread.model is not None:
        return others
    return others | {key: thread.agent or own[key] for key in keys}


class _Scope:
    """The threads at the top of a conversation, or inside one tool call."""

    def __init__(self) -> None:
        self.threads: list[Thread] = []
        self._recent: list[Thread] = []
        self._by_opening: dict[Hashable, Thread] = {}
        self._by_role: dict[Hashable, Thread] = {}
        self._documents: list[Message] = []
        self._given_documents: set[Thread] = set()
        self._other_tools: list[ToolStep] = []

    def add(self, step: Step, agent: str | None) -> None:
        if isinstance(step, RetrievalStep):
            if self._given_documents:
                self._documents, self._given_documents = [], set()
            self._documents += step.documents
        elif isinstance(step, ToolStep):
            if not any(thread.take_result(step) for thread in self._recent):
                self._other_tools.append(step)
        else:
            thread = self._thread_for(step, agent)
            for idle in self._recent[_RECENT_THREADS:]:
                idle.finish([], [])
            self._recent = [thread, *(other for other in self._recent[:_RECENT_THREADS] if other is not thread)]
            is_due = thread not in self._given_documents and len(self._given_documents) < _RECENT_THREADS
            thread.add_model_step(step, self._documents if is_due else [], self._other_tools)
            self._given_documents.add(thread)
            self._other_tools = []

    def end_trace(self) -> None:
        if self._other_tools and not self._recent:
            self._recent = [self._new_thread(None)]
        for thread in self._recent[1:]:
            thread.finish([], [])
        if self._recent:
            self._recent[0].finish([] if self._given_documents else self._documents, self._other_tools)
        self._documents, self._given_documents, self._other_tools = [], set(), []

    def _thread_for(self, step: ModelStep, agent: str | None) -> Thread:
        system = next((message.text for message in step.inputs if message.role == "system"), None)
        question = next((message.text for message in step.inputs if message.role == "user"), None)
        said = {mark for found in step.marks for mark in found}
        opened = self._by_opening.get((system, question))
        continued = [thread for thread in self._recent if thread.last_output in said]
        thread = opened if opened in continued or not continued else continued[0]
        if thread is None and any(message.role == "assistant" for message in step.inputs):
            thread = next((one for one in self._recent if one.is_continued_by(step, question)), None)
        if thread is None:
            thread = self._without_history(step, agent, system, question) or self._new_thread(agent)
        if question is not None:
            self._by_opening[system, question] = thread
        self._by_role[agent, system] = thread
        return thread

    def _without_history(
        self, step: ModelStep, agent: str | None, system: str | None, question: str | None
    ) -> Thread | None:
        """The thread of a call that repeats nothing: its history is on a server, or only this turn was recorded."""
        same_role = self._by_role.get((agent, system))
        same_agent = next((thread for thread in self._recent if thread.agent == agent), None)
        if question is None:
            return same_role or same_agent
        trace_id = step.span.trace_id
        if same_role:
            return same_role if same_role.trace_id != trace_id else None
        opens_the_trace = all(thread.trace_id != trace_id for thread in self._recent)
        return same_agent if opens_the_trace else None

    def _new_thread(self, agent: str | None) -> Thread:
        self.threads.append(Thread(agent))
        return self.threads[-1]
