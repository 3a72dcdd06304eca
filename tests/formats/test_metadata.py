import json

from groundtrace.formats.metadata import MAX_KEYS, flat_metadata
from tests.builders import reply, user
from tests.formats import trace_writers
from tests.formats.reading import only, read
from tests.formats.test_traces import exported, turn
from tests.formats.trace_writers import genai_tool, span


def test_a_conversation_s_own_metadata_is_flat_text():
    metadata = {"agent": "billing", "build": {"number": 12, "canary": True}, "tags": ["eu", "beta"], "none": None}
    document = {"messages": user("Hi") + reply("Hello"), "metadata": metadata, "environment": "prod"}
    assert only(document).metadata == {
        "agent": "billing",
        "build.number": "12",
        "build.canary": "true",
        "tags": "eu,beta",
        "environment": "prod",
    }
    assert only({"request": document}).metadata == only(document).metadata
    assert only(user("Hi")).metadata == {}


def test_a_table_s_row_has_metadata_too():
    [row], _ = read('question,answer,context,Version,metadata\nq,a,c,v2,"{""tenant"": ""acme""}"\n')
    assert row.metadata == {"tenant": "acme", "version": "v2"}


def test_content_and_credentials_are_left_out():
    kept = {"prompt_version": "7", "prompt.name": "triage", "customer": "acme"}
    dropped = {"input.value": "Hi", "userQuery": "Hi", "llm.input_messages.0.message.name": "x", "api_key": "sk-1"}
    dropped |= {"headers": {"Authorization": "Bearer x"}, "note": "x" * 201, "memo": "a\nb", "blob": '{"a": 1}'}
    dropped |= {"output.value": {"name": "Ann Lee"}}
    assert flat_metadata(dropped | kept) == kept


def test_the_keys_are_bounded_and_ids_come_first():
    found = flat_metadata({f"k{number}": "v" for number in range(1000)} | {"session.id": "s1"})
    assert (len(found), found["session.id"]) == (MAX_KEYS, "s1")


def test_span_and_resource_attributes():
    own = {"session.id": "s1", "metadata": json.dumps({"tenant": "acme"})}
    spans = [turn(1, user("Hi"), "Hello", own)]
    request = trace_writers.otlp(spans)
    request["resourceSpans"][0]["resource"] = {
        "attributes": [{"key": "service.version", "value": {"stringValue": "3"}}]
    }
    metadata = only(request).metadata
    assert metadata.items() >= {"session.id": "s1", "tenant": "acme", "service.version": "3"}.items()
    assert "Hi" not in str(metadata)
    [conversation], _ = read(exported(spans)[1].SerializeToString())
    assert conversation.metadata.items() >= {"session.id": "s1", "telemetry.sdk.language": "python"}.items()


def test_each_agent_of_a_trace_has_its_own_name():
    spans = [
        turn(1, user("Hi"), "Hello", {"gen_ai.agent.name": "front"}),
        span(2, genai_tool("c1", {}, "Done")),
        turn(3, user("Look"), "Done", {"gen_ai.agent.name": "back"}, parent=2),
    ]
    conversations, _ = read(json.dumps(spans))
    assert [one.metadata["gen_ai.agent.name"] for one in conversations] == ["front", "back"]


def test_what_the_platforms_note_about_a_trace():
    export = trace_writers.langfuse()
    export["trace"] |= {"sessionId": "s1", "release": "r9", "environment": "prod", "metadata": '{"tenant": "acme"}'}
    expected = {"sessionId": "s1", "session.id": "s1", "release": "r9", "environment": "prod", "tenant": "acme"}
    assert only(export).metadata.items() >= expected.items()
    runs = [
        run | {"extra": {"metadata": {"thread_id": "t1", "revision_id": "r9"}}} for run in trace_writers.langsmith()
    ]
    assert only(runs).metadata.items() >= {"thread_id": "t1", "session.id": "t1", "revision_id": "r9"}.items()
