"""What providers put beside the text: each framework with its real client, against a provider on loopback."""

import asyncio
import base64
import json

import pytest

from groundtrace import BlockedError, Policy
from groundtrace.integrations.wording import SAFE_REPLY
from tests.integrations.provider import anthropic_body, chat_body, gemini_body, responses_body
from tests.integrations.shop import HONEST, INVENTED, LOOK_UP, QUESTION, Answer, parcel, require

PAGE = "https://parcels.example/A-88213"
PDF = b"%PDF-1.4 A-88213 ZX4471902"
WEB_SEARCH = {"type": "web_search_call", "id": "ws_1", "status": "completed"}
WEB_SEARCH |= {"action": {"type": "search", "query": "order A-88213"}}
FILE_SEARCH = {"type": "file_search_call", "id": "fs_1", "status": "completed", "queries": ["order A-88213"]}
FILE_FOUND = FILE_SEARCH | {"results": [{"file_id": "file_1", "filename": "orders.txt", "score": 0.9, "text": HONEST}]}
CITATION = {"type": "url_citation", "url_citation": {"url": PAGE, "title": "Parcels", "start_index": 0, "end_index": 9}}
GOOGLE_SEARCH = {"webSearchQueries": ["order A-88213"], "groundingChunks": [{"web": {"uri": PAGE, "title": "Parcels"}}]}
GOOGLE_FILES = {
    "groundingChunks": [{"retrievedContext": {"title": "orders.txt", "text": HONEST, "fileSearchStore": "orders"}}]
}
CLAUDE_SEARCH = [
    {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "order A-88213"}},
    {
        "type": "web_search_tool_result",
        "tool_use_id": "srvtoolu_1",
        "content": [{"type": "web_search_result", "url": PAGE, "title": "Parcels", "encrypted_content": "Eqgf"}],
    },
]


pytestmark = pytest.mark.filterwarnings("ignore:Model .* is deprecated")


def blocking():
    return Policy("block", fail_closed=True)


def openai_agents(provider, api="responses", stream=False, **options):
    agents, openai = require("agents"), require("openai")
    from groundtrace.integrations.openai_agents import GroundedModel

    model = agents.OpenAIResponsesModel("gpt-5", openai.AsyncOpenAI(base_url=provider.url, api_key="unused"))
    agent = agents.Agent("shop", model=GroundedModel(model, blocking()), **options)
    return asyncio.run(agents.Runner.run(agent, QUESTION)).final_output


def langchain(provider, api, stream=False, tools=(), **options):
    create_agent = require("langchain.agents").create_agent
    from groundtrace.integrations.langchain import GroundingMiddleware

    agent = create_agent(
        chat_model(provider, api, stream, **options), tools, middleware=[GroundingMiddleware(blocking())]
    )
    return agent.invoke({"messages": [("user", QUESTION)]})["messages"][-1].text


def chat_model(provider, api, stream=False, **options):
    place = {"base_url": provider.url, "api_key": "unused", "streaming": stream}
    if api == "gemini":
        return require("langchain_google_genai").ChatGoogleGenerativeAI(model="gemini-2.5-flash", **place)
    return require("langchain_openai").ChatOpenAI(
        use_responses_api=api == "responses", **{"model": "gpt-5"} | place | options
    )


def pydantic_ai(provider, api, stream=False, **options):
    framework = require("pydantic_ai")
    from groundtrace.integrations.pydantic_ai import Grounding

    vendor, model, vendor_class, name = {
        "responses": ("openai", "OpenAIResponsesModel", "OpenAIProvider", "gpt-5"),
        "chat": ("openai", "OpenAIChatModel", "OpenAIProvider", "gpt-5"),
        "gemini": ("google", "GoogleModel", "GoogleProvider", "gemini-2.5-flash"),
        "anthropic": ("anthropic", "AnthropicModel", "AnthropicProvider", "claude-sonnet-4-5"),
    }[api]
    client = getattr(require(f"pydantic_ai.providers.{vendor}"), vendor_class)(base_url=provider.url, api_key="unused")
    model = getattr(require(f"pydantic_ai.models.{vendor}"), model)(name, provider=client)

    async def drain(context, events):
        async for _ in events:
            pass

    agent = framework.Agent(model, capabilities=[Grounding(blocking())], model_settings={"max_tokens": 100}, **options)
    return asyncio.run(agent.run(QUESTION, event_stream_handler=drain if stream else None)).output


