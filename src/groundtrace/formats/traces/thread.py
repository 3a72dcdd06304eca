"""One agent's conversation, grown from model calls that each repeat the history."""

import re
from collections.abc import Hashable
from typing import Any

from msgspec.structs import replace

from groundtrace.conversation import Message, ToolCall, ToolDefinition
from groundtrace.formats.gaps import HELD_ON_SERVER, NOT_RECORDED, missing, unrecorded_result
from groundtrace.formats.shapes import to_text, unpacked
from groundtrace.formats.traces.history import call_mark, marks
from groundtrace.formats.traces.repairs import scratchpad_steps
from groundtrace.formats.traces.steps import ModelStep, ToolStep

_NEAREST_CALLS = 256
_NAME_PARTS = re.compile(r"[\s.:/]+")
_OBSERVATION = re.compile(r"(?:Call id: \S{1,100}\n)?Observation:")


class Thread:
    def __init__(self, agent: str | None) -> None:
        self.agent = agent
        self.messages: list[Message] = []
        self.tools: dict[str, ToolDefinition] = {}
        self.model: str | None = None
        self.last_output: Hashable = None
        self.trace_id: str | None = None
        self.labels: dict[str, Any] = {}
        self._seen: set[Hashable] = set()
        self._unanswered: list[ToolCall] = []
        self._from_spans: list[int] = []
        """Results taken from tool spans, which no prompt has repeated yet."""
        self._taken: set[str | None] = set()
        """The ids of the last reply's calls that a tool span has answered."""
        self._lost_reply: Message | None = None
        """Stands for a reply that its span lacks, unless the next span tells it."""

    def is_continued_by(self, step: ModelStep, question: str | None) -> bool:
        """For a prompt that repeats no reply word for word: it answers one of our calls, or pursues our question."""
        ids = {message.call_id for message in step.inputs if message.call_id}
        if any(id in self._taken for id in ids) or any(call.id in ids for call in self._unanswered[:_NEAREST_CALLS]):
            return True
        is_ours = question is not None and marks(Message("user", question))[0] in self._seen
        return is_ours and self.trace_id == step.span.trace_id

    def add_model_step(self, step: ModelStep, documents: list[Message], other_tools: list[ToolStep]) -> None:
        """`other_tools` ran since the last step although no recorded reply called them."""
        is_new_turn, self.trace_id = self.trace_id != step.span.trace_id, step.span.trace_id
        self.model, self.labels = step.model or self.model, self.labels or step.span.labels
        self.tools |= {tool.name: tool for tool in step.tools}
        if not step.inputs and is_new_turn:
            self._append(missing(f"the prompt was {NOT_RECORDED}", step.span.origin))
        start = len(self.messages)
        self._merge(step, is_new_turn)
        has_news = len(self.messages) > start
        is_told = any(message.role == "assistant" for message in self.messages[start:]) or (
            step.outputs and not step.inputs
        )
        if self._lost_reply and has_news and not is_told:
            self.messages.insert(start, self._lost_reply)
            self._from_spans = [index + (index >= start) for index in self._from_spans]
        self._lost_reply = None
        self._add_other_tools(other_tools, start)
        self.messages += documents
        outputs = step.outputs
        if not outputs and step.span.error is None:
            lost = Message("assistant", gap=NOT_RECORDED, origin=step.span.origin)
            if not step.inputs:
                outputs = [lost]
            elif has_news or not self.messages or self.messages[-1].role != "assistant":
                self._lost_reply = lost
        said = [mark for message in outputs if message.role == "assistant" for mark in marks(message)]
        if not said or (said[-1] == self.last_output and self._repeats(step, has_news)):
            return
        self._unanswered, self._taken = [], set()
        for message in outputs:
            self._append(message)
        self.last_output = said[-1]

    def take_result(self, step: ToolStep) -> bool:
        """Add the result, if it answers a call of this thread."""
        call = self._answered(step.call.id, step.call.name, call_mark(step.call))
        call = call or self._answered_loosely(step.call)
        if call is None:
            # A second instrumentation may have recorded the same execution.
            return step.call.id is not None and step.call.id in self._taken
        self._taken.add(call.id)
        self._from_spans.append(len(self.messages))
        self.messages.append(replace(step.result, call_id=call.id, tool=call.name))
        return True

    def finish(self, documents: list[Message], other_tools: list[ToolStep]) -> None:
        self._add_other_tools(other_tools, len(self.messages))
        self.messages += [*documents, *filter(None, [self._lost_reply])]
        self._lost_reply = None

    def _repeats(self, step: ModelStep, has_news: bool) -> bool:
        """Whether a second instrumentation has recorded the call that was just added."""
        return bool(step.inputs) and not has_news and self.messages[-1].role == "assistant"

    def _merge(self, step: ModelStep, is_new_turn: bool) -> None:
        inputs, known = step.inputs, list(enumerate(step.marks))
        cut = max(
            (index for index, found in known if inputs[index].role == "assistant" and found[-1] in self._seen),
            default=-1,
        )
        goes_on = cut >= 0 and self.last_output in known[cut][1]
        # A framework that does not repeat the last reply as it was has put it into words of its own.
        reworded = self.last_output is not None and not any(self.last_output in found for _, found in known)
        for index, found in known:
            message = inputs[index]
            is_seen = self._seen.issuperset(found)
            if message.role == "assistant":
                if not is_seen and not message.calls and (steps := scratchpad_steps(message)):
                    self._seen.update(found)
                    self._add_scratchpad(steps)
                    reworded = False
                elif reworded and not is_seen and not message.calls:
                    reworded = False
                    self._seen.update(found)
                elif not is_seen and (index > cut or message.calls):
                    self._append(message)
            elif message.role == "tool":
                if (index > cut or not is_seen) and self._confirm(message, must_match=index <= cut):
                    continue
                if (index > cut and self._awaits(message)) or not (is_seen or message.call_id in self._seen):
                    self._append(message)
            elif message.gap == HELD_ON_SERVER and self.last_output is not None:
                continue
            else:
                is_fresh = (goes_on and index > cut) or (is_new_turn and index == len(inputs) - 1)
                if not is_seen or (is_fresh and message.role == "user"):
                    self._append(self._as_evidence(message))

    def _add_scratchpad(self, steps: list[Message]) -> None:
        """It may repeat steps that are known, and words that the model's own span recorded."""
        recorded = next(
            (one.text for one in self.messages[:-_NEAREST_CALLS:-1] if one.role == "assistant" and one.text), ""
        )
        for asked, answer in zip(steps[::2], steps[1::2], strict=False):
            mark = (*marks(asked), *marks(answer))
            if mark not in self._seen:
                self._seen.add(mark)
                self._append(replace(asked, text="") if asked.text in recorded else asked)
                # A result that the model wrote itself is none.
                self._append(unrecorded_result(asked.calls[0]) if _wrote(recorded, answer) else answer)
        if len(steps) % 2 and steps[-1].text not in recorded:
            self._append(steps[-1])

    def _as_evidence(self, message: Message) -> Message:
        """Some frameworks give the model a result as the user's words."""
        if message.role != "user" or not _OBSERVATION.match(message.text):
            return message
        self._seen.update(marks(message))
        call = self._answered(None, None, None)
        return replace(message, role="context", call_id=call.id if call else None, tool=call.name if call else None)

    def _append(self, message: Message) -> None:
        self.messages.append(message)
        self._seen.update(marks(message))
        self._unanswered += message.calls
        if message.role == "tool":
            self._answered(message.call_id, message.tool, None)
            if message.call_id:
                self._seen.add(message.call_id)

    def _awaits(self, result: Message) -> bool:
        return any(
            call.id in (None, result.call_id) or not result.call_id for call in self._unanswered[:_NEAREST_CALLS]
        )

    def _answered(self, id: str | None, name: str | None, mark: Hashable) -> ToolCall | None:
        calls = self._unanswered[:_NEAREST_CALLS]
        call = next((call for call in calls if id and call.id == id), None)
        if call is None:
            named = [call for call in calls if name in (None, call.name) and not (id and call.id)]
            call = next((call for call in named if mark and call_mark(call) == mark), named[0] if named else None)
        if call is not None:
            self._unanswered.remove(call)
        return call

    def _answered_loosely(self, ran: ToolCall) -> ToolCall | None:
        """A framework may give its span another id, or put the tool's name into a longer one."""
        words = set(_NAME_PARTS.split(ran.name.lower()))
        named = [call for call in self._unanswered[:_NEAREST_CALLS] if call.name.lower() in words]
        call = next((call for call in named if call.arguments == ran.arguments), None)
        call = call or next((call for call in named if not (call.id and ran.id)), None)
        if call is not None:
            self._unanswered.remove(call)
        return call

    def _confirm(self, seen: Message, must_match: bool) -> bool:
        """What the model was shown replaces what the tool's span recorded."""
        spans = [(index, self.messages[index]) for index in self._from_spans[-_NEAREST_CALLS:]]
        matching = [(index, one) for index, one in spans if seen.call_id and one.call_id == seen.call_id]
        if not matching:
            named = [
                (index, one)
                for index, one in spans
                if seen.tool in (None, one.tool) and not (seen.call_id and one.call_id)
            ]
            matching = [(index, one) for index, one in named if one.text == seen.text] or ([] if must_match else named)
        if not matching:
            return False
        index, recorded = matching[0]
        self._from_spans.remove(index)
        self._seen.update(marks(seen), filter(None, [seen.call_id]))
        if not seen.gap or recorded.gap:
            self.messages[index] = replace(
                recorded, text=seen.text, gap=seen.gap, is_error=recorded.is_error or seen.is_error
            )
        return True

    def _add_other_tools(self, steps: list[ToolStep], start: int) -> None:
        """The prompt, from `start`, may have told of them after all."""
        told: dict[str | None, int] = {}
        for call in (call for message in self.messages[start:] for call in message.calls):
            told[call.name] = told.get(call.name, 0) + 1
        shown = {_plain(message.text) for message in self.messages[start:] if message.role == "tool"} if steps else ()
        for step in steps:
            if self.take_result(step):
                continue
            if told.get(step.call.name):
                told[step.call.name] -= 1
                continue
            # Under another name: it has a result that the prompt showed, or is a mere event of such a call.
            is_event = step.result.gap == NOT_RECORDED and not step.call.id and not step.call.arguments
            if told and step.call.name not in told and (is_event or _plain(step.result.text) in shown):
                continue
            self.messages.append(Message("assistant", calls=(step.call,), origin=step.span.origin))
            self._from_spans.append(len(self.messages))
            self.messages.append(step.result)


def _plain(result: str) -> str:
    return to_text(unpacked(result)).strip()


def _wrote(reply: str, result: Message) -> bool:
    return any(
        step.role == "tool" and step.text == result.text for step in scratchpad_steps(Message("assistant", reply))
    )
