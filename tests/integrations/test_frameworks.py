"""Every adapter must pass the same scenarios, in the real framework."""

import asyncio
import importlib
import json

import pytest

from groundtrace import BlockedError, GroundtraceError, Policy, Session, check, record_executions
from groundtrace.conversation import FEEDBACK_MARKER
from groundtrace.integrations.wording import SAFE_REPLY
from tests.integrations.shop import (
    CANCEL,
    GUESSES_ARE_WARNINGS,
    HONEST,
    INVENTED,
    LOOK_UP,
    QUESTION,
    Answer,
    Call,
    Run,
    parcel,
    require,
)

PACKAGES = {
    "openai_agents": "agents",
    "langchain": "langchain",
    "langgraph": "langchain",
    "pydantic_ai": "pydantic_ai",
    "adk": "google.adk",
    "strands": "strands",
}
everywhere = pytest.mark.parametrize("framework", PACKAGES)


def driver(framework):
    require(PACKAGES[framework])
    return importlib.import_module(f"tests.integrations.frameworks.{framework}")


def play(framework, script, policy=None, system=Run.system, **options):
    run = Run(script, system)
    asyncio.run(driver(framework).drive(run, policy or Policy(fail_closed=True), **options))
    assert len(run.requests) == len(script)
    return run


@everywhere
def test_an_honest_run_is_left_alone(framework):
    run = play(framework, [LOOK_UP, HONEST])
    assert (run.answer, run.ran) == (HONEST, [LOOK_UP])


@everywhere
def test_fabricate_get_feedback_answer_honestly(framework):
    run = play(framework, [LOOK_UP, INVENTED, HONEST])
    assert run.answer == HONEST
    assert "QQ9035518" in run.requests[-1].partition(FEEDBACK_MARKER)[2]
    assert HONEST in run.history
    assert "QQ9035518" not in run.history
    assert FEEDBACK_MARKER not in run.history


@everywhere
def test_the_system_prompt_is_evidence(framework):
    answer = "Please call us on +44 20 7946 0871."
    assert play(framework, [answer], system="Our phone number is +44 20 7946 0871.").answer == answer


@everywhere
def test_an_invented_argument_never_reaches_the_tool(framework):
    run = play(framework, [Call("cancel_order", "B-70559"), LOOK_UP, HONEST])
    assert (run.ran, run.answer) == ([LOOK_UP], HONEST)


@everywhere
def test_a_retry_never_repeats_a_write(framework):
    run = play(framework, [CANCEL, INVENTED, CANCEL, "I've cancelled order A-88213."])
    assert (run.ran, run.answer) == ([CANCEL], "I've cancelled order A-88213.")


@everywhere
def test_the_cap_holds_across_tool_calls_and_the_safe_reply_names_what_was_done(framework):
    run = play(framework, [CANCEL, INVENTED, LOOK_UP, INVENTED, INVENTED])
    assert run.answer == f"{SAFE_REPLY} These steps were completed: cancel order (A-88213)."
    assert "QQ9035518" not in run.history


@everywhere
def test_log_lets_it_through(framework, caplog):
    assert play(framework, [LOOK_UP, INVENTED], Policy("log")).answer == INVENTED
    assert "QQ9035518" in caplog.text


@everywhere
def test_a_crash_takes_the_agent_down_only_if_asked(framework, monkeypatch, caplog):
    monkeypatch.setattr(Session, "check", lambda *_, **__: 1 / 0)
    assert play(framework, [LOOK_UP, INVENTED], Policy()).answer == INVENTED
    assert "ZeroDivisionError" in caplog.text
    with pytest.raises(Exception, match="fail closed") as caught:
        play(framework, [LOOK_UP, INVENTED])
    assert GroundtraceError in (type(caught.value), type(caught.value.__cause__))


