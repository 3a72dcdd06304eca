"""Runs the examples in the guard's pages. A comment `# > text` is what the example must print."""

import asyncio
import re
import tomllib
from pathlib import Path

import pytest

from groundtrace.config import load_settings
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
NEEDING_A_SCENE = {*FRAMEWORKS, "FastMCP", "A plain OpenAI client", "A plain Anthropic client"}


def examples(language):
    for page in ("tool-guard.md", "no-data.md", "frameworks.md"):
        for section in re.split(r"^#+ (?!>)", (DOCS / page).read_text("utf-8"), flags=re.M)[1:]:
            for code in re.findall(rf"```{language}\n(.*?)```", section, re.S):
                yield section.partition("\n")[0], code


def run_example(heading, **names):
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


@pytest.mark.parametrize(
    ("vendor", "body", "schema"),
    [
        ("OpenAI", chat_body, {"type": "function", "function": {"name": "get_order"}}),
        ("Anthropic", anthropic_body, {"name": "get_order", "input_schema": {"type": "object"}}),
    ],
)
def test_a_plain_clients_loop(provider, vendor, body, schema):
    client = getattr(require(vendor.lower()), vendor)(base_url=provider.url, api_key="unused", max_retries=0)
    provider.will_say(*map(body, [Call("get_order", "B-70559"), LOOK_UP, INVENTED, HONEST]))
    run = Run([])
    scene = {"model": "scripted", "question": QUESTION, "schemas": [schema], "functions": {"get_order": run.tools()[0]}}
    names = run_example(f"A plain {vendor} client", client=client, **scene)
    assert (names["answer"], run.ran) == (HONEST, [LOOK_UP])
    assert "B-70559" not in str(names["messages"])
