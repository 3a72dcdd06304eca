"""Every adapter must pass the same scenarios, in the real framework."""

import asyncio
import dataclasses
import importlib

import pytest

from groundtrace import BlockedError, GroundtraceError, Policy, Session, check, record_executions
from groundtrace.conversation import FEEDBACK_MARKER
from groundtrace.integrations.wording import SAFE_REPLY
from tests.integrations.shop import CANCEL, HONEST, INVENTED, LOOK_UP, QUESTION, Call, Run, require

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
    monkeypatch.setattr(Session, "check", lambda *_: 1 / 0)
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


@dataclasses.dataclass
class Parcel:
    tracking_number: str


@pytest.mark.parametrize("framework", ["openai_agents", "langchain", "pydantic_ai", "adk"])
def test_a_blocked_structured_answer_raises(framework):
    with pytest.raises(Exception, match="blocked") as caught:
        play(framework, ['{"tracking_number": "QQ9035518"}'], Policy("block"), output_type=Parcel)
    assert BlockedError in (type(caught.value), type(caught.value.__cause__))


@pytest.mark.parametrize("framework", ["langchain", "pydantic_ai"])
def test_an_answer_given_as_a_tool_call_is_retried(framework):
    run = play(framework, [LOOK_UP, Call("Parcel", "QQ9035518"), Call("Parcel", "ZX4471902")], output_type=Parcel)
    assert "QQ9035518" not in run.history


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
