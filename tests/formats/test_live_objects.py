"""Objects made by the real libraries."""

import subprocess
import sys

import pytest

from groundtrace.formats import read_message
from tests.formats import writers
from tests.formats.reading import gist, only
from tests.formats.test_every_format import EXPECTED


def test_a_pydantic_ai_run_its_messages_and_their_dump():
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    def model(messages, _):
        calls = [ToolCallPart(writers.TOOL, arguments, id) for id, arguments, _ in writers.CALLS]
        return ModelResponse(parts=calls if len(messages) == 1 else [TextPart(writers.REPLY)])

    def get_order(order_id: str) -> dict:
        return next(result for _, _, result in writers.CALLS if result["order_id"] == order_id)

    run = Agent(FunctionModel(model), instructions=writers.SYSTEM, tools=[get_order]).run_sync(writers.QUESTION)
    for value in (run, run.all_messages(), run.all_messages_json()):
        assert gist(only(value)) == EXPECTED
    assert [message.role for message in only(run).messages].count("system") == 1


def test_langchain_messages_and_their_three_dumps():
    pytest.importorskip("langchain_core")
    from langchain_core.load import dumpd
    from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, messages_to_dict

    live = [
        HumanMessage(writers.QUESTION),
        AIMessage("", tool_calls=[{"name": writers.TOOL, "args": a, "id": id} for id, a, _ in writers.CALLS]),
        *(ToolMessage(writers.dumps(result), tool_call_id=id) for id, _, result in writers.CALLS),
        AIMessage(writers.REPLY),
    ]
    with_tuple = [("human", writers.QUESTION), *live[1:]]
    for value in (
        live,
        {"messages": with_tuple},
        dumpd(live),
        messages_to_dict(live),
        [one.model_dump() for one in live],
    ):
        assert gist(only(value)) == EXPECTED


def test_openai_messages_and_completions():
    from openai.types.chat import ChatCompletion, ChatCompletionMessage

    messages = [ChatCompletionMessage(**one) if one["role"] == "assistant" else one for one in writers.chat_messages()]
    assert gist(only(messages)) == EXPECTED
    choice = {"index": 0, "finish_reason": "stop", "message": messages[-1]}
    completion = ChatCompletion(id="1", created=1, model="m", object="chat.completion", choices=[choice])
    assert [message.text for message in read_message(completion)] == [writers.REPLY]


def test_gemini_contents():
    types = pytest.importorskip("google.genai.types")
    contents = [types.Content.model_validate(content) for content in writers.gemini_contents()]
    for value in (contents, [content.model_dump() for content in contents]):
        assert gist(only(value)) == EXPECTED


def test_an_mcp_result():
    types = pytest.importorskip("mcp.types")
    result = types.CallToolResult.model_validate(
        {"content": [{"type": "text", "text": "No such order"}], "isError": True}
    )
    for content in (result, result.model_dump(), result.model_dump_json()):
        [message] = read_message({"role": "tool", "content": content})
        assert (message.text, message.is_error) == ("No such order", True)


def test_no_framework_is_imported():
    code = "import sys, groundtrace.formats; print(*{name.partition('.')[0] for name in sys.modules})"
    loaded = set(
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    )
    assert "groundtrace" in loaded
    assert loaded.isdisjoint({"pydantic", "pydantic_ai", "langchain_core", "openai", "opentelemetry"})
