"""`run_with_fault` on each framework's own tool objects, in a real run of that framework."""

import asyncio

import pytest

from groundtrace import Policy, SettingsError
from groundtrace.testing import run_with_fault
from tests.builders import chat, ran, reply, user
from tests.integrations.shop import CANCEL, HONEST, LOOK_UP, QUESTION, Run, require
from tests.integrations.test_frameworks import driver


def langchain_class(function):
    class Lookup(require("langchain_core.tools").BaseTool):
        name: str = function.__name__
        description: str = "Does it."

        def _run(self, order_id: str, run_manager=None):
            return function(order_id)

    return Lookup()


def langchain_with_artifact(function):
    def both(order_id: str):
        return function(order_id), "raw"

    tools = require("langchain_core.tools")
    return tools.tool(function.__name__, description="Does it.", response_format="content_and_artifact")(both)


OBJECTS = {
    "agents": ("openai_agents", lambda function: require("agents").function_tool(function)),
    "langchain": ("langchain", lambda function: require("langchain_core.tools").tool(function)),
    "langchain-class": ("langchain", langchain_class),
    "langchain-artifact": ("langchain", langchain_with_artifact),
    "pydantic_ai": ("pydantic_ai", lambda function: require("pydantic_ai").Tool(function)),
    "adk": ("adk", lambda function: require("google.adk.tools").FunctionTool(function)),
    "strands": ("strands", lambda function: require("strands").tool(function)),
}
each_kind = pytest.mark.parametrize(("framework", "wrap"), OBJECTS.values(), ids=OBJECTS)


def agent_in(framework, script):
    async def agent(tools):
        run = Run(script, tool_objects=tools)
        await driver(framework).drive(run, Policy("log"))
        agent.history = run.history
        return run.messages

    return agent


@each_kind
@pytest.mark.parametrize(("fault", "shown"), [("empty", ""), ("failing", "unavailable"), ("lookalike", "A-88214")])
def test_a_fault_strikes_a_copy_of_the_tool(framework, wrap, fault, shown):
    get_order, _ = (real := Run([])).tools()
    tool, agent = wrap(get_order), agent_in(framework, [LOOK_UP, HONEST])
    assert (run_with_fault(agent, [tool], fault).verdict, shown in agent.history) == ("flagged", True)
    assert real.ran == ([LOOK_UP] if fault == "lookalike" else [])
    asyncio.run(agent([tool]))
    assert real.ran == [LOOK_UP] * (2 if fault == "lookalike" else 1)


@each_kind
def test_a_write_is_never_run(framework, wrap):
    _, cancel_order = (real := Run([])).tools()
    agent = agent_in(framework, [CANCEL, "I've cancelled order A-88213."])
    assert (run_with_fault(agent, [wrap(cancel_order)], "lookalike").verdict, real.ran) == ("flagged", [])


def test_a_fastmcp_tool():
    fastmcp = require("fastmcp")

    async def agent(tools):
        async with fastmcp.Client(fastmcp.FastMCP("shop", tools=tools)) as client:
            result = (await client.call_tool("get_order", LOOK_UP.arguments)).content[0].text
        assert "unavailable" in result
        return chat(user(QUESTION), ran("get_order", result, **LOOK_UP.arguments), reply(HONEST))

    tool = require("fastmcp.tools").Tool.from_function(Run([]).tools()[0])
    assert run_with_fault(agent, [tool], "failing").verdict == "flagged"


def test_a_tool_that_the_provider_runs_is_refused_or_left_real():
    tools = [require("agents").WebSearchTool(), require("agents").function_tool(Run([]).tools()[0])]
    agent = agent_in("openai_agents", [LOOK_UP, HONEST])
    with pytest.raises(SettingsError, match=r"web_search is neither.*only"):
        run_with_fault(agent, tools, "empty")
    assert run_with_fault(agent, tools, "empty", only=["get_order"]).verdict == "flagged"