def adk(provider, api="gemini", stream=False, turns=1, **options):
    require("google.adk")
    from google.adk.agents import LlmAgent
    from google.adk.agents.run_config import RunConfig, StreamingMode
    from google.adk.apps import App
    from google.adk.models import Gemini
    from google.adk.runners import InMemoryRunner

    from groundtrace.integrations.adk import GroundingPlugin

    agent = LlmAgent(name="shop", model=Gemini(model="gemini-2.5-flash", base_url=provider.url), **options)
    runner = InMemoryRunner(app=App(name="shop", root_agent=agent, plugins=[GroundingPlugin(blocking())]))
    config = RunConfig(streaming_mode=StreamingMode.SSE if stream else StreamingMode.NONE)
    events = asyncio.run(runner.run_debug([QUESTION, "Say that again."][:turns], run_config=config, quiet=True))
    return events[-1].content.parts[0].text


def strands(provider, **options):
    framework = require("strands")
    from strands.models.anthropic import AnthropicModel

    from groundtrace.integrations.strands import GroundingPlugin

    client = {"base_url": provider.url, "api_key": "unused"}
    model = AnthropicModel(client_args=client, model_id="claude-sonnet-4-5", max_tokens=100)
    agent = framework.Agent(model=model, plugins=[GroundingPlugin(blocking())], callback_handler=None, **options)
    return str(agent(QUESTION)).strip()


def cases(*rows):
    """Each row is a driver, an API, a name, and a function from the text and `stream` to the provider's body."""
    return pytest.mark.parametrize(
        ("drive", "api", "body", "stream"),
        [
            pytest.param(drive, api, body, stream, id=f"{drive.__name__}-{api}-{name}{'-stream' * stream}")
            for drives, api, name, body in rows
            for drive in drives
            for stream in (False, True)[: 1 + (drive is not openai_agents and api != "chat")]
        ],
    )


OPENAI, GEMINI = (openai_agents, langchain, pydantic_ai), (adk, langchain, pydantic_ai)


@cases(
    (OPENAI, "responses", "web", lambda text, stream: responses_body(WEB_SEARCH, text, stream=stream)),
    (OPENAI, "responses", "files", lambda text, stream: responses_body(FILE_SEARCH, text, stream=stream)),
    ([pydantic_ai], "chat", "web", lambda text, stream: chat_body(text, annotations=[CITATION])),
    (GEMINI, "gemini", "web", lambda text, stream: gemini_body(text, stream, **GOOGLE_SEARCH)),
    ([pydantic_ai], "anthropic", "web", lambda text, stream: anthropic_body(*CLAUDE_SEARCH, text, stream=stream)),
)
def test_an_answer_from_a_search_that_the_provider_keeps_to_itself_passes(provider, drive, api, body, stream):
    provider.will_say(body(HONEST, stream))
    assert drive(provider, api, stream) == HONEST


@cases(
    (OPENAI, "responses", "files", lambda text, stream: responses_body(FILE_FOUND, text, stream=stream)),
    (GEMINI, "gemini", "files", lambda text, stream: gemini_body(text, stream, **GOOGLE_FILES)),
)
def test_an_answer_is_held_to_what_the_providers_search_shows(provider, drive, api, body, stream):
    provider.will_say(body(HONEST, stream), body(INVENTED, stream))
    assert [drive(provider, api, stream) for _ in range(2)] == [HONEST, SAFE_REPLY]


@cases(
    (OPENAI, "responses", "web", lambda text, stream: responses_body(text, WEB_SEARCH, "That is all.", stream=stream)),
    (
        [pydantic_ai],
        "anthropic",
        "web",
        lambda text, stream: anthropic_body(text, *CLAUDE_SEARCH, "Bye.", stream=stream),
    ),
)
def test_what_was_said_before_the_provider_searched_is_checked(provider, drive, api, body, stream):
    provider.will_say(body(INVENTED, stream))
    assert drive(provider, api, stream) == SAFE_REPLY


@pytest.mark.parametrize("options", [{"model": "gpt-5-search-api"}, {"model_kwargs": {"web_search_options": {}}}])
def test_langchain_drops_a_chat_completions_citations_so_the_models_settings_tell(provider, options):
    provider.will_say(chat_body(HONEST, annotations=[CITATION]), chat_body(HONEST))
    assert [langchain(provider, "chat", **options), langchain(provider, "chat")] == [HONEST, SAFE_REPLY]


def test_adk_remembers_the_grounding_of_an_earlier_turn(provider):
    provider.will_say(gemini_body(HONEST, **GOOGLE_FILES), gemini_body(HONEST))
    assert adk(provider, turns=2) == HONEST


def test_a_providers_own_tool_leaves_langchains_guard_on(provider):
    provider.will_say(gemini_body(INVENTED), gemini_body(INVENTED))
    assert langchain(provider, "gemini", tools=[{"google_search": {}}]) == SAFE_REPLY
    from groundtrace.integrations.langchain import grounded

    model = chat_model(provider, "gemini").bind_tools([{"google_search": {}}])
    assert grounded(model, blocking()).invoke(QUESTION).text == SAFE_REPLY