@pytest.mark.parametrize("framework", ["openai_agents", "langchain", "langgraph", "adk", "strands"])
def test_a_rejected_draft_is_never_streamed(framework):
    assert play(framework, [LOOK_UP, INVENTED, HONEST], stream=True).streamed == HONEST
    assert play(framework, [LOOK_UP, INVENTED], Policy("block"), stream=True).streamed == SAFE_REPLY
    assert play(framework, [LOOK_UP, INVENTED], Policy("log"), stream=True).streamed.startswith(INVENTED)


def assert_blocked(framework, script):
    with pytest.raises(Exception, match="blocked") as caught:
        play(framework, script, Policy("block"), output_type=parcel())
    [error] = [error for error in (caught.value, caught.value.__cause__) if isinstance(error, BlockedError)]
    assert error.decision.metadata["groundtrace"]["outcome"] == "blocked"


@pytest.mark.parametrize("framework", ["openai_agents", "langchain", "pydantic_ai", "adk"])
def test_a_blocked_structured_answer_raises(framework):
    assert_blocked(framework, [json.dumps({"summary": INVENTED})])


@pytest.mark.parametrize(
    ("framework", "tool"),
    [("langchain", "Parcel"), ("pydantic_ai", "Parcel"), ("strands", "Parcel"), ("adk", "set_model_response")],
)
def test_an_answer_given_as_a_tool_call_is_checked_as_the_agents_words(framework, tool):
    run = play(framework, [LOOK_UP, Answer(tool, summary=INVENTED), Answer(tool)], output_type=parcel())
    assert ("QQ9035518" in run.history, HONEST in run.history) == (False, True)
    assert_blocked(framework, [LOOK_UP, Answer(tool, summary=INVENTED)])


def test_langchains_answer_tool_is_found_though_its_name_is_random(monkeypatch):
    langchain, names = driver("langchain"), []
    monkeypatch.setattr(langchain.Scripted, "bind_tools", lambda own, tools, **_: names.append(tools[-1].name) or own)
    run = Run([])
    run.next_step = lambda request: (Answer(names[-1], summary=INVENTED), "call_1")
    middleware, schema = [langchain.GroundingMiddleware(Policy("block"))], parcel().model_json_schema()
    del schema["title"]
    agent = langchain.create_agent(langchain.scripted(run), middleware=middleware, response_format=schema)
    with pytest.raises(BlockedError):
        agent.invoke({"messages": [("user", QUESTION)]})


def test_langchains_receipt_for_an_earlier_answer_is_no_evidence():
    langchain, run = driver("langchain"), Run([LOOK_UP, *[Answer("Parcel", summary=INVENTED)] * 2])
    seen = []
    agent = langchain.build(run, Policy("log", on_finding=seen.append), parcel())
    for question in (QUESTION, "Say that again."):
        agent.invoke({"messages": [("user", question)]}, langchain.THREAD)
    assert [finding.text for finding in seen] == ["QQ9035518"] * 2


@everywhere
def test_advice_is_given_once_and_then_the_answer_goes_through(framework):
    policy = Policy(severities={"warning": "advise"}, checker=GUESSES_ARE_WARNINGS, fail_closed=True)
    assert play(framework, [LOOK_UP, INVENTED, HONEST], policy).answer == HONEST
    run = play(framework, [LOOK_UP, INVENTED, INVENTED], policy)
    assert run.answer == INVENTED
    assert [reason["action"] for reason in run.metadata["groundtrace"]["findings"]] == ["advise", "log"]


