import pytest

import groundtrace
from groundtrace.conversation import Conversation, Message


class Everything(groundtrace.Rule):
    """Flags every reply."""

    name = "everything"
    severity = "warning"

    def check(self, turn):
        yield self.finding(turn, (0, 5), "Flagged.")


def checked(metadata, settings=None, **options):
    conversation = Conversation("c", (Message("assistant", "Hello there."),), metadata=metadata)
    return groundtrace.Checker(settings or {}, rules=[Everything()], **options).check(conversation)


@pytest.mark.parametrize(
    "metadata",
    [
        {"agent": "billing", "version": "1.4", "environment": "prod", "tenant": "acme", "user": "kim"},
        {"Agent Name": "billing", "promptVersion": " 1.4 ", "ENV": "prod", "tenantId": "acme"},
        {"service.name": "billing", "service.version": "1.4", "deployment.environment": "prod", "tenant.id": "acme"},
        {"metadata.agent": "billing", "release": "1.4", "env": "prod", "langfuse.trace.metadata.tenant": "acme"},
        {"service.name": "api", "gen_ai.agent.name": "billing", "version": "", "service.version": "1.4"}
        | {"deployment.environment.name": "prod", "traceloop.association.properties.tenant_id": "acme"},
    ],
)
def test_the_usual_keys_give_the_four_dimensions(metadata):
    wanted = {"agent": "billing", "version": "1.4", "environment": "prod", "tenant": "acme"}
    assert checked(metadata).to_dict()["dimensions"] == wanted


def test_keys_that_only_look_alike_and_an_unnamed_service_give_none():
    report = checked({"service.name": "unknown_service:python", "telemetry.sdk.version": "1.2", "user_agent": "curl"})
    assert report.dimensions == {}
    assert "dimensions" not in report.to_dict()


def test_the_settings_name_more_keys_or_replace_the_usual_ones():
    metadata = {"cloud.region": "eu", "plan": "pro", "version": "2", "git.sha": "9f3", "service.name": "api"}
    assert checked(metadata, {"dimensions": ["Plan", "agent"]}).dimensions == {
        "agent": "api",
        "version": "2",
        "plan": "pro",
    }
    named = {"region": ["region", "cloud.region"], "version": "git.sha", "agent": []}
    assert checked(metadata, {"dimensions": named}).dimensions == {"version": "9f3", "region": "eu"}


def test_given_dimensions_outrank_the_log_and_reach_live_sessions():
    assert checked({"agent": "a", "version": "1"}, dimensions={"Version": 2}).dimensions == {
        "agent": "a",
        "version": "2",
    }
    session = groundtrace.Checker({}, dimensions={"agent": "a"}).session(dimensions={"tenant": "acme"})
    draft = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello."}]
    assert session.check(draft).dimensions == session.add(draft).dimensions == {"agent": "a", "tenant": "acme"}


@pytest.mark.parametrize(
    ("metadata", "silenced"),
    [
        ({"agent": "billing", "version": "1.4"}, True),
        ({"agent": "billing", "version": "2.0"}, False),
        ({"agent": "billing"}, False),
    ],
)
def test_an_ignore_takes_dimensions(metadata, silenced):
    ignores = [
        {"reason": "Other.", "tool": "nothing"},
        {"reason": "Retired.", "dimensions": {"Agent": "billing", "version": "1.*"}},
    ]
    report = checked(metadata, {"ignore": ignores})
    assert (report.verdict, report.ignores_used) == (("clean", (1,)) if silenced else ("flagged", ()))


@pytest.mark.parametrize(
    "settings",
    [{"dimensions": ["model"]}, {"dimensions": {"": "x"}}, {"ignore": [{"reason": "r", "dimensions": {"a b": "x"}}]}],
)
def test_a_name_that_cannot_be_a_dimension_is_refused(settings):
    with pytest.raises(groundtrace.SettingsError, match="cannot name a dimension"):
        groundtrace.Checker(settings)