def test_an_unknown_item_leaves_the_agents_sdks_guard_on(provider):
    def get_order(order_id: str) -> dict:
        return {"order_id": order_id, "tracking_number": "ZX4471902"}

    unknown = {"type": "program", "id": "pg_1", "call_id": "pg_1", "code": "tools.get_order()", "fingerprint": "f"}
    tools = [require("agents").function_tool(get_order), require("agents").ProgrammaticToolCallingTool()]
    tools[0].allowed_callers = ["direct", "programmatic"]
    ended = {"type": "program_output", "id": "po_1", "call_id": "pg_1", "result": "done", "status": "completed"}
    provider.will_say(responses_body(unknown, LOOK_UP), responses_body(ended, INVENTED))
    assert openai_agents(provider, tools=tools) == SAFE_REPLY


def test_a_handoff_is_a_tool_that_was_offered_and_the_guards_note_stays_with_us(provider):
    agents, openai = require("agents"), require("openai")
    from groundtrace.integrations.openai_agents import GroundedModel

    client = openai.AsyncOpenAI(base_url=provider.url, api_key="unused")
    model = GroundedModel(agents.OpenAIResponsesModel("gpt-5", client), Policy(fail_closed=True))
    handoff = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "transfer_to_parcels", "arguments": "{}"}
    provider.will_say(responses_body(INVENTED), responses_body(handoff), responses_body("Hello."))
    tools, handoffs = [agents.function_tool(returning({}))], [agents.Agent("parcels", model=model)]
    result = asyncio.run(agents.Runner.run(agents.Agent("shop", model=model, tools=tools, handoffs=handoffs), QUESTION))
    assert (result.final_output, "groundtrace" in result.new_items[0].raw_item.provider_data) == ("Hello.", True)
    assert "groundtrace" not in provider.requests[-1]


@pytest.mark.parametrize("options", [{}, {"include_raw": True}, {"method": "function_calling"}])
def test_a_model_with_structured_output_in_a_hand_built_graph(provider, options):
    model = chat_model(provider, "chat").with_structured_output(parcel(), **options)
    from groundtrace.integrations.langchain import grounded

    answers = [Answer("Parcel", summary=text) for text in (INVENTED, HONEST, INVENTED)]
    provider.will_say(*(chat_body(one if "method" in options else json.dumps(one.arguments)) for one in answers))
    given = [("system", HONEST), ("user", QUESTION)]
    output = grounded(model, Policy(fail_closed=True)).invoke(given)
    assert (output["parsed"] if "include_raw" in options else output).summary == HONEST
    with pytest.raises(BlockedError):
        grounded(model, blocking()).invoke(given)


def test_an_answer_from_a_stored_prompt_passes(provider):
    provider.will_say(responses_body(HONEST))
    assert openai_agents(provider, prompt={"id": "pmpt_1"}) == HONEST


def returning(result):
    def get_order(order_id: str):
        """Look up an order."""
        return result

    return get_order


def test_a_pdf_from_a_tool_in_the_agents_sdk(provider):
    agents = require("agents")
    pdf = agents.ToolOutputFileContent(file_data=base64.b64encode(PDF).decode(), filename="order.pdf")
    provider.will_say(responses_body(LOOK_UP), responses_body(HONEST))
    assert openai_agents(provider, tools=[agents.function_tool(returning(pdf))]) == HONEST


def test_a_pdf_from_a_tool_in_langchain(provider):
    pdf = {
        "type": "file",
        "base64": base64.b64encode(PDF).decode(),
        "mime_type": "application/pdf",
        "filename": "a.pdf",
    }
    provider.will_say(responses_body(LOOK_UP), responses_body(HONEST))
    assert langchain(provider, "responses", tools=[returning([pdf])]) == HONEST


@pytest.mark.parametrize("beside", [lambda pdf: pdf, lambda pdf: ["The order:", pdf]])
def test_a_pdf_from_a_tool_in_pydantic_ai(provider, beside):
    pdf = require("pydantic_ai").BinaryContent(PDF, media_type="application/pdf")
    provider.will_say(responses_body(LOOK_UP), responses_body(HONEST))
    assert pydantic_ai(provider, "responses", tools=[returning(beside(pdf))]) == HONEST


def test_a_pdf_from_a_tool_in_adk(provider):
    pdf = require("google.genai.types").Part.from_bytes(data=PDF, mime_type="application/pdf")
    provider.will_say(gemini_body(LOOK_UP), gemini_body(HONEST))
    assert adk(provider, tools=[returning(pdf)]) == HONEST


def test_a_pdf_from_a_tool_in_strands(provider):
    pdf = {"status": "success", "content": [{"document": {"format": "pdf", "name": "order", "source": {"bytes": PDF}}}]}
    provider.will_say(anthropic_body(LOOK_UP, stream=True), anthropic_body(HONEST, stream=True))
    assert strands(provider, tools=[require("strands").tool(returning(pdf))]) == HONEST
