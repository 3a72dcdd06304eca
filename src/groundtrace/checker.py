"""`check`, `Checker` and `Session`: the order of the steps."""

from collections.abc import Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from groundtrace.config import SettingsLike, load_settings
from groundtrace.conversation import Message, ToolDefinition
from groundtrace.findings import Finding, Report, Unchecked
from groundtrace.formats import read_message, read_object
from groundtrace.rules import RULES, Rule, Turn


class Checker:
    """Settings, rules and a judge, ready to check any number of conversations."""

    def __init__(
        self,
        settings: SettingsLike = None,
        *,
        judge: Any = None,
        context: Mapping[str, str] | Iterable[str] | str = (),
        rules: Iterable[Rule] = (),
        model: str | None = None,
        explain: bool = False,
    ) -> None:
        self.settings = load_settings(settings)
        self.rules = (*RULES, *rules)
        self._model = model

    def check(self, messages: Any, *, format: str | None = None, executions: Any = None) -> Report:
        """Check one conversation, in any supported format."""
        [conversation] = read_object(messages, format)
        session = self.session(
            conversation.id, tools=conversation.tools, model=conversation.model, executions=executions
        )
        reports = [session.add(message) for message in conversation.messages]
        return Report(
            conversation.id,
            tuple(finding for report in reports for finding in report.findings),
            tuple(item for report in reports for item in report.unchecked),
            sum(len(message.calls) for message in conversation.messages),
            sum(message.role == "tool" for message in conversation.messages),
            self._model or conversation.model,
            conversation=conversation,
        )

    def session(
        self,
        id: str = "session",
        *,
        tools: Iterable[ToolDefinition] = (),
        model: str | None = None,
        executions: Any = None,
    ) -> "Session":
        """Start a conversation that is checked as it grows."""
        return Session(self, id, self._model or model, executions)


class Session:
    """One growing conversation."""

    def __init__(self, checker: Checker, id: str, model: str | None, executions: Any) -> None:
        self._checker, self._id, self._model, self._executions = checker, id, model, executions
        self._history: list[Message] = []

    def check(self, draft: Any) -> Report:
        """Would this message pass? History is unchanged."""
        found: list[Finding | Unchecked] = []
        for message in read_message(draft):
            turn = Turn(len(self._history), message, self._history, self._checker.settings, self._model)
            turn.executions = self._executions
            found += [x for rule in self._checker.rules if message.role in rule.roles for x in rule.check(turn)]
        findings = tuple(item for item in found if isinstance(item, Finding))
        return Report(self._id, findings, tuple(item for item in found if isinstance(item, Unchecked)))

    def add(self, message: Any) -> Report:
        """Check a message, and make it history."""
        report = self.check(message)
        self._history += read_message(message)
        return replace(report, model=self._model)


def check(messages: Any, *, settings: SettingsLike = None, format: str | None = None, executions: Any = None) -> Report:
    """Check one conversation, in any supported format."""
    return Checker(settings).check(messages, format=format, executions=executions)
