"""Runs the examples in the guard's pages. A comment `# > text` is what the example must print."""

import asyncio
import re
import tomllib
from pathlib import Path

import pytest

from examples import anthropic_loop
from groundtrace.config import load_settings
from tests.builders import user
from tests.integrations.provider import anthropic_body, chat_body
from tests.integrations.shop import HONEST, INVENTED, LOOK_UP, QUESTION, Call, Run, require
from tests.integrations.test_frameworks import driver

DOCS = Path(__file__).parents[2] / "docs"
FRAMEWORKS = {
    "OpenAI Agents SDK": "openai_agents",
    "LangChain": "langchain",
    "LangGraph": "langchain",
    "Pydantic AI": "pydantic_ai",
    "Google ADK": "adk",
    "Strands": "strands",
}
NEEDING_A_SCENE = {*FRAMEWORKS, "FastMCP", "A plain OpenAI client"}


def examples(language):
    for page in ("tool-guard.md", "no-data.md", "frameworks.md"):
        for section in re.split(r"^#+ (?!>)", (DOCS / page).read_text("utf-8"), flags=re.M)[1:]:
            for code in re.findall(rf"```{language}\n(.*?)```", section, re.S):
                yield section.partition("\n")[0], code


def run_example(heading, **names):
    exec(dict(examples("python"))["Guarding a running agent"], names)
    exec(dict(examples("python"))[heading], names)
    return names


@pytest.mark.parametrize(
    "code", [pytest.param(code, id=heading) for heading, code in examples("python") if heading not in NEEDING_A_SCENE]
)
def test_an_example_prints_what_it_says(code, capsys):
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"# > (.*)", code)


def test_the_settings_example_loads():
    [(_, code)] = examples("toml")
    assert list(load_settings(tomllib.loads(code)).tools) == ["get_weather"]


@pytest.mark.parametrize("heading", FRAMEWORKS)
def test_a_frameworks_example_gets_an_honest_answer(heading):
    run = Run([LOOK_UP, INVENTED, HONEST])
    names = run_example(heading, model=driver(FRAMEWORKS[heading]).scripted(run), tools=run.tools(), question=QUESTION)
    assert names["answer"].strip() == HONEST


def test_the_fastmcp_example_withholds_a_placeholder():
    fastmcp = require("fastmcp")

    def get_customer() -> str:
        return "John Doe, 123 Main St, 555-0123"

    async def ask():
        async with fastmcp.Client(run_example("FastMCP", tools=[get_customer])["server"]) as client:
            return [await client.call_tool("get_customer", {}, raise_on_error=False) for _ in range(3)]

    assert any("withheld" in result.content[0].text for result in asyncio.run(ask()))


SCRIPT = [Call("get_order", "B-70559"), LOOK_UP, INVENTED, HONEST]


def test_the_plain_openai_loop(provider):
    client, run = require("openai").OpenAI(base_url=provider.url, api_key="unused", max_retries=0), Run([])
    provider.will_say(*map(chat_body, SCRIPT))
    scene = {"model": "scripted", "question": QUESTION, "functions": {"get_order": run.tools()[0]}}
    schemas = [{"type": "function", "function": {"name": "get_order"}}]
    names = run_example("A plain OpenAI client", client=client, schemas=schemas, **scene)
    assert (names["answer"], run.ran, "B-70559" in str(names["messages"])) == (HONEST, [LOOK_UP], False)


def test_the_plain_anthropic_loop(provider):
    client, run = require("anthropic").Anthropic(base_url=provider.url, api_key="unused", max_retries=0), Run([])
    provider.will_say(*map(anthropic_body, SCRIPT))
    schemas, messages = [{"name": "get_order", "input_schema": {"type": "object"}}], user(QUESTION)
    answer = anthropic_loop.answer(client, "scripted", schemas, {"get_order": run.tools()[0]}, messages)
    assert (answer, run.ran, "B-70559" in str(messages)) == (HONEST, [LOOK_UP], False)
