"""One trace's spans as a tree: which of them count as steps, and whose they are."""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from groundtrace.formats.shapes import first, label
from groundtrace.formats.traces.history import History
from groundtrace.formats.traces.span import Span
from groundtrace.formats.traces.steps import ModelStep, Step, kind_of, model_step, retrieval_step, tool_step

AGENT_KEYS = ("gen_ai.agent.name", "agent.name", "graph.node.id")


class Tree:
    def __init__(self, spans: list[Span]) -> None:
        """`spans` are in the order in which they started."""
        self._spans = spans
        self._by_id = {span.span_id: span for span in spans if span.span_id}
        self._kinds = {id(span): kind_of(span) for span in spans}
        self._tool_above = self._finder(lambda span: self._kind(span) == "tool")
        self._call_above = self._finder(lambda span: self._kind(span) in ("tool", "model"))
        self._agent_above = self._finder(lambda span: _agent_name(span) is not None)
        self._models = [span for span in spans if self._kind(span) == "model"]
        sub_agents = {tool.span_id for span in self._models if (tool := self._tool_above(span))}
        self._caller_above = self._finder(lambda span: span.span_id in sub_agents)

    def caller_of(self, span: Span) -> str | None:
        """The id of the tool's span inside which this one's agent runs."""
        caller = self._caller_above(span)
        return caller.span_id if caller else None

    def agent_of(self, span: Span) -> str | None:
        return _agent_name(span) or _agent_name(self._agent_above(span))

    def steps(self) -> list[Step]:
        steps: list[Step] = []
        models = self._model_steps()
        for span in self._spans:
            if id(span) in models:
                steps.append(models[id(span)])
            elif self._kind(span) == "retriever":
                steps.append(retrieval_step(span))
            # A tool inside a tool, with no model between them, is that tool's own work.
            elif self._kind(span) == "tool" and self._tool_above(span) is self._caller_above(span):
                steps.append(tool_step(span))
        if any(step.outputs or step.inputs for step in models.values()):
            self._complete(next(step for step in reversed(steps) if isinstance(step, ModelStep)))
            return steps
        others = [step for step in steps if not isinstance(step, ModelStep)]
        whole = self._whole_run(bool(steps))
        return [*others, whole] if whole else steps

    def _model_steps(self) -> dict[int, ModelStep]:
        """Of spans that record one call inside each other, the one that holds the most."""
        history = History()
        steps = {id(span): model_step(span, history) for span in self._models}
        parents = {id(span): id(self._call_above(span)) for span in self._models}
        outer = {key: above for key, above in parents.items() if above in steps}
        hollow = {key for key in outer if not _content(steps[key])}
        for key, above in outer.items():
            outer[key] = outer[above] if above in hollow else above
        inner = {key: above for key, above in outer.items() if key not in hollow}
        calls_inside = Counter(inner.values())
        dropped = hollow | self._hollow_beside(steps)
        for key, above in inner.items():
            if steps[key].outputs and steps[above].outputs and _said(steps[key]) != _said(steps[above]):
                continue
            is_outer_enough = calls_inside[above] == 1 and _size(steps[above]) >= _size(steps[key])
            dropped.add(key if is_outer_enough else above)
        return {key: step for key, step in steps.items() if key not in dropped} or steps

    def _hollow_beside(self, steps: dict[int, ModelStep]) -> set[int]:
        """Spans without content that start during a call which has it: more events of that call."""
        found, busy_until = set(), 0
        for span in self._models:
            if _content(steps[id(span)]):
                busy_until = max(busy_until, span.end)
            elif span.start < busy_until and span.error is None:
                found.add(id(span))
        return found

    def _complete(self, last: ModelStep) -> None:
        """Where the last call's span lacks its reply, or a part of it, the run's own answer stands in."""
        is_lost = all(one.gap and not one.calls for one in last.outputs) and last.span.error is None
        if is_lost and self.caller_of(last.span) is None and (whole := self._whole_run(True)):
            said = whole.outputs[-1:]
            if all(one.role == "assistant" and not one.gap and one.text[:1] not in ("", "{", "[") for one in said):
                last.outputs = said or last.outputs

    def _whole_run(self, has_steps: bool) -> ModelStep | None:
        """With no model's words in the trace, the outermost span's question and answer stand in for them."""
        for span in self._spans:
            if self._kind(span) == "agent" or (self._kind(span) is None and has_steps):
                if (transcript := span.attributes.get("pydantic_ai.all_messages")) is not None:
                    span = replace(span, attributes={"gen_ai.input.messages": transcript})
                step = model_step(span, history := History())
                if any(message.role == "user" for message in step.outputs):
                    return replace(step, inputs=step.outputs, marks=history.marks_of(step.outputs), outputs=[])
                if step.outputs or transcript:
                    return step
        return None

    def _kind(self, span: Span) -> str | None:
        return self._kinds[id(span)]

    def _finder(self, wanted: Callable[[Span], bool]) -> Callable[[Span], Span | None]:
        """Finds a span's nearest such ancestor, in time linear over all look-ups, and ends even on a cycle."""
        found: dict[str | None, Span | None] = {None: None}

        def find(span: Span) -> Span | None:
            path, parent_id = [], span.parent_id
            while parent_id not in found:
                parent = self._by_id.get(parent_id or "")
                found[parent_id] = parent if parent and wanted(parent) else None
                if parent is None or found[parent_id]:
                    break
                path.append(parent_id)
                parent_id = parent.parent_id
            found.update(dict.fromkeys(path, found[parent_id]))
            return found[parent_id]

        return find


def _content(step: ModelStep) -> int:
    return bool(step.inputs) + 2 * bool(step.outputs)


def _size(step: ModelStep) -> tuple[int, int]:
    return _content(step), len(step.inputs)


def _said(step: ModelStep) -> tuple[str, list[str]]:
    words = "".join("".join(message.text.split()) for message in step.outputs)
    # A wrapper may record the reply as it prints, with its role.
    return words.removeprefix("assistant:"), [call.name for message in step.outputs for call in message.calls]


def _agent_name(span: Span | None) -> str | None:
    return label(first(span.attributes, *AGENT_KEYS)) if span else None