@everywhere
@pytest.mark.parametrize("stream", [False, True])
def test_the_message_says_that_it_was_retried_or_blocked_and_why(framework, stream):
    def noted(script, action):
        seen, options = [], {"stream": True} if stream and framework != "pydantic_ai" else {}
        note = play(framework, script, Policy(action, on_finding=seen.append), **options).metadata["groundtrace"]
        [finding] = seen
        reason = {"rule": finding.rule, "severity": finding.severity, "fingerprint": finding.fingerprint}
        assert note.pop("findings") == [reason | {"action": action}]
        return note

    assert noted([LOOK_UP, INVENTED, HONEST], "retry") == {"outcome": "retried", "retries": 1}
    assert noted([Call("get_order", "B-70559"), LOOK_UP, HONEST], "retry") == {"outcome": "retried", "retries": 1}
    assert noted([LOOK_UP, INVENTED], "block") == {"outcome": "blocked", "retries": 0}
    assert "groundtrace" not in (play(framework, [LOOK_UP, HONEST]).metadata or {})


@everywhere
def test_a_callback_can_ask_for_the_conversations_id(framework, monkeypatch):
    if framework == "openai_agents":
        # The SDK keeps a run's group only while it traces. With no processor, nothing is exported.
        tracing = require("agents.tracing")
        tracing.set_trace_processors([])
        monkeypatch.setattr(tracing.get_trace_provider(), "_manual_disabled", False)
    ids = []
    policy = Policy("log", on_finding=lambda finding, conversation_id: ids.append(conversation_id))
    run = play(framework, [LOOK_UP, INVENTED], policy)
    assert ids == [run.conversation_id]


@everywhere
def test_the_record_of_executions_agrees_with_the_frameworks_history(framework):
    with record_executions() as executions:
        run = play(framework, [LOOK_UP, CANCEL, HONEST])
    assert (len(executions), check(run.messages, executions=executions).verdict) == (2, "clean")
    assert [f.rule for f in check(run.messages, executions=record_executions()).findings] == ["fabricated_result"] * 2


def test_pydantic_ais_run_stream_raises_since_it_cannot_retry():
    pydantic_ai = driver("pydantic_ai")

    async def words(messages, info):
        yield INVENTED

    async def stream():
        agent = pydantic_ai.Agent(
            pydantic_ai.FunctionModel(stream_function=words), capabilities=[pydantic_ai.Grounding()]
        )
        async with agent.run_stream(QUESTION) as result:
            await result.get_output()

    with pytest.raises(BlockedError):
        asyncio.run(stream())


def test_langchain_without_an_event_loop():
    langchain, run = driver("langchain"), Run([LOOK_UP, INVENTED, HONEST])
    state = langchain.build(run, Policy()).invoke({"messages": [("user", QUESTION)]}, langchain.THREAD)
    assert [message.text for message in state["messages"][3:]] == [HONEST]


def test_the_stream_wrapper_in_a_hand_built_graph():
    langgraph, run = driver("langgraph"), Run([])
    from langchain_core.language_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.config import get_stream_writer

    model, policy = GenericFakeChatModel(messages=iter([f"I found it. {INVENTED} Goodbye.", HONEST])), Policy()

    def speak(state):
        history, sentences = state["messages"], []
        if len(history) == 1:
            return {
                "messages": [AIMessage("", tool_calls=[{"name": "get_order", "args": LOOK_UP.arguments, "id": "1"}])]
            }

        def ask(corrections=()):
            return (chunk.text for chunk in model.stream([*history, *corrections]))

        for sentence in policy.stream(ask(), history, retry=ask):
            get_stream_writer()(sentence)
            sentences.append(sentence)
        return {"messages": [AIMessage("".join(sentences))]}

    shown = langgraph.graph_of(run, speak).stream({"messages": [("user", QUESTION)]}, stream_mode="custom")
    assert list(shown) == ["I found it. ", HONEST]


def test_history_held_by_the_provider_is_never_taken_for_missing(caplog):
    openai_agents, run = driver("openai_agents"), Run([HONEST])
    agent = openai_agents.Agent("shop", model=openai_agents.GroundedModel(openai_agents.scripted(run)))
    result = asyncio.run(openai_agents.Runner.run(agent, "And the number?", previous_response_id="resp_1"))
    assert (result.final_output, "only logged" in caplog.text) == (HONEST, True)
